// The gather strategy: stage a tile's input box in the UB, and give each vector lane one output.
#pragma once

#include "emulator/ops/pool/tiles.h"

extern const wp_strategy wp_gather;
extern const wp_kernel wp_gather_kernel;

typedef struct {
  wp_tile_grid grid;
  int64_t input_bytes, value_bytes, index_bytes;  // of one buffer each
  int64_t padded;
  int64_t dilation[WP_AXES];
} wp_gather_tiling;

// One register holds `group` steps along `axis` of a tile, and the whole of the axes inside it.
// Axis 3 is the vendor's 1D pattern, and axis 0 its 4D pattern.
typedef struct {
  int axis;
  int64_t group;
} wp_lane_pattern;

static inline wp_lane_pattern wp_lane_pattern_for(const int64_t extent[WP_TILE_AXES], int64_t lanes) {
  int axis = WP_TILE_AXES - 1;
  int64_t inner = 1;
  for (; axis > 0 && 2 * inner * extent[axis] <= lanes; axis--) inner *= extent[axis];
  return (wp_lane_pattern){axis, wp_min(lanes / inner, extent[axis])};
}

// Lists each lane's distance from the first, given the distance of one step on each axis. Returns how many.
static inline int wp_lane_offsets(wp_lane_pattern pattern, const int64_t extent[WP_TILE_AXES],
                                  const int64_t step[WP_TILE_AXES], uint32_t *offsets) {
  int lanes = 1;
  offsets[0] = 0;
  for (int axis = WP_TILE_AXES - 1; axis >= pattern.axis; axis--) {
    int inner = lanes;
    int64_t all = inner * (axis == pattern.axis ? pattern.group : extent[axis]);
    for (; lanes < all; lanes++) offsets[lanes] = offsets[lanes - inner] + (uint32_t)step[axis];
  }
  return lanes;
}

// Stands for, per register of the pattern:
//   per tap: add the tap to the lane offsets, gather, compare twice (greater, NaN), select the offset, max;
//   then split the winning offsets into coordinates, clamp them if padded, form the indices, and store both.
// The results are packed. A long scan is issued in `parts` instalments.
typedef struct {
  wp_dtype dtype;
  int64_t index_bytes;
  const wp_tile_grid *grid;
  const wp_tile *tile;
  bool padded;
  wp_lane_pattern pattern;
  int64_t offset_limit;  // of a lane's offset
  wp_ub_buffer box, values, indices;
  int64_t part, parts;
} wp_tile_scan;

// Distances in the box between the windows of neighbouring outputs, in values.
static inline void wp_window_steps(const wp_tile_scan *scan, int64_t step[WP_TILE_AXES]) {
  const int64_t *stride = scan->grid->stride;
  step[0] = scan->tile->pitch[0];
  step[1] = scan->tile->pitch[1] * stride[WP_D];
  step[2] = scan->tile->pitch[2] * stride[WP_H];
  step[3] = stride[WP_W];
}

// 2-byte values are gathered by 16-bit offsets, which are signed where lanes go by value.
static inline int64_t wp_gather_offset_limit(const wp_pool *pool) {
  return pool->value_bytes == 4 ? INT32_MAX : pool->traits.lanes_by_value ? INT16_MAX : UINT16_MAX + 1;
}

bool wp_gather_takes_shape(const wp_pool *pool, wp_note *reason);

// Stores the values and the indices that a scan left.
void wp_tile_store_results(wp_core *core, const wp_tile_scan *scan);

extern const wp_vector_function wp_scan_tile_function;
WP_DECLARE_BUILDS(wp_scan_tile);
