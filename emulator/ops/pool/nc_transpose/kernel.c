// An item is a tile: load its box, transpose it, scan it, transpose its results back, and store them.
#include "emulator/ops/pool/nc_transpose/nc_transpose.h"
#include "emulator/ops/pool/nc_transpose/scan.h"
#include "emulator/ops/pool/sequences.h"

typedef struct {
  wp_nc_transpose_tiling tiling;
  wp_dtype dtype;
  int64_t value_bytes, index_bytes;
  wp_ub_buffer input, transposed, values, indices, deltas, cast;
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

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
  self->cast.name = "cast";  // for the fault of a given tiling that leaves it no room
  wp_tile_grid_describe(&tiling->grid, program);
  program->overlap = WP_LOADS_AHEAD;
  program->item_work = wp_tile_work(wp_first_tile_taps(&tiling->grid), tiling->input_bytes);
}

static void transpose(wp_core *core, wp_dtype type, wp_ub_matrix to, wp_ub_matrix from, int64_t rows,
                      int64_t columns) {
  for (wp_turns band = wp_alike(core, wp_ceil_div(rows, WP_TRANSPOSE_EDGE)); wp_next(&band);) {
    const int64_t done = band.turn * WP_TRANSPOSE_EDGE;
    wp_vtranspose(core, type, (wp_ub_matrix){to.buffer, to.at + done, to.pitch},
                  (wp_ub_matrix){from.buffer, from.at + done * from.pitch, from.pitch},
                  wp_min(rows - done, WP_TRANSPOSE_EDGE), columns);
  }
}

// The planes take turns with one buffer.
static void store_as_int64(wp_core *core, const constants *self, const wp_plane_scan *scan,
                           wp_ub_matrix indices) {
  const int64_t lanes = wp_vlanes(WP_INT64);
  wp_tile one_plane = scan->tile;
  one_plane.extent[0] = 1;
  for (wp_turns plane = wp_alike(core, scan->planes); wp_next(&plane);) {
    wp_vfunction(core, "widen_indices");
    for (wp_turns part = wp_alike(core, wp_ceil_div(scan->outputs, lanes)); wp_next(&part);) {
      const int64_t done = part.turn * lanes;
      const wp_vmask mask = wp_vmask_of(core, WP_INT64, scan->outputs - done);
      wp_vreg narrow, wide;
      wp_vload(wp_vmask_as(mask, WP_INT32), &narrow, indices.buffer,
               indices.at + plane.turn * indices.pitch + done);
      wp_vcast(mask, &wide, WP_INT32, &narrow, 0);
      wp_vstore(mask, &self->cast, done, &wide);
    }
    one_plane.first[0] = scan->tile.first[0] + plane.turn;
    wp_dma store =
        wp_tile_store(scan->grid, &one_plane, WP_INDICES, sizeof(int64_t), self->cast, scan->outputs);
    wp_dma_store(core, &store);
  }
}

static void store_matrix(wp_core *core, const wp_plane_scan *scan, int slot, int64_t bytes,
                         wp_ub_matrix results) {
  wp_dma store = wp_tile_store(scan->grid, &scan->tile, slot, bytes, *results.buffer, results.pitch);
  store.ub_offset = results.at * bytes;
  wp_dma_store(core, &store);
}

// The transposed buffer takes the values, and after them the indices.
static void store_results(wp_core *core, const constants *self, const wp_plane_scan *scan) {
  const int64_t pitch = wp_round_up(scan->outputs, WP_TRANSPOSE_EDGE);
  const wp_ub_matrix values = {&self->transposed, 0, pitch};
  const int64_t values_end = scan->pitch * pitch * self->value_bytes;
  const wp_ub_matrix indices = {&self->transposed, values_end / (int64_t)sizeof(int32_t), pitch};
  transpose(core, self->dtype, values, (wp_ub_matrix){&self->values, 0, scan->pitch}, scan->outputs,
            scan->planes);
  transpose(core, WP_INT32, indices, (wp_ub_matrix){&self->indices, 0, scan->pitch}, scan->outputs,
            scan->planes);
  store_matrix(core, scan, WP_VALUES, self->value_bytes, values);
  if (self->index_bytes == sizeof(int64_t)) {
    store_as_int64(core, self, scan, indices);
  } else {
    store_matrix(core, scan, WP_INDICES, self->index_bytes, indices);
  }
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = (const constants *)program->constants;
  wp_plane_scan scan = {&self->tiling.grid,      .dtype = self->dtype,    .transposed = &self->transposed,
                        .deltas = &self->deltas, .values = &self->values, .indices = &self->indices};
  const wp_tile *tile = &scan.tile;
  wp_tile_at(scan.grid, at->item, self->value_bytes, &scan.tile);
  scan.planes = tile->extent[0];
  scan.pitch = wp_round_up(scan.planes, WP_TRANSPOSE_EDGE);
  scan.outputs = wp_volume(tile->extent + 1);
  wp_dma load = wp_tile_load(scan.grid, tile, self->value_bytes, self->input);
  wp_dma_load_filled(core, &load, 0);
  transpose(core, self->dtype, (wp_ub_matrix){&self->transposed, 0, scan.pitch},
            (wp_ub_matrix){&self->input, 0, tile->pitch[0]}, scan.planes, tile->pitch[0]);
  wp_fill_deltas(core, &scan);
  wp_scan_planes(core, &scan);
  wp_add_origins(core, &scan);
  store_results(core, self, &scan);
  return 1;
}

const wp_kernel wp_nc_transpose_kernel = {
    .prepare = prepare, .share = wp_tile_program_share, .step = step, .item_of = wp_tile_program_item_of};
