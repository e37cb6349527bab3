// Element-wise operators with broadcasting. They share one tiler and one kernel, and differ only in a recipe.
#pragma once

#include "emulator/base/elementwise_op.h"
#include "emulator/device/vector/mask.h"
#include "emulator/ops/plan.h"

typedef struct {
  int live_buffers;  // with two sets for the inputs and the output
  int widest_bytes;  // that each buffer holds per element; 0 for the operator's own type
  bool compares;     // the vendor's tiler counts the flags as a type of one byte
  // The vector instructions for one register. Select's inputs are the condition, then the two choices.
  void (*compute)(wp_vmask mask, wp_vreg *result, const wp_vreg inputs[WP_MAX_INPUTS]);
} wp_recipe;

// NULL if the operator does not take that type.
const wp_recipe *wp_recipe_for(wp_elementwise_op op, wp_dtype dtype);

// The axes are merged: neighbours differ in which inputs they broadcast.
typedef struct {
  wp_elementwise_op op;
  wp_dtype dtype;
  const wp_recipe *recipe;
  int input_count;
  int rank;
  int64_t input_bytes[WP_MAX_INPUTS];  // per element
  int64_t value_bytes, widest_bytes;
  int64_t elements;
  int64_t dims[WP_MAX_RANK];
  int64_t strides[WP_MAX_INPUTS][WP_MAX_RANK];  // in elements; 0 where the input is broadcast
} wp_broadcast;

static inline const wp_broadcast *wp_broadcast_of(const wp_plan *plan) {
  return (const wp_broadcast *)plan->problem;
}

static inline bool wp_is_condition(const wp_broadcast *problem, int input) {
  return problem->op == WP_SELECT_OP && input == 0;
}

bool wp_elementwise_validate(wp_plan *plan, const wp_tensor_type *inputs, int count, wp_error *error);
extern const wp_operator wp_div_operator, wp_select_operator, wp_add_operator, wp_maximum_operator;
extern const wp_strategy wp_broadcast_strategy;
extern const wp_kernel wp_broadcast_kernel;
wp_stand_in wp_broadcast_stand_in;

// A tile is a piece of the split axis, and all of the axes inside it.
typedef struct {
  int64_t rank, split_axis;
  wp_cut split;
  int64_t tile_elements, tiles;
  wp_tile_shares shares;
  int64_t buffers, buffer_bytes;
  int64_t expands_in_ub;  // rather than while loading
} wp_broadcast_tiling;

// The output's first element in that tile. Those of a tile are neighbours.
static inline int64_t wp_tile_start(const wp_broadcast *problem, const wp_broadcast_tiling *tiling,
                                    int64_t tile) {
  const wp_cut split = tiling->split;
  const int64_t row =
      tile / split.outer * problem->dims[tiling->split_axis] + tile % split.outer * split.inner;
  return row * (tiling->tile_elements / split.inner);
}

// One input's part of a tile.
typedef struct {
  const wp_broadcast *problem;
  int input;
  int64_t start;   // in elements
  int axis;        // the split one
  int64_t extent;  // on it
  const wp_ub_buffer *buffer;
  const wp_ub_buffer *landing;  // NULL unless it is expanded in the UB
} wp_input_part;

// Leaves it in its buffer, expanded to the tile's shape.
void wp_load_input(wp_core *core, const wp_input_part *part);
