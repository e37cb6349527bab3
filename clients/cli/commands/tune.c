#include "clients/cli/commands/command.h"
#include "clients/cli/inputs.h"
#include "clients/cli/report/report.h"
#include "clients/cli/view/table.h"
#include "clients/cli/view/tune_report.h"

static const wp_flag flags[] = {
    {"deadline_ms", WP_FLAG_INTEGER, "N", "fail if the search has not ended after N milliseconds"},
    {"candidates", WP_FLAG_SWITCH, NULL, "also list every plan that was evaluated"},
    WP_REPORT_FLAG,
    {0},
};

static json_t *search(wp_session *session, bool list_candidates) {
  json_t *params = json_copy(session->job);
  wp_copy_fields(params, session->options, (const char *[]){"deadline_ms", NULL});
  if (list_candidates) json_object_set_new(params, "candidates", json_true());
  json_t *tuning = wp_session_ask(session, "tune", params);
  json_decref(params);
  return tuning;
}

static json_t *execute(wp_session *session) {
  wp_report report;
  if (!wp_inputs_describe(session) || !wp_report_prepare(session, &report)) return NULL;
  bool list_candidates = json_object_get(session->options, "candidates") != NULL;
  json_t *tuning = search(session, list_candidates || report.wanted);
  if (tuning && !wp_report_save(session, &report, "tune", tuning)) {
    json_decref(tuning);
    return NULL;
  }
  if (!list_candidates) json_object_del(tuning, "candidates");
  return tuning;
}

const wp_command wp_tune_command = {
    .name = "tune",
    .summary = "Search for a tiling with a lower estimated device time than the vendor's",
    .usage = "[FILE | --shape N,...] [--report FILE.html] [OPTION...]",
    .flags = flags,
    .takes_job = true,
    .max_files = 1,
    .execute = execute,
    .print = wp_print_tuning,
};
