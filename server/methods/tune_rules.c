// `tune_rules`: the planner's thresholds that suit a workload best.
#include <stdlib.h>

#include "server/methods/job_list.h"
#include "server/methods/planned_job.h"

enum { JOBS, WEIGHTS, KERNEL_CHANGES, DEADLINE, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"jobs", "weights", "kernel_changes", "deadline_ms"};

typedef struct {
  wp_work work;
  wp_job_list jobs;
  double *weights;
  wp_rule_workload workload;
} rule_tuning;

static wp_task *start(wp_work *work, int unused) {
  (void)unused;
  return wp_tune_rules_start(&((rule_tuning *)work)->workload);
}

static void destroy(wp_work *work) {
  rule_tuning *self = (rule_tuning *)work;
  wp_job_list_release(&self->jobs);
  free(self->weights);
  free(self);
}

static bool decode(rule_tuning *self, const wp_request *request, wp_error *error) {
  const msgpack_object *values[KEY_COUNT];
  if (!wp_map_split(request->params, "the request", &(wp_key_set){WP_NAMES(keys), values}, 1, error) ||
      !wp_decode_deadline(values[DEADLINE], &self->work, error) ||
      !wp_job_list_add(&self->jobs, values[JOBS], keys[JOBS], error)) {
    return false;
  }
  self->weights = wp_decode_positives(values[WEIGHTS], keys[WEIGHTS], self->jobs.count, error);
  self->workload =
      (wp_rule_workload){(const wp_plan *const *)self->jobs.plans, self->weights, self->jobs.count};
  return self->weights &&
         (!values[KERNEL_CHANGES] ||
          wp_value_flag(values[KERNEL_CHANGES], keys[KERNEL_CHANGES], &self->workload.kernel_changes, error));
}

bool wp_method_tune_rules(wp_connection *connection, const wp_request *request, wp_error *error) {
  rule_tuning *self = malloc(sizeof *self);
  if (!self) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  *self = (rule_tuning){.work.destroy = destroy};
  wp_task_needs needs;
  if (!decode(self, request, error) || !wp_tune_rules_check(&self->workload, &needs, error)) {
    destroy(&self->work);
    return false;
  }
  return wp_job_list_submit(connection, request, &self->work, &self->jobs, needs, start, error);
}
