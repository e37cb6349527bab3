// Comparing a sweep with the stored rows of an earlier one.
#pragma once

#include "clients/cli/sweep/sweep.h"

typedef struct {
  json_t *row;  // NULL where the file has none
  int line;
  const char *release;  // NULL where its id does not tell
} wp_baseline_cell;

typedef struct {
  wp_baseline_cell *cells;  // as the sweep's
  size_t count;
  double rounding_us;  // by how much its estimates may be off, if they were saved with few decimals
} wp_baseline;

// Of rows from several releases, which a resumed file has, it takes the latest. Refuses a file that has none
// of the sweep's rows. Free the baseline even on failure.
bool wp_baseline_read(const wp_sweep *sweep, const char *path, wp_baseline *baseline, wp_error *error);

// {compared, unmatched, changes}. An estimate may grow by `tolerance_percent`.
json_t *wp_baseline_compare(const wp_baseline *baseline, const wp_sweep *sweep, double tolerance_percent);

// Safe on a zeroed one.
void wp_baseline_free(wp_baseline *baseline);
