// What the reader of a test table does with its cases. Unlike a job, a case that is at fault stops nothing.
#pragma once

#include "clients/c/workload/workload.h"

typedef struct {
  const char *id;  // as the table has it
  int line;
} wp_table_case;

// Adds the case's job, which has a job file's keys, or skips the case if that is no valid job. It is skipped
// later if the daemon refuses to plan it, or plans other outputs than `output_shapes`: a list with a shape,
// or null, for each of the job's first outputs. That may be NULL. Both are lent. Fails only at the workload's
// limits.
bool wp_table_add_job(const wp_job_file *file, wp_table_case which, json_t *job, json_t *output_shapes,
                      wp_error *error);

void wp_table_skip(const wp_job_file *file, wp_table_case which, const char *reason);

static inline void wp_table_note_all_skipped(const wp_job_file *file) {
  wp_job_file_note(file, "every case is skipped");
}
