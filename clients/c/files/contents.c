#include "clients/c/files/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/c/files/standard.h"
#include "emulator/base/numbers.h"

enum { FIRST_CAPACITY = 64 << 10, MOST_KEPT_BYTES = 16 << 20 };

// A stream has no size to check beforehand, and may never end.
static const int64_t max_stream_bytes = INT64_C(4) << 30;

// What has been taken from standard input to look at, and is owed to its next reader.
static wp_contents looked_at;

// Adds to what `contents` holds.
static bool read_stream(int fd, size_t enough, wp_contents *contents) {
  size_t capacity = contents->bytes;
  contents->partial = true;
  while (contents->partial && contents->bytes < enough) {
    if (contents->bytes == capacity) {
      capacity = (size_t)wp_clamp(2 * (int64_t)capacity, FIRST_CAPACITY, max_stream_bytes);
      errno = EFBIG;  // the cause, if it may grow no more
      char *grown = capacity > contents->bytes ? realloc(contents->data, capacity) : NULL;
      if (!grown) return false;
      contents->data = grown;
    }
    ssize_t got = read(fd, contents->data + contents->bytes, capacity - contents->bytes);
    if (got < 0 && !wp_await_descriptor(fd, POLLIN)) return false;
    if (got > 0) contents->bytes += (size_t)got;
    contents->partial = got != 0;
  }
  return true;
}

static bool read_descriptor(int fd, size_t enough, wp_contents *contents) {
  struct stat status;
  if (fstat(fd, &status) != 0) return false;
  if (!S_ISREG(status.st_mode) || status.st_size == 0 || lseek(fd, 0, SEEK_CUR) != 0)
    return read_stream(fd, enough, contents);
  void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (data == MAP_FAILED) return false;
  *contents = (wp_contents){data, (size_t)status.st_size, true, .fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)};
  return true;
}

static bool read_standard_input(size_t enough, wp_contents *contents) {
  *contents = looked_at;
  looked_at = (wp_contents){0};
  if (!contents->data) return read_descriptor(STDIN_FILENO, enough, contents);
  return !contents->partial || read_stream(STDIN_FILENO, enough, contents);
}

static bool read_path(const char *path, size_t enough, wp_contents *contents) {
  if (wp_names_standard_input(path)) return read_standard_input(enough, contents);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  bool ok = read_descriptor(fd, enough, contents);
  close(fd);
  return ok;
}

bool wp_contents_read(const char *path, size_t enough, wp_contents *contents, wp_error *error) {
  *contents = (wp_contents){0};
  if (read_path(path, enough, contents)) return true;
  wp_error_set(error, WP_INVALID_ARGUMENT, "cannot be read: %s", strerror(errno));
  wp_contents_free(contents);
  return false;
}

const wp_contents *wp_standard_input_start(size_t enough) {
  wp_contents start;
  if (!read_standard_input(enough, &start)) wp_contents_free(&start);
  looked_at = start;
  return &looked_at;
}

bool wp_contents_keep(const char *path, char copy[WP_COPY_PATH_BYTES], wp_error *error) {
  copy[0] = '\0';
  struct stat status;
  if (!wp_names_standard_input(path) && (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))) return true;
  wp_contents contents;
  if (!wp_contents_read(path, MOST_KEPT_BYTES, &contents, error)) return false;
  int fd = memfd_create("kept", MFD_CLOEXEC);
  if (fd >= 0) errno = EFBIG;  // the cause, unless writing fails
  bool kept =
      fd >= 0 && !contents.partial && write(fd, contents.data, contents.bytes) == (ssize_t)contents.bytes;
  wp_contents_free(&contents);
  snprintf(copy, WP_COPY_PATH_BYTES, "/proc/self/fd/%d", fd);
  return kept || wp_fail(error, WP_INVALID_ARGUMENT, "cannot be kept in memory: %s", strerror(errno));
}

void wp_contents_free(wp_contents *contents) {
  if (contents->mapped) {
    munmap(contents->data, contents->bytes);
    if (contents->fd >= 0) close(contents->fd);
  } else {
    free(contents->data);
  }
  *contents = (wp_contents){0};
}

bool wp_path_has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, extension) == 0;
}
