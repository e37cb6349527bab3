#include "clients/cli/workload/session_jobs.h"

#include <stdlib.h>
#include <string.h>

#include "clients/c/text.h"
#include "clients/c/workload/job_edit.h"
#include "clients/c/workload/job_file.h"
#include "clients/c/workload/json_records.h"
#include "clients/cli/files/formats.h"
#include "clients/cli/files/tensor_file.h"
#include "clients/cli/inputs.h"
#include "clients/cli/workload/pipeline.h"

static bool read_file(wp_session *session, const char *path, json_t *grid, wp_workload *workload,
                      wp_error *error) {
  json_t *constants = json_object_get(session->options, "constants");
  return wp_job_file_read(&(wp_job_file){workload, path, &session->constants, grid, constants}, error);
}

static json_t *with_inputs(const wp_workload_job *entry, json_t *job, const json_t *types) {
  json_t *params = json_copy(job);
  json_object_set_new(params, "inputs", wp_inputs_generate(types, entry->generator));
  return params;
}

json_t *wp_workload_run_params(const wp_workload_job *entry, json_t *job, const json_t *types) {
  json_t *params = with_inputs(entry, job, types);
  json_object_set_new(params, "return", json_string("digest"));
  return params;
}

static json_t *without_choices(json_t *job) {
  json_t *plain = json_copy(job);
  json_object_del(plain, "strategy");
  json_object_del(plain, "override");
  json_object_del(plain, "source");
  return plain;
}

json_t *wp_workload_put_params(const wp_workload_job *entry) {
  json_t *tensors = wp_inputs_generate(entry->inputs, entry->generator);
  if (!json_object_get(entry->inputs, "roles")) return tensors;
  json_t *job = without_choices(entry->job);
  json_object_del(job, "name");
  for (size_t i = 0; i < json_array_size(tensors); i++) {
    json_array_set_new(
        tensors, i,
        json_pack("{sO sO si}", "tensor", json_array_get(tensors, i), "job", job, "input", (int)i));
  }
  json_decref(job);
  return tensors;
}

typedef struct {
  wp_session *session;
  const wp_workload *workload;
} planning;

// The first plan, without choices that may be illegal, gives the inputs' types. A second checks the rest.
static json_t *next_plan(void *context, size_t task, const char **method) {
  wp_workload_job *entry = &((planning *)context)->workload->jobs[task];
  *method = "plan";
  if (entry->plans_asked++ == 0) return without_choices(entry->job);
  bool has_more = json_object_size(entry->generator) || json_object_get(entry->job, "strategy") ||
                  json_object_get(entry->job, "override") || entry->source;
  return has_more && entry->plans_asked == 2 ? with_inputs(entry, entry->job, entry->inputs) : NULL;
}

static bool take_plan(void *context, size_t task, json_t *reply, bool refused) {
  const planning *state = context;
  wp_workload_job *entry = &state->workload->jobs[task];
  if (!entry->inputs && !refused) entry->inputs = wp_inputs_of_plan(reply);
  if (!entry->revision) entry->revision = json_incref(json_object_get(reply, "revision"));
  const char *code = json_string_value(json_object_get(reply, "code"));
  if (!refused || (code && strcmp(code, wp_code_names[WP_ILLEGAL_TILING]) == 0)) return true;
  const char *message = json_string_value(json_object_get(reply, "message"));
  wp_error error;
  wp_error_set(&error, WP_INVALID_ARGUMENT, "%s", message ? message : "the daemon refused the job");
  if (json_object_get(entry->job, "name"))
    wp_error_append(&error, " (in %.64s)", json_string_value(entry->label));
  wp_fail_at(entry->path, entry->line, &error);
  if (code && strcmp(code, wp_code_names[WP_OVERLOADED]) == 0)
    error.code = WP_OVERLOADED;  // no fault of the file
  return wp_session_fail(state->session, &error);
}

