// Errors for data that leaves a run without a result.
#pragma once

#include "emulator/ops/plan.h"

// Says which element of the output the data left without a value.
void wp_blame_element(const wp_plan *plan, int64_t element, const char *cause, wp_error *error);

// Says which of a backward's indices is not valid, and why.
void wp_blame_index(const wp_plan *plan, const void *indices, int64_t element, wp_error *error);
