// The vendor's TTK test tables: CSV files of kernel or API calls, with Python literals in their cells.
#pragma once

#include "clients/c/workload/text_cursor.h"
#include "clients/c/workload/workload.h"

// Goes by the header.
bool wp_is_ttk_table(const wp_cursor *text);

// Adds or skips each case. Fails if the rows cannot be told apart, or at the workload's limits, and leaves
// `text` there.
bool wp_ttk_read(const wp_job_file *file, wp_cursor *text, wp_error *error);
