// Job files: reading them, expanding their grids, and checking every job before any is run.
#pragma once

#include "clients/cli/session.h"
#include "clients/cli/workload/constants_file.h"

enum { WP_WORKLOAD_MAX_JOBS = 100000 };

typedef struct {
  json_t *job;        // job keys only
  json_t *source;     // the job's, as it was written; in `job` it is absolute
  json_t *generator;  // whichever of fill, seed and range it gives
  json_t *inputs;     // from wp_inputs_of_plan, once the daemon has planned the job
  json_t *revision;   // that it was then planned under
  json_t *grid;       // key -> list of values; the last key changes fastest
  json_t *point;      // its grid's key -> value; empty without a grid
  json_t *label;      // text: its name, or else "line N", then its grid point
  double weight;      // its share of a load or a total; the points of a grid divide their job's
  json_t *measured;   // its `measured_us`, unchecked, or NULL
  const char *path;
  int line;
  int plans_asked;
  size_t first;  // the position of its grid's first point
} wp_workload_job;

typedef struct {
  size_t count, capacity;
  wp_workload_job *jobs;
} wp_workload;

// A row for a command's flags.
#define WP_GRID_FLAG \
  { "grid", WP_FLAG_WORDS, "KEY=A,B,...", "repeat every job with each of these values" }

// Adds a file's jobs to a workload that starts zeroed. `grid` is key -> list of values, or NULL. The
// session's --constants are laid over each job's own, and under its grid point.
bool wp_workload_read(wp_session *session, const char *path, json_t *grid, wp_workload *workload,
                      wp_error *error);

// Reads the session's files under its --grid, and has the daemon plan every job. An illegal tiling is a
// result and passes. Free the workload even on failure.
bool wp_workload_load(wp_session *session, wp_workload *workload);
void wp_workload_free(wp_workload *workload);

// For each of the job's inputs, the parameters of a `put` that generates it as a run would.
json_t *wp_workload_put_params(const wp_workload_job *entry);

// The parameters of a `run` of `job`, which is the entry's or a variant of it: generated inputs of these
// types, and digests in return.
json_t *wp_workload_run_params(const wp_workload_job *entry, json_t *job, const json_t *types);

// The daemon ends a message about one of a request's jobs with "; in jobs[N]". If the session has such a
// failure, it now starts with the Nth of `places` instead. Takes the list, whose entries are from
// wp_place_of.
void wp_session_place_failure(wp_session *session, json_t *places);

// "PATH:LINE", and the job's label if that says more.
json_t *wp_place_of(const wp_workload_job *entry);

// For commands of one job: reads --job, or an argument that ends in .json or is a - that gives JSON,
// and lays the flags over it. With `takes_several`, a file of several jobs gives the option `jobs`: a list of
// {job, weight, label, place}.
bool wp_session_read_job(wp_session *session, bool takes_several);
