// Profiles a plan that runs on the SIMT machine: runs its checked program on blank memory, for as many
// blocks, and turns of their loops, as the budget allows.
#pragma once

#include "emulator/model/profile.h"

typedef struct wp_simt_profiler wp_simt_profiler;

int64_t wp_simt_profiler_bytes(const wp_plan *plan);

// It adds to `cores`, which are zeros. NULL if memory ran out.
wp_simt_profiler *wp_simt_profiler_create(const wp_plan *plan, int64_t budget, wp_counters *cores);
void wp_simt_profiler_destroy(wp_simt_profiler *self);

// Once it is done it sets `profile`, which lasts as long as the profiler does.
wp_task_state wp_simt_profiler_advance(wp_simt_profiler *self, int64_t until_ns, wp_profile *profile,
                                       wp_error *error);

// Spent so far, in the budget's units.
int64_t wp_simt_profiler_effort(const wp_simt_profiler *self);
