// A whole file in memory: mapped where it is a regular file, read where it is a pipe.
#pragma once

#include <stddef.h>

#include "emulator/base/error.h"

typedef struct {
  char *data;  // read-only
  size_t bytes;
  bool mapped;
  bool partial;  // a stream that was not read to its end
} wp_contents;

// A stream is left once it has given `enough` bytes.
bool wp_contents_read(const char *path, size_t enough, wp_contents *contents, wp_error *error);

// Safe on zeroed contents.
void wp_contents_free(wp_contents *contents);
