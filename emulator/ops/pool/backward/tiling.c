#include "emulator/ops/pool/backward/tiling.h"

#include <string.h>

const wp_log_alias wp_backward_aliases_2d[] = {
    {"hX", {"hOutput"}}, {"wX", {"wOutput"}}, {"hGrad", {"hArgmax"}}, {"wGrad", {"wArgmax"}}, {0}};

const int wp_backward_numbering[WP_POOLING_RANK] = {WP_PLANES_AXIS, WP_CHANNELS_AXIS, WP_D + 1, WP_ROWS_AXIS,
                                                    WP_COLUMNS_AXIS};

void wp_backward_whole(const wp_pool *pool, int64_t tile[WP_POOLING_RANK]) {
  tile[WP_PLANES_AXIS] = pool->planes / wp_last_channels(pool);
  memcpy(tile + 1, pool->geometry.input, sizeof pool->geometry.input);
  tile[WP_CHANNELS_AXIS] = wp_last_channels(pool);
}

int64_t wp_backward_tile_count(const wp_pool *pool, const int64_t tile[WP_POOLING_RANK]) {
  int64_t whole[WP_POOLING_RANK];
  wp_backward_whole(pool, whole);
  int64_t tiles = 1;
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) tiles *= wp_ceil_div(whole[axis], tile[axis]);
  return tiles;
}

wp_backward_tiling *wp_backward_begin(wp_plan *plan, const int64_t tile[WP_POOLING_RANK]) {
  const wp_pool *pool = wp_pool_of(plan);
  int64_t whole[WP_POOLING_RANK];
  wp_backward_whole(pool, whole);
  wp_backward_tiling *tiling = (wp_backward_tiling *)plan->tiling;
  *tiling = (wp_backward_tiling){pool->geometry, whole[WP_CHANNELS_AXIS], .phases = {1, 1, 1}};
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) tiling->cuts[axis] = wp_cut_of(whole[axis], tile[axis]);
  tiling->shares = wp_share_tiles(wp_backward_items(tiling), wp_blocks_for(plan));
  plan->block_dim = tiling->shares.blocks;
  return tiling;
}

int64_t wp_backward_ub_bytes(wp_backward_buffers buffers) {
  return wp_mul_sat(wp_add_sat(wp_add_sat(buffers.sums, buffers.grads), buffers.indices), WP_BUFFER_SETS);
}

// How override.tile is written.
typedef struct {
  const char *text;
  int count;
  int axes[4];
} spelling;

static const spelling volumes = {"[planes, d, h, w]", 4, {0, 1, 2, 3}};
static const spelling planes = {"[planes, h, w]", 3, {0, 2, 3}};
static const spelling images = {"[n, h, w, c]", 4, {0, 2, 3, 4}};

static const spelling *spelling_of(const wp_pool *pool) {
  if (pool->axes == 3) return &volumes;
  return pool->channels_last ? &images : &planes;
}

bool wp_backward_read_tile(const wp_plan *plan, int64_t tile[WP_POOLING_RANK], wp_error *error) {
  const wp_list *given = &plan->job.override.tile;
  const spelling *written = spelling_of(wp_pool_of(plan));
  // As in the forward, a 2-D tile may state its depth.
  if (written == &planes && given->count == volumes.count) written = &volumes;
  wp_backward_whole(wp_pool_of(plan), tile);
  int64_t most[WP_COUNT(written->axes)];
  bool is_within = given->count == written->count;
  for (int i = 0; i < written->count; i++) {
    most[i] = tile[written->axes[i]];
    is_within = is_within && given->values[i] >= 1 && given->values[i] <= most[i];
    tile[written->axes[i]] = given->values[i];
  }
  return is_within || wp_illegal(error, "range", "override.tile is %s; it must be %s, from ones to %s",
                                 wp_format_list(given->values, given->count).text, written->text,
                                 wp_format_list(most, written->count).text);
}

void wp_backward_describe_space(const wp_plan *plan, wp_space *space) {
  const wp_pool *pool = wp_pool_of(plan);
  const spelling *written = spelling_of(pool);
  int64_t whole[WP_POOLING_RANK];
  wp_backward_whole(pool, whole);
  const int64_t most = plan->device.ub_bytes / (WP_BUFFER_SETS * WP_SUM_BYTES);
  for (int i = 0; i < written->count; i++) {
    const int axis = written->axes[i];
    // Cuts at multiples of the stride split the fewest windows.
    const int64_t unit = axis > 0 && axis <= WP_AXES ? pool->geometry.stride[axis - 1] : 1;
    wp_knob sizes = {0};
    wp_knob_add_divisions(&sizes, whole[axis], most);
    wp_knob *knob = wp_space_add_element(space, offsetof(wp_override, tile), i);
    for (int size = 0; size < sizes.count; size++) {
      const int64_t rounded = wp_min(wp_round_up(sizes.values[size], unit), whole[axis]);
      wp_knob_add(knob, rounded <= 2 * sizes.values[size] ? rounded : sizes.values[size]);
    }
  }
}

bool wp_backward_adopt(wp_plan *plan) {
  const wp_backward_tiling *tiling = wp_backward_tiling_of(plan);
  int64_t reach[WP_POOLING_RANK];  // in elements
  wp_backward_whole(wp_pool_of(plan), reach);
  int64_t elements = 1;  // of a tile
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) {
    const wp_cut cut = tiling->cuts[axis];
    if (wp_cut_has_zero(cut)) return false;
    elements = wp_mul_sat(elements, wp_longest_cut(cut));
    reach[axis] = wp_max(reach[axis], wp_mul_sat(wp_max(cut.inner, cut.tail), cut.outer));
  }
  const int64_t outermost =
      wp_max(reach[WP_PLANES_AXIS], wp_reach_of_shares(tiling->shares, tiling->cuts, WP_POOLING_RANK));
  const int64_t plane = wp_max(wp_volume(reach + 1), wp_volume(tiling->geometry.output));
  plan->block_dim = tiling->shares.blocks;
  return elements <= INT32_MAX && wp_volume(tiling->phases) > 0 &&
         wp_is_offset(wp_mul_sat(wp_mul_sat(outermost, plane), reach[WP_CHANNELS_AXIS]));
}

wp_box wp_backward_tile_at(const wp_backward_tiling *tiling, int64_t item) {
  wp_box tile = {0};
  for (int place = WP_POOLING_RANK - 1; place >= 0; place--) {
    const int axis = wp_backward_numbering[place];
    const wp_cut cut = tiling->cuts[axis];
    const wp_range elements = wp_cut_at(cut, place > 0 ? item % cut.outer : item);
    item /= cut.outer;
    tile.first[axis] = elements.first;
    tile.extent[axis] = elements.count;
  }
  return tile;
}
