// Setting a job up for one of the pooling routines. Costs are rough counts of host cycles for each output.
#pragma once

#include "emulator/fused/pool/routines.h"

static inline int64_t wp_lanes_of(wp_isa isa) {
  static const int lanes[WP_ISA_COUNT] = {[WP_ISA_PORTABLE] = 4, [WP_ISA_AVX2] = 8, [WP_ISA_AVX512] = 16};
  return lanes[isa];
}

static inline int64_t wp_taps_on(const wp_window_geometry *geometry, int axis) {
  return wp_most_taps(geometry->input[axis], geometry->kernel[axis], geometry->dilation[axis]);
}

// The extent of the equal parts, of at most `most` each, that are fewest.
static inline int64_t wp_even_cut(int64_t extent, int64_t most) {
  return most >= extent ? extent : wp_ceil_div(extent, wp_ceil_div(extent, wp_max(most, 1)));
}

// False, with the job unchanged, if no way of sweeping costs less than `rival`.
bool wp_set_up_sweeps(double rival, wp_pool_setup *setup, wp_fused_job *job);

double wp_window_cycles(const wp_fused_job *job);
void wp_set_up_windows(wp_pool_setup *setup, wp_fused_job *job);
