// Ranks tilings by the estimate: the vendor's first, then each strategy's space on quick profiles, then the
// finalists on full ones.
#include "emulator/model/tune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/device/monitor.h"

enum { STRATEGY_EFFORT = 250 * 1000 * 1000, FIRST_CANDIDATES = 256 };

typedef enum { VENDOR, SEARCH, FINALS, DONE } stage;

typedef struct {
  wp_task task;
  bool with_candidates;
  const wp_strategy *strategies[WP_MAX_STRATEGIES + 1];  // to search, up to a NULL
  stage stage;
  int position;    // among the strategies, or the finalists
  bool profiling;  // `trial`
  wp_plan trial;
  wp_point *point;  // that `trial` stands for, or NULL
  int64_t effort_left;
  int64_t capacity;
  wp_profiler profiler;
  wp_search *search;
  wp_tuning tuning;
} tuner;

static void reject(wp_tuning *tuning, const char *rule) {
  int row = 0;
  while (row < WP_MAX_RULES - 1 && tuning->rejected[row].rule &&
         strcmp(tuning->rejected[row].rule, rule) != 0)
    row++;
  tuning->rejected[row].rule = rule;
  tuning->rejected[row].count++;
}

// The planner's own checks decide what is legal. Nor may a candidate spoil what the vendor's plan does not.
static void try_tiling(tuner *self, const wp_strategy *strategy, const wp_override *override,
                       int64_t budget) {
  wp_error error;
  const char *broken = wp_plan_tile(&self->trial, strategy, override, &error) ? NULL : error.details[0].text;
  if (!broken && self->stage == SEARCH)
    broken = wp_plan_added_spoiler(&self->trial, &self->tuning.vendor.plan);
  self->profiling = !broken;
  if (broken) {
    reject(&self->tuning, broken);
  } else {
    wp_profiler_begin(&self->profiler, &self->trial, budget);
  }
}

static void keep(wp_contender *contender, const wp_profiler *profiler, double time_us) {
  const wp_profile *profile = &profiler->profile;
  contender->plan = *profiler->plan;
  memcpy(contender->cores, profile->cores, (size_t)profile->launch.device.cores * sizeof contender->cores[0]);
  contender->profile = (wp_profile){wp_facts_of_plan(&contender->plan), contender->cores, profile->exact};
  contender->time_us = time_us;
}

static bool add_candidate(tuner *self, const wp_candidate *candidate) {
  wp_tuning *tuning = &self->tuning;
  if (tuning->candidate_count == self->capacity) {
    self->capacity = wp_max(2 * self->capacity, FIRST_CANDIDATES);
    wp_candidate *more = reallocarray(tuning->candidates, (size_t)self->capacity, sizeof *more);
    if (!more) return false;
    tuning->candidates = more;
  }
  tuning->candidates[tuning->candidate_count++] = *candidate;
  return true;
}

static bool record(tuner *self) {
  wp_tuning *tuning = &self->tuning;
  const wp_profile *profile = &self->profiler.profile;
  wp_estimate estimate = wp_estimate_of(profile);
  wp_candidate candidate = {self->trial.strategy, self->trial.job.override, estimate.time_us, estimate.bound};
  if (self->stage == SEARCH) {
    if (self->point) self->point->time_us = estimate.time_us;
    self->effort_left -= self->profiler.core->monitor->effort;
    return add_candidate(self, &candidate);
  }
  if (self->stage == VENDOR || estimate.time_us < tuning->best.time_us)
    keep(&tuning->best, &self->profiler, estimate.time_us);
  if (self->stage == FINALS) {
    tuning->finalists[self->position++] = candidate;
    return true;
  }
  keep(&tuning->vendor, &self->profiler, estimate.time_us);
  self->stage = SEARCH;
  return true;
}

// The first of the fastest candidates slower than `floor_us`, of the strategy if one is given.
static const wp_candidate *fastest(const wp_tuning *tuning, double floor_us, const wp_strategy *strategy) {
  const wp_candidate *best = NULL;
  for (int64_t i = 0; i < tuning->candidate_count; i++) {
    const wp_candidate *each = &tuning->candidates[i];
    if (each->time_us <= floor_us || (strategy && each->strategy != strategy)) continue;
    if (!best || each->time_us < best->time_us) best = each;
  }
  return best;
}

// The fastest few, and the best of each strategy.
static void choose_finalists(tuner *self) {
  wp_tuning *tuning = &self->tuning;
  double floor_us = -1;
  while (tuning->finalist_count < WP_FINALISTS) {
    const wp_candidate *next = fastest(tuning, floor_us, NULL);
    if (!next) break;
    floor_us = next->time_us;
    tuning->finalists[tuning->finalist_count++] = *next;
  }
  for (const wp_strategy *const *strategy = self->strategies; *strategy; strategy++) {
    const wp_candidate *best = fastest(tuning, -1, *strategy);
    if (best && best->time_us > floor_us) tuning->finalists[tuning->finalist_count++] = *best;
  }
}

