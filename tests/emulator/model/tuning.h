// What the suites of searches share.
#pragma once

#include "tests/emulator/model/kept.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

// With every candidate listed.
static inline json_t *search_job(const wp_job *job, bool kernel_changes, wp_slice slice) {
  wp_plan *plan = plan_job(job);
  wp_error error = {0};
  json_t *reply = report_of(wp_tune_start(plan, (wp_tune_options){true, kernel_changes}), slice, &error);
  wp_plan_destroy(plan);
  ck_assert_msg(reply, "%s, for%s", error.message, describe_job(job).text);
  return kept(reply);
}

static inline double time_at(const json_t *reply, const char *key) {
  return json_real_value(json_object_get(json_object_get(reply, key), "time_us"));
}

// Each has few enough tilings to try them all.
enum { SMALL_UB, TINY_PLANES, TALL_WINDOW };
static const wp_job small_jobs[] = {
    [SMALL_UB] = {.shape = LIST(1, 6, 8, 20, 44),
                  .kernel_size = LIST(3),
                  .stride = LIST(2),
                  .padding = LIST(1),
                  .cores = NUMBER(4),
                  .ub_bytes = NUMBER(32768)},
    [TINY_PLANES] = {.shape = LIST(1, 50, 4, 7, 7),
                     .kernel_size = LIST(3),
                     .stride = LIST(1),
                     .padding = LIST(1),
                     .cores = NUMBER(3),
                     .index_dtype = "int64"},
    [TALL_WINDOW] = {.shape = LIST(1, 3, 1, 104, 16),
                     .kernel_size = LIST(1, 104, 16),
                     .cores = NUMBER(8),
                     .ub_bytes = NUMBER(245760)},
    {.shape = LIST(1, 3, 2, 14, 150),
     .kernel_size = LIST(1, 3, 3),
     .stride = LIST(1),
     .dtype = "float16",
     .cores = NUMBER(2),
     .ub_bytes = NUMBER(16384)},
    {.shape = LIST(1, 5, 10, 33, 60),
     .kernel_size = LIST(2),
     .ceil_mode = NUMBER(1),
     .cores = NUMBER(1),
     .ub_bytes = NUMBER(20000)},
    {.shape = LIST(1, 4, 4, 16, 256), .kernel_size = LIST(2, 4, 64), .cores = NUMBER(7)},
    {.shape = LIST(1, 64, 1, 1, 2), .kernel_size = LIST(1, 1, 2), .cores = NUMBER(56)},
};
