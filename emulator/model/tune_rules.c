// Searches a planner's rules for a workload's least weighted time: on all jobs, and once without each fold.
// What it finds is then profiled in full, and compared with the vendor's rules.
#include "emulator/model/tune_rules.h"

#include <math.h>
#include <stdlib.h>

#include "emulator/model/survey.h"
#include "emulator/ops/catalog.h"

enum { DESCENTS = WP_TEMPERS * (WP_FOLDS + 1), OUTCOMES = 1 + WP_TEMPERS * WP_TESTS };

typedef struct {
  wp_task task;
  int descents, surveyed, compared;  // done so far
  wp_rule_descent descent;
  wp_plan *plan;  // that is being surveyed
  wp_survey survey;
  wp_comparer comparer;
  wp_rule_tuning tuning;
} rule_tuner;

static double total_of(const wp_rule_trial *trial, wp_temper temper, int left_out) {
  double total_us = trial->is_barred ? INFINITY : 0;
  for (int fold = 0; fold < WP_FOLDS; fold++) {
    if (fold == left_out) continue;
    if (temper == WP_CAUTIOUS && trial->folds[fold].changes_strategy) return INFINITY;
    total_us += trial->folds[fold].total_us;
  }
  return total_us;
}

static bool descend(rule_tuner *self, int64_t until_ns, wp_error *error) {
  wp_rule_trials *trials = &self->tuning.trials;
  const wp_task_state state = wp_rule_trials_step(trials, &self->descent.proposal, until_ns, error);
  if (state != WP_TASK_DONE) return state == WP_TASK_RUNNING;
  const wp_temper temper = self->descents / (WP_FOLDS + 1);
  const int left_out = self->descents % (WP_FOLDS + 1);
  if (wp_rule_descent_advance(&self->descent, total_of(&trials->current, temper, left_out))) return true;
  self->tuning.found[temper][left_out] = self->descent.best;
  self->descents++;
  wp_rule_descent_begin(&self->descent, &trials->space);
  return true;
}

static const wp_rule_choices *rules_in(const wp_rule_tuning *tuning, int outcome, int job) {
  if (outcome == 0) return &tuning->trials.space.vendor;
  const bool is_held_out = (outcome - 1) % WP_TESTS == WP_HELD_OUT;
  return &tuning->found[(outcome - 1) / WP_TESTS][is_held_out ? tuning->trials.jobs[job].fold : WP_FOLDS];
}

// Copies the demand of an equal plan, if an earlier outcome has one.
static bool begin_survey(rule_tuner *self, int outcome, int job, wp_error *error) {
  wp_rule_outcome *outcomes = self->tuning.outcomes;
  self->plan = wp_rule_trials_plan(&self->tuning.trials, job, rules_in(&self->tuning, outcome, job), error);
  if (!self->plan) return false;
  outcomes[outcome].plans[job] =
      (wp_ruled_plan){wp_plan_identity(self->plan), self->plan->strategy, self->plan->planner->is_own};
  int first = 0;
  while (outcomes[first].plans[job].identity != outcomes[outcome].plans[job].identity) first++;
  wp_demand *demand = &outcomes[outcome].demands[job];
  if (first < outcome) *demand = outcomes[first].demands[job];
  self->survey = (wp_survey){(const wp_plan *const *)&self->plan, demand, .count = first < outcome ? 0 : 1};
  return true;
}

static bool survey(rule_tuner *self, int64_t until_ns, wp_error *error) {
  const int count = self->tuning.trials.workload.count;
  if (!self->plan && !begin_survey(self, self->surveyed / count, self->surveyed % count, error)) return false;
  const wp_task_state state = wp_survey_advance(&self->survey, until_ns, error);
  if (state != WP_TASK_DONE) return state == WP_TASK_RUNNING;
  wp_plan_destroy(self->plan);
  self->plan = NULL;
  self->surveyed++;
  return true;
}

