// Going on from the rows that --out already has.
#pragma once

#include "clients/cli/sweep/sweep.h"

// Takes over the file's rows, provided that all are this sweep's, and makes the sweep append to it. A
// provisional row is done again.
bool wp_sweep_resume(wp_sweep *sweep, const char *path);

// Profiles the rows that were kept from another release or without a range, so that the summary sets no two
// models' estimates side by side, and plans the other kept rows for their hazards. The rows themselves stay
// as they were stored.
bool wp_sweep_review_kept_rows(wp_sweep *sweep);

// After the run, takes out of the file the provisional rows that now have a successor.
void wp_sweep_drop_superseded(wp_sweep *sweep);
