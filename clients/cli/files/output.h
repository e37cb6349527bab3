// Files that appear whole or not at all.
#pragma once

#include <limits.h>
#include <sys/types.h>
#include <sys/uio.h>

#include "emulator/base/error.h"

enum { WP_OUTPUT_PARTS = 2 };

typedef struct {
  const char *name;                     // as the user gave it
  struct iovec parts[WP_OUTPUT_PARTS];  // the contents, which the caller sets before saving
  char path[PATH_MAX];                  // with links resolved
  char draft[PATH_MAX];                 // the unfinished file beside it, while there is one
  mode_t mode;
  bool is_stream;  // standard output, a device or a pipe, which is written to rather than replaced
} wp_output;

// Where writing to `name` leads, even through links to a file that is not there yet. Sets errno on failure.
bool wp_follow_links(const char *name, char path[PATH_MAX]);

// Refuses names that cannot be written. It leaves nothing behind.
bool wp_outputs_prepare(wp_output *outputs, const char *const *names, int count, wp_error *error);

// No file is replaced until all have been written.
bool wp_outputs_save(wp_output *outputs, int count, wp_error *error);

// Both of the above, for one file.
bool wp_output_save(const char *name, const void *data, size_t bytes, wp_error *error);
