// The big-kernel strategy: one window at a time, loaded piece by piece and reduced across the lanes.
#pragma once

#include "emulator/device/dma.h"
#include "emulator/ops/pool/pool.h"

extern const wp_strategy wp_big_kernel, wp_big_kernel2d, wp_multi_core;
extern const wp_kernel wp_big_kernel_kernel, wp_multi_core_kernel;

enum { WP_RESULT_SLOTS = 1024 };

// How the windows are shared among the blocks, and loaded.
typedef struct {
  int64_t outputs_per_block, blocks_with_one_more, outputs, blocks;
  int64_t piece_values;
  int64_t single_output;
  int64_t cores_per_window;  // 1, and not a field, in a revision that never splits
} wp_big_kernel_shares;

// How multi_core cuts a window among its cores: into bands of rows, or each row into stretches.
typedef struct {
  int64_t by_columns;
  int64_t rows, last_rows;
  wp_cut columns;
} wp_window_parts;

// What lies behind the vendor's structs. Only multi_core's has fields after the shares.
typedef struct {
  wp_window_geometry geometry;
  wp_big_kernel_shares shares;
  wp_window_parts parts;
  int64_t value_cell_bytes, index_cell_bytes;
} wp_windows_tiling;

// Rows of wp_placed_field. The 2-D structs list W before H, but for the extents.
#define WP_WINDOWS_FIELD(name, member) WP_FIELD(wp_windows_tiling, name, member)
#define WP_WINDOWS_WH(name, member) \
  WP_WINDOWS_FIELD(name "W", geometry.member[WP_W]), WP_WINDOWS_FIELD(name "H", geometry.member[WP_H])
#define WP_WINDOWS_GEOMETRY_2D                                                                            \
  WP_HW_FIELDS(wp_windows_tiling, "hInDim", "wInDim", geometry.input),                                    \
      WP_HW_FIELDS(wp_windows_tiling, "hOutDim", "wOutDim", geometry.output), WP_WINDOWS_WH("k", kernel), \
      WP_WINDOWS_WH("s", stride), WP_WINDOWS_WH("p", padding), WP_WINDOWS_WH("d", dilation)

static inline const wp_big_kernel_shares *wp_big_kernel_shares_of(const wp_plan *plan) {
  return &((const wp_windows_tiling *)plan->tiling)->shares;
}

// As evenly as they go, and with no window split.
static inline wp_big_kernel_shares wp_share_windows(int64_t outputs, int64_t most_blocks,
                                                    int64_t piece_values) {
  return (wp_big_kernel_shares){outputs / most_blocks,        outputs % most_blocks, outputs,
                                wp_min(outputs, most_blocks), piece_values,          .cores_per_window = 1};
}

// Whether control code could follow the shares of a given tiling.
bool wp_can_follow_shares(const wp_plan *plan);

static inline wp_range wp_windows_share(const wp_big_kernel_shares *shares, int64_t block) {
  return (wp_range){block * shares->outputs_per_block + wp_min(block, shares->blocks_with_one_more),
                    shares->outputs_per_block + (block < shares->blocks_with_one_more ? 1 : 0)};
}

// Sorts a program's items, which are windows, into classes.
void wp_describe_windows(const wp_window_geometry *geometry, wp_program *program);

// Gives an output's window, clipped to the input, and returns its plane.
int64_t wp_clip_window(const wp_window_geometry *geometry, bool single_output, int64_t output,
                       int64_t origin[WP_AXES], int64_t extent[WP_AXES]);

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

// The most inputs that an undilated window has on that axis.
int64_t wp_widest_window(const wp_window_geometry *geometry, int axis);

void wp_flag_unsplit_windows(wp_plan *plan, int64_t busy_cores);
void wp_big_kernel_review(wp_plan *plan);

// For the 2-D strategies that come after multi_core, whose planner may take their job by mistake.
void wp_multi_core_flag_miscount(wp_plan *plan);
