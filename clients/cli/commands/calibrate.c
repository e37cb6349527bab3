#include <sys/stat.h>

#include "clients/c/text.h"
#include "clients/c/workload/job_file.h"
#include "clients/c/workload/text_file.h"
#include "clients/cli/commands/command.h"
#include "clients/cli/view/views.h"
#include "clients/cli/workload/session_jobs.h"

static const wp_flag flags[] = {
    {"out", WP_FLAG_OUTPUT, "FILE", "save the fitted constants, for --constants; or the suggested jobs"},
    WP_CONSTANTS_FLAG,
    {"deadline_ms", WP_FLAG_INTEGER, "N", "fail if the work has not ended after N milliseconds"},
    {"suggest", WP_FLAG_SWITCH, NULL, "write jobs that are worth measuring, with measured_us to fill in"},
    {"count", WP_FLAG_INTEGER, "N", "with --suggest: how many (default 30)"},
    {"chip", WP_FLAG_TEXT, "NAME", "with --suggest: the chip that you have (default ascend950)"},
    {"cores", WP_FLAG_INTEGER, "N", "with --suggest: its vector cores (default: all)"},
    {"revision", WP_FLAG_TEXT, "NAME", "with --suggest: the revision of the vendor's operators on it"},
    {0},
};

static const char notes[] =
    "Each job gives its time on the chip, in microseconds, as measured_us. A job\n"
    "without it is left out.\n";

static const char *const suggestion_keys[] = {"count", "chip", "cores", "revision", NULL};

static bool check_usage(wp_session *session, bool suggests) {
  if (suggests) {
    return json_array_size(session->files) == 0 ||
           wp_session_fail_with(session, WP_INVALID_ARGUMENT,
                                "--suggest reads no file; name the one to write with --out");
  }
  for (const char *const *key = suggestion_keys; *key; key++) {
    if (wp_session_option(session, *key))
      return wp_session_fail_with(session, WP_INVALID_ARGUMENT,
                                  "--%s is for --suggest; a fit goes by the job file", *key);
  }
  return true;
}

// Times cost an hour on a chip, and are written into the very file that --suggest saves.
static bool check_out_holds_no_times(wp_session *session) {
  const char *path = wp_session_text(session, "out");
  struct stat file;
  if (!path || strcmp(path, "-") == 0 || stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return true;
  wp_workload workload = {0};
  wp_error ignored;  // the jobs before a fault count too
  wp_job_file_read(&(wp_job_file){&workload, path, &session->constants}, &ignored);
  bool holds_times = false;
  for (size_t i = 0; i < workload.count; i++) {
    if (workload.jobs[i].measured) holds_times = true;
  }
  wp_workload_free(&workload);
  return !holds_times || wp_session_fail_with(session, WP_INVALID_ARGUMENT,
                                              "%.200s holds measured times; give --out another name", path);
}

static json_t *suggest(wp_session *session) {
  json_t *params = json_object();
  wp_copy_fields(params, session->options, suggestion_keys);
  wp_copy_fields(params, session->options, (const char *[]){"constants", "deadline_ms", NULL});
  json_t *result = wp_session_ask(session, "suggest", params);
  json_decref(params);
  const json_t *jobs = json_object_get(result, "jobs");
  for (size_t i = 0; i < json_array_size(jobs); i++)
    json_object_set_new(json_array_get(jobs, i), "measured_us", json_null());
  return result;
}

static bool same_constants(const json_t *job, const json_t *other) {
  const json_t *constants = json_object_get(job, "constants");
  const json_t *others = json_object_get(other, "constants");
  return constants == others || json_equal(constants, others);
}

static bool check_entry(const wp_workload *workload, const wp_workload_job *entry,
                        const wp_workload_job *first, wp_error *error) {
  const double measured_us = json_number_value(entry->measured);
  if (measured_us <= 0 || measured_us > 1e15)
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "measured_us must be a number of microseconds above 0, up to 1e15");
  if (entry != &workload->jobs[entry->first])
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "measured_us is one job's time, but a grid makes this several");
  if (entry->source)
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "calibrate does not take source; time the operator's own kernels");
  return same_constants(entry->job, first->job) ||
         wp_fail(error, WP_INVALID_ARGUMENT,
                 "constants differ from those of %.64s; a fit starts from one set",
                 json_string_value(first->label));
}

