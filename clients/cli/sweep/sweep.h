// Every job under every variant: the table of rows, and the work that fills it.
#pragma once

#include "clients/cli/sweep/result_file.h"
#include "clients/cli/workload/job_file.h"
#include "clients/cli/workload/variants.h"

enum { WP_SWEEP_MAX_ROWS = 200000 };

typedef struct {
  json_t *row;
  enum { WP_CELL_TUNE, WP_CELL_PROFILE, WP_CELL_RUN, WP_CELL_DONE } stage;  // what it needs next
  json_t *inputs;  // their types, from its profile until its run
} wp_sweep_cell;

typedef struct {
  wp_session *session;
  wp_workload workload;
  wp_variants variants;
  bool runs;  // on data, besides profiling
  size_t cell_count, resumed;
  wp_sweep_cell *cells;  // job by job
  wp_result_file out;
} wp_sweep;

// Reads the session's jobs and variants, and names the rows. Failures are recorded in the session.
bool wp_sweep_prepare(wp_sweep *sweep);

// Takes over the rows that the file already has, provided that all are this sweep's, and appends to it.
bool wp_sweep_resume(wp_sweep *sweep, const char *path);

bool wp_sweep_run(wp_sweep *sweep);
void wp_sweep_free(wp_sweep *sweep);

static inline json_t *wp_sweep_row(const wp_sweep *sweep, size_t job, int variant) {
  return sweep->cells[job * (size_t)sweep->variants.count + (size_t)variant].row;
}
