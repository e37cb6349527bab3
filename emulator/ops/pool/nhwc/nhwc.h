// The 2-D operator's strategy for channels last: stage a tile's box of pixels in the UB, and give each vector
// lane one channel. Its grid is that of wp_tiled_pool, whose axes are images, H, W and channels.
#pragma once

#include "emulator/ops/pool/tiles.h"

extern const wp_strategy wp_nhwc;
extern const wp_kernel wp_nhwc_kernel;

enum { WP_NHWC_H, WP_NHWC_W, WP_NHWC_C };  // window axes; axis `a` is a tile's `a + 1`
enum { WP_NHWC_SCRATCH_BYTES = 1024 };

typedef struct {
  wp_tile_grid grid;
  int64_t input_bytes, value_bytes, index_bytes;  // of one buffer each
  int64_t padded;
  int64_t cuts_window;
  wp_cut pieces[WP_NHWC_C];
  int64_t key;
  int64_t dilation[WP_NHWC_C];
} wp_nhwc_tiling;

// As many as the indices have, whatever the values' type.
static inline int64_t wp_nhwc_lanes(const wp_pool *pool) { return WP_REGISTER_BYTES / pool->index_bytes; }

// Whether a register holds channels of one output only.
static inline bool wp_nhwc_is_wide(const wp_pool *pool, const wp_tile_grid *grid) {
  return 2 * pool->channels > wp_nhwc_lanes(pool) ||
         (grid->cuts[WP_NHWC_H + 1].inner == 1 && grid->cuts[WP_NHWC_W + 1].inner == 1);
}
