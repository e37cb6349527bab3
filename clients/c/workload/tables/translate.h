// From a table's call to a job of the workload.
#pragma once

#include "clients/c/workload/tables/call.h"
#include "clients/c/workload/workload.h"

// Adds the call as a job called `name`, with its notes, or skips it. `fault` is why its reader could not make
// it out, or NULL. Fails only at the workload's limits.
bool wp_table_add_call(const wp_job_file *file, wp_table_call *call, const char *name, const wp_error *fault,
                       wp_error *error);
