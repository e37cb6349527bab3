// The files that one command reads and writes, so that none of its outputs can spoil another of them.
#pragma once

#include <stddef.h>

#include "emulator/base/error.h"

typedef enum { WP_READ, WP_WRITTEN } wp_file_access;

// It starts zeroed.
typedef struct {
  size_t count;
  struct wp_file_use *uses;
} wp_file_uses;

// Refuses a use that clashes with an earlier one, however the two name the file. `purpose` is for the
// message, such as "--out"; outputs of one purpose may follow each other in a stream. A name that leads
// nowhere passes, and is left for whoever opens it to report.
bool wp_file_uses_add(wp_file_uses *uses, const char *path, wp_file_access access, const char *purpose,
                      wp_error *error);

void wp_file_uses_free(wp_file_uses *uses);
