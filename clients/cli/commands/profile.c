#include "clients/c/text.h"
#include "clients/cli/commands/command.h"
#include "clients/cli/files/trace.h"
#include "clients/cli/inputs.h"
#include "clients/cli/report/report.h"
#include "clients/cli/view/views.h"

static const wp_flag flags[] = {
    {"trace", WP_FLAG_OUTPUT, "FILE", "save the estimated timeline as Chrome trace events, for Perfetto"},
    WP_REPORT_FLAG,
    {0},
};

static json_t *execute(wp_session *session) {
  if (!wp_inputs_describe(session) || !wp_session_check_output(session, "report") ||
      !wp_session_check_output(session, "trace"))
    return NULL;
  const char *trace = wp_session_text(session, "trace");
  if (trace) json_object_set_new(session->job, "timeline", json_true());
  json_t *profile = wp_session_ask(session, "profile", session->job);
  if (!profile) return NULL;
  if (trace) {
    if (!wp_session_save_output(session, "trace", wp_print_trace, profile)) return profile;
    json_object_set_new(profile, "trace", wp_json_text(trace));
  }
  json_t *page = json_pack("{sO sO}", "profile", profile, "job", session->job);
  wp_report_save(session, "profile", page);
  json_decref(page);
  return profile;
}

const wp_command wp_profile_command = {
    .name = "profile",
    .summary = "Check a job's tiling, count its work and estimate its device time",
    .usage =
        "[FILE... | --shape N,... | --shapes N,...:N,...] [--trace FILE] [--report FILE.html] [OPTION...]",
    .flags = flags,
    .operands = WP_TAKES_JOB,
    .execute = execute,
    .print = wp_print_profile,
};
