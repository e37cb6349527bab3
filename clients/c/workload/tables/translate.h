// From a table's call to a job of the workload.
#pragma once

#include "clients/c/workload/table_cases.h"
#include "clients/c/workload/tables/call.h"

// Adds the call as a job called `name`, with its notes, or skips it. `fault` is why its reader could not make
// it out, or NULL. Fails only at the workload's limits.
bool wp_table_add_call(const wp_job_file *file, wp_table_case which, const char *name, wp_table_call *call,
                       const wp_error *fault, wp_error *error);