static void compare(rule_tuner *self, int64_t until_ns) {
  wp_rule_tuning *tuning = &self->tuning;
  wp_rule_outcome *outcome = &tuning->outcomes[self->compared];
  if (self->comparer.stage == WP_COMPARED)
    wp_comparer_begin(&self->comparer, wp_outcome_workload(tuning, tuning->outcomes),
                      wp_outcome_workload(tuning, outcome));
  if (!wp_comparer_advance(&self->comparer, until_ns)) return;
  outcome->comparison = self->comparer.result;
  self->compared++;
}

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  rule_tuner *self = (rule_tuner *)task;
  do {
    if (self->descents < DESCENTS) {
      if (!descend(self, slice.until_ns, error)) return WP_TASK_FAILED;
    } else if (self->surveyed < OUTCOMES * self->tuning.trials.workload.count) {
      if (!survey(self, slice.until_ns, error)) return WP_TASK_FAILED;
    } else {
      compare(self, slice.until_ns);
    }
  } while (self->compared < OUTCOMES && wp_now_ns() < slice.until_ns);
  return self->compared < OUTCOMES ? WP_TASK_RUNNING : WP_TASK_DONE;
}

static void report(const wp_task *task, wp_writer *out) {
  wp_rule_tuning_write(&((const rule_tuner *)task)->tuning, out);
}

static void destroy(wp_task *task) {
  rule_tuner *self = (rule_tuner *)task;
  wp_survey_release(&self->survey);
  wp_plan_destroy(self->plan);
  wp_rule_trials_release(&self->tuning.trials);
  for (int i = 0; i < OUTCOMES; i++) {
    free(self->tuning.outcomes[i].demands);
    free(self->tuning.outcomes[i].plans);
  }
  free(self);
}

// The first whose planner has rules, or NULL. Those are searched, and other operators only add to the total.
static const wp_plan *leading_plan(const wp_rule_workload *workload) {
  for (int i = 0; i < workload->count; i++) {
    if (workload->plans[i]->planner->rule_ranges) return workload->plans[i];
  }
  return NULL;
}

bool wp_tune_rules_check(const wp_rule_workload *workload, wp_task_needs *needs, wp_error *error) {
  const wp_plan *leader = leading_plan(workload);
  if (!leader)
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "no job's planner has rules to search; tune each job on its own");
  int64_t profile_bytes = 0;
  for (int i = 0; i < workload->count; i++) {
    const wp_plan *plan = workload->plans[i];
    if (plan->has_source) {
      return wp_fail(
          error, WP_INVALID_ARGUMENT,
          "the job has a source, but rules choose among the vendor's kernels; leave it out; in jobs[%d]", i);
    }
    if (plan->op == leader->op && plan->planner->rule_ranges && plan->planner != leader->planner) {
      return wp_fail(error, WP_INVALID_ARGUMENT,
                     "the job is planned by revision %s, and an earlier job by another planner, of %s; rules "
                     "belong to one, so give all jobs the same revision; in jobs[%d]",
                     wp_revision_names[plan->planner->revision], wp_revision_names[leader->planner->revision],
                     i);
    }
    profile_bytes = wp_max(profile_bytes, wp_analysis_bytes(plan, true));
  }
  const size_t job_bytes = sizeof(wp_rule_job) + OUTCOMES * (sizeof(wp_demand) + sizeof(wp_ruled_plan));
  *needs =
      (wp_task_needs){(int64_t)(sizeof(rule_tuner) + (size_t)workload->count * job_bytes) + profile_bytes,
                      wp_rule_tuning_report_bytes(workload->count)};
  return true;
}

wp_task *wp_tune_rules_start(const wp_rule_workload *workload) {
  rule_tuner *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  self->task = (wp_task){advance, report, destroy};
  wp_rule_tuning *tuning = &self->tuning;
  tuning->leader = leading_plan(workload);
  bool has_memory = wp_rule_trials_init(&tuning->trials, workload, tuning->leader->planner);
  for (wp_rule_outcome *each = tuning->outcomes; each < tuning->outcomes + OUTCOMES; each++) {
    each->demands = calloc((size_t)workload->count, sizeof *each->demands);
    each->plans = calloc((size_t)workload->count, sizeof *each->plans);
    has_memory = has_memory && each->demands && each->plans;
  }
  wp_rule_descent_begin(&self->descent, &tuning->trials.space);
  if (has_memory) return &self->task;
  destroy(&self->task);
  return NULL;
}
