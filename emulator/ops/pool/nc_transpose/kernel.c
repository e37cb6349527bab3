// An item is a tile: load its box, scan it with one plane to a lane, store its results.
#include "emulator/device/checks/checks.h"
#include "emulator/ops/pool/gather/gather.h"
#include "emulator/ops/pool/nc_transpose/nc_transpose.h"

enum { TILE_OVERHEAD_TAPS = 400 };

typedef struct {
  wp_nc_transpose_tiling tiling;
  wp_dtype dtype;
  int64_t value_bytes, index_bytes;
  wp_ub_buffer input, transposed, values, indices, deltas, cast;
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

// Stands for: transpose the box; fill a register of deltas for each tap;
//   per output and tap: load the planes' values and the delta, compare twice (greater, NaN), select, max;
//   widen the deltas and add the window's origin; transpose values and indices back.
// int64 indices are then widened, and stored, a plane at a time. The host gets the same results from gather's
// scan.
typedef struct {
  wp_tile_scan scan;
  const constants *kernel;
} plane_scan;

static const constants *constants_of(const wp_program *program) {
  return (const constants *)program->constants;
}

static void count_transpose(wp_tracer *tracer, int64_t values, int64_t active, int64_t bytes) {
  wp_count(tracer, WP_VECTOR_FUNCTIONS, 1);
  wp_count_vectors(tracer, (wp_instruction_mix){.loads = 1, .stores = 1},
                   wp_ceil_div(values * bytes, WP_REGISTER_BYTES), WP_REGISTER_BYTES / bytes, active);
}

static bool trace_buffers(wp_tracer *tracer, const constants *self, const wp_tile *tile, int64_t planes,
                          int64_t results) {
  const int64_t bytes = self->value_bytes;
  wp_rows box = wp_tile_box_rows(tile, bytes);
  return wp_trace_ub_read(tracer, self->input, &box) &&
         wp_trace_ub_write_row(tracer, self->transposed, 0,
                               planes * wp_max(tile->pitch[0] * bytes, results * (bytes + 4))) &&
         wp_trace_ub_write_row(tracer, self->deltas, 0,
                               wp_volume(self->tiling.grid.kernel) * WP_REGISTER_BYTES) &&
         wp_trace_ub_write_row(tracer, self->values, 0, planes * results * bytes) &&
         wp_trace_ub_write_row(tracer, self->indices, 0, planes * results * self->index_bytes) &&
         wp_trace_ub_write_row(tracer, self->cast, 0, self->index_bytes == 8 ? 8 * results : 0);
}

static bool trace_scan(wp_tracer *tracer, const void *descriptor) {
  const constants *self = ((const plane_scan *)descriptor)->kernel;
  const wp_tile *tile = ((const plane_scan *)descriptor)->scan.tile;
  const int64_t lanes = WP_REGISTER_BYTES / self->value_bytes;
  const int64_t planes = tile->extent[0];
  const int64_t outputs = wp_volume(tile->extent + 1);
  const int64_t taps = wp_volume(self->tiling.grid.kernel);
  const int64_t square_planes = wp_round_up(planes, WP_TRANSPOSE_EDGE);
  const int64_t square_outputs = wp_round_up(outputs, WP_TRANSPOSE_EDGE);
  if (planes > lanes)
    return wp_fault(tracer, "ub_bounds", "input", 0, "a tile has %ld planes, and a register %ld lanes",
                    planes, lanes);
  if (!trace_buffers(tracer, self, tile, square_planes, square_outputs)) return false;
  count_transpose(tracer, square_planes * tile->pitch[0], planes * tile->pitch[0], self->value_bytes);
  wp_count(tracer, WP_VECTOR_FUNCTIONS, 3);
  wp_count_vectors(tracer, (wp_instruction_mix){.stores = 1, .arithmetic = 1}, taps, lanes, taps * lanes);
  wp_count_vectors(tracer, (wp_instruction_mix){.loads = 2, .arithmetic = 5}, outputs * (taps - 1), lanes,
                   outputs * (taps - 1) * planes);
  wp_count_vectors(tracer, (wp_instruction_mix){.loads = 1, .stores = 2}, outputs, lanes, outputs * planes);
  wp_count_vectors(
      tracer, (wp_instruction_mix){.loads = 1, .stores = 1, .arithmetic = 1, .casts = self->value_bytes == 2},
      outputs * wp_ceil_div(square_planes * 4, WP_REGISTER_BYTES), WP_REGISTER_BYTES / 4, outputs * planes);
  count_transpose(tracer, square_planes * square_outputs, planes * outputs, self->value_bytes);
  count_transpose(tracer, square_planes * square_outputs, planes * outputs, 4);
  if (self->index_bytes == 4) return true;
  wp_count(tracer, WP_VECTOR_FUNCTIONS, planes);
  wp_count(tracer, WP_DMA_STORES, planes - 1);
  wp_count_vectors(tracer, (wp_instruction_mix){.loads = 1, .stores = 1, .casts = 1},
                   planes * wp_ceil_div(outputs * 8, WP_REGISTER_BYTES), WP_REGISTER_BYTES / 8,
                   planes * outputs);
  return true;
}

static const wp_vector_function scan_planes = {"scan_planes", trace_scan, WP_BUILDS(wp_scan_tile)};

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  constants *self = (constants *)program->constants;
  *self = (constants){*(const wp_nc_transpose_tiling *)plan->tiling, pool->dtype, pool->value_bytes,
                      pool->index_bytes};
  const wp_nc_transpose_tiling *tiling = &self->tiling;
  self->input = wp_program_allocate(program, "input", tiling->input_bytes);
  self->transposed = wp_program_allocate(program, "transposed", tiling->transposed_bytes);
  self->values = wp_program_allocate(program, "values", tiling->value_bytes);
  self->indices = wp_program_allocate(program, "indices", tiling->index_bytes);
  self->deltas = wp_program_allocate(program, "deltas", tiling->delta_bytes);
  if (tiling->cast_bytes) self->cast = wp_program_allocate(program, "cast", tiling->cast_bytes);
  self->cast.name = "cast";
  wp_tile first;
  wp_tile_at(&tiling->grid, 0, self->value_bytes, &first);
  wp_tile_grid_describe(&tiling->grid, program);
  program->item_work =
      wp_add_sat(wp_tile_taps(&tiling->grid, &first), tiling->input_bytes / 4 + TILE_OVERHEAD_TAPS);
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = constants_of(program);
  const wp_tile_grid *grid = &self->tiling.grid;
  wp_tile tile;
  wp_tile_at(grid, at->item, self->value_bytes, &tile);
  wp_dma load = wp_tile_load(grid, &tile, self->value_bytes, self->input);
  wp_dma_load(core, &load);
  plane_scan scan = {{self->dtype, self->index_bytes, grid, &tile, .box = self->input, .values = self->values,
                      .indices = self->indices, .parts = 1},
                     self};
  wp_issue(core, &scan_planes, &scan);
  wp_tile_store_results(core, &scan.scan);
  return 1;
}

const wp_kernel wp_nc_transpose_kernel = {
    .prepare = prepare, .share = wp_tile_program_share, .step = step, .item_of = wp_tile_program_item_of};
