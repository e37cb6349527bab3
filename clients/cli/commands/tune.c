#include <string.h>

#include "clients/cli/commands/command.h"
#include "clients/cli/emit_tiling.h"
#include "clients/cli/inputs.h"
#include "clients/cli/report/report.h"
#include "clients/cli/view/views.h"
#include "clients/cli/workload/session_jobs.h"
#include "emulator/base/numbers.h"

static const wp_flag flags[] = {
    {"kernel_changes", WP_FLAG_SWITCH, NULL,
     "also search what the vendor's kernel fixes at compile time, such as its threads and buffering"},
    {"deadline_ms", WP_FLAG_INTEGER, "N", "fail if the search has not ended after N milliseconds"},
    {"candidates", WP_FLAG_SWITCH, NULL, "also list every plan that was evaluated"},
    WP_EMIT_TILING_FLAG("the best tiling"),
    WP_REPORT_FLAG,
    {0},
};

static const char notes[] =
    "For one job, --strategy and --override fix those choices, and the rest is\n"
    "searched. JOBS is a file of several jobs, each with an optional `weight`; job\n"
    "flags then apply to all of them.\n";

// Takes the parameters.
static json_t *search(wp_session *session, const char *method, json_t *params) {
  wp_copy_fields(params, session->options, (const char *[]){"kernel_changes", "deadline_ms", NULL});
  json_t *tuning = wp_session_ask(session, method, params);
  json_decref(params);
  return tuning;
}

static json_t *job_of(const json_t *tuning, const char *plan) {
  return json_object_get(json_object_get(tuning, plan), "job");
}

static bool add_profile(wp_session *session, json_t *profiles, const json_t *tuning, const char *plan) {
  return json_object_set_new(profiles, plan, wp_session_ask(session, "profile", job_of(tuning, plan))) == 0;
}

// The page also shows each core's time, which only a profile has.
static bool save_report(wp_session *session, json_t *tuning) {
  if (!wp_session_option(session, "report")) return true;
  json_t *page = json_copy(tuning);
  json_t *profiles = json_object();
  json_object_set_new(page, "profiles", profiles);
  bool saved = add_profile(session, profiles, tuning, "vendor") &&
               add_profile(session, profiles, tuning, "best") && wp_report_save(session, "tune", page);
  json_decref(page);
  return saved;
}

static bool emit_best(wp_session *session, const json_t *tuning) {
  if (!wp_session_option(session, "emit_tiling")) return true;
  json_t *plan = wp_session_ask(session, "plan", job_of(tuning, "best"));
  bool emitted = plan && wp_emit_tiling(session, plan);
  json_decref(plan);
  return emitted;
}

// The advice is still printed if it cannot be saved.
static json_t *tune_job(wp_session *session) {
  if (!wp_inputs_describe(session)) return NULL;
  bool list_candidates = wp_session_option(session, "candidates") != NULL;
  json_t *params = json_copy(session->job);
  if (list_candidates || wp_session_option(session, "report"))
    json_object_set_new(params, "candidates", json_true());
  json_t *tuning = search(session, "tune", params);
  // The daemon writes them its own way, in which they would not be known as a file's.
  if (tuning) wp_copy_fields(job_of(tuning, "best"), session->job, (const char *[]){"constants", NULL});
  if (tuning && save_report(session, tuning)) emit_best(session, tuning);
  if (!list_candidates) json_object_del(tuning, "candidates");
  return tuning;
}

static bool check_suits_several(wp_session *session) {
  static const char *const names[] = {"candidates", "emit_tiling", "strategy", "override", "source"};
  for (int i = 0; i < WP_COUNT(names); i++) {
    if (!wp_session_option(session, names[i]) && !json_object_get(session->job, names[i])) continue;
    return wp_session_fail_with(
        session, WP_INVALID_ARGUMENT,
        "--%s is for one job; with a file of several, tune searches the planner's rules",
        wp_flag_spell(names[i]).text);
  }
  return json_array_size(session->files) == 0 ||
         wp_session_fail_with(session, WP_INVALID_ARGUMENT,
                              "tune takes one file of several jobs, and no other file");
}

static void name_moves(const json_t *advice, const json_t *entries) {
  size_t at;
  json_t *move;
  json_array_foreach(json_object_get(advice, "moves"), at, move) {
    const json_t *entry = json_array_get(entries, (size_t)wp_integer_at(move, "job"));
    json_object_set(move, "name", json_object_get(entry, "label"));
  }
}

// The daemon's words for a message with too many values are about tensors.
static void explain_excess(wp_session *session, size_t count) {
  if (strstr(wp_session_failure_message(session), "the message declares"))
    wp_session_fail_with(session, WP_TOO_LARGE,
                         "%zu jobs do not fit one request; give fewer, with a weight for each", count);
}

static json_t *tune_rules(wp_session *session, const json_t *entries) {
  if (!check_suits_several(session)) return NULL;
  json_t *jobs = json_array();
  json_t *weights = json_array();
  json_t *places = json_array();
  size_t at;
  json_t *entry;
  json_array_foreach(entries, at, entry) {
    json_array_append_new(jobs, wp_job_without_choices(json_object_get(entry, "job")));
    json_array_append(weights, json_object_get(entry, "weight"));
    json_array_append(places, json_object_get(entry, "place"));
  }
  json_t *tuning = search(session, "tune_rules", json_pack("{so so}", "jobs", jobs, "weights", weights));
  wp_session_place_failure(session, places);
  if (!tuning) explain_excess(session, json_array_size(entries));
  name_moves(tuning, entries);
  name_moves(json_object_get(tuning, "fastest"), entries);
  if (tuning) wp_report_save(session, "rules", tuning);
  return tuning;
}

static json_t *execute(wp_session *session) {
  if (!wp_session_check_output(session, "report")) return NULL;
  const json_t *entries = wp_session_option(session, "jobs");
  return entries ? tune_rules(session, entries) : tune_job(session);
}

static void print(FILE *out, json_t *tuning) {
  if (json_object_get(tuning, "rules")) {
    wp_print_rule_tuning(out, tuning);
  } else {
    wp_print_tuning(out, tuning);
  }
}

const wp_command wp_tune_command = {
    .name = "tune",
    .summary = "Search for a faster tiling of one job, or for the planner's best rules for a file of jobs",
    .usage = "[JOBS | FILE... | --shape N,... | --shapes N,...:N,...] [--report FILE.html] [OPTION...]",
    .notes = notes,
    .flags = flags,
    .operands = WP_TAKES_JOB_OR_JOBS,
    .shows_partial_result = true,
    .execute = execute,
    .print = print,
};
