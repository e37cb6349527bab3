#include "clients/cli/files/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/c/files/standard.h"

enum { MOST_LINKS = 40 };

// The helpers in this file report failure through errno.
static bool fail_with(int number) {
  errno = number;
  return false;
}

static bool cannot_write(const wp_output *output, wp_error *error) {
  return wp_fail(error, WP_INVALID_ARGUMENT, "%.300s: cannot be written: %s", output->name, strerror(errno));
}

static bool join(char path[PATH_MAX], const char *folder, size_t folder_length, const char *file) {
  return snprintf(path, PATH_MAX, "%.*s%s", (int)folder_length, folder, file) < PATH_MAX ||
         fail_with(ENAMETOOLONG);
}

// The length of the path up to and including its last slash.
static size_t folder_length(const char *path) { return (size_t)(basename(path) - path); }

bool wp_follow_links(const char *name, char path[PATH_MAX]) {
  if (!join(path, "", 0, name)) return false;
  for (int links = 0; links < MOST_LINKS; links++) {
    char target[PATH_MAX] = {0};
    if (readlink(path, target, sizeof target - 1) < 0) return true;
    char link[PATH_MAX];
    memcpy(link, path, PATH_MAX);
    if (!join(path, link, target[0] == '/' ? 0 : folder_length(link), target)) return false;
  }
  return fail_with(ELOOP);
}

static bool resolve_new_file(wp_output *output) {
  mode_t mask = umask(0);
  umask(mask);
  output->mode = DEFFILEMODE & ~mask;
  return wp_follow_links(output->name, output->path) && (*basename(output->path) || fail_with(ENOENT));
}

static bool resolve(wp_output *output) {
  if (wp_names_standard_output(output->name)) {
    output->is_stream = true;
    return (fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) != O_RDONLY || fail_with(EBADF);
  }
  struct stat status;
  if (stat(output->name, &status) != 0) return errno == ENOENT && resolve_new_file(output);
  if (S_ISDIR(status.st_mode)) return fail_with(EISDIR);
  output->mode = status.st_mode & ACCESSPERMS;
  output->is_stream = !S_ISREG(status.st_mode);
  return access(output->name, W_OK) == 0 && (output->is_stream || realpath(output->name, output->path));
}

static bool write_part(int fd, struct iovec part) {
  for (size_t done = 0; done < part.iov_len;) {
    ssize_t written = write(fd, (const char *)part.iov_base + done, part.iov_len - done);
    if (written < 0 && !wp_await_descriptor(fd, POLLOUT)) return false;
    if (written > 0) done += (size_t)written;
  }
  return true;
}

static bool write_and_close(int fd, const wp_output *output) {
  if (fd < 0) return false;
  bool ok = output->is_stream || fchmod(fd, output->mode) == 0 || errno == EPERM;  // FAT has no modes
  for (int i = 0; ok && i < WP_OUTPUT_PARTS; i++) ok = write_part(fd, output->parts[i]);
  int number = errno;
  return close(fd) == 0 && (ok || fail_with(number));
}

static bool write_draft(wp_output *output) {
  bool named = join(output->draft, output->path, folder_length(output->path), ".warpool-XXXXXX");
  int fd = named ? mkostemp(output->draft, O_CLOEXEC) : -1;
  if (fd < 0) output->draft[0] = '\0';
  return write_and_close(fd, output);
}

static bool publish_draft(wp_output *output) {
  if (rename(output->draft, output->path) != 0) return false;
  output->draft[0] = '\0';
  return true;
}

static bool for_each_file(bool (*step)(wp_output *), wp_output *outputs, int count, wp_error *error) {
  for (int i = 0; i < count; i++) {
    if (!outputs[i].is_stream && !step(&outputs[i])) return cannot_write(&outputs[i], error);
  }
  return true;
}

// Signals wait meanwhile, so that Ctrl-C leaves neither a draft nor half of a set of outputs.
static bool write_files(wp_output *outputs, int count, bool publish, wp_error *error) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  bool ok = for_each_file(write_draft, outputs, count, error) &&
            (!publish || for_each_file(publish_draft, outputs, count, error));
  for (int i = 0; i < count; i++) {
    if (outputs[i].draft[0]) unlink(outputs[i].draft);
    outputs[i].draft[0] = '\0';
  }
  sigprocmask(SIG_SETMASK, &before, NULL);
  return ok;
}

bool wp_outputs_prepare(wp_output *outputs, const char *const *names, int count, wp_error *error) {
  for (int i = 0; i < count; i++) {
    outputs[i] = (wp_output){.name = names[i]};
    if (!resolve(&outputs[i])) return cannot_write(&outputs[i], error);
  }
  return write_files(outputs, count, false, error);
}

static int open_stream(const char *name) {
  return wp_names_standard_output(name) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(name, O_WRONLY | O_CLOEXEC);
}

bool wp_outputs_save(wp_output *outputs, int count, wp_error *error) {
  for (int i = 0; i < count; i++) {
    if (outputs[i].is_stream && !write_and_close(open_stream(outputs[i].name), &outputs[i])) {
      return cannot_write(&outputs[i], error);
    }
  }
  return write_files(outputs, count, true, error);
}

bool wp_output_save(const char *name, const void *data, size_t bytes, wp_error *error) {
  wp_output output = {.name = name, .parts = {{(void *)data, bytes}}};
  return resolve(&output) ? wp_outputs_save(&output, 1, error) : cannot_write(&output, error);
}
