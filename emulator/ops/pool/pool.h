// The pooling operators' validated problem, and what their strategies share. It is always stated as the
// forward's: a backward reads tensors with the `output` extents, and writes one with the `input` extents.
#pragma once

#include "emulator/base/half.h"
#include "emulator/base/window.h"
#include "emulator/ops/plan.h"

enum { WP_VALUES = WP_OUTPUT, WP_INDICES = WP_OUTPUT + 1 };  // tensor slots

typedef struct wp_pool wp_pool;

// How a planner's kernels differ from those of the first 3-D one.
typedef struct {
  bool is_flat;         // they are the 2-D operator's, and have no code for D
  bool lanes_by_value;  // gather fills a register with values rather than indices, and narrows its arithmetic
  bool rounds_strides_up;  // when gather's planner weighs the input that strides skip
  bool loads_by_slice;     // the big kernel fills each slice to a block, and keeps float16 in 16-bit lanes
  // For a chip with a contract of its own: refuses an input, and adds what users should know of a valid job.
  bool (*accept)(wp_plan *plan, const wp_pool *pool, wp_error *error);
  void (*add_notes)(wp_plan *plan, const wp_pool *pool);
} wp_pool_traits;

// An operator's `variant` is a set of these.
enum { WP_POOL_2D = 1, WP_POOL_AVERAGE = 2, WP_POOL_ADAPTIVE = 4, WP_POOL_BACKWARD = 8 };

struct wp_pool {
  int axes;  // of the operator that is planned: 2 or 3. Two-dimensional jobs have depth 1.
  bool is_average, is_adaptive, is_backward;
  wp_dtype dtype;
  int64_t value_bytes, index_bytes;  // an average has no indices, and so 0
  bool channels_last, ceil_mode, count_include_pad;
  int64_t divisor_override;  // or 0
  int64_t batch, channels;
  // An adaptive kernel is the longest window, and its stride is input / output, at least 1.
  wp_window_geometry geometry;
  int64_t planes;   // batch * channels
  int64_t plane;    // elements in each
  int64_t outputs;  // in all planes
  wp_rules rules;   // given where the revision has them
  wp_pool_traits traits;
};

static inline const wp_pool *wp_pool_of(const wp_plan *plan) { return (const wp_pool *)plan->problem; }

enum { WP_POOL_OPERATORS = 16 };
extern const wp_operator wp_pool_operators[WP_POOL_OPERATORS];  // by variant
bool wp_pool_validate(wp_plan *plan, const wp_tensor_type *inputs, int count, wp_error *error);

void wp_pool_state_defaults(const wp_plan *plan, wp_job *job);
void wp_pool_pick_indices(const wp_plan *plan, wp_range elements, uint64_t *picks);
int64_t wp_pool_first_stray_index(const wp_plan *plan, const void *indices, wp_range elements);
void wp_pool_explain_stray_index(const wp_plan *plan, const void *indices, int64_t element, wp_error *error);

// A wp_operator's `planners`.
extern const wp_planner *const wp_max_pool_planners[], *const wp_max_pool2d_planners[];
extern const wp_planner *const wp_max_pool3d_backward_planners[], *const wp_max_pool2d_backward_planners[];
extern const wp_planner
    *const wp_equal_window_planners[];  // of an adaptive max pool that runs as the 3-D one
extern const wp_planner *const wp_adaptive_max_planners[], *const wp_adaptive_max_backward_planners[];
extern const wp_planner *const wp_average_planners[], *const wp_average_backward_planners[];

// A wp_planner's `screen`, for what only the 3-D operator has.
bool wp_max_pool2d_screen(const wp_plan *plan, wp_error *error);

bool wp_pool_is_planar(const wp_plan *plan, wp_note *reason);  // NCDHW

bool wp_pool_is_undilated(const wp_plan *plan, wp_note *reason);

// The layout that kernels which stage windows in the UB need: NCDHW, and no dilation.
bool wp_pool_is_dense(const wp_plan *plan, wp_note *reason);

