// The ways to run a plan.
#pragma once

#include "emulator/ops/plan.h"

// Executes the kernel on the device. NULL if memory ran out.
wp_task *wp_launch_start(const wp_plan *plan, const wp_run_request *request);

// The same for a strategy with a SIMT kernel, and the memory that it takes.
wp_task *wp_simt_run_start(const wp_plan *plan, const wp_run_request *request);
int64_t wp_simt_run_bytes(const wp_plan *plan, bool checked, int threads);

// Takes a run over, and starts it only if every index of the plan's `indices_input` is valid. NULL if memory
// ran out.
wp_task *wp_check_indices_before(wp_task *run, const wp_plan *plan, const wp_run_request *request);

// Has the strategy's stand-in compute the outputs of a run of items. NULL if memory ran out.
wp_task *wp_fused_launch_start(const wp_plan *plan, wp_range items, const wp_run_request *request);

// The memory that each of its threads takes, and its effort in taps.
int64_t wp_fused_thread_bytes(void);
int64_t wp_fused_work(const wp_plan *plan);
