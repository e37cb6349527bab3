#include "emulator/ops/pool/tiles.h"

#include <string.h>

const int64_t wp_one_output[WP_TILE_AXES] = {1, 1, 1, 1};

static void put_last(int64_t values[WP_AXES], int64_t value) {
  values[WP_D] = values[WP_H];
  values[WP_H] = values[WP_W];
  values[WP_W] = value;
}

wp_pool wp_tiled_pool(const wp_plan *plan) {
  wp_pool pool = *wp_pool_of(plan);
  if (!pool.channels_last) return pool;
  wp_window_geometry *geometry = &pool.geometry;
  put_last(geometry->input, pool.channels);
  put_last(geometry->output, pool.channels);
  put_last(geometry->kernel, 1);
  put_last(geometry->stride, 1);
  put_last(geometry->padding, 0);
  put_last(geometry->dilation, 1);
  pool.planes = pool.batch;
  pool.plane *= pool.channels;
  return pool;
}

void wp_tile_whole(const wp_pool *pool, int64_t tile[WP_TILE_AXES]) {
  tile[0] = pool->planes;
  memcpy(tile + 1, pool->geometry.output, sizeof pool->geometry.output);
}

int64_t wp_tile_count(const wp_pool *pool, const int64_t tile[WP_TILE_AXES]) {
  int64_t tiles = wp_ceil_div(pool->planes, tile[0]);
  for (int axis = 0; axis < WP_AXES; axis++)
    tiles *= wp_ceil_div(pool->geometry.output[axis], tile[axis + 1]);
  return tiles;
}

int64_t wp_tile_box_values(const wp_pool *pool, const int64_t tile[WP_TILE_AXES]) {
  int64_t box[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++) {
    box[axis] = wp_span(tile[axis + 1], pool->geometry.stride[axis], pool->geometry.kernel[axis]);
  }
  box[WP_W] = wp_round_up(box[WP_W], WP_BLOCK_BYTES / pool->value_bytes);
  return wp_volume(box);
}

bool wp_tile_needs_padding(const wp_pool *pool) {
  for (int axis = 0; axis < WP_AXES; axis++) {
    int64_t covered =
        wp_span(pool->geometry.output[axis], pool->geometry.stride[axis], pool->geometry.kernel[axis]);
    if (pool->geometry.padding[axis] != 0 || (pool->ceil_mode && covered != pool->geometry.input[axis]))
      return true;
  }
  return false;
}

bool wp_tile_shrink(const wp_plan *plan, int64_t tile[WP_TILE_AXES], int axis, wp_tile_test *good) {
  int64_t known_good = 0;
  int64_t known_bad = tile[axis] + 1;
  tile[axis] = 1;  // which settles a hopeless axis at once
  while (known_bad - known_good > 1) {
    if (good(plan, tile)) {
      known_good = tile[axis];
    } else {
      known_bad = tile[axis];
    }
    tile[axis] = (known_good + known_bad) / 2;
  }
  tile[axis] = wp_max(known_good, 1);
  return known_good > 0;
}

bool wp_tile_search(const wp_plan *plan, int64_t target, int axes, wp_tile_test *good,
                    int64_t tile[WP_TILE_AXES]) {
  const wp_pool pool = wp_tiled_pool(plan);
  wp_tile_whole(&pool, tile);
  tile[0] = wp_ceil_div(pool.planes, target);
  if (good(plan, tile)) return true;
  tile[0] = pool.planes;
  for (int axis = 0; axis < axes; axis++) {
    if (wp_tile_shrink(plan, tile, axis, good)) return true;
  }
  return false;
}

static void add_extents(wp_knob *knob, int64_t whole, int64_t most) {
  wp_knob_add_divisions(knob, whole, most);
  // Uneven cuts can still win, by filling registers.
  for (int64_t size = 2; size <= most && size < wp_min(whole, 8 * WP_REGISTER_BYTES); size *= 2)
    wp_knob_add(knob, size);
}

