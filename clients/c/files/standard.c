#include "clients/c/files/standard.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

static bool is_among(const char *path, const char *const *names) {
  while (*names && strcmp(*names, path) != 0) names++;
  return *names != NULL;
}

bool wp_names_standard_input(const char *path) {
  return is_among(path, (const char *[]){"-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0", NULL});
}

bool wp_names_standard_output(const char *path) {
  return is_among(path, (const char *[]){"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", NULL});
}

bool wp_await_descriptor(int fd, short event) {
  return errno == EAGAIN && TEMP_FAILURE_RETRY(poll(&(struct pollfd){fd, event}, 1, -1)) > 0;
}
