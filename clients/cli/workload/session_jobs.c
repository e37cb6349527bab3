#include "clients/cli/workload/session_jobs.h"

#include <stdlib.h>
#include <string.h>

#include "clients/c/text.h"
#include "clients/c/workload/job_check.h"
#include "clients/c/workload/job_edit.h"
#include "clients/c/workload/job_file.h"
#include "clients/c/workload/json_records.h"
#include "clients/cli/files/formats.h"
#include "clients/cli/workload/pipeline.h"

static bool read_file(wp_session *session, const char *path, json_t *grid, wp_workload *workload,
                      wp_error *error) {
  json_t *constants = wp_session_option(session, "constants");
  return wp_job_file_read(&(wp_job_file){workload, path, &session->constants, grid, constants}, error);
}

typedef struct {
  wp_session *session;
  const wp_workload *workload;
} planning;

static json_t *next_plan(void *context, size_t task, const char **method) {
  *method = "plan";
  return wp_job_next_plan(&((planning *)context)->workload->jobs[task]);
}

static bool take_plan(void *context, size_t task, json_t *reply, bool refused) {
  const planning *state = context;
  wp_error error;
  return wp_job_take_plan(&state->workload->jobs[task], reply, refused, &error) ||
         wp_session_fail(state->session, &error);
}

static bool check_jobs(wp_session *session, wp_workload *workload) {
  planning state = {session, workload};
  if (!wp_pipeline_run(session,
                       &(wp_pipeline){&state, workload->count, WP_PIPELINE_DEPTH, next_plan, take_plan}))
    return false;
  wp_workload_skip_marked(workload);
  json_decref(session->omissions);
  session->omissions = wp_workload_omissions(workload);
  return true;
}

static bool check_any_left(wp_session *session, const wp_workload *workload) {
  return workload->count > 0 ||
         wp_session_fail_with(session, WP_INVALID_ARGUMENT, "every case is skipped, so there is no job");
}

static bool read_files(wp_session *session, json_t *grid, wp_workload *workload, wp_error *error) {
  const json_t *flags = wp_session_option(session, "grid");
  for (size_t i = 0; i < json_array_size(flags); i++) {
    json_t *axis = wp_parse_setting(json_string_value(json_array_get(flags, i)), error);
    if (!axis) return wp_fail_at("--grid", 0, error);
    json_object_update_new(grid, axis);
  }
  for (size_t i = 0; i < json_array_size(session->files); i++) {
    if (!read_file(session, wp_session_file(session, i), grid, workload, error)) return false;
  }
  return json_array_size(session->files) > 0 ||
         wp_fail(error, WP_INVALID_ARGUMENT, "there are no jobs; name a job file");
}

bool wp_workload_open(wp_session *session, wp_workload *workload) {
  *workload = (wp_workload){0};
  wp_error error;
  json_t *grid = json_object();
  bool ok = read_files(session, grid, workload, &error);
  json_decref(grid);
  return ok ? check_jobs(session, workload) : wp_session_fail(session, &error);
}

bool wp_workload_load(wp_session *session, wp_workload *workload) {
  return wp_workload_open(session, workload) && check_any_left(session, workload);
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
  const char *message = wp_session_failure_message(session);
  const char *end = strstr(message, mark);
  const json_t *place = end ? json_array_get(places, strtoul(end + strlen(mark), NULL, 10)) : NULL;
  if (place)
    wp_session_reword_failure(session, "%s: %.*s", json_string_value(place), (int)(end - message), message);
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

// Flags may complete an ordinary job, so only tables are checked here.
static bool read_checking_tables(wp_session *session, const char *path, wp_workload *workload) {
  wp_error error;
  if (!read_file(session, path, NULL, workload, &error)) return wp_session_fail(session, &error);
  if (workload->count == 0 || workload->jobs[0].origin)
    return check_jobs(session, workload) && check_any_left(session, workload);
  if (workload->skipped || workload->notes) session->omissions = wp_workload_omissions(workload);
  return true;
}

static bool read_jobs(wp_session *session, const char *path, bool takes_several) {
  wp_workload workload = {0};
  bool ok = read_checking_tables(session, path, &workload);
  if (ok && workload.count > 1 && !takes_several)
    ok = wp_session_fail_with(session, WP_INVALID_ARGUMENT,
                              "%.200s holds %zu jobs; give one, or use warpool sweep", path, workload.count);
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
         wp_path_has_extension(path, ".jsonl") || wp_path_has_extension(path, ".csv") ||
         wp_path_has_extension(path, ".tsv");
}

bool wp_session_read_job(wp_session *session, bool takes_several) {
  for (size_t i = 0; i < json_array_size(session->files) && !wp_session_option(session, "job"); i++) {
    json_t *file = json_array_get(session->files, i);
    if (!names_job_file(json_string_value(file))) continue;
    json_object_set(session->options, "job", file);
    json_array_remove(session->files, i);
  }
  const char *path = wp_session_text(session, "job");
  return !path || read_jobs(session, path, takes_several);
}
