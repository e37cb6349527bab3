#include "emulator/ops/pool/backward/search.h"

#include <string.h>

enum { SPARE_BYTES_3D = 2048, SPARE_BYTES_2D = 1024 };

typedef bool tile_test(const wp_backward_search *search, const int64_t tile[WP_POOLING_RANK]);

wp_backward_search wp_backward_search_for(const wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  wp_backward_search search = {
      pool, pool->axes == 3 ? pool->geometry : wp_without_dilation(pool->geometry),
      .lanes = WP_REGISTER_BYTES / pool->index_bytes,
      .room = plan->device.ub_bytes - (pool->axes == 3 ? SPARE_BYTES_3D : SPARE_BYTES_2D),
      .cores = plan->device.cores};
  wp_backward_whole(pool, search.whole);
  return search;
}

// With everything from `axis` inward filled up to a block.
static int64_t padded_values(const wp_pool *pool, const int64_t extents[WP_POOLING_RANK], int axis) {
  int64_t values = 1;
  for (int each = WP_POOLING_RANK - 1; each >= 0; each--) {
    values = wp_mul_sat(values, extents[each]);
    if (each == axis) values = wp_round_up(values, WP_BLOCK_BYTES / pool->value_bytes);
  }
  return values;
}

static bool has_whole_planes(const wp_backward_search *search, const int64_t tile[WP_POOLING_RANK]) {
  return tile[1] >= search->whole[1] && tile[2] >= search->whole[2] && tile[3] >= search->whole[3];
}

wp_backward_buffers wp_search_buffers(const wp_backward_search *search, const int64_t tile[WP_POOLING_RANK]) {
  const wp_pool *pool = search->pool;
  int64_t box[WP_POOLING_RANK];
  memcpy(box, tile, sizeof box);
  for (int axis = 0; axis < WP_AXES; axis++) {
    box[axis + 1] = wp_most_windows(&search->geometry, axis, tile[axis + 1]);
    if (pool->axes == 3) box[axis + 1] = wp_min(box[axis + 1], search->geometry.output[axis]);
  }
  const int row_axis = pool->channels_last ? WP_CHANNELS_AXIS : WP_COLUMNS_AXIS;
  const bool is_packed = pool->axes == 3 && has_whole_planes(search, tile);
  const int64_t windows = padded_values(pool, box, row_axis);
  const int64_t overhang = pool->channels_last ? WP_REGISTER_BYTES : 0;
  return (wp_backward_buffers){
      wp_mul_sat(padded_values(pool, tile, is_packed ? WP_D + 1 : row_axis), WP_SUM_BYTES),
      wp_add_sat(wp_mul_sat(windows, pool->value_bytes), overhang),
      wp_add_sat(wp_mul_sat(windows, pool->index_bytes), overhang)};
}

static bool fits(const wp_backward_search *search, const int64_t tile[WP_POOLING_RANK]) {
  return wp_backward_ub_bytes(wp_search_buffers(search, tile)) <= search->room;
}

static bool is_good(const wp_backward_search *search, const int64_t tile[WP_POOLING_RANK]) {
  return fits(search, tile) && wp_backward_tile_count(search->pool, tile) >= search->cores;
}

// Only the 3-D planner keeps its multiples within the extent.
static int64_t multiple_on(const wp_backward_search *search, int axis, int64_t length) {
  return search->pool->axes == 3 ? wp_min(length, search->whole[axis]) : length;
}

// Sets an extent to the largest of the first `most` multiples of `step` that passes. False, and the first, if
// none does.
static bool take_multiple(const wp_backward_search *search, int64_t tile[WP_POOLING_RANK], int axis,
                          int64_t step, int64_t most, tile_test *passes) {
  int64_t known_good = 0;
  int64_t known_bad = wp_max(most, 1) + 1;
  for (int64_t tried = 1; known_bad - known_good > 1; tried = (known_good + known_bad) / 2) {
    tile[axis] = multiple_on(search, axis, tried * step);
    if (passes(search, tile)) {
      known_good = tried;
    } else {
      known_bad = tried;
    }
  }
  tile[axis] = multiple_on(search, axis, wp_max(known_good, 1) * step);
  return known_good > 0;
}

static bool take_up_to_half(const wp_backward_search *search, int64_t tile[WP_POOLING_RANK], int axis,
                            int64_t step, tile_test *passes) {
  return take_multiple(search, tile, axis, step, wp_ceil_div(search->whole[axis] / 2, step), passes);
}

