// An item is a tile of the result: zero its sums, load the windows over it and add them up, store the sums. A
// step takes one piece of those windows, which is mostly all of them.
#include "emulator/ops/pool/backward/kernel.h"

#include "emulator/device/dma.h"
#include "emulator/ops/pool/sequences.h"

_Static_assert(sizeof(wp_backward_launch) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

enum { TILE_OVERHEAD_TAPS = 400, WINDOW_TAPS = 16 };

// Among a program's buffers, each with its second set next to it.
enum { SUMS = 0, GRADS = WP_BUFFER_SETS, INDICES = 2 * WP_BUFFER_SETS };

// In the UB, each row starts on a block. It has this axis and those inside it, so with planes all is packed.
static const struct {
  int windows, sums;
} row_axes[] = {
    [WP_SCATTER_WHOLE] = {WP_D + 1, WP_PLANES_AXIS},
    [WP_SCATTER_3D] = {WP_COLUMNS_AXIS, WP_COLUMNS_AXIS},
    [WP_SCATTER_2D] = {WP_COLUMNS_AXIS, WP_COLUMNS_AXIS},
    [WP_NHWC_WIDE] = {WP_CHANNELS_AXIS, WP_CHANNELS_AXIS},
    [WP_NHWC_BY_ROWS] = {WP_CHANNELS_AXIS, WP_CHANNELS_AXIS},
    [WP_NHWC_BY_PLANES] = {WP_CHANNELS_AXIS, WP_CHANNELS_AXIS},
    [WP_SCALAR_ADDS] = {WP_PLANES_AXIS, WP_PLANES_AXIS},
};

static const wp_backward_launch *launch_of(const wp_program *program) {
  return (const wp_backward_launch *)program->constants;
}

wp_backward_launch wp_backward_launch_for(const wp_plan *plan, wp_backward_variant variant) {
  const wp_pool *pool = wp_pool_of(plan);
  wp_backward_launch launch = {.tiling = *wp_backward_tiling_of(plan),
                               .variant = variant,
                               .dtype = pool->dtype,
                               .value_bytes = pool->value_bytes,
                               .index_bytes = pool->index_bytes,
                               .is_long = plan->index_bits == 64,
                               .piece_room = INT64_MAX};
  if (pool->axes == 2) return launch;
  launch.by_width = wp_divider_for((uint64_t)pool->geometry.input[WP_W], 32);
  launch.by_height = wp_divider_for((uint64_t)pool->geometry.input[WP_H], 32);
  return launch;
}

// Tiles that start a whole number of strides apart have as many windows, away from the ends.
static wp_item_axis alike_tiles(const wp_backward_tiling *tiling, int axis) {
  const wp_cut cut = tiling->cuts[axis];
  wp_item_axis tiles = {cut.outer, .tail = cut.tail == cut.inner ? 0 : 1};
  if (axis == WP_PLANES_AXIS || axis == WP_CHANNELS_AXIS) return tiles;
  const wp_window_geometry *geometry = &tiling->geometry;
  const int64_t stride = geometry->stride[axis - 1], padding = geometry->padding[axis - 1];
  const int64_t early = wp_max(wp_window_reach(geometry, axis - 1) - stride - padding, 0);
  tiles.head = cut.inner % stride ? cut.outer : wp_ceil_div(early, cut.inner);
  tiles.tail =
      wp_max(tiles.tail, cut.outer - wp_max(geometry->output[axis - 1] * stride - padding, 0) / cut.inner);
  return tiles;
}

void wp_backward_prepare(const wp_backward_launch *launch, wp_program *program) {
  const wp_backward_tiling *tiling = &launch->tiling;
  const wp_backward_buffers *bytes = &tiling->buffers;
  *(wp_backward_launch *)program->constants = *launch;
  for (int set = 0; set < WP_BUFFER_SETS; set++) wp_program_allocate(program, "sums", bytes->sums);
  for (int set = 0; set < WP_BUFFER_SETS; set++) wp_program_allocate(program, "grads", bytes->grads);
  for (int set = 0; set < WP_BUFFER_SETS; set++) wp_program_allocate(program, "indices", bytes->indices);
  program->items = wp_backward_items(tiling);
  program->item_name = "tile";
  program->overlap = WP_ALL_AT_ONCE;
  program->axis_count = WP_POOLING_RANK;
  int64_t work = WINDOW_TAPS;
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) {
    program->axes[axis] = alike_tiles(tiling, wp_backward_numbering[axis]);
    const bool is_spatial = axis > 0 && axis <= WP_AXES;
    work = wp_mul_sat(
        work, is_spatial ? wp_windows_over_a_tile(tiling, axis - 1) : wp_longest_cut(tiling->cuts[axis]));
  }
  program->item_work = wp_add_sat(work, bytes->sums / WP_SUM_BYTES + TILE_OVERHEAD_TAPS);
}

