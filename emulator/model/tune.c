// Ranks tilings by the estimate: the vendor's first, then each strategy's space on quick profiles, then the
// finalists on full ones.
#include "emulator/model/tune.h"

#include <stdlib.h>
#include <string.h>

#include "emulator/device/monitor.h"

enum { STRATEGY_EFFORT = 250 * 1000 * 1000, FIRST_CANDIDATES = 256 };
enum { CORE_EFFORT = 150 };  // to sum and time one core's counters

typedef enum { VENDOR, SEARCH, FINALS, ADVISED, DONE } stage;

// One space of one strategy.
typedef struct {
  const wp_strategy *strategy;
  void (*describe)(const wp_plan *plan, wp_space *space);
} pass;

typedef struct {
  wp_task task;
  pass passes[2 * WP_MAX_STRATEGIES + 1];  // up to one without a strategy
  wp_override pinned;
  unsigned allowed_changes;  // to the kernel
  stage stage;
  int position;    // among the passes, or the finalists
  bool profiling;  // `trial`
  wp_plan trial;
  wp_search_point *point;  // that `trial` stands for, or NULL
  int64_t effort_left;
  int64_t capacity;
  wp_profiler profiler;
  wp_search *search;
  wp_tuning tuning;
} tuner;

static void reject(wp_tuning *tuning, const char *rule) {
  int row = 0;
  while (row < WP_MAX_REJECTIONS - 1 && tuning->rejected[row].rule &&
         strcmp(tuning->rejected[row].rule, rule) != 0)
    row++;
  tuning->rejected[row].rule = rule;
  tuning->rejected[row].count++;
}

static void begin_profile(tuner *self, int64_t budget) {
  self->profiling = true;
  wp_profiler_begin(&self->profiler, &self->trial, budget);
}

// The rule that the planner's own checks find broken, or NULL.
static const char *tile_trial(tuner *self, const wp_strategy *strategy, wp_override override) {
  wp_error error;
  if (!wp_plan_tile(&self->trial, strategy, &override, &error)) return error.details[0].text;
  if (self->pinned.block_dim.given || self->trial.used_blocks == self->trial.block_dim) return NULL;
  // Tiling data could not tell of blocks that it leaves idle.
  override.block_dim.value = self->trial.used_blocks;
  if (!wp_plan_tile(&self->trial, strategy, &override, &error)) return error.details[0].text;
  return self->trial.used_blocks == self->trial.block_dim ? NULL : "range";
}

static void try_candidate(tuner *self, const char *broken) {
  if (!broken && self->trial.kernel_changes & ~self->allowed_changes) broken = "kernel_changes";
  if (!broken && wp_plan_spoilers(&self->trial)) broken = wp_first_hazard(wp_plan_spoilers(&self->trial));
  if (broken) {
    reject(&self->tuning, broken);
  } else {
    begin_profile(self, WP_QUICK_BUDGET);
  }
}

