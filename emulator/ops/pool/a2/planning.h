// What the 910B's planners share.
#pragma once

#include "emulator/ops/pool/a2/a2.h"

// Rows of wp_placed_field. The vendor's structs list W before H.
#define WP_A2_DWH(name, offset)                                                                   \
  {name "D", (offset) + WP_D * sizeof(int64_t)}, {name "W", (offset) + WP_W * sizeof(int64_t)}, { \
    name "H", (offset) + WP_H * sizeof(int64_t)                                                   \
  }
#define WP_A2_GEOMETRY(at)                                                 \
  {"inputShapes", (at) + offsetof(wp_window_geometry, input), WP_AXES},    \
      {"outShapes", (at) + offsetof(wp_window_geometry, output), WP_AXES}, \
      WP_A2_DWH("k", (at) + offsetof(wp_window_geometry, kernel)),         \
      WP_A2_DWH("s", (at) + offsetof(wp_window_geometry, stride)),         \
      WP_A2_DWH("p", (at) + offsetof(wp_window_geometry, padding)),        \
      WP_A2_DWH("d", (at) + offsetof(wp_window_geometry, dilation))

// The vendor's log messages are not known, so a log is searched for the fields' own names. Arrays are not
// read.
extern const wp_log_alias wp_a2_arrays[];
#define WP_A2_LOG(mark, ...)                                                                              \
  {                                                                                                       \
    .marks = {mark}, .line_per_field = true, .aliases = wp_a2_arrays, .unlogged = (const char *const[]) { \
      "inputShapes", "outShapes", __VA_ARGS__                                                             \
    }                                                                                                     \
  }

static inline int64_t wp_a2_usable_bytes(const wp_plan *plan) {
  return plan->device.ub_bytes - WP_A2_SELECT_BYTES;
}

typedef enum { WP_NO_SPLIT, WP_SPLIT_D, WP_SPLIT_H, WP_SPLIT_W, WP_SPLIT_KINDS } wp_split_kind;

extern const wp_tiling_form wp_split_forms[WP_SPLIT_KINDS], wp_huge_form;

static inline wp_split_layout *wp_split_layout_of(wp_plan *plan) { return (wp_split_layout *)plan->tiling; }

bool wp_a2_is_dilated(const wp_plan *plan, wp_note *reason);

// The positions of a box in the UB, where what lies from `aligned_axis` on fills whole blocks. WP_D fills
// none.
int64_t wp_split_stored(const wp_pool *pool, const int64_t box[WP_AXES], int aligned_axis);

// The least input and scratch buffers for a box of that many positions.
void wp_split_size_box(const wp_pool *pool, int64_t stored, int64_t lanes, wp_split_sizes *sizes);

// The largest x from 1 to `most` that `fits` on that axis, by bisection; or 0.
int64_t wp_split_largest(const wp_plan *plan, int axis, int64_t most,
                         bool (*fits)(const wp_plan *plan, int axis, int64_t x));

// Sets all of the tiling but its sizes, `stored`, `piece` and the table; and the key and block_dim.
wp_split_layout *wp_split_begin(wp_plan *plan, int64_t lanes, const int64_t tile[WP_AXES], int64_t blocks);

// Whether control code could follow the given shares and sizes.
bool wp_split_can_launch(wp_plan *plan);

// A hazard of the job itself, whatever its tiling.
void wp_a2_flag_padding_index(wp_plan *plan, const wp_window_geometry *geometry);

void wp_no_expand_review(wp_plan *plan);
void wp_a2_big_kernel_review(wp_plan *plan);
void wp_split_review(wp_plan *plan, wp_split_kind kind);
void wp_huge_kernel_review(wp_plan *plan);

int64_t wp_no_expand_footprint(const wp_no_expand_tiling *tiling);

// The share of the workspace that the planner asks for, for each core.
int64_t wp_huge_planned_slot_bytes(const wp_split_layout *layout);
