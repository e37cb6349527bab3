// Has a daemon plan every job of a workload. The caller carries the requests, each job's in order.
#pragma once

#include "clients/c/workload/workload.h"

// The parameters of the job's next `plan`, or NULL once it is checked.
json_t *wp_job_next_plan(wp_workload_job *entry);

// Lends the result of that call, or its {code, message} if `refused`. An illegal tiling is a result and
// passes. A table's case that is at fault passes too, and is marked.
bool wp_job_take_plan(wp_workload_job *entry, json_t *reply, bool refused, wp_error *error);

// Once every job is checked: moves the marked cases to `skipped`, each with all the points of its grid.
void wp_workload_skip_marked(wp_workload *workload);
