// Profiles a plan without data: runs one item of each class and multiplies, or samples if that would cost
// more than the budget. The result depends on nothing but the plan and the budget.
#pragma once

#include "emulator/model/profile.h"
#include "emulator/model/simt_profiler.h"
#include "emulator/ops/plan.h"

// In a monitor's units of effort.
enum { WP_FULL_BUDGET = 20 * 1000 * 1000, WP_QUICK_BUDGET = 200 * 1000 };

typedef struct {
  const wp_plan *plan;
  wp_profile profile;  // complete once wp_profiler_advance is done
  wp_core *core;
  wp_counters *cores;
  int64_t budget;
  int64_t items;  // that the blocks own
  bool has_classes;
  int64_t probes;  // classes or sampled items; 0 until they have been chosen
  int64_t next_probe;
  int64_t most_parts;  // run of any one item
  bool sampling;
  wp_counters sampled;
  wp_simt_profiler *simt;  // does all the work for a plan on the SIMT machine
} wp_profiler;

wp_launch_facts wp_facts_of_plan(const wp_plan *plan);

// The memory that profiling this plan takes.
int64_t wp_profiler_bytes(const wp_plan *plan);

// False if memory ran out. Either way the profiler must be released, which leaves it as zeros.
bool wp_profiler_init(wp_profiler *profiler, const wp_plan *plan, int64_t budget);
void wp_profiler_release(wp_profiler *profiler);

// Starts over on another plan for the same device.
void wp_profiler_begin(wp_profiler *profiler, const wp_plan *plan, int64_t budget);
wp_task_state wp_profiler_advance(wp_profiler *profiler, int64_t until_ns, wp_error *error);