void wp_tile_describe_space(const wp_plan *plan, int64_t most_planes, int free_axes, wp_space *space) {
  const wp_pool pool = wp_tiled_pool(plan);
  int64_t whole[WP_TILE_AXES];
  wp_tile_whole(&pool, whole);
  whole[0] = wp_min(whole[0], most_planes);
  const int64_t result_bytes = pool.value_bytes + pool.index_bytes;
  for (int axis = 0; axis < free_axes; axis++) {
    int64_t least_bytes = axis == WP_AXES ? result_bytes : WP_BLOCK_BYTES;
    add_extents(wp_space_add_element(space, offsetof(wp_override, tile), axis), whole[axis],
                plan->device.ub_bytes / least_bytes);
  }
  const int run_axes = WP_TILE_AXES - free_axes;
  if (run_axes == 0) return;
  wp_knob *runs =
      wp_space_add_run(space, offsetof(wp_override, tile), free_axes, whole + free_axes, run_axes);
  wp_knob_add_runs(runs, whole + free_axes, run_axes, plan->device.ub_bytes / result_bytes, add_extents);
}

void wp_tile_describe_contiguous(const wp_plan *plan, wp_space *space) {
  wp_tile_describe_space(plan, INT64_MAX, 0, space);
}

void wp_tile_describe_any(const wp_plan *plan, wp_space *space) {
  wp_tile_describe_space(plan, INT64_MAX, WP_TILE_AXES, space);
}

// Planes of two axes may leave out the depth.
static bool read_tile(const wp_plan *plan, const wp_list *given, int64_t tile[WP_TILE_AXES],
                      wp_error *error) {
  const wp_pool pool = wp_tiled_pool(plan);
  const int64_t *values = given->values;
  const bool lacks_depth = pool.axes == 2 && !pool.channels_last && given->count == WP_AXES;
  const int64_t with_depth[WP_TILE_AXES] = {values[0], 1, values[1], values[2]};
  if (lacks_depth) values = with_depth;
  wp_tile_whole(&pool, tile);
  bool within = lacks_depth || given->count == WP_TILE_AXES;
  for (int axis = 0; within && axis < WP_TILE_AXES; axis++)
    within = values[axis] >= 1 && values[axis] <= tile[axis];
  if (!within) {
    return wp_illegal(error, "range", "override.tile is %s; it must be %s from [1, 1, 1, 1] to %s",
                      wp_format_list(given->values, given->count).text,
                      pool.channels_last ? "[images, h, w, channels]" : "[planes, d, h, w]",
                      wp_format_list(tile, WP_TILE_AXES).text);
  }
  memcpy(tile, values, WP_TILE_AXES * sizeof tile[0]);
  return true;
}

bool wp_tile_choose(const wp_plan *plan, wp_tile_finder *search, int64_t tile[WP_TILE_AXES],
                    wp_error *error) {
  if (plan->job.override.tile.given) return read_tile(plan, &plan->job.override.tile, tile, error);
  search(plan, tile);
  return true;
}

wp_tile_grid wp_tile_grid_for(const wp_pool *pool, const int64_t tile[WP_TILE_AXES], int64_t most_blocks) {
  wp_tile_grid grid = {.pad_front = pool->geometry.padding[WP_D],
                       .pad_top = pool->geometry.padding[WP_H],
                       .pad_left = pool->geometry.padding[WP_W]};
  memcpy(grid.input, pool->geometry.input, sizeof grid.input);
  memcpy(grid.output, pool->geometry.output, sizeof grid.output);
  memcpy(grid.kernel, pool->geometry.kernel, sizeof grid.kernel);
  memcpy(grid.stride, pool->geometry.stride, sizeof grid.stride);
  int64_t whole[WP_TILE_AXES];
  wp_tile_whole(pool, whole);
  for (int axis = 0; axis < WP_TILE_AXES; axis++) grid.cuts[axis] = wp_cut_of(whole[axis], tile[axis]);
  grid.shares = wp_share_tiles(wp_tile_grid_items(&grid), most_blocks);
  return grid;
}

