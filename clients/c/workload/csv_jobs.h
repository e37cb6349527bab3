// Job files in CSV: a header of job keys, and a job in each row.
#pragma once

#include "clients/c/workload/text_cursor.h"
#include "clients/c/workload/workload.h"

// The text is UTF-8. On failure it is left on the line at fault.
bool wp_csv_jobs_read(const wp_job_file *file, wp_cursor *text, wp_error *error);
