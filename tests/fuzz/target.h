// What the libFuzzer targets share.
#pragma once

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// The path of a file that holds these bytes until the next call.
static inline const char *file_holding(const uint8_t *data, size_t size) {
  static int fd = -1;
  static char path[32];
  if (fd < 0) {
    fd = memfd_create("input", MFD_CLOEXEC);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  }
  ssize_t written = ftruncate(fd, (off_t)size) == 0 ? pwrite(fd, data, size, 0) : -1;
  assert(written == (ssize_t)size);
  return path;
}
