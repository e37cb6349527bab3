#include "emulator/ops/pool/backward/tiling.h"

#include <string.h>

const wp_log_alias wp_backward_aliases_2d[] = {
    {"hX", {"hOutput"}}, {"wX", {"wOutput"}}, {"hGrad", {"hArgmax"}}, {"wGrad", {"wArgmax"}}, {0}};

const int wp_backward_numbering[WP_POOLING_RANK] = {WP_PLANES_AXIS, WP_CHANNELS_AXIS, WP_D + 1, WP_ROWS_AXIS,
                                                    WP_COLUMNS_AXIS};

static const wp_backward_form *form_of(const wp_plan *plan) {
  return (const wp_backward_form *)plan->strategy->forms[0];
}

void wp_backward_pack(wp_plan *plan, const wp_backward_tiling *tiling) {
  int64_t *field = plan->tiling;
  for (const wp_range *run = form_of(plan)->runs; run->count; field += run++->count)
    memcpy(field, (const int64_t *)tiling + run->first, (size_t)run->count * sizeof *field);
  plan->choices = form_of(plan)->choices;
  plan->block_dim = tiling->blocks;
}

wp_backward_tiling wp_backward_unpack(const wp_plan *plan) {
  wp_backward_tiling tiling = {wp_pool_of(plan)->geometry, .channels = 1, .phases = {1, 1, 1}};
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) tiling.cuts[axis] = (wp_cut){1, 1, 1};
  const int64_t *field = plan->tiling;
  for (const wp_range *run = form_of(plan)->runs; run->count; field += run++->count)
    memcpy((int64_t *)&tiling + run->first, field, (size_t)run->count * sizeof *field);
  return tiling;
}

void wp_backward_whole(const wp_pool *pool, int64_t tile[WP_POOLING_RANK]) {
  tile[WP_PLANES_AXIS] = pool->channels_last ? pool->batch : pool->planes;
  memcpy(tile + 1, pool->geometry.input, sizeof pool->geometry.input);
  tile[WP_CHANNELS_AXIS] = pool->channels_last ? pool->channels : 1;
}

int64_t wp_backward_tile_count(const wp_pool *pool, const int64_t tile[WP_POOLING_RANK]) {
  int64_t whole[WP_POOLING_RANK];
  wp_backward_whole(pool, whole);
  int64_t tiles = 1;
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) tiles *= wp_ceil_div(whole[axis], tile[axis]);
  return tiles;
}

wp_backward_tiling wp_backward_tiling_for(const wp_plan *plan, const int64_t tile[WP_POOLING_RANK]) {
  const wp_pool *pool = wp_pool_of(plan);
  int64_t whole[WP_POOLING_RANK];
  wp_backward_whole(pool, whole);
  wp_backward_tiling tiling = {pool->geometry, whole[WP_CHANNELS_AXIS]};
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) {
    const int64_t outer = wp_ceil_div(whole[axis], tile[axis]);
    tiling.cuts[axis] = (wp_cut){tile[axis], whole[axis] - (outer - 1) * tile[axis], outer};
  }
  const int64_t tiles = wp_backward_items(&tiling);
  tiling.tiles_per_block = wp_ceil_div(tiles, wp_blocks_for(plan, &plan->job.override));
  tiling.blocks = wp_ceil_div(tiles, tiling.tiles_per_block);
  tiling.tiles_in_last_block = tiles - (tiling.blocks - 1) * tiling.tiles_per_block;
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
  return pool->axes == 3 ? &volumes : pool->channels_last ? &images : &planes;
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

bool wp_backward_check_fit(const wp_plan *plan, int64_t ub_needed, wp_error *error) {
  const wp_list *given = &plan->job.override.tile;
  if (ub_needed <= plan->device.ub_bytes) return true;
  (void)wp_illegal(error, "ub_capacity",
                   "override.tile is %s, which needs %ld bytes of UB, and ub_bytes is %ld",
                   wp_format_list(given->values, given->count).text, ub_needed, plan->device.ub_bytes);
  wp_error_add_number(error, "ub_needed", ub_needed);
  wp_error_add_number(error, "ub_available", plan->device.ub_bytes);
  return false;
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
  const wp_backward_tiling tiling = wp_backward_unpack(plan);
  int64_t reach[WP_POOLING_RANK];  // in elements, with any tiles that the shares run on into
  wp_backward_whole(wp_pool_of(plan), reach);
  int64_t elements = 1;
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) {
    const wp_cut cut = tiling.cuts[axis];
    if (wp_min(wp_min(cut.inner, cut.tail), cut.outer) == 0) return false;
    elements = wp_mul_sat(elements, wp_longest_cut(cut));
    reach[axis] = wp_max(reach[axis], wp_mul_sat(wp_max(cut.inner, cut.tail), cut.outer));
  }
  const int64_t items = wp_backward_items(&tiling);
  const int64_t shared =
      wp_add_sat(wp_mul_sat(tiling.blocks, tiling.tiles_per_block), tiling.tiles_in_last_block);
  if (!wp_is_offset(shared) || !wp_is_offset(items)) return false;
  const wp_cut outermost = tiling.cuts[WP_PLANES_AXIS];
  reach[0] = wp_max(
      reach[0], wp_mul_sat(shared / (items / outermost.outer) + 1, wp_max(outermost.inner, outermost.tail)));
  plan->block_dim = tiling.blocks;
  const int64_t plane = wp_max(wp_volume(reach + 1), wp_volume(tiling.geometry.output));
  return elements <= INT32_MAX && wp_volume(tiling.phases) > 0 &&
         wp_is_offset(wp_mul_sat(wp_mul_sat(reach[0], plane), reach[WP_CHANNELS_AXIS]));
}

int64_t wp_backward_items(const wp_backward_tiling *tiling) {
  int64_t tiles = 1;
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) tiles = wp_mul_sat(tiles, tiling->cuts[axis].outer);
  return tiles;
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
