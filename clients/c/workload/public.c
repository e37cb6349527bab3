// Workloads as warpool.h offers them.
#include <poll.h>
#include <stdlib.h>

#include "clients/c/client.h"
#include "clients/c/failure.h"
#include "clients/c/workload/generated.h"
#include "clients/c/workload/job_check.h"
#include "clients/c/workload/job_file.h"

struct warpool_workload {
  wp_workload contents;
  char *path;
};

static warpool_status report(const wp_error *cause, warpool_status status, warpool_error *error) {
  wp_client_fail(error, status, "%s", cause->message);
  if (error) snprintf(error->code, sizeof error->code, "%s", wp_code_names[cause->code]);
  return status;
}

static bool add_text(const wp_job_file *file, const char *text, wp_error *error) {
  json_t *job = text ? json_loads(text, JSON_REJECT_DUPLICATES, NULL) : NULL;
  const bool ok = json_is_object(job)
                      ? wp_workload_add(file, job, 0, error)
                      : wp_fail(error, WP_INVALID_ARGUMENT, "give a file's name, or a job as a JSON object");
  json_decref(job);
  return ok;
}

// Of a file, or else of one job.
static warpool_workload *make(const char *path, const char *job, warpool_error *error) {
  warpool_workload *workload = calloc(1, sizeof *workload);
  if (workload && path) workload->path = strdup(path);
  if (!workload || (path && !workload->path)) {
    free(workload);
    wp_client_lack_memory(error, "a workload");
    return NULL;
  }
  wp_constants_files constants = {0};
  const wp_job_file file = {&workload->contents, workload->path, &constants};
  wp_error cause;
  const bool ok = path ? wp_job_file_read(&file, &cause) : add_text(&file, job, &cause);
  json_decref(constants.maps);
  if (ok) return workload;
  report(&cause, WARPOOL_INVALID, error);
  warpool_workload_free(workload);
  return NULL;
}

warpool_workload *warpool_workload_read(const char *path, warpool_error *error) {
  return make(path, NULL, error);
}

warpool_workload *warpool_workload_of(const char *job, warpool_error *error) {
  return make(NULL, job, error);
}

// Takes the parameters.
static warpool_status plan_once(warpool_client *client, wp_workload_job *entry, json_t *params,
                                warpool_error *error) {
  if (json_object_get(params, "source")) json_object_set_new(params, "source", json_true());
  warpool_reply *reply = NULL;
  const warpool_status status = wp_exchange_ask(&client->exchange, "plan", params, &reply, error);
  if (!reply) return status;
  json_t *result = wp_client_reply_to_json(&reply);
  if (!result) return wp_client_lack_memory(error, "a reply");
  wp_error cause;
  const bool passed = wp_job_take_plan(entry, result, status == WARPOOL_REFUSED, &cause);
  json_decref(result);
  return passed ? WARPOOL_OK : report(&cause, WARPOOL_REFUSED, error);
}

warpool_status warpool_workload_check(warpool_client *client, warpool_workload *workload,
                                      warpool_error *error) {
  for (size_t i = 0; i < workload->contents.count; i++) {
    // A plan ends before the daemon could cancel it.
    if (poll(&(struct pollfd){client->exchange.cancel_fd, POLLIN}, 1, 0) > 0)
      return report(&(wp_error){WP_CANCELLED, "the check was cancelled"}, WARPOOL_REFUSED, error);
    wp_workload_job *entry = &workload->contents.jobs[i];
    entry->plans_asked = 0;
    for (json_t *params = wp_job_next_plan(entry); params; params = wp_job_next_plan(entry)) {
      const warpool_status status = plan_once(client, entry, params, error);
      if (status != WARPOOL_OK) return status;
    }
  }
  wp_workload_skip_marked(&workload->contents);
  return WARPOOL_OK;
}

size_t warpool_workload_count(const warpool_workload *workload) { return workload->contents.count; }

double warpool_workload_weight(const warpool_workload *workload, size_t job) {
  return job < workload->contents.count ? workload->contents.jobs[job].weight : 0;
}

warpool_request *warpool_workload_request(const warpool_workload *workload, size_t job, const char *method,
                                          warpool_error *error) {
  if (job >= workload->contents.count) {
    wp_client_fail(error, WARPOOL_INVALID, "job is %zu; the workload has %zu, numbered from 0", job,
                   workload->contents.count);
    return NULL;
  }
  const wp_workload_job *entry = &workload->contents.jobs[job];
  const bool runs = strcmp(method, "run") == 0;
  if (runs && entry->plans_asked == 0) {
    wp_client_fail(error, WARPOOL_INVALID,
                   "a run needs its inputs' types; call warpool_workload_check first");
    return NULL;
  }
  json_t *params = runs ? wp_workload_with_inputs(entry, entry->job, entry->inputs) : json_incref(entry->job);
  char *text = json_dumps(params, JSON_COMPACT);
  json_decref(params);
  if (!text) wp_client_lack_memory(error, "a request");
  warpool_request *request = text ? warpool_request_new(method, text, NULL, 0, error) : NULL;
  free(text);
  return request;
}

static json_t *as_in_a_file(const wp_workload_job *entry) {
  json_t *job = json_copy(entry->job);
  json_object_update(job, entry->generator);
  if (json_object_size(entry->point)) json_object_set(job, "name", entry->label);
  const json_int_t whole = (json_int_t)entry->weight;
  if (entry->is_weighted)
    json_object_set_new(job, "weight",
                        (double)whole == entry->weight ? json_integer(whole) : json_real(entry->weight));
  if (entry->measured) json_object_set(job, "measured_us", entry->measured);
  return job;
}

char *warpool_workload_json(const warpool_workload *workload) {
  json_t *jobs = json_array(), *labels = json_array(), *inputs = json_array();
  for (size_t i = 0; i < workload->contents.count; i++) {
    const wp_workload_job *entry = &workload->contents.jobs[i];
    json_array_append_new(jobs, as_in_a_file(entry));
    json_array_append(labels, entry->label);
    json_array_append_new(inputs,
                          entry->inputs ? wp_inputs_generate(entry->inputs, entry->generator) : json_null());
  }
  json_t *whole = json_pack("{so so so}", "jobs", jobs, "labels", labels, "inputs", inputs);
  json_object_update_new(whole, wp_workload_omissions(&workload->contents));
  char *text = json_dumps(whole, JSON_COMPACT);
  json_decref(whole);
  return text;
}

void warpool_workload_free(warpool_workload *workload) {
  if (!workload) return;
  wp_workload_free(&workload->contents);
  free(workload->path);
  free(workload);
}
