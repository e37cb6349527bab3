#include "clients/cli/sweep/resume.h"

#include "clients/cli/sweep/identity.h"
#include "clients/cli/workload/pipeline.h"

// The sweep knows better what the row is of: "line N" may have moved, and a spreadsheet may have changed a
// name.
static void take_result(wp_sweep_cell *cell, const json_t *row, bool tuned) {
  wp_copy_fields(cell->row, row,
                 (const char *[]){"id", "strategy", "block_dim", "estimate_us", "low_us", "high_us", "bound",
                                  "exact", "counters", "host_us", "digests", "error", NULL});
  if (tuned) {
    wp_copy_fields(json_object_get(cell->row, "job"), json_object_get(row, "job"),
                   (const char *[]){"strategy", "override", NULL});
  }
}

static bool is_stale(const json_t *row, const wp_sweep_cell *cell) {
  return wp_row_is_provisional(row) || !wp_rows_share_kernel(row, cell->row);
}

static bool adopt_row(void *context, const wp_stored_row *stored, wp_error *error) {
  wp_sweep *sweep = context;
  const json_t *row = stored->row;
  wp_sweep_cell *cell = wp_sweep_find(sweep, row);
  if (!cell) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "this row is of another sweep: its job or its variant, \"%.64s\", is not in this one",
                   wp_text_at(row, "variant"));
  }
  const wp_variant variant = wp_cell_variant(sweep, cell);
  const char *release = wp_row_release(row, &variant, sweep->runs, sweep->release);
  if (!release) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "this row is of another sweep: %s",
                   wp_row_release(row, &variant, !sweep->runs, sweep->release)
                       ? "only one of the two has --no-run"
                       : "its variant was defined differently, or a later release made it");
  }
  if (release != sweep->release) {
    sweep->rows_of_other_releases++;
    return true;
  }
  if (is_stale(row, cell)) {
    sweep->has_stale_rows = true;
    return true;
  }
  if (sweep->runs && !*wp_row_error(row) && !json_object_get(row, "digests"))
    return wp_fail(error, WP_INVALID_ARGUMENT, "this row has no digests");
  if (cell->stage == WP_CELL_DONE) return wp_row_check_repeat(row, cell->row, cell->stored_line, error);
  take_result(cell, row, variant.tuned);
  wp_sweep_finish(sweep, cell);
  cell->stored_line = stored->text.line;
  sweep->resumed++;
  return true;
}

bool wp_sweep_resume(wp_sweep *sweep, const char *path) {
  wp_row_reading reading = {WP_USE_RESUME | (sweep->runs ? WP_USE_DIGESTS : 0), adopt_row, sweep};
  for (int i = 0; i < sweep->variants.count; i++)
    reading.uses |= sweep->variants.items[i].tuned ? WP_USE_TUNING : 0;
  wp_error error;
  return wp_result_file_open(&sweep->out, path, &reading, &error) || wp_session_fail(sweep->session, &error);
}

static json_t *next_review(void *context, size_t task, const char **method) {
  const wp_sweep *sweep = context;
  const wp_sweep_cell *cell = &sweep->cells[task];
  if (!cell->stored_line || *wp_row_error(cell->row)) return NULL;
  *method = cell->has_estimate ? "plan" : "profile";
  json_t *params = wp_cell_job(sweep, cell);
  if (!cell->has_estimate) json_object_set_new(params, "per_core", json_false());
  return params;
}

static bool take_review(void *context, size_t task, json_t *reply, bool refused) {
  wp_sweep *sweep = context;
  if (refused) return !wp_refusal_ends_work(sweep->session, reply);
  wp_sweep_cell *cell = &sweep->cells[task];
  if (cell->has_estimate) {
    wp_cell_take_plan(cell, reply);
    return true;
  }
  wp_cell_take_plan(cell, json_object_get(reply, "plan"));
  wp_cell_take_estimate(cell, json_object_get(reply, "estimate"), "time_us");
  sweep->estimated_again++;
  return true;
}

static const warpool_kernel *kernel_of(void *context, size_t task) {
  const wp_sweep *sweep = context;
  const wp_sweep_cell *cell = &sweep->cells[task];
  return cell->has_estimate ? NULL : cell->kernel;  // a plan needs none
}

bool wp_sweep_review_kept_rows(wp_sweep *sweep) {
  return wp_pipeline_run(sweep->session,
                         &(wp_pipeline){sweep, sweep->cell_count, WP_PROFILES_IN_FLIGHT, next_review,
                                        take_review, kernel_of, .one_call_each = true});
}

static bool is_superseded(void *context, const json_t *row) {
  const wp_sweep *sweep = context;
  const wp_sweep_cell *cell = wp_sweep_find(sweep, row);
  if (!cell || cell->stage != WP_CELL_DONE || !is_stale(row, cell)) return false;
  const wp_variant variant = wp_cell_variant(sweep, cell);
  return wp_row_release(row, &variant, sweep->runs, sweep->release) == sweep->release;
}

// A failure does no harm, since every reader passes over such rows.
void wp_sweep_drop_superseded(wp_sweep *sweep) {
  if (sweep->has_stale_rows && !ferror(sweep->out.stream))
    wp_result_file_prune(&sweep->out, is_superseded, sweep, &(wp_error){0});
}
