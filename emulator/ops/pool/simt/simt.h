// The SIMT strategy: one thread per output, reading and writing global memory directly.
#pragma once

#include "emulator/device/divider.h"
#include "emulator/ops/pool/pool.h"

extern const wp_strategy wp_simt;
extern const wp_kernel wp_simt_kernel;

typedef struct {
  int64_t threads, blocks;
  int64_t batch, channels;
  wp_window_geometry geometry;
  int64_t ceil_mode;
} wp_simt_tiling;

// What every thread of a launch knows.
typedef struct {
  wp_dtype dtype;
  int64_t index_bytes;
  int64_t index_bits;
  int64_t threads;  // per block
  int64_t outputs;
  int64_t plane;
  wp_window_geometry geometry;
  int64_t most_taps[WP_AXES];
  int64_t tap_step[WP_AXES];  // between neighbouring taps, in the plane
  // An output's innermost coordinate: the channel, or always 0 where channels come first.
  wp_divider by_channels;
  wp_divider by_output[WP_AXES], by_dilation[WP_AXES];
  wp_range whole_columns;  // outputs of a row whose windows are not clipped
  bool small_offsets;      // every coordinate, and every offset within a few planes, fits in 31 bits
} wp_thread_setup;

// Stands for the warps whose threads own `outputs`. Each thread:
//   peels its coordinates off by magic-number division, and clips its window;
//   per tap: forms the index and the address, loads, compares twice (greater, NaN), and selects twice;
//   stores its value and index.
// A warp loops as long as any of its lanes has taps left, with the others masked off.
// A huge window takes several calls. Each covers the taps in `first_tap` and `taps`, counted from a thread's
// first tap inside the input, and the threads' registers rest in their outputs in between.
typedef struct {
  const wp_thread_setup *setup;
  wp_range outputs;
  int64_t first_tap[WP_AXES], taps[WP_AXES];
  bool first, last;
} wp_warp_run;

// The taps of one output's window along one axis that this call covers.
static inline wp_range wp_clip_taps(const wp_warp_run *run, int axis, int64_t output) {
  const wp_window_geometry *geometry = &run->setup->geometry;
  const wp_divider *by_dilation = &run->setup->by_dilation[axis];
  int64_t dilation = geometry->dilation[axis];
  int64_t start = output * geometry->stride[axis] - geometry->padding[axis];
  int64_t skipped = start < 0 ? wp_divide(-start - 1, by_dilation) + 1 : 0;
  int64_t room = geometry->input[axis] - start;
  int64_t end = geometry->kernel[axis];
  if (room <= (end - 1) * dilation) end = room > 0 ? wp_divide(room - 1, by_dilation) + 1 : 0;
  skipped += run->first_tap[axis];
  return (wp_range){start + skipped * dilation, wp_clamp(end - skipped, 0, run->taps[axis])};
}

extern const wp_vector_function wp_run_warps_function;
WP_DECLARE_BUILDS(wp_run_warps);