static bool take_whole_planes(const wp_backward_search *search, int64_t tile[WP_POOLING_RANK]) {
  const int64_t planes = search->whole[WP_PLANES_AXIS];
  const int64_t share = wp_ceil_div(planes, search->cores);
  if (search->pool->axes == 3) return take_multiple(search, tile, WP_PLANES_AXIS, 1, share, fits);
  tile[WP_PLANES_AXIS] = share;
  return is_good(search, tile) || take_multiple(search, tile, WP_PLANES_AXIS, 1, planes, is_good);
}

bool wp_search_finds_padding(const wp_backward_search *search) {
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (wp_leaves_input(&search->geometry, axis)) return true;
  }
  return false;
}

// Whether cuts at multiples of the stride pass between the windows. Only 2-D scatter minds an overhang.
static bool is_plain(const wp_backward_search *search) {
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (search->geometry.padding[axis] || wp_most_windows(&search->geometry, axis, 1) > 1) return false;
  }
  return search->pool->axes == 3 || search->pool->channels_last || !wp_search_finds_padding(search);
}

// Where it fails, it leaves one stride on each axis.
static bool take_strides(const wp_backward_search *search, int64_t tile[WP_POOLING_RANK]) {
  const int64_t *stride = search->geometry.stride;
  if (take_up_to_half(search, tile, WP_D + 1, stride[WP_D], is_good)) return true;
  const int64_t one_stride = tile[WP_D + 1];
  tile[WP_D + 1] = search->whole[WP_D + 1];
  if (take_up_to_half(search, tile, WP_ROWS_AXIS, stride[WP_H], is_good)) return true;
  tile[WP_D + 1] = one_stride;
  if (take_up_to_half(search, tile, WP_COLUMNS_AXIS, stride[WP_W], is_good)) return true;
  if (!search->pool->channels_last) return false;
  if (take_up_to_half(search, tile, WP_CHANNELS_AXIS, search->lanes / 2, is_good)) return true;
  tile[WP_CHANNELS_AXIS] = wp_min(tile[WP_CHANNELS_AXIS], search->whole[WP_CHANNELS_AXIS]);
  return false;
}

// Cuts an axis into more and more equal parts, until the tile is good or the extent is down to `least`.
static void divide_axis(const wp_backward_search *search, int64_t tile[WP_POOLING_RANK], int axis,
                        int64_t least) {
  if (tile[axis] <= least || is_good(search, tile)) return;
  const int64_t whole = search->whole[axis];
  int64_t too_few = wp_ceil_div(whole, tile[axis]);
  int64_t enough = wp_max(whole, too_few + 1);
  while (enough - too_few > 1) {
    const int64_t parts = (too_few + enough) / 2;
    tile[axis] = wp_ceil_div(whole, parts);
    if (tile[axis] <= least || is_good(search, tile)) {
      enough = parts;
    } else {
      too_few = parts;
    }
  }
  tile[axis] = wp_ceil_div(whole, enough);
}

static void take_divisions(const wp_backward_search *search, int64_t tile[WP_POOLING_RANK]) {
  const int64_t lanes = search->lanes;
  const int64_t least_columns = search->pool->channels_last ? 1 : lanes;
  divide_axis(search, tile, WP_D + 1, 1);
  divide_axis(search, tile, WP_ROWS_AXIS, 1);
  divide_axis(search, tile, WP_COLUMNS_AXIS, least_columns);
  if (tile[WP_D + 1] > 1 || tile[WP_ROWS_AXIS] > 1 || tile[WP_COLUMNS_AXIS] > least_columns) return;
  tile[WP_COLUMNS_AXIS] = wp_min(search->whole[WP_COLUMNS_AXIS], least_columns);
  if (search->whole[WP_CHANNELS_AXIS] <= lanes) return;
  if (fits(search, tile)) {
    tile[WP_CHANNELS_AXIS] = lanes;
  } else {
    take_up_to_half(search, tile, WP_CHANNELS_AXIS, lanes, fits);
  }
}

bool wp_search_tile(const wp_backward_search *search, int64_t tile[WP_POOLING_RANK]) {
  memcpy(tile, search->whole, sizeof search->whole);
  if (take_whole_planes(search, tile)) return false;
  if (is_plain(search) && take_strides(search, tile)) return wp_volume(search->geometry.dilation) > 1;
  take_divisions(search, tile);
  return true;
}
