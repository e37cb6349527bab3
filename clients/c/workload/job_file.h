// Reads a job file in any of its forms.
#pragma once

#include "clients/c/workload/workload.h"

// Errors start with the file and the line. A file must hold a job, or a table's case.
bool wp_job_file_read(const wp_job_file *file, wp_error *error);
