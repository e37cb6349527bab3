// Questions about many jobs at once, which need no data and one thread.
#pragma once

#include "emulator/base/comparing.h"
#include "emulator/base/task.h"

typedef struct wp_plan wp_plan;

// Jobs for whose planner better rules are sought. What it points to must outlive the task.
typedef struct {
  const wp_plan *const *plans;
  const double *weights;
  int count;
  bool kernel_changes;  // also searches rules that the vendor's kernel fixes
} wp_rule_workload;

// Fails unless the jobs that have rules share one planner.
bool wp_tune_rules_check(const wp_rule_workload *workload, wp_task_needs *needs, wp_error *error);

// For a workload that has passed. The task reports the fields of a `tune_rules` reply. NULL if memory ran
// out.
wp_task *wp_tune_rules_start(const wp_rule_workload *workload);

// The same jobs, each planned in several ways. What it points to must outlive the task.
typedef struct {
  const wp_plan *const *plans;  // all of the first variant's, then all of the second's
  const double *weights;        // of each job
  int variant_count, job_count;
  bool total_only;  // no row for each job, and no winner
} wp_variant_plans;

wp_task_needs wp_compare_needs(const wp_variant_plans *variants);

// The task reports the fields of a `compare` reply. NULL if memory ran out.
wp_task *wp_compare_start(const wp_variant_plans *variants);
