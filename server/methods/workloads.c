#include "server/methods/workloads.h"

#include <stdio.h>
#include <stdlib.h>

#include "protocol/job_codec.h"

enum { MOST_VARIANTS = 256, USUAL_SUGGESTIONS = 30 };
static const double most_positive = 1e15;

// One task, whose report is the reply.
typedef struct {
  wp_work work;
  const wp_plan **plans;
  int plan_count;
  double *numbers;  // for each job, its weight or its measured time
  union {
    wp_variant_plans variants;
    wp_rule_workload rules;
    wp_measurements measurements;
    wp_suggestion suggestion;
  };
} study;

static bool reply(wp_work *work, wp_error *error) {
  (void)error;
  wp_work_report(work, work->steps[0].subject, wp_result_begin(work->connection, work->msgid));
  wp_result_end(work->connection);
  return true;
}

static void destroy(wp_work *work) {
  study *self = (study *)work;
  for (int i = 0; i < self->plan_count; i++) wp_plan_destroy((wp_plan *)self->plans[i]);
  free(self->plans);
  free(self->numbers);
  free(self);
}

// `prepare` decodes the params and sets the task.
static bool submit(wp_connection *connection, const wp_request *request,
                   bool (*prepare)(study *self, const msgpack_object *params, wp_error *error),
                   wp_error *error) {
  study *self = calloc(1, sizeof *self);
  if (!self) return wp_fail_for_memory(error);
  wp_work *work = &self->work;
  *work = (wp_work){.reply = reply, .destroy = destroy, .cost = WP_NEVER_ON_LOOP};
  bool ready = prepare(self, request->params, error) && wp_requests_admit(connection, work, 0, error);
  return wp_submit_if(ready, connection, request, work);
}

static void set_task(study *self, wp_step_starter *start, const void *subject, wp_task_needs needs) {
  self->work.scratch_bytes = needs.scratch_bytes;
  self->work.reply_bytes = needs.report_bytes;
  wp_work_add_step(&self->work, start, subject);
}

static bool add_job(study *self, const msgpack_object *map, wp_error *error) {
  wp_job job;
  if (!wp_job_decode(map, NULL, &job, error)) return false;
  const wp_plan *plan = wp_plan_create(&job, NULL, 0, error);
  if (!plan) return false;
  self->plans[self->plan_count++] = plan;
  self->work.state_bytes += wp_plan_bytes() + wp_plan_summarize(plan)->source_bytes;
  return wp_check_compiled(plan, error);
}

static bool add_jobs(study *self, const msgpack_object *jobs, const char *field, wp_error *error) {
  if (!jobs) return wp_refuse(error, jobs, field, "a list of jobs");
  if (jobs->type != MSGPACK_OBJECT_ARRAY || jobs->via.array.size == 0)
    return wp_refuse(error, jobs, field, "a list of at least one job");
  const size_t total = (size_t)self->plan_count + jobs->via.array.size;
  if (total > WP_MAX_WORKLOAD_PLANS)
    return wp_fail(error, WP_TOO_LARGE, "%s makes over %d jobs, the most in one request", field,
                   WP_MAX_WORKLOAD_PLANS);
  const wp_plan **more = reallocarray(self->plans, total, sizeof(wp_plan *));
  if (!more) return wp_fail_for_memory(error);
  self->plans = more;
  for (uint32_t i = 0; i < jobs->via.array.size; i++) {
    if (add_job(self, &jobs->via.array.ptr[i], error)) continue;
    wp_error_append(error, "; in %s[%u]", field, i);
    return false;
  }
  return true;
}

// Without a list, all are 1.
static bool decode_numbers(study *self, const msgpack_object *list, const char *field, int count,
                           wp_error *error) {
  if (list && (list->type != MSGPACK_OBJECT_ARRAY || list->via.array.size != (uint32_t)count))
    return wp_refuse(error, list, field, "a list with a number for each job");
  self->numbers = calloc((size_t)count, sizeof *self->numbers);
  if (!self->numbers) return wp_fail_for_memory(error);
  for (int i = 0; i < count; i++) {
    double number = 1;
    if (list && !wp_value_real(&list->via.array.ptr[i], field, &number, error)) return false;
    if (!(number > 0 && number <= most_positive))
      return wp_fail(error, WP_INVALID_ARGUMENT, "%s[%d] is %g; it must be above 0 and at most %g", field, i,
                     number, most_positive);
    self->numbers[i] = number;
  }
  return true;
}

static wp_task *start_compare(const wp_work *work, const void *variants) {
  (void)work;
  return wp_compare_start(variants);
}

static bool add_variants(study *self, const msgpack_object *lists, wp_error *error) {
  wp_variant_plans *variants = &self->variants;
  if (!wp_check_list(lists, "variants", MOST_VARIANTS, "lists of jobs", error)) return false;
  if (!lists || lists->via.array.size == 0)
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "variants is missing or empty; it must have a list of jobs for each");
  variants->variant_count = (int)lists->via.array.size;
  for (int i = 0; i < variants->variant_count; i++) {
    const msgpack_object *jobs = &lists->via.array.ptr[i];
    char field[32];
    snprintf(field, sizeof field, "variants[%d]", i);
    if (!add_jobs(self, jobs, field, error)) return false;
    const int count = (int)jobs->via.array.size;
    if (i == 0) variants->job_count = count;
    if (count != variants->job_count)
      return wp_fail(error, WP_INVALID_ARGUMENT,
                     "%s has %d jobs, and variants[0] has %d; they must have as many", field, count,
                     variants->job_count);
  }
  return true;
}

