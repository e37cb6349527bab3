// The jobs of a request about a workload, each planned from its shapes.
#pragma once

#include "emulator/emulator.h"
#include "server/methods.h"

// Starts zeroed, and needs releasing whatever happens.
typedef struct {
  wp_plan **plans;
  int count;
  int64_t bytes;  // that it holds
} wp_job_list;

// Plans each job of `jobs`, which must be a list of at least one, and adds it.
bool wp_job_list_add(wp_job_list *list, const msgpack_object *jobs, const char *field, wp_error *error);
void wp_job_list_release(wp_job_list *list);

// A list of `count` numbers above 0, which the caller frees; ones if `value` is NULL. NULL on failure.
double *wp_decode_positives(const msgpack_object *value, const char *field, int count, wp_error *error);

// Admits and submits work of one task on these jobs, or destroys it. Its reply is the task's report.
bool wp_job_list_submit(wp_connection *connection, const wp_request *request, wp_work *work,
                        const wp_job_list *list, wp_task_needs needs,
                        wp_task *(*start)(wp_work *work, int operand), wp_error *error);