wp_range wp_backward_share(const wp_program *program, int64_t block) {
  return wp_tiles_of_block(launch_of(program)->tiling.shares, block);
}

int64_t wp_backward_item_of(const wp_program *program, int64_t element) {
  const wp_backward_tiling *tiling = &launch_of(program)->tiling;
  int64_t at[WP_POOLING_RANK];
  for (int axis = WP_CHANNELS_AXIS; axis > 0; axis--) {
    const int64_t extent = axis == WP_CHANNELS_AXIS ? tiling->channels : tiling->geometry.input[axis - 1];
    at[axis] = element % extent;
    element /= extent;
  }
  at[WP_PLANES_AXIS] = element;
  int64_t item = 0;
  for (int place = 0; place < WP_POOLING_RANK; place++) {
    const int axis = wp_backward_numbering[place];
    item = item * tiling->cuts[axis].outer + at[axis] / tiling->cuts[axis].inner;
  }
  return item;
}

static void lay_out(const wp_backward_launch *launch, int row_axis, wp_staged_box *staged) {
  int64_t size = 1;
  for (int axis = WP_POOLING_RANK - 1; axis >= 0; axis--) {
    staged->pitch[axis] = size;
    size = wp_mul_sat(size, staged->box.extent[axis]);
    if (axis > 0 && axis == row_axis) size = wp_round_up(size, WP_BLOCK_BYTES / launch->value_bytes);
  }
}

// A burst is a row of the UB, or as much of one as is contiguous in the tensor, whose planes have `extents`.
static wp_dma transfer(const wp_backward_launch *launch, int slot, const wp_staged_box *staged,
                       const wp_ub_buffer *buffer) {
  const wp_window_geometry *geometry = &launch->tiling.geometry;
  const int64_t *extents = slot == WP_OUTPUT ? geometry->input : geometry->output;
  const int row_axis = slot == WP_OUTPUT ? row_axes[launch->variant].sums : row_axes[launch->variant].windows;
  const int64_t bytes = slot == WP_GRAD_INDICES ? launch->index_bytes : launch->value_bytes;
  wp_dma dma = wp_dma_row(slot, 0, *buffer, bytes);
  int64_t stride = bytes;
  int loops = 0;
  for (int axis = WP_POOLING_RANK - 1; axis >= 0; axis--) {
    const int64_t count = staged->box.extent[axis];
    dma.global_offset += staged->box.first[axis] * stride;
    if (axis >= row_axis && loops == 0 && stride == dma.row_bytes) {
      dma.row_bytes *= count;
    } else if (count > 1) {
      // Only the innermost loop has a tight limit on its count, so a long one moves outward.
      if (loops == 0 && count > WP_DMA_MAX_ROWS && launch->variant == WP_SCALAR_ADDS) loops++;
      dma.loops[loops++] = (wp_dma_loop){count, stride, wp_mul_sat(staged->pitch[axis], bytes)};
    }
    if (axis > 0) stride *= axis == WP_CHANNELS_AXIS ? launch->tiling.channels : extents[axis - 1];
  }
  return dma;
}

static void zero_sums(wp_core *core, const wp_ub_buffer *sums) {
  const wp_vmask all = wp_vmask_of(core, WP_FLOAT32, WP_REGISTER_BYTES);
  wp_vreg zeros;
  wp_vfunction(core, "zero_sums");
  wp_vfill(all, &zeros, 0);
  wp_fill_run(all, sums, (wp_range){0, sums->bytes / WP_SUM_BYTES}, &zeros);
}