static bool prepare_compare(study *self, const msgpack_object *params, wp_error *error) {
  enum { VARIANTS, WEIGHTS, TOTAL_ONLY, DEADLINE, KEY_COUNT };
  static const char *const keys[KEY_COUNT] = {"variants", "weights", "total_only", "deadline_ms"};
  const msgpack_object *values[KEY_COUNT];
  wp_variant_plans *variants = &self->variants;
  if (!wp_map_split(params, "the request", WP_NAMES(keys), values, error) ||
      !wp_decode_deadline(values[DEADLINE], &self->work, error) ||
      !wp_optional_flag(values[TOTAL_ONLY], "total_only", &variants->total_only, error) ||
      !add_variants(self, values[VARIANTS], error) ||
      !decode_numbers(self, values[WEIGHTS], "weights", variants->job_count, error)) {
    return false;
  }
  variants->plans = self->plans;
  variants->weights = self->numbers;
  set_task(self, start_compare, variants, wp_compare_needs(variants));
  return true;
}

bool wp_method_compare(wp_connection *connection, const wp_request *request, wp_error *error) {
  return submit(connection, request, prepare_compare, error);
}

static wp_task *start_tune_rules(const wp_work *work, const void *rules) {
  (void)work;
  return wp_tune_rules_start(rules);
}

static bool prepare_tune_rules(study *self, const msgpack_object *params, wp_error *error) {
  enum { JOBS, WEIGHTS, KERNEL_CHANGES, DEADLINE, KEY_COUNT };
  static const char *const keys[KEY_COUNT] = {"jobs", "weights", "kernel_changes", "deadline_ms"};
  const msgpack_object *values[KEY_COUNT];
  bool kernel_changes = false;
  if (!wp_map_split(params, "the request", WP_NAMES(keys), values, error) ||
      !wp_decode_deadline(values[DEADLINE], &self->work, error) ||
      !add_jobs(self, values[JOBS], "jobs", error) ||
      !decode_numbers(self, values[WEIGHTS], "weights", self->plan_count, error) ||
      !wp_optional_flag(values[KERNEL_CHANGES], "kernel_changes", &kernel_changes, error)) {
    return false;
  }
  self->rules = (wp_rule_workload){self->plans, self->numbers, self->plan_count, kernel_changes};
  wp_task_needs needs;
  if (!wp_tune_rules_check(&self->rules, &needs, error)) return false;
  set_task(self, start_tune_rules, &self->rules, needs);
  return true;
}

bool wp_method_tune_rules(wp_connection *connection, const wp_request *request, wp_error *error) {
  return submit(connection, request, prepare_tune_rules, error);
}

static wp_task *start_calibrate(const wp_work *work, const void *measurements) {
  (void)work;
  return wp_calibrate_start(measurements);
}

static bool prepare_calibrate(study *self, const msgpack_object *params, wp_error *error) {
  enum { JOBS, MEASURED, CONSTANTS, DEADLINE, KEY_COUNT };
  static const char *const keys[KEY_COUNT] = {"jobs", "measured_us", "constants", "deadline_ms"};
  const msgpack_object *values[KEY_COUNT];
  wp_job known = {0};
  if (!wp_map_split(params, "the request", WP_NAMES(keys), values, error) ||
      !wp_decode_deadline(values[DEADLINE], &self->work, error) ||
      !wp_job_decode_key(values[CONSTANTS], "constants", &known, error) ||
      !add_jobs(self, values[JOBS], "jobs", error)) {
    return false;
  }
  if (!values[MEASURED])
    return wp_fail(error, WP_INVALID_ARGUMENT, "measured_us is missing; it must have a time for each job");
  if (!decode_numbers(self, values[MEASURED], "measured_us", self->plan_count, error)) return false;
  self->measurements = (wp_measurements){self->plans, self->numbers, self->plan_count};
  if (!wp_measurements_check(&self->measurements, &known.constants, error)) return false;
  set_task(self, start_calibrate, &self->measurements, wp_calibrate_needs(&self->measurements));
  return true;
}

bool wp_method_calibrate(wp_connection *connection, const wp_request *request, wp_error *error) {
  return submit(connection, request, prepare_calibrate, error);
}

static wp_task *start_suggest(const wp_work *work, const void *suggestion) {
  (void)work;
  return wp_suggest_start(suggestion);
}

static bool prepare_suggest(study *self, const msgpack_object *params, wp_error *error) {
  enum { CHIP, CORES, REVISION, CONSTANTS, COUNT, DEADLINE, KEY_COUNT };
  static const char *const keys[KEY_COUNT] = {"chip",      "cores", "revision",
                                              "constants", "count", "deadline_ms"};
  const msgpack_object *values[KEY_COUNT];
  wp_suggestion *suggestion = &self->suggestion;
  suggestion->count = USUAL_SUGGESTIONS;
  if (!wp_map_split(params, "the request", WP_NAMES(keys), values, error)) return false;
  for (int key = CHIP; key <= CONSTANTS; key++) {
    if (!wp_job_decode_key(values[key], keys[key], &suggestion->job, error)) return false;
  }
  if (!wp_optional_integer(values[COUNT], "count", &suggestion->count, error) ||
      !wp_decode_deadline(values[DEADLINE], &self->work, error) || !wp_suggestion_check(suggestion, error)) {
    return false;
  }
  self->work.state_bytes = sizeof *self;
  set_task(self, start_suggest, suggestion, wp_suggest_needs(suggestion));
  return true;
}

bool wp_method_suggest(wp_connection *connection, const wp_request *request, wp_error *error) {
  return submit(connection, request, prepare_suggest, error);
}
