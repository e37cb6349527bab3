#include "clients/cli/files/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// A stream has no size to check beforehand, and may never end.
static const size_t max_stream_bytes = (size_t)4 << 30;

static bool read_stream(int fd, size_t enough, wp_contents *contents) {
  size_t capacity = 0;
  while (contents->bytes < enough) {
    if (contents->bytes == capacity) {
      capacity = capacity ? 2 * capacity : 1 << 16;
      errno = EFBIG;
      char *grown = capacity <= max_stream_bytes ? realloc(contents->data, capacity) : NULL;
      if (!grown) return false;
      contents->data = grown;
    }
    ssize_t got = read(fd, contents->data + contents->bytes, capacity - contents->bytes);
    if (got <= 0) return got == 0;
    contents->bytes += (size_t)got;
  }
  contents->partial = true;
  return true;
}

static bool read_descriptor(int fd, size_t enough, wp_contents *contents) {
  struct stat status;
  if (fstat(fd, &status) != 0) return false;
  if (!S_ISREG(status.st_mode) || status.st_size == 0) return read_stream(fd, enough, contents);
  void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (data == MAP_FAILED) return false;
  *contents = (wp_contents){data, (size_t)status.st_size, true};
  return true;
}

bool wp_contents_read(const char *path, size_t enough, wp_contents *contents, wp_error *error) {
  *contents = (wp_contents){0};
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  bool ok = fd >= 0 && read_descriptor(fd, enough, contents);
  if (!ok) {
    wp_error_set(error, WP_INVALID_ARGUMENT, "cannot be read: %s", strerror(errno));
    wp_contents_free(contents);
  }
  if (fd >= 0) close(fd);
  return ok;
}

void wp_contents_free(wp_contents *contents) {
  if (contents->mapped) {
    munmap(contents->data, contents->bytes);
  } else {
    free(contents->data);
  }
  *contents = (wp_contents){0};
}
