// An item is a tile: load its box, scan its windows, store its results. A cut window takes a step for each
// piece.
#include "emulator/device/vector/mask.h"
#include "emulator/ops/pool/nhwc/scan.h"

typedef struct {
  wp_nhwc_tiling tiling;
  wp_dtype dtype;
  int64_t value_bytes, index_bytes;
  bool is_wide;
  wp_ub_buffer input[2], values[2], indices[2], scratch;
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_nhwc_tiling *tiling = (const wp_nhwc_tiling *)plan->tiling;
  constants *self = (constants *)program->constants;
  *self = (constants){*tiling, pool->dtype, pool->value_bytes, pool->index_bytes,
                      wp_nhwc_is_wide(pool, &tiling->grid)};
  for (int set = 0; set < 2; set++) {
    self->input[set] = wp_program_allocate(program, "input", tiling->input_bytes);
    self->values[set] = wp_program_allocate(program, "values", tiling->value_bytes);
    self->indices[set] = wp_program_allocate(program, "indices", tiling->index_bytes);
  }
  self->scratch = wp_program_allocate(program, "scratch", WP_NHWC_SCRATCH_BYTES);
  wp_tile_grid_describe(&tiling->grid, program);
  program->overlap = WP_ALL_AT_ONCE;
  int64_t taps = wp_pool_window_taps(pool);
  for (int axis = 0; axis < WP_TILE_AXES; axis++) taps = wp_mul_sat(taps, tiling->grid.cuts[axis].inner);
  program->item_work = wp_tile_work(taps, tiling->input_bytes);
}

// The part inside the input goes to its place in the box.
static void load_box(wp_core *core, const constants *self, const wp_pixel_scan *scan) {
  const wp_tile *tile = &scan->tile;
  wp_dma load = wp_tile_load(scan->grid, tile, self->value_bytes, *scan->box);
  for (int axis = 0; axis < WP_NHWC_C; axis++)
    load.ub_offset +=
        wp_clamp(-tile->corner[axis], 0, tile->span[axis]) * tile->pitch[axis + 1] * self->value_bytes;
  wp_dma_load(core, &load);
}

static void store_pixels(wp_core *core, const wp_pixel_scan *scan, int slot, int64_t bytes,
                         const wp_ub_buffer *buffer) {
  const wp_tile *tile = &scan->tile;
  const int64_t *output = scan->grid->output;
  const int64_t first = tile->first[0] * wp_volume(output) + (int64_t)wp_plane_index(output, tile->first + 1);
  wp_dma store = wp_dma_row(slot, first * bytes, *buffer, tile->extent[WP_NHWC_C + 1] * bytes);
  int64_t global_stride = bytes;
  for (int loop = 0; loop < WP_DMA_LOOPS; loop++) {
    const int axis = WP_NHWC_C - loop;
    global_stride *= output[axis];
    store.loops[loop] = (wp_dma_loop){tile->extent[axis], global_stride, wp_result_step(tile, axis) * bytes};
  }
  wp_dma_store(core, &store);
}

static int64_t take_tile(wp_core *core, const constants *self, const wp_pixel_scan *scan, int64_t part) {
  if (part == 0) load_box(core, self, scan);
  if (self->is_wide) return wp_scan_wide(core, scan, part);
  if (part == 0 && scan->padded) wp_fill_borders(core, scan);
  return wp_scan_narrow(core, scan, part);
}

// Narrows the tile's box to a piece of its window, and returns how many there are. Those that lie wholly in
// the padding do not count.
static int64_t keep_piece(const wp_nhwc_tiling *tiling, int64_t part, wp_tile *tile) {
  int64_t pieces = 1;
  for (int axis = WP_NHWC_W; axis >= WP_NHWC_H; axis--) {
    const wp_cut *cut = &tiling->pieces[axis];
    const int64_t first = wp_max(-tile->corner[axis], 0) / cut->inner;
    const int64_t end =
        wp_min(wp_ceil_div(wp_max(tiling->grid.input[axis] - tile->corner[axis], 0), cut->inner), cut->outer);
    const int64_t count = wp_max(end - first, 1);
    const wp_range taps = wp_cut_at(*cut, first + part / pieces % count);
    tile->corner[axis] += taps.first;
    tile->span[axis] = taps.count;
    tile->pitch[axis] = tile->span[axis] * tile->pitch[axis + 1];
    pieces *= count;
  }
  return pieces;
}

static int64_t take_piece(wp_core *core, const constants *self, wp_pixel_scan *scan, const wp_step *at) {
  const int64_t pieces = keep_piece(&self->tiling, at->part, &scan->tile);
  scan->box = &self->input[wp_piece_buffer(at, pieces)];
  load_box(core, self, scan);
  wp_scan_piece(core, scan, &self->scratch, at->part == 0, at->part == pieces - 1);
  return pieces;
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = (const constants *)program->constants;
  const int64_t set = at->ordinal % 2;
  wp_pixel_scan scan = {&self->tiling.grid,
                        .dtype = self->dtype,
                        .index_type = wp_integer_type(self->index_bytes),
                        .padded = self->tiling.padded,
                        .box = &self->input[set],
                        .values = &self->values[set],
                        .indices = &self->indices[set]};
  wp_tile_at(scan.grid, at->item, self->value_bytes, &scan.tile);
  const int64_t parts =
      self->tiling.cuts_window ? take_piece(core, self, &scan, at) : take_tile(core, self, &scan, at->part);
  if (at->part == parts - 1) {
    store_pixels(core, &scan, WP_VALUES, self->value_bytes, scan.values);
    store_pixels(core, &scan, WP_INDICES, self->index_bytes, scan.indices);
  }
  return parts;
}

const wp_kernel wp_nhwc_kernel = {
    .prepare = prepare, .share = wp_tile_program_share, .step = step, .item_of = wp_tile_program_item_of};