static void keep(wp_contender *contender, const wp_profiler *profiler) {
  const wp_profile *profile = &profiler->profile;
  contender->plan = *profiler->plan;
  memcpy(contender->cores, profile->cores, (size_t)profile->launch.device.cores * sizeof contender->cores[0]);
  contender->profile = *profile;
  contender->profile.cores = contender->cores;
  contender->profile.launch.buffers = contender->plan.program.buffers;
  contender->demand = wp_demand_of(profile);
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

static wp_candidate profiled_candidate(const tuner *self) {
  const wp_profile *profile = &self->profiler.profile;
  const wp_estimate estimate = wp_estimate_of(profile);
  return (wp_candidate){self->trial.strategy,
                        self->trial.job.override,
                        self->trial.kernel_changes != 0,
                        estimate.time_us,
                        wp_profile_total(profile).of[WP_STEPS],
                        estimate.bound};
}

// Takes in the finished profile of the trial. False if memory ran out.
static bool record(tuner *self) {
  wp_tuning *tuning = &self->tuning;
  if (self->stage == VENDOR) {
    keep(&tuning->vendor, &self->profiler);
    self->stage = SEARCH;
  } else if (self->stage == SEARCH) {
    const wp_candidate candidate = profiled_candidate(self);
    if (self->point) self->point->time_us = candidate.time_us;
    self->effort_left -= self->profiler.core->monitor->effort + CORE_EFFORT * self->trial.device.cores;
    return add_candidate(self, &candidate);
  } else if (self->stage == FINALS) {
    wp_finalist *finalist = &tuning->finalists[self->position++];
    *finalist->candidate = profiled_candidate(self);
    finalist->demand = wp_demand_of(&self->profiler.profile);
    finalist->comparison = wp_compare_launches(&tuning->vendor.demand, &finalist->demand);
  } else {
    keep(&tuning->best, &self->profiler);
    self->stage = DONE;
  }
  return true;
}

// Each strategy starts with the vendor's tiling for it, as far as the job pins nothing.
static bool begin_pass(tuner *self, const pass *next) {
  self->search = calloc(1, sizeof *self->search);
  if (!self->search) return false;
  self->point = NULL;
  self->effort_left = STRATEGY_EFFORT;
  const char *broken = tile_trial(self, next->strategy, self->pinned);
  // The job's own choices may need changes that it has not asked to search.
  self->allowed_changes = broken ? 0 : self->trial.kernel_changes;
  if (self->tuning.options.kernel_changes) self->allowed_changes = ~0U;
  wp_space *space = &self->search->space;
  if (next->describe) next->describe(&self->trial, space);
  wp_knob *blocks = wp_space_add_number(space, offsetof(wp_override, block_dim));
  wp_knob_add(blocks, -1);
  wp_knob_add_divisions(blocks, self->trial.device.cores, self->trial.device.cores);
  wp_space_pin(space, &self->pinned);
  wp_search_begin(self->search);
  if (next->describe == next->strategy->describe_space) try_candidate(self, broken);
  return true;
}

static bool search_on(tuner *self) {
  const pass *current = &self->passes[self->position];
  if (!current->strategy) {
    wp_tuning_choose_finalists(&self->tuning);
    self->stage = FINALS;
    self->position = 0;
    return true;
  }
  if (!self->search) return begin_pass(self, current);
  const bool goes_on = self->effort_left > 0 && self->search->space.count > 0;
  self->point = goes_on ? wp_search_next(self->search) : NULL;
  if (self->point) {
    const wp_override override = wp_space_override(&self->search->space, self->point->choices);
    try_candidate(self, tile_trial(self, current->strategy, override));
  } else {
    free(self->search);
    self->search = NULL;
    self->position++;
  }
  return true;
}

// It was legal in the search.
static void tile_finalist(tuner *self, const wp_finalist *finalist) {
  tile_trial(self, finalist->candidate->strategy, finalist->candidate->override);
}

// False if memory ran out.
static bool propose(tuner *self) {
  wp_tuning *tuning = &self->tuning;
  if (self->stage == SEARCH) return search_on(self);
  const wp_finalist *next = &tuning->finalists[self->position];
  if (self->position == tuning->finalist_count) {
    wp_tuning_advise(tuning);
    if (tuning->finalist_count > 0) tile_finalist(self, &tuning->finalists[0]);
    tuning->fastest = self->trial;
    next = tuning->advised;
    self->stage = next ? ADVISED : DONE;
  }
  if (!next) return true;
  tile_finalist(self, next);
  begin_profile(self, WP_FULL_BUDGET);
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
      wp_fail_for_memory(error);
      return WP_TASK_FAILED;
    }
  } while (self->stage != DONE && wp_now_ns() < slice.until_ns);
  return self->stage == DONE ? WP_TASK_DONE : WP_TASK_RUNNING;
}

static void report(const wp_task *task, wp_writer *out) {
  wp_tuning_write(&((const tuner *)task)->tuning, out);
}

static void destroy(wp_task *task) {
  tuner *self = (tuner *)task;
  wp_profiler_release(&self->profiler);
  free(self->search);
  free(self->tuning.candidates);
  free(self);
}

// A job that forces a strategy is tuned within it.
static void list_passes(tuner *self, const wp_plan *given) {
  int count = 0;
  for (const wp_strategy *const *each = given->planner->strategies; *each; each++) {
    const wp_strategy *strategy = *each;
    wp_note reason;
    if (given->forced && strategy != given->strategy) continue;
    if (!wp_strategy_can_run(strategy, given, &reason) || wp_override_not_taken(strategy, &given->job)) {
      reject(&self->tuning, "strategy");
      continue;
    }
    self->passes[count++] = (pass){strategy, strategy->describe_space};
    if (self->tuning.options.kernel_changes && strategy->describe_wider_space)
      self->passes[count++] = (pass){strategy, strategy->describe_wider_space};
  }
}

wp_task *wp_tune_start(const wp_plan *plan, wp_tune_options options) {
  tuner *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  self->task = (wp_task){advance, report, destroy};
  self->tuning.options = options;
  self->pinned = plan->job.override;
  const wp_job job = wp_job_left_to_planner(plan);
  wp_error error;
  wp_plan *planned = wp_plan_again(plan, &job, &error);
  const bool has_memory = planned || error.code != WP_OVERLOADED;
  // A few jobs have no plan without their own choices.
  const wp_plan *vendor = planned ? planned : plan;
  const bool has_override = wp_job_gives(&plan->job, wp_key_named(wp_job_keys, "override"));
  self->tuning.excludes_vendor = planned && (vendor->strategy != plan->strategy || has_override);
  if (plan->block_dim > 0) list_passes(self, plan);
  self->trial = *vendor;
  self->trial.job.tiling = job.tiling;
  wp_plan_destroy(planned);
  self->profiling = true;
  if (has_memory && wp_profiler_init(&self->profiler, &self->trial, WP_FULL_BUDGET)) return &self->task;
  destroy(&self->task);
  return NULL;
}

int64_t wp_analysis_bytes(const wp_plan *plan, bool tuning) {
  enum { BUILT_IN_SIMT_BYTES = 5 << 20 };  // to profile a built-in kernel with the most threads
  const size_t search = sizeof(tuner) + sizeof(wp_search) + WP_MAX_CANDIDATES * sizeof(wp_candidate);
  return wp_profiler_bytes(plan) + (tuning ? (int64_t)search + BUILT_IN_SIMT_BYTES : 0);
}
