// Where the vendor's kernels for a max pool's backward go wrong.
#pragma once

#include "emulator/ops/pool/backward/kernel.h"

// An axis on which two windows of one pass can cover one element, or WP_NO_AXIS.
int wp_colliding_axis(const wp_backward_launch *launch);

// Each takes the launch that the vendor's kernel would make of the plan, without repairs.
void wp_flag_scatter_hazards(wp_plan *plan, const wp_backward_launch *vendors);
void wp_flag_scalar_hazards(wp_plan *plan, const wp_backward_launch *vendors);
