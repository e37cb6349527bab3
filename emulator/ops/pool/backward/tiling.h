// The tiling of scatter, nhwc and scalar. The vendor's structs each hold a selection of it.
// Tiles have the axes [planes, D, H, W, channels]. Where channels come first, they count as planes.
#pragma once

#include "emulator/base/scatter_order.h"
#include "emulator/fused/pool/pool.h"
#include "emulator/ops/pool/backward/backward.h"

enum { WP_ROWS_AXIS = WP_H + 1, WP_COLUMNS_AXIS = WP_W + 1 };

enum { WP_BUFFER_SETS = 2, WP_SUM_BYTES = sizeof(float) };

// How scalar loads the windows over a tile.
typedef struct {
  wp_cut cuts[WP_AXES];  // of planes, H and W
  int64_t count;
} wp_pieces;

// In bytes, of one buffer each.
typedef struct {
  int64_t sums, grads, indices;
} wp_backward_buffers;

typedef struct {
  wp_window_geometry geometry;
  int64_t channels;
  int64_t key, is_padded;
  wp_cut cuts[WP_POOLING_RANK];
  wp_tile_shares shares;
  int64_t unused_bytes;
  wp_backward_buffers buffers;
  int64_t phases[WP_AXES];  // how far apart the windows of one pass are
  wp_pieces pieces[2];      // the second is for the last planes
} wp_backward_tiling;

static inline const wp_backward_tiling *wp_backward_tiling_of(const wp_plan *plan) {
  return (const wp_backward_tiling *)plan->tiling;
}

#define WP_BACKWARD_CHOICES WP_CHOICES(wp_backward_tiling, cuts, pieces)

// Rows of wp_placed_field. The vendor calls the forward's outputs "Argmax", and its inputs "Output".
#define WP_BACKWARD_FIELD(name, member) WP_FIELD(wp_backward_tiling, name, member)
#define WP_BACKWARD_HW(h, w, member) WP_HW_FIELDS(wp_backward_tiling, h, w, member)
#define WP_BACKWARD_CUT(name, axis) WP_CUT_FIELDS(wp_backward_tiling, name, cuts[axis])
#define WP_BACKWARD_SHARES WP_SHARE_FIELDS(wp_backward_tiling, shares)
#define WP_BACKWARD_ARGMAX_2D WP_BACKWARD_HW("hArgmax", "wArgmax", geometry.output)
#define WP_BACKWARD_WINDOW_2D                                \
  WP_BACKWARD_HW("hOutput", "wOutput", geometry.input),      \
      WP_BACKWARD_HW("hKernel", "wKernel", geometry.kernel), \
      WP_BACKWARD_HW("hStride", "wStride", geometry.stride), \
      WP_BACKWARD_HW("padH", "padW", geometry.padding),      \
      WP_BACKWARD_HW("dilationH", "dilationW", geometry.dilation)
#define WP_BACKWARD_PLANE_CUTS \
  WP_BACKWARD_CUT("hOutput", WP_ROWS_AXIS), WP_BACKWARD_CUT("wOutput", WP_COLUMNS_AXIS)
#define WP_BACKWARD_BUFFERS                                                                                \
  WP_BACKWARD_FIELD("outputBufferSize", buffers.sums), WP_BACKWARD_FIELD("gradBufferSize", buffers.grads), \
      WP_BACKWARD_FIELD("argmaxBufferSize", buffers.indices)

#define WP_UNLOGGED_2D                                                                                    \
  "hArgmax", "wArgmax", "hOutput", "wOutput", "hKernel", "wKernel", "hStride", "wStride", "padH", "padW", \
      "dilationH", "dilationW"

// The 2-D planners log the job under names of their own.
extern const wp_log_alias wp_backward_aliases_2d[];
#define WP_LOGGED_PLANE WP_LOGGED_AXIS("hOutput"), WP_LOGGED_AXIS("wOutput")

// The whole result as one tile.
void wp_backward_whole(const wp_pool *pool, int64_t tile[WP_POOLING_RANK]);
int64_t wp_backward_tile_count(const wp_pool *pool, const int64_t tile[WP_POOLING_RANK]);

// Starts the plan's tiling with the geometry, the cuts, the shares and phases of 1. Also sets block_dim.
wp_backward_tiling *wp_backward_begin(wp_plan *plan, const int64_t tile[WP_POOLING_RANK]);

// Of the buffers in all their sets. Saturates.
int64_t wp_backward_ub_bytes(wp_backward_buffers buffers);

// override.tile, which has only the axes that the job has.
bool wp_backward_read_tile(const wp_plan *plan, int64_t tile[WP_POOLING_RANK], wp_error *error);

// Adds a knob for each extent of override.tile.
void wp_backward_describe_space(const wp_plan *plan, wp_space *space);

// A wp_strategy's `adopt`.
bool wp_backward_adopt(wp_plan *plan);

// The items are the tiles, which are numbered row-major over these axes.
extern const int wp_backward_numbering[WP_POOLING_RANK];

static inline int64_t wp_backward_items(const wp_backward_tiling *tiling) {
  return wp_count_tiles(tiling->cuts, WP_POOLING_RANK);
}

wp_box wp_backward_tile_at(const wp_backward_tiling *tiling, int64_t item);

static inline int64_t wp_longest_cut(wp_cut cut) {
  return cut.outer > 1 ? wp_max(cut.inner, cut.tail) : cut.tail;
}

// The most windows that can reach so many elements of an axis, wherever they lie.
static inline int64_t wp_most_windows(const wp_window_geometry *geometry, int axis, int64_t elements) {
  return wp_ceil_div(elements + wp_window_reach(geometry, axis) - 1, geometry->stride[axis]);
}

// At most.
static inline int64_t wp_windows_over_a_tile(const wp_backward_tiling *tiling, int axis) {
  const wp_window_geometry *geometry = &tiling->geometry;
  return wp_min(wp_most_windows(geometry, axis, wp_longest_cut(tiling->cuts[axis + 1])),
                geometry->output[axis]);
}

// The geometry as the 2-D planners see it.
static inline wp_window_geometry wp_without_dilation(wp_window_geometry geometry) {
  for (int axis = 0; axis < WP_AXES; axis++) geometry.dilation[axis] = 1;
  return geometry;
}
