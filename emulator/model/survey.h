// Profiles many plans in turn, and keeps only what each demands of the chip.
#pragma once

#include "emulator/model/estimate.h"
#include "emulator/model/profiler.h"

// Starts with the first three fields set.
typedef struct {
  const wp_plan *const *plans;
  wp_demand *demands;  // one for each
  int count;
  int done;  // after a failure, the number of the plan that failed
  wp_profiler profiler;
} wp_survey;

wp_task_state wp_survey_advance(wp_survey *survey, int64_t until_ns, wp_error *error);
static inline void wp_survey_release(wp_survey *survey) { wp_profiler_release(&survey->profiler); }

// The memory that it takes, with its demands.
int64_t wp_survey_bytes(const wp_plan *const *plans, int count);
