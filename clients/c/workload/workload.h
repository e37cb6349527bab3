// The jobs of some job files, with their grids expanded, and what those files held that is not among them.
#pragma once

#include "clients/c/workload/constants_file.h"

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
  json_t *origin;     // of a table's case: {id, job, output_shapes}, as the table gave them; or NULL
  json_t *fault;      // text: why that case is to be skipped; or NULL
  const char *path;   // NULL if it is from no file
  int line;
  bool is_weighted;  // by its own key, or by a grid
  int plans_asked;
  size_t first;  // the position of its grid's first point
} wp_workload_job;

// It starts zeroed.
typedef struct {
  size_t count, capacity;
  wp_workload_job *jobs;
  json_t *skipped;  // tables' cases that are left out, as {id, place, reason}; or NULL
  json_t *notes;    // what was replaced or ignored, as keys "PATH: TEXT"; or NULL
} wp_workload;

// A file that is being read into a workload.
typedef struct {
  wp_workload *workload;
  const char *path;  // must outlive the workload; NULL for jobs from no file
  wp_constants_files *constants_files;
  json_t *grid;       // key -> list of values, laid over each job's grid; or NULL
  json_t *constants;  // laid over each job's own, and under its grid point; or NULL
} wp_job_file;

// Adds a job for each point of the record's grid. The record is lent, and may be changed.
bool wp_workload_add(const wp_job_file *file, json_t *record, int line, wp_error *error);

// Says what was replaced or ignored. The same text is said once for each file.
void wp_job_file_note(const wp_job_file *file, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Leaves out a test table's case. Unlike a job, one that is at fault stops nothing.
void wp_job_file_skip(const wp_job_file *file, const char *id, int line, const char *reason);
#define WP_ALL_SKIPPED_NOTE "every case is skipped"

// {skipped, notes}, both lists.
json_t *wp_workload_omissions(const wp_workload *workload);

// Drops the jobs from this position on.
void wp_workload_truncate(wp_workload *workload, size_t count);
void wp_workload_free(wp_workload *workload);
