// Gather's vector functions.
#pragma once

#include "emulator/ops/pool/tiles.h"

// One register holds `group` steps along `axis` of a tile, and the whole of the axes inside it.
// Axis 3 is the vendor's 1D pattern, and axis 0 its 4D pattern. A run is the registers along that axis.
typedef struct {
  int axis;
  int64_t group;
  int64_t inner;  // outputs in one step
  int64_t runs, registers;
} wp_lane_pattern;

static inline wp_lane_pattern wp_lane_pattern_for(const int64_t extent[WP_TILE_AXES], int64_t lanes) {
  wp_lane_pattern pattern = {WP_TILE_AXES - 1, .inner = 1, .runs = 1};
  while (pattern.axis > 0 && 2 * pattern.inner * extent[pattern.axis] <= lanes)
    pattern.inner *= extent[pattern.axis--];
  pattern.group = wp_min(lanes / pattern.inner, extent[pattern.axis]);
  pattern.registers = wp_ceil_div(extent[pattern.axis], pattern.group);
  for (int axis = 0; axis < pattern.axis; axis++) pattern.runs *= extent[axis];
  return pattern;
}

// The types of the lanes, in the order in which a result passes through them.
typedef struct {
  wp_dtype values;
  wp_dtype offsets;     // of taps in the box
  wp_dtype arithmetic;  // that makes an index of an offset
  wp_dtype indices;
} wp_scan_types;

typedef struct {
  const wp_tile_grid *grid;
  wp_tile tile;
  wp_lane_pattern pattern;
  wp_scan_types types;
  int first_axis;  // of the windows, that it has code for
  bool padded;
  bool corrects_quotients;
  const wp_ub_buffer *box, *values, *indices;  // the results are packed
} wp_tile_scan;

// Fills the box with -inf, and copies into it the rows that `load` brought.
void wp_pad_box(wp_core *core, const wp_tile_scan *scan, const wp_dma *load);

// Finds the winners of some registers of one run, and stores their values and indices.
void wp_scan_run(wp_core *core, const wp_tile_scan *scan, int64_t run, wp_range registers);
