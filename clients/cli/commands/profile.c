#include <stdlib.h>
#include <string.h>

#include "clients/c/text.h"
#include "clients/cli/commands/command.h"
#include "clients/cli/files/output.h"
#include "clients/cli/files/trace.h"
#include "clients/cli/inputs.h"
#include "clients/cli/report/report.h"
#include "clients/cli/view/profile_report.h"

static const wp_flag flags[] = {
    {"trace", WP_FLAG_OUTPUT, "FILE", "save the estimated timeline as Chrome trace events, for Perfetto"},
    WP_REPORT_FLAG,
    {0},
};

static bool save_trace(wp_output *file, const json_t *profile, wp_error *error) {
  char *text = wp_trace_format(profile);
  if (!text) return wp_fail(error, WP_TOO_LARGE, "no memory for the trace");
  file->parts[0] = (struct iovec){text, strlen(text)};
  file->parts[1] = (struct iovec){"\n", 1};
  bool saved = wp_outputs_save(file, 1, error);
  free(text);
  return saved;
}

static json_t *profile_with_trace(wp_session *session, const char *path) {
  wp_output file = {0};
  wp_error error;
  if (!wp_outputs_prepare(&file, &path, 1, &error)) {
    wp_session_fail(session, &error);
    return NULL;
  }
  json_object_set_new(session->job, "timeline", json_true());
  json_t *profile = wp_session_ask(session, "profile", session->job);
  if (!profile) return NULL;
  if (save_trace(&file, profile, &error)) {
    json_object_set_new(profile, "trace", wp_json_text(path));
    return profile;
  }
  wp_session_fail(session, &error);
  session->status = WP_EXIT_FAILED;
  json_decref(profile);
  return NULL;
}

static json_t *execute(wp_session *session) {
  wp_report report;
  if (!wp_inputs_describe(session) || !wp_report_prepare(session, &report)) return NULL;
  const char *trace = json_string_value(json_object_get(session->options, "trace"));
  json_t *profile =
      trace ? profile_with_trace(session, trace) : wp_session_ask(session, "profile", session->job);
  json_t *page = json_pack("{sO* sO}", "profile", profile, "job", session->job);
  bool saved = profile && wp_report_save(session, &report, "profile", page);
  json_decref(page);
  if (saved) return profile;
  json_decref(profile);
  return NULL;
}

const wp_command wp_profile_command = {
    .name = "profile",
    .summary = "Check a job's tiling, count its work and estimate its device time",
    .usage =
        "[FILE... | --shape N,... | --shapes N,...:N,...] [--trace FILE] [--report FILE.html] [OPTION...]",
    .flags = flags,
    .takes_job = true,
    .max_files = WP_MAX_INPUTS,
    .execute = execute,
    .print = wp_print_profile,
};
