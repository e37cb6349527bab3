// The big-kernel strategy: one window at a time, loaded piece by piece and reduced across the lanes.
#pragma once

#include "emulator/device/dma.h"
#include "emulator/ops/pool/pool.h"

extern const wp_strategy wp_big_kernel;
extern const wp_kernel wp_big_kernel_kernel;

enum { WP_RESULT_SLOTS = 1024 };

typedef struct {
  wp_window_geometry geometry;
  int64_t outputs_per_block, blocks_with_one_more, outputs, blocks;
  int64_t piece_values;
  int64_t single_output;
} wp_big_kernel_tiling;

// Stands for, per window: load its piece, packed; fill the piece with -inf to a whole register of float32
// lanes;
//   per register: load, widen, compare twice (greater, NaN), select value and position, advance the
//   positions; reduce across the lanes, split the position into coordinates, and merge into the result slot.
typedef struct {
  wp_dtype dtype;
  int64_t index_bytes;
  wp_dma load;                // of the first window
  wp_ub_buffer other_buffer;  // which windows use in turn with the load's
  int64_t count, stride;      // of windows along a row
  int64_t origin[WP_AXES], extent[WP_AXES];
  const int64_t *input;  // the plane's extents
  wp_ub_buffer values, indices;
  int64_t slot;
  bool first;  // piece of its window, which has nothing to merge with
} wp_piece_run;

extern const wp_vector_function wp_reduce_piece_function;
WP_DECLARE_BUILDS(wp_reduce_pieces);