// Each strategy starts with the vendor's tiling for it.
static bool begin_strategy(tuner *self, const wp_strategy *strategy) {
  self->search = calloc(1, sizeof *self->search);
  if (!self->search) return false;
  self->point = NULL;
  self->effort_left = STRATEGY_EFFORT;
  try_tiling(self, strategy, &(wp_override){0}, WP_QUICK_BUDGET);
  wp_space *space = &self->search->space;
  if (strategy->describe_space) strategy->describe_space(&self->trial, space);
  wp_knob *blocks = wp_space_add_number(space, offsetof(wp_override, block_dim));
  wp_knob_add(blocks, -1);
  wp_knob_add_divisions(blocks, self->trial.device.cores, self->trial.device.cores);
  wp_search_begin(self->search);
  return true;
}

static bool search_on(tuner *self) {
  const wp_strategy *strategy = self->strategies[self->position];
  if (!strategy) {
    choose_finalists(self);
    self->stage = FINALS;
    self->position = 0;
    return true;
  }
  if (!self->search) return begin_strategy(self, strategy);
  self->point = self->effort_left > 0 ? wp_search_next(self->search) : NULL;
  if (self->point) {
    wp_override override = wp_space_override(&self->search->space, self->point->choices);
    try_tiling(self, strategy, &override, WP_QUICK_BUDGET);
  } else {
    free(self->search);
    self->search = NULL;
    self->position++;
  }
  return true;
}

static int by_time(const void *a, const void *b) {
  double difference = ((const wp_candidate *)a)->time_us - ((const wp_candidate *)b)->time_us;
  return (difference > 0) - (difference < 0);
}

// False if memory ran out.
static bool propose(tuner *self) {
  wp_tuning *tuning = &self->tuning;
  if (self->stage == SEARCH) return search_on(self);
  if (self->position < tuning->finalist_count) {
    const wp_candidate *finalist = &tuning->finalists[self->position];
    try_tiling(self, finalist->strategy, &finalist->override, WP_FULL_BUDGET);
  } else {
    qsort(tuning->finalists, (size_t)tuning->finalist_count, sizeof tuning->finalists[0], by_time);
    self->stage = DONE;
  }
  return true;
}

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  tuner *self = (tuner *)task;
  do {
    bool profiled = self->profiling;
    if (profiled) {
      wp_task_state state = wp_profiler_advance(&self->profiler, slice.until_ns, error);
      if (state != WP_TASK_DONE) return state;
      self->profiling = false;
    }
    if (!(profiled ? record(self) : propose(self))) {
      wp_error_set(error, WP_OVERLOADED, "memory ran out");
      return WP_TASK_FAILED;
    }
  } while (self->stage != DONE && wp_now_ns() < slice.until_ns);
  return self->stage == DONE ? WP_TASK_DONE : WP_TASK_RUNNING;
}

static void report(const wp_task *task, wp_writer *out) {
  const tuner *self = (const tuner *)task;
  wp_tuning_write(&self->tuning, self->with_candidates, out);
}

static void destroy(wp_task *task) {
  tuner *self = (tuner *)task;
  wp_profiler_release(&self->profiler);
  free(self->search);
  free(self->tuning.candidates);
  free(self);
}

// A job that forces a strategy is tuned within it.
static void list_strategies(tuner *self) {
  const wp_plan *plan = &self->trial;
  int count = 0;
  for (const wp_strategy *const *each = plan->planner->strategies; *each; each++) {
    wp_note reason;
    if (plan->forced && *each != plan->strategy) continue;
    if (wp_strategy_can_run(*each, plan, &reason)) {
      self->strategies[count++] = *each;
    } else {
      reject(&self->tuning, "strategy");
    }
  }
}

wp_task *wp_tune_start(const wp_plan *plan, bool with_candidates) {
  tuner *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  self->task = (wp_task){advance, report, destroy};
  self->with_candidates = with_candidates;
  self->trial = *plan;
  self->trial.job.override = (wp_override){0};
  self->trial.job.tiling = (wp_fields){0};
  if (!wp_profiler_init(&self->profiler, &plan->device)) {
    destroy(&self->task);
    return NULL;
  }
  if (plan->block_dim > 0) {
    list_strategies(self);
    try_tiling(self, plan->strategy, &(wp_override){0}, WP_FULL_BUDGET);
  }
  // An empty job has no tiling, and a few others have none without their override.
  if (!self->profiling) {
    self->trial = *plan;
    self->profiling = true;
    wp_profiler_begin(&self->profiler, &self->trial, WP_FULL_BUDGET);
  }
  return &self->task;
}

int64_t wp_analysis_bytes(const wp_plan *plan, bool tuning) {
  enum { BUILT_IN_SIMT_BYTES = 5 << 20 };  // to profile a built-in kernel with the most threads
  size_t profile = sizeof(wp_monitor) + WP_MAX_CORES * sizeof(wp_counters);
  size_t search = sizeof(tuner) + sizeof(wp_search) + 2 * WP_SEARCH_POINTS * sizeof(wp_candidate);
  return (int64_t)profile + wp_simt_profiler_bytes(plan) +
         (tuning ? (int64_t)search + BUILT_IN_SIMT_BYTES : 0);
}
