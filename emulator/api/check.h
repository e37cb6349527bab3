// A job's `tiling`, as a real build produced it, beside the plan.
#pragma once

#include "emulator/base/job.h"

typedef struct wp_plan wp_plan;

typedef struct {
  wp_plan *usual;    // of the job without its tiling
  wp_plan *planned;  // the same for the tiling's strategy, which may be that very plan
  wp_plan *given;    // with the tiling; NULL if it is refused
  wp_error refusal;
  wp_fields tiling;  // as the job gives it
  int difference_count;
  bool is_spoiled;  // by a hazard
} wp_tiling_check;

// The tiling's names tell its strategy, and its revision unless the job states one. `check` starts zeroed,
// and needs releasing whatever happens.
bool wp_tiling_check_plan(wp_tiling_check *check, const wp_job *job, const wp_tensor_type *inputs,
                          int input_count, wp_error *error);
void wp_tiling_check_release(wp_tiling_check *check);

// Whether the strategy and every field are as planned, and no hazard spoils them.
bool wp_tiling_check_agrees(const wp_tiling_check *check);

// Adds those fields of a `check` reply that need no run to the map that is open. `logged` is what a log says
// beside the tiling.
void wp_tiling_check_write(const wp_tiling_check *check, const wp_fields *logged, wp_writer *out);
