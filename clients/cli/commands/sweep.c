#include "clients/cli/commands/command.h"
#include "clients/cli/report/report.h"
#include "clients/cli/sweep/baseline.h"
#include "clients/cli/sweep/findings.h"
#include "clients/cli/sweep/resume.h"
#include "clients/cli/view/views.h"
#include "clients/cli/workload/interruption.h"

static const wp_flag flags[] = {
    WP_COMPARE_FLAG,
    WP_VARIANTS_FLAG,
    {"choices", WP_FLAG_INPUT, "FILE",
     "further variants, as a JSON map from each one's name to a list that has keys for each job"},
    WP_GRID_FLAG,
    WP_CONSTANTS_FLAG,
    {"no_run", WP_FLAG_SWITCH, NULL, "only estimate: run no data, and so compare no outputs"},
    {"verdicts", WP_FLAG_TEXT, "WHICH",
     "which comparisons to test against every plausible set of timing constants: all (default), totals or "
     "none"},
    {"out", WP_FLAG_OUTPUT, "FILE",
     "save each row as it finishes, as JSON Lines or in a .csv. Rows that the file has are not done again, "
     "unless they are another release's"},
    {"baseline", WP_FLAG_INPUT, "FILE",
     "an earlier sweep's --out; fail if a row now has another strategy, a worse estimate or an error"},
    {"tolerance", WP_FLAG_REALS, "PERCENT", "how much an estimate may exceed the baseline's (default 0)"},
    WP_REPORT_FLAG,
    {0},
};

static const char notes[] = WP_VARIANTS_NOTES
    "\n"
    "Totals count each job by its `weight` (default 1), and each variant is compared\n"
    "with the first.\n";

static double tolerance_of(const wp_session *session) {
  return json_number_value(json_array_get(wp_session_option(session, "tolerance"), 0));
}

static bool read_baseline(const wp_sweep *sweep, wp_baseline *baseline, wp_error *error) {
  const char *path = wp_session_text(sweep->session, "baseline");
  if (tolerance_of(sweep->session) < 0 || json_array_size(wp_session_option(sweep->session, "tolerance")) > 1)
    return wp_fail(error, WP_INVALID_ARGUMENT, "--tolerance must be one number, 0 or more, such as 0.5");
  return !path || wp_baseline_read(sweep, path, baseline, error);
}

// A wp_judging, or -1.
static int judging_of(const wp_session *session, wp_error *error) {
  static const char *const names[] = {
      [WP_JUDGE_ALL] = "all", [WP_JUDGE_TOTALS] = "totals", [WP_JUDGE_NONE] = "none"};
  const char *name = wp_session_text(session, "verdicts");
  return name ? wp_name_choose(WP_NAMES(names), "--verdicts", name, error) : WP_JUDGE_ALL;
}

static bool prepare(wp_sweep *sweep, wp_baseline *baseline) {
  wp_session *session = sweep->session;
  const char *out = wp_session_text(session, "out");
  wp_error error;
  if (judging_of(session, &error) < 0) return wp_session_fail(session, &error);
  if (!wp_session_check_output(session, "report") || !wp_sweep_prepare(sweep)) return false;
  if (!read_baseline(sweep, baseline, &error)) return wp_session_fail(session, &error);
  return !out || wp_sweep_resume(sweep, out);
}

static json_t *collect(const wp_standings *standings, const wp_baseline *baseline) {
  const wp_sweep *sweep = standings->sweep;
  json_t *variants = json_array();
  json_t *rows = json_array();
  for (int i = 0; i < sweep->variants.count; i++)
    json_array_append_new(variants, json_string(sweep->variants.items[i].name));
  for (size_t i = 0; i < sweep->cell_count; i++) json_array_append(rows, wp_cell_result(&sweep->cells[i]));
  json_t *result =
      json_pack("{so so so* so so}", "variants", variants, "totals", wp_sweep_totals(standings), "winner",
                wp_standings_winner(standings), "jobs", wp_standings_jobs(standings), "rows", rows);
  json_object_update_new(
      result,
      json_pack("{sb si si si si}", "ran", sweep->runs, "resumed", (int)sweep->resumed,
                "rows_of_other_releases", (int)sweep->rows_of_other_releases, "estimated_again",
                (int)sweep->estimated_again, "unfinished", (int)(sweep->cell_count - json_array_size(rows))));
  json_object_update_new(result,
                         json_pack("{so so so}", "mismatches", wp_sweep_mismatches(sweep), "crossovers",
                                   wp_sweep_crossovers(standings), "moves", wp_sweep_moves(standings)));
  json_object_set_new(result, "spoiled", wp_sweep_spoiled(sweep));
  json_object_set_new(result, "own_plan_jobs", json_integer(wp_sweep_own_plan_jobs(sweep)));
  if (baseline->cells)
    json_object_update_new(result, wp_baseline_compare(baseline, sweep, tolerance_of(sweep->session)));
  return result;
}

static bool passed(const json_t *result) {
  const json_t *totals = json_object_get(result, "totals");
  for (size_t i = 0; i < json_array_size(totals); i++) {
    if (wp_integer_at(json_array_get(totals, i), "failed") > 0) return false;
  }
  return json_array_size(json_object_get(result, "mismatches")) == 0 &&
         json_array_size(json_object_get(result, "changes")) == 0;
}

// A sweep that stops early still gives the rows that it has, if any.
static json_t *run(wp_sweep *sweep, const wp_baseline *baseline) {
  wp_session *session = sweep->session;
  wp_interruption_defer();
  bool finished = wp_sweep_run(sweep);
  wp_sweep_drop_superseded(sweep);
  finished = finished && wp_sweep_review_kept_rows(sweep);
  wp_standings standings;
  const wp_judging judging = finished ? judging_of(session, &(wp_error){0}) : WP_JUDGE_NONE;
  if (!wp_standings_make(&standings, sweep, judging)) finished = false;
  json_t *result = standings.duels ? collect(&standings, baseline) : NULL;
  wp_standings_free(&standings);
  if (!result) return NULL;
  if (sweep->cell_count > 0 && json_array_size(json_object_get(result, "rows")) == 0) {
    json_decref(result);
    return NULL;
  }
  if (wp_report_save(session, "sweep", result) && finished && !passed(result))
    session->status = WP_EXIT_FAILED;
  return result;
}

static json_t *execute(wp_session *session) {
  wp_sweep sweep = {.session = session, .runs = !wp_session_option(session, "no_run")};
  wp_baseline baseline = {0};
  json_t *result = prepare(&sweep, &baseline) ? run(&sweep, &baseline) : NULL;
  wp_baseline_free(&baseline);
  wp_sweep_free(&sweep);
  return result;
}

const wp_command wp_sweep_command = {
    .name = "sweep",
    .summary = "Compare strategies and tilings over a file of jobs",
    .usage = "JOBS... [--compare A,B,...] [--out FILE] [OPTION...]",
    .notes = notes,
    .flags = flags,
    .operands = WP_TAKES_JOB_FILES,
    .shows_partial_result = true,
    .execute = execute,
    .print = wp_print_sweep,
};
