// The kernel of scatter, nhwc and scalar, which differ in how they lay a tile out and add its windows up.
#pragma once

#include "emulator/device/divider.h"
#include "emulator/ops/pool/backward/tiling.h"

enum { WP_GRADS = WP_INPUT, WP_GRAD_INDICES = WP_INPUT + 1 };  // tensor slots

typedef enum {
  WP_SCATTER_WHOLE,  // 3-D planes, packed
  WP_SCATTER_3D,
  WP_SCATTER_2D,
  WP_NHWC_WIDE,
  WP_NHWC_BY_ROWS,
  WP_NHWC_BY_PLANES,
  WP_SCALAR_ADDS,
} wp_backward_variant;

// A program's constants. The tiling is the one that runs, which is the plan's after any repair.
typedef struct {
  wp_backward_tiling tiling;
  wp_backward_variant variant;
  wp_dtype dtype;
  int64_t value_bytes, index_bytes;
  bool is_checked;     // each index, against its tile
  bool is_long;        // index arithmetic has 64 bits
  int64_t piece_room;  // the most windows that are loaded at once, with their rows' padding
  wp_divider by_width, by_height;
} wp_backward_launch;

static inline const wp_backward_launch *wp_backward_launch_of(const wp_plan *plan) {
  return (const wp_backward_launch *)plan->program.constants;
}

// The launch of the plan's tiling as it stands, in a single piece and unchecked.
wp_backward_launch wp_backward_launch_for(const wp_plan *plan, wp_backward_variant variant);

// A wp_kernel's functions. Its own `prepare` ends in the first.
void wp_backward_prepare(const wp_backward_launch *launch, wp_program *program);
wp_range wp_backward_share(const wp_program *program, int64_t block);
int64_t wp_backward_step(wp_core *core, const wp_program *program, const wp_step *step);
int64_t wp_backward_item_of(const wp_program *program, int64_t element);

// What a row of so many windows counts against `piece_room`.
static inline int64_t wp_padded_row(const wp_backward_launch *launch, int64_t windows) {
  return launch->variant == WP_SCATTER_2D ? wp_round_up(windows, WP_BLOCK_BYTES / launch->value_bytes)
                                          : windows;
}

// A box of a tensor, as it lies in the UB.
typedef struct {
  wp_box box;
  int64_t pitch[WP_POOLING_RANK];  // in elements
} wp_staged_box;

// Some of the windows over a tile, loaded and ready to be added to its sums.
typedef struct {
  wp_core *core;
  const wp_backward_launch *launch;
  wp_staged_box tile, windows;
  const int64_t *all_windows;  // over the tile, on each axis
  const wp_ub_buffer *sums, *grads, *indices;
} wp_backward_piece;

void wp_add_by_passes(const wp_backward_piece *piece);
void wp_add_by_scalars(const wp_backward_piece *piece);

enum { WP_NO_AXIS = -1 };

typedef struct {
  wp_scatter_order order;
  int64_t planes;    // in a pass
  int chunked_axis;  // of the tile. Its last chunk takes its passes even if it is empty.
} wp_pass_schedule;

// For a piece of so many `windows`, out of `all_windows`. The order of a tile's sums is that of one piece
// with them all.
wp_pass_schedule wp_pass_schedule_for(const wp_backward_launch *launch, const int64_t windows[WP_AXES],
                                      const int64_t all_windows[WP_AXES]);
