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

static bool add_profile(wp_session *session, json_t *profiles, const json_t *tuning, const char *plan) {
  json_t *job = json_object_get(json_object_get(tuning, plan), "job");
  return json_object_set_new(profiles, plan, wp_session_ask(session, "profile", job)) == 0;
}

// The page also shows each core's time, which only a profile has.
static bool save_report(wp_session *session, wp_report *report, json_t *tuning) {
  json_t *page = json_copy(tuning);
  json_t *profiles = json_object();
  json_object_set_new(page, "profiles", profiles);
  bool saved = add_profile(session, profiles, tuning, "vendor") &&
               add_profile(session, profiles, tuning, "best") &&
               wp_report_save(session, report, "tune", page);
  json_decref(page);
  return saved;
}

static json_t *execute(wp_session *session) {
  wp_report report;
  if (!wp_inputs_describe(session) || !wp_report_prepare(session, &report)) return NULL;
  bool list_candidates = json_object_get(session->options, "candidates") != NULL;
  json_t *tuning = search(session, list_candidates || report.wanted);
  if (tuning && report.wanted && !save_report(session, &report, tuning)) {
    json_decref(tuning);
    return NULL;
  }
  if (!list_candidates) json_object_del(tuning, "candidates");
  return tuning;
}

const wp_command wp_tune_command = {
    .name = "tune",
    .summary = "Search for a tiling with a lower estimated device time than the vendor's",
    .usage = "[FILE... | --shape N,... | --shapes N,...:N,...] [--report FILE.html] [OPTION...]",
    .flags = flags,
    .takes_job = true,
    .max_files = WP_MAX_INPUTS,
    .execute = execute,
    .print = wp_print_tuning,
};
