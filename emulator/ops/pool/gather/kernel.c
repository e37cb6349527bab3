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

static int64_t tile_taps(const wp_tile_grid *grid, const wp_tile *tile) {
  return wp_mul_sat(wp_mul_sat(tile->extent[0], wp_volume(tile->extent + 1)), wp_volume(grid->kernel));
}

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  constants *self = (constants *)program->constants;
  *self = (constants){.tiling = *(const wp_gather_tiling *)plan->tiling,
                      .dtype = pool->dtype,
                      .value_bytes = pool->value_bytes,
                      .index_bytes = pool->index_bytes,
                      .lanes = WP_REGISTER_BYTES / pool->index_bytes,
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
      wp_add_sat(tile_taps(&tiling->grid, &first), tiling->input_bytes / 4 + TILE_OVERHEAD_TAPS);
}

static wp_range share(const wp_program *program, int64_t block) {
  return wp_tile_grid_share(&constants_of(program)->tiling.grid, block);
}

static int64_t item_of(const wp_program *program, int64_t element) {
  return wp_tile_grid_item_of(&constants_of(program)->tiling.grid, element);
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
      .parts = wp_ceil_div(tile_taps(grid, &tile), SCAN_STEP_TAPS),
  };
  wp_issue(core, &wp_scan_tile_function, &scan);
  if (at->part == scan.parts - 1) {
    wp_dma values = wp_tile_store(grid, &tile, WP_VALUES, self->value_bytes, scan.values);
    wp_dma_store(core, &values);
    wp_dma indices = wp_tile_store(grid, &tile, WP_INDICES, self->index_bytes, scan.indices);
    wp_dma_store(core, &indices);
  }
  return scan.parts;
}

const wp_kernel wp_gather_kernel = {.prepare = prepare, .share = share, .step = step, .item_of = item_of};
