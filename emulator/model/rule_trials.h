// What a workload costs under settings of its planner's rules. Most settings lead to a plan that was seen
// before, so the times of both are cached.
#pragma once

#include "emulator/model/profiler.h"
#include "emulator/model/rule_descent.h"

enum { WP_FOLDS = 5, WP_CACHED_PLANS = 64, WP_CACHED_SETTINGS = 1 << 15 };

typedef struct {
  wp_rule_choices choices;
  bool is_known;
  bool is_barred;  // some job has no plan, or gains a hazard that spoils
  struct {
    double total_us;
    bool changes_strategy;
  } folds[WP_FOLDS];
} wp_rule_trial;

typedef struct {
  uint64_t identity;  // of the vendor's plan
  const wp_strategy *strategy;
  uint64_t spoilers;
  int fold;  // equal jobs share one
  int64_t profiled;
  struct {
    uint64_t identity;
    double time_us;
  } plans[WP_CACHED_PLANS];
} wp_rule_job;

// Starts zeroed, and needs releasing.
typedef struct {
  wp_rule_workload workload;
  wp_rule_space space;
  wp_rule_job *jobs;
  int known_jobs;  // whose vendor's plan has been made
  int fold_count;
  int64_t evaluated;
  wp_rule_trial current;
  int next_job;   // of `current`
  wp_plan *plan;  // that is being profiled
  wp_profiler profiler;
  wp_rule_trial cache[WP_CACHED_SETTINGS];
} wp_rule_trials;

// False if memory ran out.
bool wp_rule_trials_init(wp_rule_trials *trials, const wp_rule_workload *workload, const wp_planner *planner);
void wp_rule_trials_release(wp_rule_trials *trials);

// Does a bounded piece of the work, and sets `current` once it is done. Until then, pass the same choices.
wp_task_state wp_rule_trials_step(wp_rule_trials *trials, const wp_rule_choices *choices, int64_t until_ns,
                                  wp_error *error);

// The plan of a job under those rules, for the caller to destroy.
wp_plan *wp_rule_trials_plan(const wp_rule_trials *trials, int job, const wp_rule_choices *choices,
                             wp_error *error);

// Equal for plans that run alike.
uint64_t wp_plan_identity(const wp_plan *plan);
