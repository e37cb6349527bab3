#include "clients/cli/files/uses.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/c/files/standard.h"
#include "clients/cli/files/output.h"

typedef struct wp_file_use {
  // Of the file, or of the folder in which `new_name` is still to be made.
  dev_t device;
  ino_t inode;
  char new_name[NAME_MAX + 1];
  mode_t type;
  wp_file_access access;
  bool is_standard;  // it goes through descriptor 0 or 1
  char purpose[48];
  char path[200];  // as much as a message shows
} file_use;

static bool stat_new_file(const char *name, file_use *use, struct stat *status) {
  char path[PATH_MAX];
  if (!wp_follow_links(name, path)) return false;
  char *file = basename(path);
  snprintf(use->new_name, sizeof use->new_name, "%.*s", NAME_MAX, file);
  *file = '\0';
  if (stat(*path ? path : ".", status) != 0) return false;
  status->st_mode = S_IFREG;
  return true;
}

static bool identify(const char *path, file_use *use) {
  const bool is_read = use->access == WP_READ;
  use->is_standard = is_read ? wp_names_standard_input(path) : wp_names_standard_output(path);
  struct stat status;
  if (use->is_standard) {
    if (fstat(is_read ? STDIN_FILENO : STDOUT_FILENO, &status) != 0) return false;
  } else if (stat(path, &status) != 0) {
    if (errno != ENOENT || !stat_new_file(path, use, &status)) return false;
  }
  use->device = status.st_dev;
  use->inode = status.st_ino;
  use->type = status.st_mode & S_IFMT;
  return true;
}

static bool clash(const file_use *a, const file_use *b) {
  if (a->device != b->device || a->inode != b->inode || strcmp(a->new_name, b->new_name) != 0) return false;
  if (a->type == S_IFCHR || a->type == S_IFDIR) return false;  // such as /dev/null, or a terminal
  bool is_stream = a->type == S_IFIFO || a->type == S_IFSOCK;
  if (a->access != b->access) return !is_stream;
  if (a->access == WP_READ) return is_stream;  // the first reader would leave nothing
  bool in_turn = is_stream || (a->is_standard && b->is_standard);
  return !in_turn || strcmp(a->purpose, b->purpose) != 0;
}

bool wp_file_uses_add(wp_file_uses *uses, const char *path, wp_file_access access, const char *purpose,
                      wp_error *error) {
  file_use use = {.access = access};
  if (!identify(path, &use)) return true;
  snprintf(use.purpose, sizeof use.purpose, "%s", purpose);
  snprintf(use.path, sizeof use.path, "%s", path);
  for (size_t i = 0; i < uses->count; i++) {
    const file_use *earlier = &uses->uses[i];
    if (!clash(earlier, &use)) continue;
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "one file is named for two uses, %s %s and %s %s; each needs a file of its own",
                   earlier->purpose, earlier->path, use.purpose, use.path);
  }
  file_use *grown = reallocarray(uses->uses, uses->count + 1, sizeof use);
  if (!grown) return wp_fail(error, WP_TOO_LARGE, "no memory for the files' names");
  uses->uses = grown;
  grown[uses->count++] = use;
  return true;
}

void wp_file_uses_free(wp_file_uses *uses) {
  free(uses->uses);
  *uses = (wp_file_uses){0};
}
