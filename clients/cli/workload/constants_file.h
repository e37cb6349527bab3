// Files of timing constants. Each is read once, and its map takes the place of its name, so that all that
// follows goes by its contents.
#pragma once

#include "clients/cli/session.h"

// A row for the flags of a command that takes no job flags.
#define WP_CONSTANTS_FLAG \
  { "constants", WP_FLAG_MAP, "FILE", "timing constants: a file, or KEY=VALUE", &wp_constants_map_keys }

// The file's map, which the session keeps and nobody may change; or NULL. The file counts as an input.
json_t *wp_constants_read(wp_session *session, const char *path, wp_error *error);

// If the job's `constants` is a name, reads that file. It is found as wp_job_locate finds it.
bool wp_job_read_constants(wp_session *session, json_t *job, const char *file, wp_error *error);

// A copy of a result, for people to read: wherever `constants` is the map of a file that can be read again,
// it has that file's absolute name instead.
json_t *wp_with_constants_named(const wp_session *session, json_t *result);

// Lays these constants, which may be NULL, over the job's. A value without a range drops the job's range.
void wp_job_add_constants(json_t *job, json_t *constants);