// Names the largest legal tile within this one, which keeps its planes where they are lanes.
static void suggest_tile(const wp_plan *plan, const wp_tiler *tiler, const int64_t tile[WP_TILE_AXES],
                         wp_error *error) {
  int64_t fitting[WP_TILE_AXES];
  memcpy(fitting, tile, sizeof fitting);
  for (int axis = tiler->most_planes ? 1 : 0; axis < WP_TILE_AXES; axis++) {
    if (!wp_tile_shrink(plan, fitting, axis, tiler->is_legal)) continue;
    wp_error_append(error, "; the largest tile within it that fits is %s",
                    wp_format_list(fitting, WP_TILE_AXES).text);
    return;
  }
}

static bool check_tile(const wp_plan *plan, const wp_tiler *tiler, const int64_t tile[WP_TILE_AXES],
                       wp_error *error) {
  const int64_t most_planes = tiler->most_planes ? tiler->most_planes(wp_pool_of(plan)) : INT64_MAX;
  if (tile[0] > most_planes) {
    return wp_illegal(error, "range", "override.tile has %ld planes; %s holds %ld", tile[0],
                      tiler->holder_of_planes, most_planes);
  }
  if (tiler->is_legal(plan, tile)) return true;
  wp_note why;
  const int64_t ub_needed = tiler->explain(plan, tile, &why);
  (void)wp_illegal(error, why.name, "override.tile is %s, which %s", wp_format_list(tile, WP_TILE_AXES).text,
                   why.text);
  suggest_tile(plan, tiler, tile, error);
  wp_error_add_number(error, "ub_needed", ub_needed);
  wp_error_add_number(error, "ub_available", plan->device.ub_bytes);
  return false;
}

bool wp_tile_plan(wp_plan *plan, const wp_tiler *tiler, int64_t tile[WP_TILE_AXES], wp_error *error) {
  if (!wp_tile_choose(plan, tiler->search, tile, error) || !check_tile(plan, tiler, tile, error))
    return false;
  const wp_pool pool = wp_tiled_pool(plan);
  wp_tile_grid *grid = (wp_tile_grid *)plan->tiling;
  *grid = wp_tile_grid_for(&pool, tile, wp_blocks_for(plan));
  plan->block_dim = grid->shares.blocks;
  return true;
}

void wp_flag_idle_cores(wp_plan *plan, int64_t tiles, wp_tile_shares shares) {
  if (wp_pool_results(wp_pool_of(plan)) < plan->device.cores || !wp_leaves_cores_idle(plan, shares.blocks))
    return;
  wp_plan_flag(plan, WP_HAZARD_IDLE_CORES, "%ld tiles in shares of %ld keep only %ld of %ld cores busy",
               tiles, shares.per_block, shares.blocks, plan->device.cores);
}

void wp_tile_flag_idle_cores(wp_plan *plan) {
  const wp_tile_grid *grid = wp_tile_grid_of(plan);
  wp_flag_idle_cores(plan, wp_tile_grid_items(grid), grid->shares);
}

void wp_tile_flag_scattering(wp_plan *plan, int first_axis) {
  const wp_cut *cuts = wp_tile_grid_of(plan)->cuts;
  const char *letters = wp_pool_of(plan)->channels_last ? "NHWC" : "NDHW";
  bool has_several = false;  // on an earlier axis
  for (int axis = first_axis; axis < WP_TILE_AXES; axis++) {
    if (has_several && cuts[axis].outer > 1) {
      plan->kernel_changes |= WP_CHANGE_STORE;
      wp_plan_flag(plan, WP_HAZARD_SCATTERED_TILE,
                   "a tile is cut on axis %c and has several outputs on an earlier one; the vendor's kernel "
                   "stores them as if they were contiguous",
                   letters[axis]);
    }
    has_several |= wp_max(cuts[axis].inner, cuts[axis].tail) > 1;
  }
}

