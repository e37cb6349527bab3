// The big-kernel strategy: one window at a time, loaded piece by piece and reduced across the lanes.
#pragma once

#include <math.h>

#include "emulator/device/dma.h"
#include "emulator/ops/pool/pool.h"

extern const wp_strategy wp_big_kernel;
extern const wp_kernel wp_big_kernel_kernel;

enum { WP_RESULT_SLOTS = 1024 };

// The tiling's fields after those that describe the job.
typedef struct {
  int64_t outputs_per_block, blocks_with_one_more, outputs, blocks;
  int64_t piece_values;
  int64_t single_output;
  int64_t cores_per_window;  // 1, and not a field, in a revision that never splits
} wp_big_kernel_shares;

static inline const wp_big_kernel_shares *wp_big_kernel_shares_of(const wp_plan *plan) {
  return (const wp_big_kernel_shares *)(plan->tiling + plan->choices.first);
}

static inline bool wp_has_half_lanes(const wp_pool *pool) {
  return pool->traits.loads_by_slice && pool->dtype == WP_FLOAT16;
}

// A value for each part of a split window, and then an index for each.
typedef struct {
  int64_t indices, bytes;
} wp_workspace_layout;

static inline wp_workspace_layout wp_split_workspace(const wp_pool *pool, int64_t parts) {
  int64_t values = wp_round_up(parts * pool->value_bytes, WP_BLOCK_BYTES);
  return (wp_workspace_layout){values, values + wp_round_up(parts * pool->index_bytes, WP_BLOCK_BYTES)};
}

void wp_big_kernel_review(wp_plan *plan);

// Stands for, per window: load its piece, with the rows packed, and fill it with -inf to a whole register;
//   per register: load, widen, compare twice (greater, NaN), select value and position, advance the
//   positions; reduce across the lanes, split the position into coordinates, and merge into the result slot.
// A piece without columns gives -inf and an index that loses every tie.
typedef struct {
  wp_dtype dtype;
  int64_t index_bytes;
  int64_t lanes;
  int64_t slice_room;  // if not 0, each slice is a load of its own, filled with -inf to this many values
  wp_dma load;         // of the first window
  wp_ub_buffer other_buffer;  // which windows use in turn with the load's
  int64_t count, stride;      // of windows along a row
  int64_t origin[WP_AXES], extent[WP_AXES];
  const int64_t *input;  // the plane's extents
  wp_ub_buffer values, indices;
  int64_t slot;
  bool first;         // piece of its window, which has nothing to merge with
  bool side_by_side;  // the "windows" are the parts of a split one, each starting where the last ends
} wp_piece_run;

// For results whose taps interleave in scan order, so that their places settle ties and which NaN is the
// last.
static inline bool wp_wins_over(float value, float best, bool earlier) {
  return isnan(value) ? !isnan(best) || !earlier : value > best || (value == best && earlier);
}

extern const wp_vector_function wp_reduce_piece_function;
WP_DECLARE_BUILDS(wp_reduce_pieces);
