// `calibrate`: the timing constants that best explain jobs' measured times.
#include <stdlib.h>

#include "protocol/job_codec.h"
#include "server/methods/job_list.h"
#include "server/methods/planned_job.h"

enum { JOBS, MEASURED, CONSTANTS, DEADLINE, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"jobs", "measured_us", "constants", "deadline_ms"};

typedef struct {
  wp_work work;
  wp_job_list jobs;
  double *measured_us;
  wp_measurements measurements;
} calibrating;

static wp_task *start(wp_work *work, int unused) {
  (void)unused;
  return wp_calibrate_start(&((calibrating *)work)->measurements);
}

static void destroy(wp_work *work) {
  calibrating *self = (calibrating *)work;
  wp_job_list_release(&self->jobs);
  free(self->measured_us);
  free(self);
}

static bool decode(calibrating *self, const wp_request *request, wp_error *error) {
  const msgpack_object *values[KEY_COUNT];
  wp_job known = {0};
  if (!wp_map_split(request->params, "the request", &(wp_key_set){WP_NAMES(keys), values}, 1, error) ||
      !wp_decode_deadline(values[DEADLINE], &self->work, error) ||
      !wp_job_decode_constants(values[CONSTANTS], &known, error) ||
      !wp_job_list_add(&self->jobs, values[JOBS], "jobs", error)) {
    return false;
  }
  if (!values[MEASURED])
    return wp_fail(error, WP_INVALID_ARGUMENT, "measured_us is missing; it must have a time for each job");
  self->measured_us = wp_decode_positives(values[MEASURED], "measured_us", self->jobs.count, error);
  self->measurements =
      (wp_measurements){(const wp_plan *const *)self->jobs.plans, self->measured_us, self->jobs.count};
  return self->measured_us && wp_measurements_check(&self->measurements, &known.constants, error);
}

bool wp_method_calibrate(wp_connection *connection, const wp_request *request, wp_error *error) {
  calibrating *self = malloc(sizeof *self);
  if (!self) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  *self = (calibrating){.work.destroy = destroy};
  if (decode(self, request, error)) {
    return wp_job_list_submit(connection, request, &self->work, &self->jobs,
                              wp_calibrate_needs(&self->measurements), start, error);
  }
  destroy(&self->work);
  return false;
}
