// One form for the tiling data of scatter, nhwc and scalar, whose structs each hold a selection of it.
// Tiles have the axes [planes, D, H, W, channels]. Where channels come first, they count as planes.
#pragma once

#include "emulator/base/scatter_order.h"
#include "emulator/fused/pool/pool.h"
#include "emulator/ops/pool/backward/backward.h"

enum { WP_ROWS_AXIS = WP_H + 1, WP_COLUMNS_AXIS = WP_W + 1 };

enum { WP_BUFFER_SETS = 2, WP_SUM_BYTES = sizeof(float) };

typedef struct {
  int64_t inner, tail, outer;
} wp_cut;

// How scalar loads the windows over a tile.
typedef struct {
  struct {
    int64_t inner, outer, tail;
  } cuts[3];  // of planes, H and W
  int64_t count;
} wp_pieces;

// In bytes, of one buffer each.
typedef struct {
  int64_t sums, grads, indices;
} wp_backward_buffers;

typedef struct {
  wp_window_geometry geometry;
  int64_t channels;
  wp_cut cuts[WP_POOLING_RANK];
  int64_t tiles_per_block, tiles_in_last_block, blocks;
  int64_t unused_bytes;
  wp_backward_buffers buffers;
  int64_t phases[WP_AXES];  // how far apart the windows of one pass are
  int64_t key, is_padded;
  wp_pieces pieces[2];  // the second is for the last planes
} wp_backward_tiling;

// So many of those fields, from `member` on.
#define WP_RUN_OF(member, count) \
  { offsetof(wp_backward_tiling, member) / sizeof(int64_t), count }

#define WP_GEOMETRY_2D_RUNS                                                      \
  WP_RUN_OF(geometry.input[WP_H], 2), WP_RUN_OF(geometry.kernel[WP_H], 2),       \
      WP_RUN_OF(geometry.stride[WP_H], 2), WP_RUN_OF(geometry.padding[WP_H], 2), \
      WP_RUN_OF(geometry.dilation[WP_H], 2)
#define WP_CUT_2D_RUNS WP_RUN_OF(cuts[WP_PLANES_AXIS], 3), WP_RUN_OF(cuts[WP_ROWS_AXIS], 6)

#define WP_GEOMETRY_2D_FIELDS                                                                             \
  "hArgmax", "wArgmax", "hOutput", "wOutput", "hKernel", "wKernel", "hStride", "wStride", "padH", "padW", \
      "dilationH", "dilationW"
#define WP_CUT_FIELDS(axis) (axis "Inner"), (axis "Tail"), (axis "Outer")
#define WP_SHARE_FIELDS "normalCoreProcessNum", "tailCoreProcessNum", "usedCoreNum"
#define WP_BUFFER_FIELDS "outputBufferSize", "gradBufferSize", "argmaxBufferSize"

// The 2-D planners log the job under names of their own.
extern const wp_log_alias wp_backward_aliases_2d[];
#define WP_LOGGED_PLANE WP_LOGGED_AXIS("hOutput"), WP_LOGGED_AXIS("wOutput")

// What such a strategy's `forms` point into.
typedef struct {
  wp_tiling_form form;
  wp_range runs[16];  // that make up the struct, up to an empty one
  wp_range choices;
} wp_backward_form;

// Stores a tiling in the plan, in its strategy's form, and sets block_dim.
void wp_backward_pack(wp_plan *plan, const wp_backward_tiling *tiling);
wp_backward_tiling wp_backward_unpack(const wp_plan *plan);

// The whole result as one tile.
void wp_backward_whole(const wp_pool *pool, int64_t tile[WP_POOLING_RANK]);
int64_t wp_backward_tile_count(const wp_pool *pool, const int64_t tile[WP_POOLING_RANK]);

// Sets the geometry, the cuts and the shares.
wp_backward_tiling wp_backward_tiling_for(const wp_plan *plan, const int64_t tile[WP_POOLING_RANK]);

// Of the buffers in all their sets. Saturates.
int64_t wp_backward_ub_bytes(wp_backward_buffers buffers);

// override.tile, which has only the axes that the job has.
bool wp_backward_read_tile(const wp_plan *plan, int64_t tile[WP_POOLING_RANK], wp_error *error);

// Refuses an override.tile whose buffers do not fit.
bool wp_backward_check_fit(const wp_plan *plan, int64_t ub_needed, wp_error *error);

// Adds a knob for each extent of override.tile.
void wp_backward_describe_space(const wp_plan *plan, wp_space *space);

// A wp_strategy's `adopt`.
bool wp_backward_adopt(wp_plan *plan);

// The items are the tiles, which are numbered row-major over these axes.
extern const int wp_backward_numbering[WP_POOLING_RANK];

int64_t wp_backward_items(const wp_backward_tiling *tiling);
wp_box wp_backward_tile_at(const wp_backward_tiling *tiling, int64_t item);

// The elements of tile `number` along an axis.
static inline wp_range wp_cut_at(wp_cut cut, int64_t number) {
  return (wp_range){number * cut.inner, number == cut.outer - 1 ? cut.tail : cut.inner};
}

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
