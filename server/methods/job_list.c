#include "server/methods/job_list.h"

#include <stdlib.h>

#include "protocol/job_codec.h"
#include "server/methods/planned_job.h"

#define MOST_POSITIVE 1e15

static bool add_job(wp_job_list *list, const msgpack_object *map, wp_error *error) {
  wp_job job;
  if (!wp_job_decode(map, NULL, &job, error)) return false;
  wp_plan *plan = wp_plan_create(&job, NULL, 0, error);
  if (!plan) return false;
  list->plans[list->count++] = plan;
  list->bytes += wp_plan_bytes() + wp_plan_summarize(plan)->source_bytes;
  return wp_check_compiled(plan, error);
}

bool wp_job_list_add(wp_job_list *list, const msgpack_object *jobs, const char *field, wp_error *error) {
  if (!jobs) return wp_fail(error, WP_INVALID_ARGUMENT, "%s is missing; it must be a list of jobs", field);
  if (jobs->type != MSGPACK_OBJECT_ARRAY || jobs->via.array.size == 0) {
    wp_value_refuse(jobs, field, "a list of at least one job", error);
    return false;
  }
  if (jobs->via.array.size > (uint32_t)(WP_MAX_WORKLOAD_PLANS - list->count))
    return wp_fail(error, WP_TOO_LARGE, "%s makes over %d jobs, the most in one request", field,
                   WP_MAX_WORKLOAD_PLANS);
  wp_plan **more = reallocarray(list->plans, (size_t)list->count + jobs->via.array.size, sizeof(wp_plan *));
  if (!more) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  list->plans = more;
  for (uint32_t i = 0; i < jobs->via.array.size; i++) {
    if (add_job(list, &jobs->via.array.ptr[i], error)) continue;
    wp_error_append(error, "; in %s[%u]", field, i);
    return false;
  }
  return true;
}

void wp_job_list_release(wp_job_list *list) {
  for (int i = 0; i < list->count; i++) wp_plan_destroy(list->plans[i]);
  free(list->plans);
}

static bool decode_each(const msgpack_object *value, const char *field, double *numbers, int count,
                        wp_error *error) {
  for (int i = 0; i < count; i++) {
    numbers[i] = 1;
    if (value && !wp_value_real(&value->via.array.ptr[i], field, &numbers[i], error)) return false;
    if (!(numbers[i] > 0 && numbers[i] <= MOST_POSITIVE))
      return wp_fail(error, WP_INVALID_ARGUMENT, "%s[%d] is %g; it must be above 0 and at most %g", field, i,
                     numbers[i], MOST_POSITIVE);
  }
  return true;
}

double *wp_decode_positives(const msgpack_object *value, const char *field, int count, wp_error *error) {
  if (value && (value->type != MSGPACK_OBJECT_ARRAY || value->via.array.size != (uint32_t)count)) {
    wp_value_refuse(value, field, "a list with a number for each job", error);
    return NULL;
  }
  double *numbers = calloc((size_t)count, sizeof *numbers);
  if (!numbers) wp_error_set(error, WP_OVERLOADED, "memory ran out");
  if (!numbers || decode_each(value, field, numbers, count, error)) return numbers;
  free(numbers);
  return NULL;
}

static bool reply(wp_work *work, wp_error *error) {
  (void)error;
  const wp_task *task = work->steps[0].task;
  task->report(task, wp_result_begin(work->connection, work->msgid));
  wp_result_end(work->connection);
  return true;
}

bool wp_job_list_submit(wp_connection *connection, const wp_request *request, wp_work *work,
                        const wp_job_list *list, wp_task_needs needs,
                        wp_task *(*start)(wp_work *work, int operand), wp_error *error) {
  work->reply = reply;
  work->cost = INT32_MAX;  // never on the loop
  work->state_bytes = list->bytes;
  work->scratch_bytes = needs.scratch_bytes;
  work->reply_bytes = needs.report_bytes;
  if (!wp_requests_admit(connection, work, 0, error)) {
    work->destroy(work);
    return false;
  }
  wp_work_add_step(work, start, 0);
  wp_requests_submit(connection, request->msgid, work);
  return true;
}