// In place, and the whole buffer.
static void narrow_sums(wp_core *core, const wp_ub_buffer *sums, wp_dtype dtype) {
  const int64_t count = sums->bytes / WP_SUM_BYTES, lanes = wp_vlanes(WP_FLOAT32);
  wp_vfunction(core, "narrow_sums");
  for (wp_turns part = wp_alike(core, wp_ceil_div(count, lanes)); wp_next(&part);) {
    const wp_vmask mask = wp_vmask_of(core, WP_FLOAT32, count - part.turn * lanes);
    wp_vreg wide, narrow;
    wp_vload(mask, &wide, sums, part.turn * lanes);
    wp_vcast(wp_vmask_as(mask, dtype), &narrow, WP_FLOAT32, &wide, 0);
    wp_vstore(wp_vmask_as(mask, dtype), sums, part.turn * lanes, &narrow);
  }
}

// Narrows a box of windows to piece number `part`, and returns how many pieces it has. Only 2-D boxes are
// cut.
static int64_t cut_piece(const wp_backward_launch *launch, wp_box *box, int64_t part) {
  static const int axes[WP_AXES] = {WP_PLANES_AXIS, WP_ROWS_AXIS, WP_COLUMNS_AXIS};
  int64_t first[WP_AXES] = {0};
  int64_t count[WP_AXES] = {box->extent[WP_PLANES_AXIS], box->extent[WP_ROWS_AXIS],
                            wp_padded_row(launch, box->extent[WP_COLUMNS_AXIS])};
  const int64_t parts = wp_cut_window(first, count, launch->piece_room, part);
  for (int i = 0; i < WP_AXES; i++) {
    box->first[axes[i]] += first[i];
    box->extent[axes[i]] = wp_min(count[i], box->extent[axes[i]] - first[i]);
  }
  return parts;
}

static void load_and_add(wp_backward_piece *piece) {
  const wp_backward_launch *launch = piece->launch;
  lay_out(launch, row_axes[launch->variant].windows, &piece->windows);
  const wp_dma grads = transfer(launch, WP_GRADS, &piece->windows, piece->grads);
  const wp_dma indices = transfer(launch, WP_GRAD_INDICES, &piece->windows, piece->indices);
  wp_dma_load(piece->core, &grads);
  wp_dma_load(piece->core, &indices);
  if (launch->variant == WP_SCALAR_ADDS) {
    wp_add_by_scalars(piece);
  } else {
    wp_add_by_passes(piece);
  }
}

int64_t wp_backward_step(wp_core *core, const wp_program *program, const wp_step *step) {
  const wp_backward_launch *launch = launch_of(program);
  const int64_t set = (step->ordinal + step->part) % WP_BUFFER_SETS;
  int64_t all_windows[WP_AXES];
  wp_backward_piece piece = {core,
                             launch,
                             {wp_backward_tile_at(&launch->tiling, step->item)},
                             .all_windows = all_windows,
                             .sums = &program->buffers[SUMS + step->ordinal % WP_BUFFER_SETS],
                             .grads = &program->buffers[GRADS + set],
                             .indices = &program->buffers[INDICES + set]};
  lay_out(launch, row_axes[launch->variant].sums, &piece.tile);
  wp_box *box = &piece.windows.box;
  *box = piece.tile.box;
  for (int axis = 0; axis < WP_AXES; axis++) {
    const wp_range elements = {box->first[axis + 1], box->extent[axis + 1]};
    const wp_range windows = wp_windows_over(&launch->tiling.geometry, axis, elements);
    box->first[axis + 1] = windows.first;
    box->extent[axis + 1] = all_windows[axis] = windows.count;
  }
  const bool has_windows = wp_volume(all_windows) > 0;  // strides can skip a tile
  const int64_t parts = has_windows ? cut_piece(launch, box, step->part) : 1;
  if (step->part == 0) zero_sums(core, piece.sums);
  if (has_windows) load_and_add(&piece);
  if (step->part < parts - 1) return parts;
  if (launch->dtype != WP_FLOAT32) narrow_sums(core, piece.sums, launch->dtype);
  const wp_dma store = transfer(launch, WP_OUTPUT, &piece.tile, piece.sums);
  wp_dma_store(core, &store);
  return parts;
}
