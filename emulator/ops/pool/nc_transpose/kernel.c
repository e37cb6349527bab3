// An item is a tile: load its box, transpose it, scan it, transpose its results back, and store them. Between
// the two transposes, a lane is a plane.
#include "emulator/ops/pool/nc_transpose/nc_transpose.h"
#include "emulator/ops/pool/sequences.h"

typedef struct {
  wp_nc_transpose_tiling tiling;
  wp_dtype dtype;
  int64_t value_bytes, index_bytes;
  wp_ub_buffer input, transposed, values, indices, deltas, cast;
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

// The box, the values and the indices each hold a row of `pitch` lanes for each of their positions.
typedef struct {
  const wp_tile_grid *grid;
  wp_tile tile;
  wp_dtype dtype;
  int64_t planes, pitch;
  int64_t outputs;  // in each plane
  const wp_ub_buffer *transposed, *deltas, *values, *indices;
} plane_scan;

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

// Of the output's first tap, in the box.
static void window_of(const plane_scan *scan, int64_t output, int64_t at[WP_AXES]) {
  wp_coordinates_of(output, scan->tile.extent + 1, WP_AXES, at);
  for (int axis = 0; axis < WP_AXES; axis++) at[axis] *= scan->grid->stride[axis];
}

// Deltas are as wide as the values, so that one comparison selects both.
static wp_dtype delta_type(const plane_scan *scan) { return wp_integer_type(wp_dtypes[scan->dtype].bytes); }

// A register for each tap, with its distance in the plane from its window's first.
static void fill_deltas(wp_core *core, const plane_scan *scan) {
  const wp_vmask all = wp_vmask_of(core, delta_type(scan), WP_REGISTER_BYTES);
  for (wp_turns tap = wp_alike(core, wp_volume(scan->grid->kernel)); wp_next(&tap);) {
    int64_t at[WP_AXES];
    wp_vreg delta;
    wp_coordinates_of(tap.turn, scan->grid->kernel, WP_AXES, at);
    wp_vfunction(core, "fill_delta");
    wp_vfill(all, &delta, (int64_t)wp_plane_index(scan->grid->input, at));
    wp_vstore(all, scan->deltas, tap.turn * all.lanes, &delta);
  }
}

static void scan_window(wp_vmask values, wp_vmask deltas, const plane_scan *scan, int64_t output) {
  const int64_t *kernel = scan->grid->kernel;
  const int64_t *pitch = scan->tile.pitch;
  int64_t at[WP_AXES];
  window_of(scan, output, at);
  const int64_t start = at[WP_D] * pitch[1] + at[WP_H] * pitch[2] + at[WP_W];
  wp_vreg best, arg, tap, delta;
  wp_vload(values, &best, scan->transposed, start * scan->pitch);
  wp_vfill(deltas, &arg, 0);
  for (wp_turns row = wp_alike(values.core, kernel[WP_D] * kernel[WP_H]); wp_next(&row);) {
    const int64_t row_start = start + row.turn / kernel[WP_H] * pitch[1] + row.turn % kernel[WP_H] * pitch[2];
    for (wp_turns w = wp_alike(values.core, kernel[WP_W]); wp_next(&w);) {
      wp_vload(values, &tap, scan->transposed, (row_start + w.turn) * scan->pitch);
      wp_vload(deltas, &delta, scan->deltas, (row.turn * kernel[WP_W] + w.turn) * deltas.lanes);
      wp_keep_winner(values, &best, &tap, deltas, &arg, &delta);
    }
  }
  wp_vstore(values, scan->values, output * scan->pitch, &best);
  wp_vstore(deltas, scan->indices, output * scan->pitch, &arg);
}

// From the transposed box to the winners' values, and their deltas in place of indices.
static void scan_planes(wp_core *core, const plane_scan *scan) {
  const wp_vmask values = wp_vmask_of(core, scan->dtype, scan->planes);
  wp_vfunction(core, "scan_planes");
  for (wp_turns output = wp_alike(core, scan->outputs); wp_next(&output);)
    scan_window(values, wp_vmask_as(values, delta_type(scan)), scan, output.turn);
}

// In place, the wider deltas would overwrite those still to be read.
static void widen_deltas(wp_core *core, const plane_scan *scan) {
  wp_vfunction(core, "widen_deltas");
  for (wp_turns output = wp_alike(core, scan->outputs); wp_next(&output);) {
    wp_vreg narrow, wide;
    wp_vload(wp_vmask_of(core, WP_INT16, scan->planes), &narrow, scan->indices, output.turn * scan->pitch);
    for (int first = 0; first < scan->planes; first += wp_vlanes(WP_INT32)) {
      const wp_vmask mask = wp_vmask_of(core, WP_INT32, scan->planes - first);
      wp_vcast(mask, &wide, WP_INT16, &narrow, first);
      wp_vstore(mask, scan->transposed, output.turn * scan->pitch + first, &wide);
    }
  }
}

// From those deltas to int32 indices. The box is lost.
static void add_origins(wp_core *core, const plane_scan *scan) {
  const bool is_narrow = delta_type(scan) == WP_INT16;
  if (is_narrow) widen_deltas(core, scan);
  for (wp_turns output = wp_alike(core, scan->outputs); wp_next(&output);) {
    int64_t at[WP_AXES];
    window_of(scan, output.turn, at);
    for (int axis = 0; axis < WP_AXES; axis++) at[axis] += scan->tile.corner[axis];
    wp_vfunction(core, "add_origin");
    for (int first = 0; first < scan->planes; first += wp_vlanes(WP_INT32)) {
      const wp_vmask mask = wp_vmask_of(core, WP_INT32, scan->planes - first);
      wp_vreg indices;
      wp_vload(mask, &indices, is_narrow ? scan->transposed : scan->indices,
               output.turn * scan->pitch + first);
      wp_vadd_scalar(mask, &indices, &indices, (int64_t)wp_plane_index(scan->grid->input, at));
      wp_vstore(mask, scan->indices, output.turn * scan->pitch + first, &indices);
    }
  }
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
static void store_as_int64(wp_core *core, const constants *self, const plane_scan *scan,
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

static void store_matrix(wp_core *core, const plane_scan *scan, int slot, int64_t bytes,
                         wp_ub_matrix results) {
  wp_dma store = wp_tile_store(scan->grid, &scan->tile, slot, bytes, *results.buffer, results.pitch);
  store.ub_offset = results.at * bytes;
  wp_dma_store(core, &store);
}

// The transposed buffer takes the values, and after them the indices.
static void store_results(wp_core *core, const constants *self, const plane_scan *scan) {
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
  plane_scan scan = {&self->tiling.grid,      .dtype = self->dtype,    .transposed = &self->transposed,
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
  fill_deltas(core, &scan);
  scan_planes(core, &scan);
  add_origins(core, &scan);
  store_results(core, self, &scan);
  return 1;
}

const wp_kernel wp_nc_transpose_kernel = {
    .prepare = prepare, .share = wp_tile_program_share, .step = step, .item_of = wp_tile_program_item_of};
