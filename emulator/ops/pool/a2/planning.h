// What the 910B's planners share.
#pragma once

#include "emulator/ops/pool/a2/a2.h"

// Rows of wp_placed_field. The vendor's structs list W before H.
// NOLINTBEGIN(bugprone-macro-parentheses): offsetof takes none
#define WP_A2_DWH(type, name, member)                                             \
  WP_FIELD(type, name "D", member[WP_D]), WP_FIELD(type, name "W", member[WP_W]), \
      WP_FIELD(type, name "H", member[WP_H])
#define WP_A2_GEOMETRY(type, geometry)                                                                \
  {"inputShapes", offsetof(type, geometry.input), WP_AXES},                                           \
      {"outShapes", offsetof(type, geometry.output), WP_AXES}, WP_A2_DWH(type, "k", geometry.kernel), \
      WP_A2_DWH(type, "s", geometry.stride), WP_A2_DWH(type, "p", geometry.padding),                  \
      WP_A2_DWH(type, "d", geometry.dilation)
// NOLINTEND(bugprone-macro-parentheses)

// The vendor's log messages are not known, so a log is searched for the fields' own names. Arrays are not
// read.
extern const wp_log_alias wp_a2_arrays[];
#define WP_A2_LOG(mark, ...)                                                                              \
  {                                                                                                       \
    .marks = {mark}, .line_per_field = true, .aliases = wp_a2_arrays, .unlogged = (const char *const[]) { \
      "inputShapes", "outShapes", __VA_ARGS__                                                             \
    }                                                                                                     \
  }

// The strategy's first key, and what the job's type adds to it.
static inline int64_t wp_a2_key(const wp_plan *plan) {
  static const int64_t type_keys[] = {[WP_FLOAT32] = 0, [WP_FLOAT16] = 1, [WP_BFLOAT16] = 2};
  return plan->strategy->key + type_keys[wp_pool_of(plan)->dtype];
}

// For the two planners of jobs without dilation, neither of which reads ub_bytes.
static inline void wp_a2_flag_small_ub(wp_plan *plan, int64_t needed, const char *repair) {
  if (needed <= wp_a2_usable_bytes(plan)) return;
  wp_plan_flag(plan, WP_HAZARD_UB_OVERRUN,
               "the vendor's kernel uses %ld bytes of UB and %d for its selects, and ub_bytes is %ld%s",
               needed, WP_A2_SELECT_BYTES, plan->device.ub_bytes, repair);
}

// The rest is for the split strategies and huge_kernel.

extern const wp_tiling_form wp_no_split_form, wp_split_d_form, wp_split_h_form, wp_split_w_form, wp_huge_form;

// A tile or a piece of a window, with all that it takes of the UB.
typedef struct {
  int64_t extent[WP_AXES];  // in outputs, or in taps
  wp_split_sizes sizes;
  int64_t stored;
  int64_t bytes;  // INT64_MAX if it is far larger than any UB
} wp_sized_box;

static inline wp_split_layout *wp_split_layout_of(wp_plan *plan) { return (wp_split_layout *)plan->tiling; }

bool wp_a2_is_dilated(const wp_plan *plan, wp_note *reason);

// The positions of a box in the UB, where what lies from `aligned_axis` on fills whole blocks. WP_D fills
// none.
int64_t wp_split_stored(const wp_pool *pool, const int64_t box[WP_AXES], int aligned_axis);

// The least input and scratch buffers for a box of that many positions.
void wp_split_size_box(const wp_pool *pool, int64_t stored, int64_t lanes, wp_split_sizes *sizes);

// Of those buffers and the two of results, and so many other words.
static inline int64_t wp_split_bytes(const wp_split_sizes *sizes, int64_t other_words) {
  return (sizes->scratch_words + sizes->input_words + 2 * sizes->value_words + other_words) *
         WP_A2_WORD_BYTES;
}

// The largest length from 1 to `most` that `fits` on that axis, by the vendor's bisection; or 0.
int64_t wp_split_largest(const wp_plan *plan, int axis, int64_t most,
                         bool (*fits)(const wp_plan *plan, int axis, int64_t length));

// Sets all of the tiling but its sizes, `stored`, `piece` and the table; and the key and block_dim.
wp_split_layout *wp_split_begin(wp_plan *plan, int cut_axis, int64_t lanes, const int64_t tile[WP_AXES]);

// Whether control code could follow the given shares and sizes.
bool wp_split_can_launch(wp_plan *plan);

static inline int64_t wp_split_working_cores(const wp_plan *plan, const wp_split_layout *layout) {
  return wp_min(layout->grid.cuts[0].outer, plan->block_dim);
}

// Flags the hazards that all five have.
void wp_split_review(wp_plan *plan);
