#include <stdint.h>

#include "clients/cli/commands/command.h"
#include "clients/cli/report/report.h"
#include "clients/cli/sweep/findings.h"
#include "clients/cli/view/sweep_report.h"

static const wp_flag flags[] = {
    WP_COMPARE_FLAG,
    WP_VARIANTS_FLAG,
    WP_GRID_FLAG,
    {"no_run", WP_FLAG_SWITCH, NULL, "only profile: no data, host times or digests"},
    {"out", WP_FLAG_OUTPUT, "FILE", "stream rows to JSON Lines, or to a .csv; resumes if it has some"},
    {"baseline", WP_FLAG_INPUT, "FILE", "list changed strategies and worse estimates since this --out"},
    {"tolerance", WP_FLAG_REALS, "PERCENT", "how much an estimate may exceed the baseline's (default 0)"},
    WP_REPORT_FLAG,
    {0},
};

static const char *path_of(const wp_session *session, const char *flag) {
  return json_string_value(json_object_get(session->options, flag));
}

static double tolerance_of(const wp_session *session) {
  return json_number_value(json_array_get(json_object_get(session->options, "tolerance"), 0));
}

static bool has_match(const wp_sweep *sweep, const json_t *baseline) {
  json_t *comparison = wp_sweep_against_baseline(sweep, baseline, 0);
  bool any = json_integer_value(json_object_get(comparison, "compared")) > 0;
  json_decref(comparison);
  return any;
}

static bool read_baseline(const wp_sweep *sweep, json_t **baseline, wp_error *error) {
  const char *path = path_of(sweep->session, "baseline");
  if (tolerance_of(sweep->session) < 0 ||
      json_array_size(json_object_get(sweep->session->options, "tolerance")) > 1)
    return wp_fail(error, WP_INVALID_ARGUMENT, "--tolerance must be one number, 0 or more, such as 0.5");
  if (!path) return true;
  *baseline = wp_baseline_read(path, error);
  return *baseline &&
         (has_match(sweep, *baseline) ||
          wp_fail(error, WP_INVALID_ARGUMENT, "--baseline %.200s has none of these jobs and variants", path));
}

static bool prepare(wp_sweep *sweep, json_t **baseline, wp_report *report) {
  wp_session *session = sweep->session;
  const char *out = path_of(session, "out");
  wp_error error;
  if (!wp_report_prepare(session, report) || !wp_sweep_prepare(sweep)) return false;
  if (!read_baseline(sweep, baseline, &error)) return wp_session_fail(session, &error);
  return !out || wp_sweep_resume(sweep, out);
}

static json_t *collect(const wp_sweep *sweep, const json_t *baseline) {
  json_t *variants = json_array();
  json_t *rows = json_array();
  for (int i = 0; i < sweep->variants.count; i++)
    json_array_append_new(variants, json_string(sweep->variants.items[i].name));
  for (size_t i = 0; i < sweep->cell_count; i++) json_array_append(rows, sweep->cells[i].row);
  json_t *result = json_pack("{so so sb si so so so so}", "variants", variants, "rows", rows, "ran",
                             sweep->runs, "resumed", (int)sweep->resumed, "totals", wp_sweep_totals(sweep),
                             "mismatches", wp_sweep_mismatches(sweep), "crossovers",
                             wp_sweep_crossovers(sweep), "moves", wp_sweep_moves(sweep));
  if (baseline)
    json_object_update_new(result, wp_sweep_against_baseline(sweep, baseline, tolerance_of(sweep->session)));
  return result;
}

static bool passed(const json_t *result) {
  const json_t *totals = json_object_get(result, "totals");
  for (size_t i = 0; i < json_array_size(totals); i++) {
    if (json_integer_value(json_object_get(json_array_get(totals, i), "failed")) > 0) return false;
  }
  return json_array_size(json_object_get(result, "mismatches")) == 0 &&
         json_array_size(json_object_get(result, "changes")) == 0;
}

static json_t *execute(wp_session *session) {
  wp_sweep sweep = {.session = session, .runs = !json_object_get(session->options, "no_run")};
  wp_report report;
  json_t *baseline = NULL;
  json_t *result =
      prepare(&sweep, &baseline, &report) && wp_sweep_run(&sweep) ? collect(&sweep, baseline) : NULL;
  json_decref(baseline);
  wp_sweep_free(&sweep);
  if (result && wp_report_save(session, &report, "sweep", result)) {
    if (!passed(result)) session->status = WP_EXIT_FAILED;
    return result;
  }
  json_decref(result);
  return NULL;
}

const wp_command wp_sweep_command = {
    .name = "sweep",
    .summary = "Compare strategies and tilings over a file of jobs",
    .usage = "JOBS... [--compare A,B,...] [--out FILE] [OPTION...]",
    .flags = flags,
    .max_files = SIZE_MAX,
    .execute = execute,
    .print = wp_print_sweep,
};
