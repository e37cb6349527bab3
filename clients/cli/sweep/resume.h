// Going on from the rows that --out already has.
#pragma once

#include "clients/cli/sweep/sweep.h"

// Takes over the file's rows, provided that all are this sweep's, and makes the sweep append to it. A row is
// done again if it is provisional, of a kernel or constants that were edited since, or of another release,
// whose plans and estimates may differ.
bool wp_sweep_resume(wp_sweep *sweep, const char *path);

// Plans the kept rows for their hazards, and profiles those that were stored without a range. The rows
// themselves stay as they were stored.
bool wp_sweep_review_kept_rows(wp_sweep *sweep);

// After the run, takes out of the file this release's rows that now have a successor.
void wp_sweep_drop_superseded(wp_sweep *sweep);