// The parameters of a `calibrate`, or NULL. Jobs without `measured_us` are left out.
static json_t *measurements_of(const wp_workload *workload, wp_error *error) {
  json_t *params = json_pack("{s[] s[]}", "jobs", "measured_us");
  const wp_workload_job *first = NULL;
  for (const wp_workload_job *entry = workload->jobs; entry < workload->jobs + workload->count; entry++) {
    if (!entry->measured) continue;
    if (!first) first = entry;
    if (!check_entry(workload, entry, first, error)) {
      wp_fail_at(entry->path, entry->line, error);
      json_decref(params);
      return NULL;
    }
    json_t *job = json_copy(entry->job);
    json_object_del(job, "constants");
    json_array_append_new(json_object_get(params, "jobs"), job);
    json_array_append(json_object_get(params, "measured_us"), entry->measured);
  }
  if (first) {
    json_object_set(params, "constants", json_object_get(first->job, "constants"));
    return params;
  }
  json_decref(params);
  wp_error_set(error, WP_INVALID_ARGUMENT,
               "no job has measured_us; give each its time on the chip, in microseconds");
  return NULL;
}

static json_t *places_of_measured(const wp_workload *workload) {
  json_t *places = json_array();
  for (const wp_workload_job *entry = workload->jobs; entry < workload->jobs + workload->count; entry++) {
    if (entry->measured) json_array_append_new(places, wp_place_of(entry));
  }
  return places;
}

// Gives each job of the reply its label as a name, and warns of those that were left out.
static void annotate(const wp_workload *workload, json_t *calibration) {
  const json_t *rows = json_object_get(calibration, "jobs");
  const wp_workload_job *unmeasured = NULL;
  size_t measured = 0;
  for (const wp_workload_job *entry = workload->jobs; entry < workload->jobs + workload->count; entry++) {
    if (entry->measured) json_object_set(json_array_get(rows, measured++), "name", entry->label);
    if (!entry->measured && !unmeasured) unmeasured = entry;
  }
  if (!unmeasured) return;
  json_t *message =
      json_sprintf("left out for lack of measured_us: %zu of %zu jobs, starting with %s",
                   workload->count - measured, workload->count, json_string_value(unmeasured->label));
  json_array_insert_new(json_object_get(calibration, "warnings"), 0,
                        json_pack("{ss so}", "code", "unmeasured", "message", message));
}

static json_t *fit_workload(wp_session *session, const wp_workload *workload) {
  wp_error error;
  json_t *params = measurements_of(workload, &error);
  if (!params) {
    wp_session_fail(session, &error);
    return NULL;
  }
  json_object_set(params, "deadline_ms", wp_session_option(session, "deadline_ms"));
  json_t *result = wp_session_ask(session, "calibrate", params);
  json_decref(params);
  if (result) {
    annotate(workload, result);
  } else {
    wp_session_place_failure(session, places_of_measured(workload));
  }
  return result;
}

static json_t *fit(wp_session *session) {
  wp_workload workload;
  json_t *result = wp_workload_load(session, &workload) ? fit_workload(session, &workload) : NULL;
  wp_workload_free(&workload);
  return result;
}

static json_t *execute(wp_session *session) {
  const bool suggests = wp_session_option(session, "suggest");
  if (!check_usage(session, suggests) || !wp_session_check_output(session, "out") ||
      !check_out_holds_no_times(session))
    return NULL;
  json_t *result = suggests ? suggest(session) : fit(session);
  const char *path = wp_session_text(session, "out");
  if (result && path && wp_session_save_output(session, "out", wp_print_calibration_file, result))
    json_object_set_new(result, "file", wp_json_text(path));
  return result;
}

const wp_command wp_calibrate_command = {
    .name = "calibrate",
    .summary = "Fit the estimate's constants to times measured on a chip, or suggest jobs to measure",
    .usage = "(JOBS... | --suggest) [--out FILE] [OPTION...]",
    .notes = notes,
    .flags = flags,
    .operands = WP_TAKES_JOB_FILES,
    .execute = execute,
    .print = wp_print_calibration,
};