// Rows of wp_placed_field, for a member of the struct `type` that has a number for each axis.
// NOLINTBEGIN(bugprone-macro-parentheses): offsetof takes none
#define WP_HW_FIELDS(type, h, w, member) WP_FIELD(type, h, member[WP_H]), WP_FIELD(type, w, member[WP_W])
#define WP_DHW_FIELDS(type, d, h, w, member) WP_FIELD(type, d, member[WP_D]), WP_HW_FIELDS(type, h, w, member)
// NOLINTEND(bugprone-macro-parentheses)

static inline char wp_axis_letter(int axis) { return "DHW"[axis]; }

// Of an element's number, counted row-major.
static inline void wp_coordinates_of(int64_t number, const int64_t *extents, int axes, int64_t *at) {
  for (int axis = axes - 1; axis >= 0; axis--) {
    at[axis] = number % extents[axis];
    number /= extents[axis];
  }
}

// The neighbouring elements that share a window. Where channels come first, they count as planes.
static inline int64_t wp_last_channels(const wp_pool *pool) {
  return pool->channels_last ? pool->channels : 1;
}

// The first axis that its kernels have code for.
static inline int wp_first_axis(const wp_pool *pool) { return pool->traits.is_flat ? WP_H : WP_D; }

// The axes on which no windows overlap.
static inline int wp_disjoint_axes(const wp_window_geometry *geometry) {
  int count = 0;
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (geometry->stride[axis] >= geometry->kernel[axis]) count++;
  }
  return count;
}

int64_t wp_pool_window_taps(const wp_pool *pool);

// The elements of the first tensor that the operator writes.
static inline int64_t wp_pool_results(const wp_pool *pool) {
  return pool->is_backward ? pool->planes * pool->plane : pool->outputs;
}

// The coordinate of a window's last tap, which may lie past the input.
static inline int64_t wp_window_end(const wp_window_geometry *geometry, int axis, int64_t output) {
  return output * geometry->stride[axis] - geometry->padding[axis] +
         (geometry->kernel[axis] - 1) * geometry->dilation[axis];
}

// How far the last window reaches past the input; negative if it ends short of it.
static inline int64_t wp_overhang(const wp_window_geometry *geometry, int axis) {
  return wp_window_end(geometry, axis, geometry->output[axis] - 1) + 1 - geometry->input[axis];
}

static inline bool wp_leaves_input(const wp_window_geometry *geometry, int axis) {
  return geometry->padding[axis] > 0 || wp_overhang(geometry, axis) > 0;
}

// Items along an axis, where each covers `span` inputs and starts `step` after the one before. Those that
// reach into the padding differ from the rest.
static inline wp_item_axis wp_edge_items(int64_t items, int64_t step, int64_t span, int64_t padding,
                                         int64_t input) {
  int64_t inside = input + padding < span ? 0 : (input + padding - span) / step + 1;
  return (wp_item_axis){items, wp_ceil_div(padding, step), wp_max(items - inside, 0)};
}

// A block's pieces of windows take turns with two buffers, from one item to the next too.
static inline int64_t wp_piece_buffer(const wp_step *step, int64_t pieces) {
  const int64_t earlier = step->ordinal % 2 * (pieces % 2);  // only their parity matters
  return (earlier + step->part) % 2;
}

// The bits of -inf, repeated to fill 32.
static inline uint32_t wp_lowest_bits(wp_dtype dtype) {
  const uint32_t infinity = wp_dtypes[dtype].infinity;
  if (dtype == WP_FLOAT32) return infinity | 0x80000000U;
  const uint32_t half = infinity | 0x8000U;
  return (half << 16) | half;
}

// What the scalar unit has loaded.
static inline float wp_value_of(wp_dtype dtype, uint64_t bits) {
  if (dtype == WP_FLOAT32) return wp_float_from_bits((uint32_t)bits);
  return dtype == WP_FLOAT16 ? wp_float16_to_float((uint16_t)bits) : wp_bfloat16_to_float((uint16_t)bits);
}