static void largest_tile(const wp_tile_grid *grid, int64_t tile[WP_TILE_AXES]) {
  for (int axis = 0; axis < WP_TILE_AXES; axis++)
    tile[axis] = wp_max(grid->cuts[axis].inner, grid->cuts[axis].tail);
}

bool wp_tile_grid_adopt_cuts(wp_plan *plan) {
  const wp_tile_grid *grid = wp_tile_grid_of(plan);
  int64_t tile[WP_TILE_AXES];
  int64_t reach[WP_TILE_AXES];  // in outputs
  largest_tile(grid, tile);
  for (int axis = 0; axis < WP_TILE_AXES; axis++) {
    if (wp_cut_has_zero(grid->cuts[axis]) || tile[axis] > WP_MAX_UB_BYTES) return false;
    reach[axis] = wp_mul_sat(tile[axis], grid->cuts[axis].outer);
  }
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (!wp_is_offset(wp_mul_sat(reach[axis + 1] - 1, grid->stride[axis]))) return false;
    reach[axis + 1] = wp_max(reach[axis + 1], grid->output[axis]);
  }
  const int64_t planes = wp_max(reach[0], wp_reach_of_shares(grid->shares, grid->cuts, WP_TILE_AXES));
  plan->block_dim = grid->shares.blocks;
  return wp_is_offset(wp_mul_sat(planes, wp_max(wp_volume(reach + 1), wp_volume(grid->input))));
}

bool wp_tile_grid_adopt(wp_plan *plan) {
  const wp_pool pool = wp_tiled_pool(plan);
  int64_t tile[WP_TILE_AXES];
  largest_tile(wp_tile_grid_of(plan), tile);
  return wp_tile_grid_adopt_cuts(plan) && wp_mul_sat(wp_tile_box_values(&pool, tile), tile[0]) <= INT32_MAX;
}

int64_t wp_first_tile_taps(const wp_tile_grid *grid) {
  int64_t taps = wp_volume(grid->kernel);
  for (int axis = 0; axis < WP_TILE_AXES; axis++)
    taps = wp_mul_sat(taps, wp_cut_at(grid->cuts[axis], 0).count);
  return taps;
}

void wp_tile_grid_describe(const wp_tile_grid *grid, wp_program *program) {
  const int64_t padding[WP_AXES] = {grid->pad_front, grid->pad_top, grid->pad_left};
  program->items = wp_tile_grid_items(grid);
  program->item_name = "tile";
  program->axis_count = WP_TILE_AXES;
  program->axes[0] = (wp_item_axis){grid->cuts[0].outer};
  for (int axis = 0; axis < WP_AXES; axis++) {
    int64_t inner = grid->cuts[axis + 1].inner;
    program->axes[axis + 1] = wp_edge_items(grid->cuts[axis + 1].outer, inner * grid->stride[axis],
                                            wp_span(inner, grid->stride[axis], grid->kernel[axis]),
                                            padding[axis], grid->input[axis]);
  }
  for (int axis = 0; axis < WP_TILE_AXES; axis++) {
    if (grid->cuts[axis].tail != grid->cuts[axis].inner)
      program->axes[axis].tail = wp_max(program->axes[axis].tail, 1);
  }
}

wp_range wp_tile_program_share(const wp_program *program, int64_t block) {
  return wp_tiles_of_block(((const wp_tile_grid *)program->constants)->shares, block);
}

int64_t wp_tile_program_item_of(const wp_program *program, int64_t element) {
  const wp_tile_grid *grid = (const wp_tile_grid *)program->constants;
  int64_t item = 0;
  int64_t inner_tiles = 1;
  for (int axis = WP_AXES; axis > 0; axis--) {
    item += element % grid->output[axis - 1] / grid->cuts[axis].inner * inner_tiles;
    element /= grid->output[axis - 1];
    inner_tiles *= grid->cuts[axis].outer;
  }
  return item + element / grid->cuts[0].inner * inner_tiles;
}

