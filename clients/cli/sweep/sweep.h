// Every job under every variant: the table of rows, and the work that fills it.
#pragma once

#include "clients/cli/sweep/result_file.h"
#include "clients/cli/workload/session_jobs.h"
#include "clients/cli/workload/variants.h"
#include "emulator/base/job.h"

enum { WP_SWEEP_MAX_ROWS = 200000, WP_PROFILES_IN_FLIGHT = 32 };

typedef struct {
  double time_us, low_us, high_us;
} wp_sweep_estimate;

typedef struct {
  json_t *row;
  enum { WP_CELL_TUNE, WP_CELL_PROFILE, WP_CELL_RUN, WP_CELL_DONE } stage;  // what it needs next
  json_t *inputs;          // as wp_inputs_of_plan gives them, from its profile until its run
  warpool_kernel *kernel;  // its job's `source`, unless the daemon refuses that job
  int stored_line;         // of a row that was resumed
  bool has_estimate;       // its row is finished and has no error, and the range is known
  wp_sweep_estimate estimate;
  bool has_own_plan;  // warpool's, where the vendor's is not modelled
  json_t *spoilers;   // its plan's hazards that spoil memory or results, or NULL
} wp_sweep_cell;

typedef struct {
  wp_session *session;
  wp_workload workload;
  wp_variants variants;
  bool runs;         // on data, besides profiling
  char release[64];  // the daemon's
  size_t cell_count, resumed, estimated_again;
  size_t rows_of_other_releases;  // in `out`, where they stay without counting
  wp_sweep_cell *cells;           // job by job
  json_t *first_cells;            // job_id -> position
  bool has_stale_rows;            // in `out`, from before: provisional, or of a kernel that was edited since
  wp_result_file out;
} wp_sweep;

// Reads the session's jobs and variants, compiles their sources, and names the rows. Failures are recorded in
// the session.
bool wp_sweep_prepare(wp_sweep *sweep);

// The cell of a stored row's job and variant, or NULL.
wp_sweep_cell *wp_sweep_find(const wp_sweep *sweep, const json_t *row);

// For a cell whose row has its result.
void wp_sweep_finish(wp_sweep *sweep, wp_sweep_cell *cell);

// From a map that has a range, and the time under `time_key`.
void wp_cell_take_estimate(wp_sweep_cell *cell, const json_t *from, const char *time_key);

// Notes what a row does not store of its plan.
void wp_cell_take_plan(wp_sweep_cell *cell, const json_t *plan);

// The cell's variant, as it is for the cell's job.
wp_variant wp_cell_variant(const wp_sweep *sweep, const wp_sweep_cell *cell);

// A copy of a finished cell's job, as the daemon takes it.
json_t *wp_cell_job(const wp_sweep *sweep, const wp_sweep_cell *cell);

// After a failure, the cells that were finished still hold.
bool wp_sweep_run(wp_sweep *sweep);
void wp_sweep_free(wp_sweep *sweep);

// NULL while the row is unfinished.
static inline json_t *wp_cell_result(const wp_sweep_cell *cell) {
  return cell->stage == WP_CELL_DONE ? cell->row : NULL;
}

static inline wp_sweep_cell *wp_sweep_cell_at(const wp_sweep *sweep, size_t job, int variant) {
  return &sweep->cells[job * (size_t)sweep->variants.count + (size_t)variant];
}

static inline json_t *wp_sweep_row(const wp_sweep *sweep, size_t job, int variant) {
  return wp_cell_result(wp_sweep_cell_at(sweep, job, variant));
}

// Only then is it known which variant is the fastest.
static inline bool wp_sweep_job_is_finished(const wp_sweep *sweep, size_t job) {
  for (int i = 0; i < sweep->variants.count; i++) {
    if (!wp_sweep_row(sweep, job, i)) return false;
  }
  return true;
}
