// A real build's tiling data, as its binary struct or as log lines.
#pragma once

#include <jansson.h>

#include "clients/cli/tiling/forms.h"
#include "emulator/base/job.h"

enum { WP_TILING_MAX_BYTES = 256 << 20 };

typedef struct {
  const wp_file_form *form;
  json_t *words;      // of a struct, in order; NULL for a log
  json_t *logged;     // of a log: name -> value, fields or not
  json_t *conflicts;  // name -> a line that gives it another value
} wp_tiling_file;

// Errors do not name the file. Free it even on failure.
bool wp_tiling_file_read(const char *path, const wp_file_forms *forms, wp_tiling_file *file, wp_error *error);
void wp_tiling_file_free(wp_tiling_file *file);

// The file's value for each field of `planned`, the tiling of a plan of its strategy. What a log leaves out
// is as planned. NULL on failure.
json_t *wp_tiling_file_fields(const wp_tiling_file *file, json_t *planned, wp_error *error);

// Saves a plan's tiling as the struct.
bool wp_tiling_file_write(const char *path, json_t *tiling, wp_error *error);