void wp_tile_at(const wp_tile_grid *grid, int64_t item, int64_t value_bytes, wp_tile *tile) {
  for (int axis = WP_TILE_AXES - 1; axis >= 0; axis--) {
    const wp_cut cut = grid->cuts[axis];
    // The shares of a given tiling may run on past the last plane.
    const wp_range outputs = wp_cut_at(cut, axis > 0 ? item % cut.outer : item);
    item /= cut.outer;
    tile->first[axis] = outputs.first;
    tile->extent[axis] = outputs.count;
  }
  const int64_t padding[WP_AXES] = {grid->pad_front, grid->pad_top, grid->pad_left};
  for (int axis = 0; axis < WP_AXES; axis++) {
    tile->corner[axis] = tile->first[axis + 1] * grid->stride[axis] - padding[axis];
    tile->span[axis] = wp_span(tile->extent[axis + 1], grid->stride[axis], grid->kernel[axis]);
  }
  tile->pitch[2] = wp_round_up(tile->span[WP_W], WP_BLOCK_BYTES / value_bytes);
  tile->pitch[1] = wp_mul_sat(tile->span[WP_H], tile->pitch[2]);
  tile->pitch[0] = wp_mul_sat(tile->span[WP_D], tile->pitch[1]);
}

wp_dma wp_tile_load(const wp_tile_grid *grid, const wp_tile *tile, int64_t value_bytes, wp_ub_buffer buffer) {
  int64_t from[WP_AXES];
  int64_t inside[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++) {
    from[axis] = wp_clamp(tile->corner[axis], 0, grid->input[axis]);
    inside[axis] = wp_max(wp_min(tile->corner[axis] + tile->span[axis], grid->input[axis]) - from[axis], 0);
  }
  int64_t row = grid->input[WP_W] * value_bytes;
  int64_t slice = grid->input[WP_H] * row;
  int64_t plane = grid->input[WP_D] * slice;
  return (wp_dma){
      .slot = WP_INPUT,
      .global_offset = tile->first[0] * plane + (int64_t)wp_plane_index(grid->input, from) * value_bytes,
      .buffer = buffer,
      .row_bytes = inside[WP_W] * value_bytes,
      .loops = {{inside[WP_H], row, tile->pitch[2] * value_bytes},
                {inside[WP_D], slice, tile->pitch[1] * value_bytes},
                {tile->extent[0], plane, tile->pitch[0] * value_bytes}},
  };
}

// The vendor's tiles are contiguous in global memory, and become a single row. Others keep their loops.
wp_dma wp_tile_store(const wp_tile_grid *grid, const wp_tile *tile, int slot, int64_t bytes,
                     wp_ub_buffer buffer, int64_t plane_pitch) {
  int64_t first =
      tile->first[0] * wp_volume(grid->output) + (int64_t)wp_plane_index(grid->output, tile->first + 1);
  wp_dma dma = wp_dma_row(slot, first * bytes, buffer, tile->extent[WP_AXES] * bytes);
  int64_t global_stride = bytes;
  int64_t packed = dma.row_bytes;
  int loops = 0;
  for (int axis = WP_AXES - 1; axis >= 0; axis--) {
    global_stride *= grid->output[axis];
    if (axis == 0) packed = plane_pitch * bytes;
    if (loops == 0 && global_stride == dma.row_bytes && packed == dma.row_bytes) {
      dma.row_bytes *= tile->extent[axis];
    } else if (tile->extent[axis] > 1) {
      dma.loops[loops++] = (wp_dma_loop){tile->extent[axis], global_stride, packed};
    }
    packed *= tile->extent[axis];
  }
  // Only the innermost loop has a tight limit on its count.
  if (dma.loops[0].count > WP_DMA_MAX_ROWS && loops < WP_DMA_LOOPS) {
    memmove(dma.loops + 1, dma.loops, (WP_DMA_LOOPS - 1) * sizeof dma.loops[0]);
    dma.loops[0] = (wp_dma_loop){.count = 1};
  }
  return dma;
}
