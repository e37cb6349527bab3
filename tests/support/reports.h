// Checked runs and profiles, in-process.
#pragma once

#include "tests/support/planning.h"

// Advances a task to its end and destroys it. Returns its report, which the caller releases; or NULL, with
// `error` set, if it failed.
json_t *report_of(wp_task *task, wp_slice slice, wp_error *error);

// With `per_core` and `timeline`. Fails the test on a fault.
json_t *profile_of(const wp_job *job);

// The job's profile, if it is exact, must equal the one in the report of its checked run.
void assert_profile_agrees(const json_t *report, const wp_job *job);

int64_t counter_at(const json_t *profile, const char *name);
double estimate_at(const json_t *profile, const char *name);

// Fails the test if the error lacks the detail.
wp_detail detail_at(const wp_error *error, const char *key);
