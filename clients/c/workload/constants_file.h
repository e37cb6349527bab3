// Files of timing constants. Each is read once, and its map takes the place of its name, so that all that
// follows goes by its contents.
#pragma once

#include <jansson.h>

#include "emulator/base/error.h"

typedef struct {
  json_t *maps;  // of the files read so far, by name, or NULL; the owner releases it
  bool (*may_read)(void *context, const char *path, wp_error *error);  // asked once for each file; optional
  void *context;
} wp_constants_files;

// The file's map, which `known` keeps and nobody may change; or NULL.
json_t *wp_constants_read(wp_constants_files *known, const char *path, wp_error *error);

// If the job's `constants` is a name, reads that file. It is found as wp_job_locate finds it.
bool wp_job_read_constants(wp_constants_files *known, json_t *job, const char *file, wp_error *error);

// A copy of a result, for people to read: wherever `constants` is the map of a file that can be read again,
// it has that file's absolute name instead.
json_t *wp_with_constants_named(const wp_constants_files *known, json_t *result);
