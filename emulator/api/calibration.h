// Fitting the timing constants to measured times, and choosing what to measure. Neither needs data, nor more
// than one thread.
#pragma once

#include "emulator/api/device.h"
#include "emulator/base/task.h"

typedef struct wp_plan wp_plan;

// What it points to must outlive the task.
typedef struct {
  const wp_plan *const *plans;
  const double *measured_us;  // each above 0
  int count;                  // at least one
  wp_device device;           // set by the check
} wp_measurements;

// `constants` are what is known already.
bool wp_measurements_check(wp_measurements *measurements, const wp_constants *constants, wp_error *error);
wp_task_needs wp_calibrate_needs(const wp_measurements *measurements);

// The task reports the fields of a `calibrate` reply. NULL if memory ran out.
wp_task *wp_calibrate_start(const wp_measurements *measurements);

typedef struct {
  wp_job job;  // for its `chip`, `cores`, `revision` and `constants`
  int64_t count;
  wp_device device;  // set by the check
} wp_suggestion;

bool wp_suggestion_check(wp_suggestion *suggestion, wp_error *error);
wp_task_needs wp_suggest_needs(const wp_suggestion *suggestion);

// The task reports the fields of a `suggest` reply. NULL if memory ran out.
wp_task *wp_suggest_start(const wp_suggestion *suggestion);
