// Profiles the jobs, fits once without each fold of them, and last fits to them all.
#include <stdlib.h>

#include "emulator/model/calibration/findings.h"
#include "emulator/model/survey.h"

enum { LEAST_JOBS = 5, MOST_FOLDS = 10, MANY_JOBS = 100, FOLDS_OF_MANY = 4 };
#define WRONG_UNIT 30.0  // a factor between most times and their estimates that no chip explains

typedef struct {
  wp_task task;
  wp_measurements given;
  wp_survey survey;
  enum { SURVEYING, FITTING, WIDENING } stage;
  int fold, folds;
  wp_prior prior;
  wp_fit fit;
  wp_leeway leeway;
  wp_prediction *predictions;
  double *scratch;
} calibrating;

static bool check_job(const wp_measurements *given, int job, wp_error *error) {
  const wp_plan *plan = given->plans[job];
  if (plan->device.chip != given->device.chip) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "chip is %s, but the first job's is %s; calibrate one chip at a time",
                   wp_device_name(&plan->device), wp_device_name(&given->device));
  }
  if (wp_job_gives(&plan->job, wp_key_named(wp_job_keys, "constants")))
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "a job has constants of its own; give them once, for all jobs");
  if (plan->planner->is_own && !plan->has_source) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "the vendor's plan of this %s is not modelled, so the chip's time is another kernel's; leave it out",
        plan->op->name);
  }
  return plan->summary.taps > 0 ||
         wp_fail(error, WP_INVALID_ARGUMENT, "the job is empty, so it launches nothing that could be timed");
}

bool wp_measurements_check(wp_measurements *measurements, const wp_constants *constants, wp_error *error) {
  measurements->device = measurements->plans[0]->device;
  measurements->device.constants = *constants;
  for (int job = 0; job < measurements->count; job++) {
    if (check_job(measurements, job, error)) continue;
    wp_error_append(error, "; in jobs[%d]", job);
    return false;
  }
  if (!wp_constants_check(constants, error)) return false;
  if (measurements->count >= LEAST_JOBS) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT,
                 "only %d jobs have measured_us; a fit needs %d, and about 30 to be good",
                 measurements->count, LEAST_JOBS);
}

static bool predict_before(calibrating *self, wp_error *error) {
  const wp_timing usual = wp_timing_in(&self->given.device, &(wp_scenario){0});
  for (int job = 0; job < self->given.count; job++) {
    self->predictions[job].before_us = wp_time_with(&self->survey.demands[job], &usual);
    self->scratch[job] = self->given.measured_us[job] / self->predictions[job].before_us;
  }
  const double ratio = wp_quantile(self->scratch, self->given.count, 0.5);
  if (ratio < WRONG_UNIT && ratio > 1 / WRONG_UNIT) return true;
  return wp_fail(
      error, WP_INVALID_ARGUMENT,
      "measured_us is typically %.3g times the estimate; it must be one call's time, in microseconds", ratio);
}

static void begin_fit(calibrating *self) {
  self->stage = FITTING;
  wp_fit_begin(&self->fit,
               &(wp_fit_sample){&self->prior, self->survey.demands, self->given.measured_us,
                                self->given.count, self->fold, self->fold < self->folds ? self->folds : 0});
}

static void take_fit(calibrating *self) {
  if (self->fold == self->folds) {
    self->stage = WIDENING;
    wp_leeway_begin(&self->leeway, &self->fit);
    return;
  }
  const wp_timing timing = wp_probe_at(&self->prior, &self->fit.best.point).timing;
  for (int job = self->fold; job < self->given.count; job += self->folds)
    self->predictions[job].held_out_us = wp_time_with(&self->survey.demands[job], &timing);
  self->fold++;
  begin_fit(self);
}

static wp_task_state survey(calibrating *self, int64_t until_ns, wp_error *error) {
  const wp_task_state state = wp_survey_advance(&self->survey, until_ns, error);
  if (state == WP_TASK_FAILED) wp_error_append(error, "; in jobs[%d]", self->survey.done);
  if (state != WP_TASK_DONE) return state;
  if (!predict_before(self, error)) return WP_TASK_FAILED;
  begin_fit(self);
  return WP_TASK_RUNNING;
}

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  calibrating *self = (calibrating *)task;
  if (self->stage == SURVEYING) return survey(self, slice.until_ns, error);
  if (self->stage == WIDENING)
    return wp_leeway_advance(&self->leeway, slice.until_ns) ? WP_TASK_DONE : WP_TASK_RUNNING;
  if (wp_fit_advance(&self->fit, slice.until_ns)) take_fit(self);
  return WP_TASK_RUNNING;
}

static void report(const wp_task *task, wp_writer *out) {
  const calibrating *self = (const calibrating *)task;
  wp_findings_write(&(wp_findings){&self->given, self->survey.demands, self->predictions, self->folds,
                                   &self->leeway, self->scratch},
                    out);
}

static void destroy(wp_task *task) {
  calibrating *self = (calibrating *)task;
  wp_survey_release(&self->survey);
  free(self->survey.demands);
  free(self->predictions);
  free(self->scratch);
  free(self);
}

wp_task_needs wp_calibrate_needs(const wp_measurements *measurements) {
  const size_t own =
      sizeof(calibrating) + (size_t)measurements->count * (sizeof(wp_prediction) + sizeof(double));
  return (wp_task_needs){(int64_t)own + wp_survey_bytes(measurements->plans, measurements->count),
                         wp_findings_bytes(measurements->count)};
}

wp_task *wp_calibrate_start(const wp_measurements *measurements) {
  const int count = measurements->count;
  calibrating *self = malloc(sizeof *self);
  if (!self) return NULL;
  *self = (calibrating){{advance, report, destroy},
                        *measurements,
                        {measurements->plans, calloc((size_t)count, sizeof(wp_demand)), count},
                        .folds = count > MANY_JOBS ? FOLDS_OF_MANY : (int)wp_min(count, MOST_FOLDS),
                        .predictions = calloc((size_t)count, sizeof(wp_prediction)),
                        .scratch = calloc((size_t)count, sizeof(double))};
  wp_prior_init(&self->prior, &measurements->device);
  if (self->survey.demands && self->predictions && self->scratch) return &self->task;
  destroy(&self->task);
  return NULL;
}
