// An item is a tile: load its box, scan its windows, store its results.
#include "emulator/ops/pool/gather/gather.h"

enum { TILE_OVERHEAD_TAPS = 400, SCAN_STEP_TAPS = 4 * WP_STEP_TAPS };

typedef struct {
  wp_gather_tiling tiling;
  wp_dtype dtype;
  int64_t value_bytes, index_bytes;
  int64_t lanes, offset_limit;
  int sets;  // of buffers, which tiles use in turn
  wp_ub_buffer input[2], values[2], indices[2], staging;
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

static const constants *constants_of(const wp_program *program) {
  return (const constants *)program->constants;
}

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  constants *self = (constants *)program->constants;
  *self = (constants){
      .tiling = *(const wp_gather_tiling *)plan->tiling,
      .dtype = pool->dtype,
      .value_bytes = pool->value_bytes,
      .index_bytes = pool->index_bytes,
      .lanes = WP_REGISTER_BYTES / (pool->traits.lanes_by_value ? pool->value_bytes : pool->index_bytes),
      .offset_limit = wp_gather_offset_limit(pool),
      .sets = plan->double_buffer.value ? 2 : 1};
  const wp_gather_tiling *tiling = &self->tiling;
  for (int set = 0; set < self->sets; set++) {
    self->input[set] = wp_program_allocate(program, "input", tiling->input_bytes);
  }
  if (tiling->padded) self->staging = wp_program_allocate(program, "staging", tiling->input_bytes);
  for (int set = 0; set < self->sets; set++) {
    self->values[set] = wp_program_allocate(program, "values", tiling->value_bytes);
    self->indices[set] = wp_program_allocate(program, "indices", tiling->index_bytes);
  }
  wp_tile first;
  wp_tile_at(&tiling->grid, 0, self->value_bytes, &first);
  wp_tile_grid_describe(&tiling->grid, program);
  program->overlaps = self->sets == 2;
  program->item_work =
      wp_add_sat(wp_tile_taps(&tiling->grid, &first), tiling->input_bytes / 4 + TILE_OVERHEAD_TAPS);
}

static void load_box(wp_core *core, const constants *self, const wp_tile *tile, wp_ub_buffer input) {
  wp_padded_load load = {.rows = wp_tile_load(&self->tiling.grid, tile, self->value_bytes, input)};
  if (!self->tiling.padded) {
    wp_dma_load(core, &load.rows);
    return;
  }
  load.box = self->staging;
  load.box_bytes = tile->extent[0] * tile->pitch[0] * self->value_bytes;
  load.shift = (wp_max(-tile->corner[WP_D], 0) * tile->pitch[1] +
                wp_max(-tile->corner[WP_H], 0) * tile->pitch[2] + wp_max(-tile->corner[WP_W], 0)) *
               self->value_bytes;
  load.value_bytes = self->value_bytes;
  load.filler = wp_lowest_bits(self->dtype);
  wp_dma_load_padded(core, &load);
}

void wp_tile_store_results(wp_core *core, const wp_tile_scan *scan) {
  wp_dma values =
      wp_tile_store(scan->grid, scan->tile, WP_VALUES, wp_dtypes[scan->dtype].bytes, scan->values);
  wp_dma_store(core, &values);
  wp_dma indices = wp_tile_store(scan->grid, scan->tile, WP_INDICES, scan->index_bytes, scan->indices);
  wp_dma_store(core, &indices);
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = constants_of(program);
  const wp_tile_grid *grid = &self->tiling.grid;
  int64_t set = at->ordinal & (self->sets - 1);
  wp_tile tile;
  wp_tile_at(grid, at->item, self->value_bytes, &tile);
  if (at->part == 0) load_box(core, self, &tile, self->input[set]);
  wp_tile_scan scan = {
      .dtype = self->dtype,
      .index_bytes = self->index_bytes,
      .grid = grid,
      .tile = &tile,
      .padded = self->tiling.padded,
      .pattern = wp_lane_pattern_for(tile.extent, self->lanes),
      .offset_limit = self->offset_limit,
      .box = self->tiling.padded ? self->staging : self->input[set],
      .values = self->values[set],
      .indices = self->indices[set],
      .part = at->part,
      .parts = wp_ceil_div(wp_tile_taps(grid, &tile), SCAN_STEP_TAPS),
  };
  wp_issue(core, &wp_scan_tile_function, &scan);
  if (at->part == scan.parts - 1) wp_tile_store_results(core, &scan);
  return scan.parts;
}

const wp_kernel wp_gather_kernel = {
    .prepare = prepare, .share = wp_tile_program_share, .step = step, .item_of = wp_tile_program_item_of};
