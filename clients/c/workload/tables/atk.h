// The vendor's ATK test tables: JSON lists of API calls.
#pragma once

#include "clients/c/workload/workload.h"

bool wp_is_atk_case(const json_t *record);

// Adds the case's job, or skips it. Fails only at the workload's limits.
bool wp_atk_add_case(const wp_job_file *file, json_t *record, int line, wp_error *error);
