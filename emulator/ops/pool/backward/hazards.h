// Where the vendor's kernels for a max pool's backward go wrong.
#pragma once

#include "emulator/ops/pool/backward/kernel.h"

// Each takes the launch that the vendor's kernel would make of the plan, without repairs.
void wp_flag_scatter_hazards(wp_plan *plan, const wp_backward_launch *vendors);
void wp_flag_scalar_hazards(wp_plan *plan, const wp_backward_launch *vendors);