static bool read_files(wp_session *session, json_t *grid, wp_workload *workload, wp_error *error) {
  const json_t *flags = json_object_get(session->options, "grid");
  for (size_t i = 0; i < json_array_size(flags); i++) {
    json_t *axis = wp_parse_setting(json_string_value(json_array_get(flags, i)), error);
    if (!axis) return wp_fail_at("--grid", 0, error);
    json_object_update_new(grid, axis);
  }
  for (size_t i = 0; i < json_array_size(session->files); i++) {
    if (!read_file(session, json_string_value(json_array_get(session->files, i)), grid, workload, error))
      return false;
  }
  return workload->count > 0 || wp_fail(error, WP_INVALID_ARGUMENT, "there are no jobs; name a job file");
}

bool wp_workload_load(wp_session *session, wp_workload *workload) {
  *workload = (wp_workload){0};
  wp_error error;
  json_t *grid = json_object();
  bool ok = read_files(session, grid, workload, &error);
  json_decref(grid);
  if (!ok) return wp_session_fail(session, &error);
  planning state = {session, workload};
  return wp_pipeline_run(session,
                         &(wp_pipeline){&state, workload->count, WP_PIPELINE_DEPTH, next_plan, take_plan});
}

json_t *wp_place_of(const wp_workload_job *entry) {
  char text[320];
  const int length = snprintf(text, sizeof text, "%.200s:%d", entry->path, entry->line);
  if (json_object_get(entry->job, "name") || json_object_size(entry->point) > 0)
    snprintf(text + length, sizeof text - (size_t)length, " (%.64s)", json_string_value(entry->label));
  return wp_json_text(text);
}

void wp_session_place_failure(wp_session *session, json_t *places) {
  static const char mark[] = "; in jobs[";
  const char *message = json_string_value(json_object_get(session->failure, "message"));
  const char *end = message ? strstr(message, mark) : NULL;
  const json_t *place = end ? json_array_get(places, strtoul(end + strlen(mark), NULL, 10)) : NULL;
  if (place) {
    json_object_set_new(session->failure, "message",
                        json_sprintf("%s: %.*s", json_string_value(place), (int)(end - message), message));
  }
  json_decref(places);
}

static json_t *list_jobs(const wp_workload *workload, json_t *flags) {
  json_t *jobs = json_array();
  for (const wp_workload_job *entry = workload->jobs; entry < workload->jobs + workload->count; entry++) {
    wp_job_update(entry->job, flags);
    json_array_append_new(jobs, json_pack("{sO sf sO so}", "job", entry->job, "weight", entry->weight,
                                          "label", entry->label, "place", wp_place_of(entry)));
  }
  return jobs;
}

static bool read_jobs(wp_session *session, const char *path, bool takes_several, wp_error *error) {
  wp_workload workload = {0};
  bool ok = read_file(session, path, NULL, &workload, error) &&
            (workload.count == 1 || takes_several ||
             wp_fail(error, WP_INVALID_ARGUMENT, "%.200s holds %zu jobs; give one, or use warpool sweep",
                     path, workload.count));
  if (ok && workload.count > 1) {
    json_object_set_new(session->options, "jobs", list_jobs(&workload, session->job));
  } else if (ok) {
    json_t *job = json_incref(workload.jobs[0].job);
    wp_job_update(job, session->job);
    json_decref(session->job);
    session->job = job;
    if (json_array_size(session->files) == 0)
      json_object_update_missing(session->options, workload.jobs[0].generator);
  }
  wp_workload_free(&workload);
  return ok;
}

static bool names_job_file(const char *path) {
  return (strcmp(path, "-") == 0 && wp_standard_input_is_json()) || wp_path_has_extension(path, ".json") ||
         wp_path_has_extension(path, ".jsonl");
}

bool wp_session_read_job(wp_session *session, bool takes_several) {
  for (size_t i = 0; i < json_array_size(session->files) && !json_object_get(session->options, "job"); i++) {
    json_t *file = json_array_get(session->files, i);
    if (!names_job_file(json_string_value(file))) continue;
    json_object_set(session->options, "job", file);
    json_array_remove(session->files, i);
  }
  const char *path = json_string_value(json_object_get(session->options, "job"));
  wp_error error;
  return !path || read_jobs(session, path, takes_several, &error) || wp_session_fail(session, &error);
}
