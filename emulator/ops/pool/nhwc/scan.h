// nhwc's vector functions.
#pragma once

#include "emulator/ops/pool/nhwc/nhwc.h"

// The box is [images][rows][columns][channels], and the results are [outputs][channels]. In both, a pixel's
// channels are filled to a block.
typedef struct {
  const wp_tile_grid *grid;
  wp_tile tile;
  wp_dtype dtype, index_type;
  bool padded;
  const wp_ub_buffer *box, *values, *indices;
} wp_pixel_scan;

// The distance between the results of neighbouring outputs, along an axis of the tile.
static inline int64_t wp_result_step(const wp_tile *tile, int axis) {
  int64_t step = axis == WP_AXES ? 1 : tile->pitch[2];
  for (int inner = axis + 1; inner < WP_AXES; inner++) step *= tile->extent[inner];
  return step;
}

// Each takes one bounded part of the tile, and returns how many there are. A wide scan clips each window, and
// a narrow one needs the padding filled.
int64_t wp_scan_wide(wp_core *core, const wp_pixel_scan *scan, int64_t part);
int64_t wp_scan_narrow(wp_core *core, const wp_pixel_scan *scan, int64_t part);

// Fills the pixels of the box that lie outside the input with -inf.
void wp_fill_borders(wp_core *core, const wp_pixel_scan *scan);

// The box is one piece of the tile's only window. The winners so far lie in `scratch`, and the last piece
// leaves them as the results.
void wp_scan_piece(wp_core *core, const wp_pixel_scan *scan, const wp_ub_buffer *scratch, bool is_first,
                   bool is_last);
