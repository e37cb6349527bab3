#include <stdlib.h>

#include "clients/c/text.h"
#include "clients/cli/commands/command.h"
#include "clients/cli/files/output.h"
#include "clients/cli/view/calibration_report.h"
#include "clients/cli/view/table.h"
#include "clients/cli/workload/measurements.h"
#include "clients/cli/workload/session_jobs.h"

static const wp_flag flags[] = {
    {"out", WP_FLAG_OUTPUT, "FILE", "save the fitted constants, for --constants; or the suggested jobs"},
    WP_CONSTANTS_FLAG,
    {"deadline_ms", WP_FLAG_INTEGER, "N", "fail if the work has not ended after N milliseconds"},
    {"suggest", WP_FLAG_SWITCH, NULL, "write jobs that are worth measuring, with measured_us to fill in"},
    {"count", WP_FLAG_INTEGER, "N", "with --suggest: how many (default 30)"},
    {"chip", WP_FLAG_TEXT, "NAME", "with --suggest: the chip that you have"},
    {"cores", WP_FLAG_INTEGER, "N", "with --suggest: its vector cores (default: all)"},
    {"revision", WP_FLAG_TEXT, "NAME", "with --suggest: the revision of the vendor's operators on it"},
    {0},
};

static const char *const suggestion_keys[] = {"count", "chip", "cores", "revision", NULL};

static bool check_usage(const wp_session *session, bool suggests, wp_error *error) {
  if (suggests) {
    return json_array_size(session->files) == 0 ||
           wp_fail(error, WP_INVALID_ARGUMENT, "--suggest reads no file; name the one to write with --out");
  }
  for (const char *const *key = suggestion_keys; *key; key++) {
    if (json_object_get(session->options, *key))
      return wp_fail(error, WP_INVALID_ARGUMENT, "--%s is for --suggest; a fit goes by the job file", *key);
  }
  return true;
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

static json_t *fit(wp_session *session) {
  wp_workload workload;
  wp_error error;
  json_t *params = NULL;
  if (wp_workload_load(session, &workload)) {
    params = wp_measurements_of(&workload, &error);
    if (!params) wp_session_fail(session, &error);
  }
  if (params) wp_copy_fields(params, session->options, (const char *[]){"deadline_ms", NULL});
  json_t *result = params ? wp_session_ask(session, "calibrate", params) : NULL;
  if (params && !result) wp_session_place_failure(session, wp_measurements_places(&workload));
  if (result) wp_measurements_annotate(&workload, result);
  json_decref(params);
  wp_workload_free(&workload);
  return result;
}

static bool save(wp_output *file, json_t *result, wp_error *error) {
  char *text = NULL;
  size_t bytes = 0;
  FILE *stream = open_memstream(&text, &bytes);
  if (stream) wp_print_calibration_file(stream, result);
  const bool is_whole = stream && fclose(stream) == 0;
  file->parts[0] = (struct iovec){text, bytes};
  const bool saved =
      is_whole ? wp_outputs_save(file, 1, error) : wp_fail(error, WP_TOO_LARGE, "memory ran out");
  free(text);
  if (saved) json_object_set_new(result, "file", wp_json_text(file->name));
  return saved;
}

static json_t *execute(wp_session *session) {
  const bool suggests = json_object_get(session->options, "suggest") != NULL;
  const char *path = json_string_value(json_object_get(session->options, "out"));
  wp_output file = {0};
  wp_error error;
  if (!check_usage(session, suggests, &error) || (path && !wp_outputs_prepare(&file, &path, 1, &error))) {
    wp_session_fail(session, &error);
    return NULL;
  }
  json_t *result = suggests ? suggest(session) : fit(session);
  if (result && path && !save(&file, result, &error)) {
    wp_session_fail(session, &error);
    session->status = WP_EXIT_FAILED;
    json_decref(result);
    return NULL;
  }
  return result;
}

const wp_command wp_calibrate_command = {
    .name = "calibrate",
    .summary = "Fit the estimate's constants to times measured on a chip, or suggest jobs to measure",
    .usage = "(JOBS... | --suggest) [--out FILE] [OPTION...]",
    .flags = flags,
    .max_files = SIZE_MAX,
    .execute = execute,
    .print = wp_print_calibration,
};
