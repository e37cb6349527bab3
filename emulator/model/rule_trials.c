#include "emulator/model/rule_trials.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "emulator/model/estimate.h"

uint64_t wp_plan_identity(const wp_plan *plan) {
  if (plan->block_dim == 0) return 0;
  const int64_t launch[] = {plan->tiling_key, plan->block_dim, plan->threads, wp_plan_input_bytes(plan),
                            wp_tensor_bytes(&plan->summary.outputs[plan->summary.output_count - 1])};
  int64_t tiling[WP_MAX_FIELDS];
  return XXH3_64bits_withSeed(tiling, wp_plan_pack_tiling(plan, tiling), XXH3_64bits(launch, sizeof launch));
}

bool wp_rule_trials_init(wp_rule_trials *trials, const wp_rule_workload *workload,
                         const wp_planner *planner) {
  trials->workload = *workload;
  wp_rule_space_describe(&trials->space, planner, workload);
  trials->jobs = calloc((size_t)workload->count, sizeof *trials->jobs);
  return trials->jobs != NULL;
}

static void end_profile(wp_rule_trials *self) {
  wp_profiler_release(&self->profiler);
  wp_plan_destroy(self->plan);
  self->plan = NULL;
}

void wp_rule_trials_release(wp_rule_trials *trials) {
  end_profile(trials);
  free(trials->jobs);
}

wp_plan *wp_rule_trials_plan(const wp_rule_trials *trials, int job, const wp_rule_choices *choices,
                             wp_error *error) {
  const wp_plan *given = trials->workload.plans[job];
  wp_job changed = wp_job_left_to_planner(given);
  if (given->planner == trials->space.planner) wp_rule_space_apply(&trials->space, choices, &changed);
  return wp_plan_again(given, &changed, error);
}

static int by_identity(const void *a, const void *b) {
  const uint64_t first = (*(wp_rule_job *const *)a)->identity;
  const uint64_t second = (*(wp_rule_job *const *)b)->identity;
  return (first > second) - (first < second);
}

// Dealt in the order of their hashes, so that the order of the file does not matter.
static bool deal_folds(wp_rule_trials *self) {
  const int count = self->workload.count;
  wp_rule_job **order = calloc((size_t)count, sizeof(wp_rule_job *));
  if (!order) return false;
  for (int i = 0; i < count; i++) order[i] = &self->jobs[i];
  qsort(order, (size_t)count, sizeof(wp_rule_job *), by_identity);
  int distinct = 0;
  for (int i = 0; i < count; i++) {
    if (i == 0 || order[i]->identity != order[i - 1]->identity) distinct++;
    order[i]->fold = (distinct - 1) % WP_FOLDS;
  }
  self->fold_count = (int)wp_min(distinct, WP_FOLDS);
  free(order);
  return true;
}

static bool meet_job(wp_rule_trials *self, wp_error *error) {
  wp_plan *plan = wp_rule_trials_plan(self, self->known_jobs, &self->space.vendor, error);
  if (!plan) {
    wp_error_append(error, "; in jobs[%d]", self->known_jobs);
    return false;
  }
  self->jobs[self->known_jobs++] =
      (wp_rule_job){wp_plan_identity(plan), plan->strategy, wp_plan_spoilers(plan)};
  wp_plan_destroy(plan);
  if (self->known_jobs < self->workload.count) return true;
  return deal_folds(self) || wp_fail_for_memory(error);
}

static void add_time(wp_rule_trials *self, double time_us) {
  const int job = self->next_job++;
  self->current.folds[self->jobs[job].fold].total_us += self->workload.weights[job] * time_us;
}

static bool add_cached_time(wp_rule_trials *self, uint64_t identity) {
  const wp_rule_job *job = &self->jobs[self->next_job];
  for (int64_t i = 0; i < wp_min(job->profiled, WP_CACHED_PLANS); i++) {
    if (job->plans[i].identity != identity) continue;
    add_time(self, job->plans[i].time_us);
    return true;
  }
  return false;
}

static bool plan_job(wp_rule_trials *self, wp_error *error) {
  const wp_rule_job *job = &self->jobs[self->next_job];
  wp_plan *plan = wp_rule_trials_plan(self, self->next_job, &self->current.choices, error);
  if (!plan && error->code == WP_OVERLOADED) return false;
  self->current.is_barred = !plan || (wp_plan_spoilers(plan) & ~job->spoilers) != 0;
  if (plan && plan->strategy != job->strategy) self->current.folds[job->fold].changes_strategy = true;
  if (self->current.is_barred || add_cached_time(self, wp_plan_identity(plan))) {
    wp_plan_destroy(plan);
    return true;
  }
  self->plan = plan;
  return wp_profiler_init(&self->profiler, plan, WP_QUICK_BUDGET) || wp_fail_for_memory(error);
}

static bool profile_job(wp_rule_trials *self, int64_t until_ns, wp_error *error) {
  const wp_task_state state = wp_profiler_advance(&self->profiler, until_ns, error);
  if (state == WP_TASK_FAILED) wp_error_append(error, "; in jobs[%d]", self->next_job);
  if (state != WP_TASK_DONE) return state == WP_TASK_RUNNING;
  wp_rule_job *job = &self->jobs[self->next_job];
  const int64_t slot = job->profiled++ % WP_CACHED_PLANS;
  job->plans[slot].identity = wp_plan_identity(self->plan);
  job->plans[slot].time_us = wp_estimate_of(&self->profiler.profile).time_us;
  add_time(self, job->plans[slot].time_us);
  end_profile(self);
  return true;
}

wp_task_state wp_rule_trials_step(wp_rule_trials *trials, const wp_rule_choices *choices, int64_t until_ns,
                                  wp_error *error) {
  if (trials->known_jobs < trials->workload.count)
    return meet_job(trials, error) ? WP_TASK_RUNNING : WP_TASK_FAILED;
  wp_rule_trial *cached = &trials->cache[XXH3_64bits(choices, sizeof *choices) % WP_CACHED_SETTINGS];
  if (cached->is_known && memcmp(&cached->choices, choices, sizeof *choices) == 0) {
    trials->current = *cached;
    return WP_TASK_DONE;
  }
  if (trials->next_job == 0 && !trials->plan) trials->current = (wp_rule_trial){*choices, true};
  const bool went_well = trials->plan ? profile_job(trials, until_ns, error) : plan_job(trials, error);
  if (!went_well) return WP_TASK_FAILED;
  if (trials->next_job < trials->workload.count && !trials->current.is_barred) return WP_TASK_RUNNING;
  *cached = trials->current;
  trials->next_job = 0;
  trials->evaluated++;
  return WP_TASK_DONE;
}
