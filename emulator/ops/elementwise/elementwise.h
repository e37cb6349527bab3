// Element-wise operators with broadcasting. They share one tiler and one kernel, and differ only in a recipe.
#pragma once

#include "emulator/base/elementwise_op.h"
#include "emulator/ops/plan.h"

// A recipe's buffers. Select's inputs are the condition, then the two choices.
enum {
  WP_IN0,
  WP_IN1,
  WP_IN2,
  WP_OUT,
  WP_T0,
  WP_T1,
  WP_T2,
  WP_T3,
  WP_T4,
  WP_T5,
  WP_RECIPE_BUFFERS,
  WP_NONE = -1
};
enum { WP_MOST_RECIPE_STEPS = 18 };

typedef enum {
  WP_STEP_END,
  WP_STEP_FILL,
  WP_STEP_CAST,
  WP_STEP_BINARY,
  WP_STEP_DIVIDE,
  WP_STEP_EXACT_DIVIDE,  // the hardware's quotient, corrected to the nearest
  WP_STEP_COMPLEX_DIVIDE,
  WP_STEP_COMPARE,  // into a bit mask
  WP_STEP_MASK_AND,
  WP_STEP_SELECT,
  WP_STEP_KINDS
} wp_step_kind;

// One pass of the vector unit over a tile.
typedef struct {
  wp_step_kind kind;
  int8_t dst, src0, src1, mask;
  int8_t dst_bytes, src_bytes;  // per element; 0 for the operator's own type
} wp_vector_step;

typedef struct {
  int live_buffers;  // with two sets for the inputs and the output
  int widest_bytes;  // that each buffer holds per element; 0 for the operator's own type
  wp_vector_step steps[WP_MOST_RECIPE_STEPS];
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

bool wp_elementwise_validate(wp_plan *plan, const wp_job *job, const wp_tensor_type *inputs, int count,
                             wp_error *error);
extern const wp_operator wp_div_operator, wp_select_operator, wp_add_operator, wp_maximum_operator;
extern const wp_strategy wp_broadcast_strategy;
extern const wp_kernel wp_broadcast_kernel;
wp_stand_in wp_broadcast_stand_in;

// A tile is `split_factor` indices of the split axis, and all of the axes inside it.
typedef struct {
  int64_t rank, split_axis, split_factor, split_tail, split_count;
  int64_t tile_elements, tiles, tiles_per_block, tiles_in_last_block, blocks;
  int64_t buffers, buffer_bytes;
  int64_t expands_in_ub;  // rather than while loading
} wp_broadcast_tiling;

// Stands for: load each input's part of a tile, expanded to the tile's shape; run the recipe's steps; store.
typedef struct {
  const wp_broadcast *problem;
  int axis;        // the split one
  int64_t extent;  // on it
  int64_t elements;
  int64_t input_start[WP_MAX_INPUTS], output_start;  // in elements
  bool expands_in_ub;
  wp_ub_buffer buffers[WP_RECIPE_BUFFERS];
  wp_ub_buffer landing[WP_MAX_INPUTS];  // of inputs that are expanded in the UB
} wp_tile_map;

extern const wp_vector_function wp_map_tile_function;
WP_DECLARE_BUILDS(wp_map_tile);
