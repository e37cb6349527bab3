// A launch beside a job's plan for the same strategy. The plan has `job_fields`.
#pragma once

#include "clients/c/tiling/launch.h"

// Whether all that the launch says of its job's shape and window holds of the plan's.
bool wp_launch_fits_geometry(const wp_launch *launch, const json_t *plan);

// The same for the sizes of its elements.
bool wp_launch_fits_types(const wp_launch *launch, const json_t *plan);

// The fields that it states, and those that follow from them. `plan` may be NULL.
json_t *wp_launch_fields(const wp_launch *launch, const json_t *plan);
