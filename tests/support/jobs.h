// Ways to state a job in a test, and to show it when the test fails.
#pragma once

#include <jansson.h>

#include "emulator/base/job.h"

// Initialisers for a wp_job's lists and numbers.
#define LIST(...)                                               \
  {                                                             \
    true, WP_COUNT(((int64_t[]){__VA_ARGS__})), { __VA_ARGS__ } \
  }
#define NUMBER(value) \
  { true, (value) }

void set_word(wp_word word, const char *text);

// Reads the job keys of a map, but for `source`, `tiling` and `ranges`, and ignores its other entries. The
// emulator's tests are also built without protocol/, whose decoder they would otherwise use.
wp_job job_from_json(const json_t *map);

// Of a map such as a plan's tiling.
wp_fields fields_from_json(json_t *map);

typedef struct {
  char text[1024];
} job_text;

// As JSON, after a space.
job_text describe_job(const wp_job *job);
