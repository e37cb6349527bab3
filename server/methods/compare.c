// `compare`: the estimates of the same jobs under several variants, and which differences can be trusted.
#include <stdio.h>
#include <stdlib.h>

#include "server/methods/job_list.h"
#include "server/methods/planned_job.h"

enum { VARIANTS, WEIGHTS, TOTAL_ONLY, DEADLINE, KEY_COUNT, MOST_VARIANTS = 256 };
static const char *const keys[KEY_COUNT] = {"variants", "weights", "total_only", "deadline_ms"};

typedef struct {
  wp_work work;
  wp_job_list jobs;
  double *weights;
  wp_variants variants;
} comparing;

static wp_task *start(wp_work *work, int unused) {
  (void)unused;
  return wp_compare_start(&((comparing *)work)->variants);
}

static void destroy(wp_work *work) {
  comparing *self = (comparing *)work;
  wp_job_list_release(&self->jobs);
  free(self->weights);
  free(self);
}

static bool decode_variants(comparing *self, const msgpack_object *lists, wp_error *error) {
  wp_variants *variants = &self->variants;
  if (!wp_check_list(lists, "variants", MOST_VARIANTS, "lists of jobs", error)) return false;
  if (!lists || lists->via.array.size == 0)
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "variants is missing or empty; it must have a list of jobs for each");
  for (; variants->variant_count < (int)lists->via.array.size; variants->variant_count++) {
    const int before = self->jobs.count;
    char field[32];
    snprintf(field, sizeof field, "variants[%d]", variants->variant_count);
    if (!wp_job_list_add(&self->jobs, &lists->via.array.ptr[variants->variant_count], field, error))
      return false;
    if (before == 0) variants->job_count = self->jobs.count;
    if (self->jobs.count - before == variants->job_count) continue;
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "%s has %d jobs, and variants[0] has %d; they must have as many", field,
                   self->jobs.count - before, variants->job_count);
  }
  variants->plans = (const wp_plan *const *)self->jobs.plans;
  return true;
}

static bool decode(comparing *self, const wp_request *request, wp_error *error) {
  const msgpack_object *values[KEY_COUNT];
  if (!wp_map_split(request->params, "the request", &(wp_key_set){WP_NAMES(keys), values}, 1, error) ||
      !wp_decode_deadline(values[DEADLINE], &self->work, error) ||
      (values[TOTAL_ONLY] &&
       !wp_value_flag(values[TOTAL_ONLY], "total_only", &self->variants.total_only, error)) ||
      !decode_variants(self, values[VARIANTS], error)) {
    return false;
  }
  self->variants.weights = self->weights =
      wp_decode_positives(values[WEIGHTS], "weights", self->variants.job_count, error);
  return self->weights != NULL;
}

bool wp_method_compare(wp_connection *connection, const wp_request *request, wp_error *error) {
  comparing *self = malloc(sizeof *self);
  if (!self) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  *self = (comparing){.work.destroy = destroy};
  if (!decode(self, request, error)) {
    destroy(&self->work);
    return false;
  }
  return wp_job_list_submit(connection, request, &self->work, &self->jobs, wp_compare_needs(&self->variants),
                            start, error);
}
