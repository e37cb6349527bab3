// The descriptors that a program starts with.
#pragma once

#include <fcntl.h>
#include <unistd.h>

// Keeps a file or socket from taking the number of a closed standard descriptor. Using that one still fails.
static inline void wp_reserve_standard_descriptors(void) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}
