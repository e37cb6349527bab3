// The job files that a command names: reading them, and checking every job before any is run.
#pragma once

#include "clients/c/workload/generated.h"
#include "clients/cli/session.h"

// Rows for a command's flags.
#define WP_GRID_FLAG                                                                                      \
  {                                                                                                       \
    "grid", WP_FLAG_WORDS, "KEY=A,B,...",                                                                 \
        "repeat every job with each of these values of a key, such as cores, threads or shape.1; may be " \
        "repeated"                                                                                        \
  }
#define WP_CONSTANTS_FLAG                                                                                \
  {                                                                                                      \
    "constants", WP_FLAG_MAP, "FILE", "timing constants: a file from `warpool calibrate`, or KEY=VALUE", \
        &wp_constants_map_keys                                                                           \
  }

// Reads the session's files under its --grid, and has the daemon plan every job. An illegal tiling is a
// result and passes. What tables leave out goes to the session. Free the workload even on failure.
bool wp_workload_open(wp_session *session, wp_workload *workload);

// The same, but it fails if every case is skipped.
bool wp_workload_load(wp_session *session, wp_workload *workload);

// The daemon ends a message about one of a request's jobs with "; in jobs[N]". If the session has such a
// failure, it now starts with the Nth of `places` instead. Takes the list, whose entries are from
// wp_place_of.
void wp_session_place_failure(wp_session *session, json_t *places);

// "PATH:LINE", and the job's label if that says more.
json_t *wp_place_of(const wp_workload_job *entry);

// For commands of one job: reads --job, or an argument that ends in .json or .csv or is a - that gives JSON,
// and lays the flags over it. With `takes_several`, a file of several jobs gives the option `jobs`: a list of
// {job, weight, label, place}.
bool wp_session_read_job(wp_session *session, bool takes_several);
