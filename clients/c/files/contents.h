// A whole file in memory: mapped where it is a regular file, read where it is a pipe.
#pragma once

#include <stddef.h>

#include "emulator/base/error.h"

typedef struct {
  char *data;  // read-only
  size_t bytes;
  bool mapped;
  bool partial;  // a stream that was not read to its end
  int fd;        // of the file, if it is mapped; -1 if there was none to spare
} wp_contents;

// A stream is left once it has given `enough` bytes. "-" is standard input.
bool wp_contents_read(const char *path, size_t enough, wp_contents *contents, wp_error *error);

// Shows how standard input starts, and leaves it all to be read. It is empty if it cannot be read.
const wp_contents *wp_standard_input_start(size_t enough);

enum { WP_COPY_PATH_BYTES = 32 };

// For a small file that a library will open by name, perhaps more than once. If it is a pipe or standard
// input, `copy` names its contents for as long as the program runs; otherwise it is empty.
bool wp_contents_keep(const char *path, char copy[WP_COPY_PATH_BYTES], wp_error *error);

// Safe on zeroed contents.
void wp_contents_free(wp_contents *contents);

// Whether the name ends in `extension` (".npy"), in any letter case.
bool wp_path_has_extension(const char *path, const char *extension);
