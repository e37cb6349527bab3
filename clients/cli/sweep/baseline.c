#include "clients/cli/sweep/baseline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/cli/sweep/identity.h"

// Estimates with fewer decimals than the summary shows are too coarse to excuse any growth.
enum { FEWEST_DECIMALS = 2, MOST_DECIMALS = 12 };

typedef struct {
  const wp_sweep *sweep;
  wp_baseline *baseline;
  size_t matches;
  int decimals;  // the most that any estimate has
} indexing;

static bool fits_decimals(double value, int decimals) {
  double scale = pow(10, decimals);
  return round(value * scale) / scale == value;
}

static bool index_row(void *context, const wp_stored_row *stored, wp_error *error) {
  indexing *state = context;
  const json_t *row = stored->row;
  while (state->decimals < MOST_DECIMALS && !fits_decimals(wp_row_estimate(row), state->decimals))
    state->decimals++;
  const wp_sweep_cell *cell = wp_sweep_find(state->sweep, row);
  if (!cell || wp_row_is_provisional(row)) return true;
  wp_baseline_cell *earlier = &state->baseline->cells[cell - state->sweep->cells];
  const wp_variant variant = wp_cell_variant(state->sweep, cell);
  const char *release = wp_row_release_in_any_mode(row, &variant, state->sweep->release);
  const int order = release && earlier->release ? strverscmp(release, earlier->release) : 0;
  if (order < 0) return true;
  if (order == 0 && earlier->row && wp_rows_share_kernel(row, earlier->row))
    return wp_row_check_repeat(row, earlier->row, earlier->line, error);
  json_t *kept = json_object();
  if (cell->kernel) wp_copy_fields(kept, row, (const char *[]){"id", NULL});
  wp_copy_fields(kept, cell->row, (const char *[]){"name", "point", "variant", "source", NULL});
  wp_copy_fields(kept, row, (const char *[]){"strategy", "estimate_us", "error", NULL});
  json_decref(earlier->row);  // of an earlier release, or of a kernel that was edited afterwards
  *earlier = (wp_baseline_cell){kept, stored->text.line, release};
  state->matches++;
  return true;
}

bool wp_baseline_read(const wp_sweep *sweep, const char *path, wp_baseline *baseline, wp_error *error) {
  *baseline = (wp_baseline){calloc(sweep->cell_count, sizeof *baseline->cells)};
  if (!baseline->cells) return wp_fail(error, WP_TOO_LARGE, "no memory for the baseline");
  baseline->count = sweep->cell_count;
  indexing state = {sweep, baseline, .decimals = FEWEST_DECIMALS};
  if (!wp_results_read(path, &(wp_row_reading){WP_USE_BASELINE, index_row, &state}, error)) return false;
  baseline->rounding_us = pow(10, -state.decimals) / 2;
  return state.matches > 0 ||
         wp_fail(error, WP_INVALID_ARGUMENT,
                 "--baseline %.200s has a result for none of these jobs and variants", path);
}

// NULL if there is nothing to report.
static const char *change_between(const json_t *old, const json_t *new, double allowed_us) {
  if (*wp_row_error(old)) return NULL;
  if (*wp_row_error(new)) return "fails";
  if (strcmp(wp_text_at(old, "strategy"), wp_text_at(new, "strategy")) != 0) return "strategy";
  return wp_estimate_exceeds(wp_row_estimate(new), allowed_us) ? "slower" : NULL;
}

json_t *wp_baseline_compare(const wp_baseline *baseline, const wp_sweep *sweep, double tolerance_percent) {
  json_t *changes = json_array();
  int compared = 0;
  int unmatched = 0;
  for (size_t i = 0; i < sweep->cell_count; i++) {
    const json_t *row = wp_cell_result(&sweep->cells[i]);
    json_t *old = baseline->cells[i].row;
    unmatched += row && !old;
    if (!row || !old) continue;
    compared++;
    double allowed_us = (wp_row_estimate(old) + baseline->rounding_us) * (1 + tolerance_percent / 100);
    const char *change = change_between(old, row, allowed_us);
    if (change)
      json_array_append_new(
          changes, json_pack("{ss sO so}", "change", change, "from", old, "to", wp_row_describe(row)));
  }
  return json_pack("{si si so}", "compared", compared, "unmatched", unmatched, "changes", changes);
}

void wp_baseline_free(wp_baseline *baseline) {
  for (size_t i = 0; i < baseline->count; i++) json_decref(baseline->cells[i].row);
  free(baseline->cells);
}
