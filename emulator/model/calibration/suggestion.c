// Chooses jobs worth measuring, one at a time: each is the candidate whose time is the least certain once the
// earlier ones are known. Which pipe bounds a job depends on the constants, so that is judged under several
// sets of them.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "emulator/model/calibration/candidates.h"
#include "emulator/model/calibration/matrix.h"
#include "emulator/model/survey.h"
#include "emulator/ops/catalog.h"

enum { CANDIDATES = 600, SCENARIOS = 8, MOST_JOBS = 200, JOB_ENTRIES = 32 };
#define PROFILER_BYTES (INT64_C(32) << 20)  // a candidate that needs more is left out
#define NOISE 0.03
#define MOST_BYTES (INT64_C(1) << 30)  // of a job's inputs
#define MOST_US 2e4                    // so that it can be repeated many times

typedef struct {
  bool is_open;  // it can be measured, and has not been chosen
  const char *strategy;
  wp_point slopes[SCENARIOS];
} candidate;

typedef struct {
  wp_task task;
  wp_suggestion given;
  int surveyed;
  wp_plan *plan;  // of the next candidate, while it is profiled
  wp_survey survey;
  wp_demand demand;
  wp_probe probes[SCENARIOS];
  wp_matrix covariances[SCENARIOS];
  int judged, leader;  // in the search for the next job
  double leading_gain;
  int chosen_count, chosen[MOST_JOBS];
  candidate candidates[CANDIDATES];
} suggesting;

bool wp_suggestion_check(wp_suggestion *suggestion, wp_error *error) {
  wp_job *job = &suggestion->job;
  if (!wp_device_for(job, &suggestion->device, error) ||
      !wp_check_range("count", suggestion->count, 1, MOST_JOBS, WP_INVALID_ARGUMENT, error))
    return false;
  const wp_planner *planner =
      wp_planner_for(wp_operator_at(0), suggestion->device.chip, job->revision, error);
  if (!planner) return false;
  snprintf(job->chip, sizeof job->chip, "%s", wp_device_name(&suggestion->device));
  snprintf(job->revision, sizeof job->revision, "%s", wp_revision_names[planner->revision]);
  return true;
}

// The vendor's kernel may go wrong on a job that has a hazard, and cannot run one that needs it changed.
static bool can_be_timed(const wp_plan *plan) {
  return plan && wp_plan_input_bytes(plan) <= MOST_BYTES && wp_profiler_bytes(plan) <= PROFILER_BYTES &&
         !wp_plan_spoilers(plan) && !plan->kernel_changes;
}

static void drop_plan(suggesting *self) {
  wp_survey_release(&self->survey);
  wp_plan_destroy(self->plan);
  self->plan = NULL;
}

// False if memory ran out. Any other failure only rules the candidate out.
static bool survey_candidate(suggesting *self, int64_t until_ns, wp_error *error) {
  wp_error cause = {0};
  if (!self->plan) {
    const wp_job job = wp_candidate_job(&self->given.job, self->surveyed);
    self->plan = wp_plan_create(&job, NULL, 0, &cause);
    self->survey = (wp_survey){(const wp_plan *const *)&self->plan, &self->demand, 1};
  }
  const wp_task_state state =
      can_be_timed(self->plan) ? wp_survey_advance(&self->survey, until_ns, &cause) : WP_TASK_FAILED;
  if (state == WP_TASK_RUNNING) return true;
  candidate *next = &self->candidates[self->surveyed++];
  if (state == WP_TASK_DONE && wp_time_with(&self->demand, &self->probes[0].timing) <= MOST_US) {
    *next = (candidate){true, self->plan->summary.strategy};
    for (int i = 0; i < SCENARIOS; i++) next->slopes[i] = wp_slopes_of(&self->demand, &self->probes[i]);
  }
  drop_plan(self);
  return cause.code != WP_OVERLOADED || wp_fail_for_memory(error);
}

// What its time would tell.
static double gain_of(const suggesting *self, const candidate *job) {
  double gain = 0;
  for (int i = 0; i < SCENARIOS && job->is_open; i++) {
    const wp_point pull = wp_matrix_times(&self->covariances[i], &job->slopes[i]);
    gain += log1p(wp_dot(&pull, &job->slopes[i]) / (NOISE * NOISE));
  }
  return gain;
}

static void choose(suggesting *self, int number) {
  candidate *job = &self->candidates[number];
  job->is_open = false;
  self->chosen[self->chosen_count++] = number;
  for (int i = 0; i < SCENARIOS; i++) {
    const wp_point pull = wp_matrix_times(&self->covariances[i], &job->slopes[i]);
    wp_matrix_add_square(&self->covariances[i], &pull, -1 / (wp_dot(&pull, &job->slopes[i]) + NOISE * NOISE));
  }
}

// False once there is no more to choose.
static bool judge_candidate(suggesting *self) {
  const double gain = gain_of(self, &self->candidates[self->judged]);
  if (gain > self->leading_gain) {
    self->leading_gain = gain;
    self->leader = self->judged;
  }
  if (++self->judged < CANDIDATES) return true;
  if (self->leading_gain == 0) return false;
  choose(self, self->leader);
  self->judged = 0;
  self->leading_gain = 0;
  return self->chosen_count < self->given.count;
}

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  suggesting *self = (suggesting *)task;
  do {
    if (self->surveyed == CANDIDATES) {
      if (!judge_candidate(self)) return WP_TASK_DONE;
    } else if (!survey_candidate(self, slice.until_ns, error)) {
      return WP_TASK_FAILED;
    }
  } while (wp_now_ns() < slice.until_ns);
  return WP_TASK_RUNNING;
}

static void report(const wp_task *task, wp_writer *out) {
  const suggesting *self = (const suggesting *)task;
  out->begin_list(out, "jobs");
  for (int i = 0; i < self->chosen_count; i++) {
    wp_job job = wp_candidate_job(&self->given.job, self->chosen[i]);
    snprintf(job.name, sizeof job.name, "%02d-%s", i + 1, self->candidates[self->chosen[i]].strategy);
    out->begin_map(out, NULL);
    wp_job_write(&job, out);
    out->end(out);
  }
  out->end(out);
}

static void destroy(wp_task *task) {
  drop_plan((suggesting *)task);
  free(task);
}

wp_task_needs wp_suggest_needs(const wp_suggestion *suggestion) {
  return (wp_task_needs){(int64_t)sizeof(suggesting) + wp_plan_bytes() + PROFILER_BYTES,
                         suggestion->count * JOB_ENTRIES * WP_ENTRY_BYTES};
}

// The first scenario has the usual constants.
wp_task *wp_suggest_start(const wp_suggestion *suggestion) {
  suggesting *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  self->task = (wp_task){advance, report, destroy};
  self->given = *suggestion;
  wp_prior prior;
  wp_prior_init(&prior, &suggestion->device);
  uint64_t random = 0;
  for (int scenario = 0; scenario < SCENARIOS; scenario++) {
    wp_point point = {0};
    for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
      if (scenario > 0) point.of[i] = wp_prior_draw(&prior, i, &random);
      self->covariances[scenario].rows[i].of[i] = 1;
    }
    self->probes[scenario] = wp_probe_at(&prior, &point);
  }
  return &self->task;
}
