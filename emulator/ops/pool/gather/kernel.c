// An item is a tile: load its box, scan its windows, store its results.
#include "emulator/device/turns.h"
#include "emulator/device/vector/mask.h"
#include "emulator/ops/pool/gather/gather.h"
#include "emulator/ops/pool/gather/scan.h"

typedef struct {
  wp_gather_tiling tiling;
  wp_scan_types types;
  int64_t value_bytes, index_bytes;
  int64_t lanes;
  int first_axis;
  bool corrects_quotients;
  int sets;  // of buffers, which tiles use in turn
  wp_ub_buffer input[2], values[2], indices[2], staging;
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

// A tiling key that names no width leaves the arithmetic to the indices' own type.
static wp_scan_types types_for(const wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  return (wp_scan_types){
      .values = pool->dtype,
      .offsets = pool->traits.lanes_by_value ? wp_integer_type(pool->value_bytes) : WP_INT32,
      .arithmetic = wp_integer_type(plan->index_bits ? plan->index_bits / 8 : pool->index_bytes),
      .indices = wp_integer_type(pool->index_bytes),
  };
}

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  constants *self = (constants *)program->constants;
  *self = (constants){
      .tiling = *(const wp_gather_tiling *)plan->tiling,
      .types = types_for(plan),
      .value_bytes = pool->value_bytes,
      .index_bytes = pool->index_bytes,
      .lanes = WP_REGISTER_BYTES / (pool->traits.lanes_by_value ? pool->value_bytes : pool->index_bytes),
      .first_axis = wp_first_axis(pool),
      .corrects_quotients = pool->traits.lanes_by_value,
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
  wp_tile_grid_describe(&tiling->grid, program);
  program->overlap = self->sets == 2 ? WP_ALL_AT_ONCE : WP_IN_TURN;
  program->item_work = wp_tile_work(wp_first_tile_taps(&tiling->grid), tiling->input_bytes);
}

static void store_results(wp_core *core, const constants *self, const wp_tile_scan *scan) {
  const int64_t packed = wp_volume(scan->tile.extent + 1);
  wp_dma values = wp_tile_store(scan->grid, &scan->tile, WP_VALUES, self->value_bytes, *scan->values, packed);
  wp_dma_store(core, &values);
  wp_dma indices =
      wp_tile_store(scan->grid, &scan->tile, WP_INDICES, self->index_bytes, *scan->indices, packed);
  wp_dma_store(core, &indices);
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = (const constants *)program->constants;
  const int64_t set = at->ordinal % self->sets;
  wp_tile_scan scan = {
      .grid = &self->tiling.grid,
      .types = self->types,
      .first_axis = self->first_axis,
      .padded = self->tiling.padded,
      .corrects_quotients = self->corrects_quotients,
      .box = self->tiling.padded ? &self->staging : &self->input[set],
      .values = &self->values[set],
      .indices = &self->indices[set],
  };
  wp_tile_at(scan.grid, at->item, self->value_bytes, &scan.tile);
  scan.pattern = wp_lane_pattern_for(scan.tile.extent, self->lanes);
  if (at->part == 0) {
    wp_dma load = wp_tile_load(scan.grid, &scan.tile, self->value_bytes, self->input[set]);
    wp_dma_load(core, &load);
    if (scan.padded) wp_pad_box(core, &scan, &load);
  }
  // A long scan takes several steps, each of some runs or a stretch of one.
  int64_t first[WP_AXES] = {0};
  int64_t count[WP_AXES] = {1, scan.pattern.runs, scan.pattern.registers};
  int64_t most_registers = wp_max(WP_STEP_TAPS / self->lanes / wp_volume(scan.grid->kernel), 1);
  int64_t parts = wp_cut_window(first, count, most_registers, at->part);
  for (wp_turns run = wp_alike(core, count[1]); wp_next(&run);)
    wp_scan_run(core, &scan, first[1] + run.turn, (wp_range){first[2], count[2]});
  if (at->part == parts - 1) store_results(core, self, &scan);
  return parts;
}

const wp_kernel wp_gather_kernel = {
    .prepare = prepare, .share = wp_tile_program_share, .step = step, .item_of = wp_tile_program_item_of};
