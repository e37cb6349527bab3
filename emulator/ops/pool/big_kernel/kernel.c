// An item is one output, or one core's part of its window, and each step takes one piece of that. A batch
// fills the result buffers.
#include <limits.h>

#include "emulator/device/turns.h"
#include "emulator/device/vector/mask.h"
#include "emulator/ops/pool/big_kernel/constants.h"

enum { PIECE_OVERHEAD_TAPS = 100 };

typedef wp_big_kernel_constants constants;

void wp_describe_windows(const wp_window_geometry *geometry, wp_program *program) {
  program->axis_count = WP_AXES + 1;
  program->axes[0] = (wp_item_axis){wp_ceil_div(program->items, wp_volume(geometry->output))};
  for (int axis = 0; axis < WP_AXES; axis++) {
    program->axes[axis + 1] =
        wp_edge_items(geometry->output[axis], geometry->stride[axis], geometry->kernel[axis],
                      geometry->padding[axis], geometry->input[axis]);
  }
}

static constants *begin_program(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  constants *self = (constants *)program->constants;
  *self = (constants){.geometry = pool->geometry,
                      .first_axis = wp_first_axis(pool),
                      .shares = *wp_big_kernel_shares_of(plan),
                      .dtype = pool->dtype,
                      .value_bytes = pool->value_bytes,
                      .index_bytes = pool->index_bytes,
                      .lane_type = wp_has_half_lanes(pool) ? WP_FLOAT16 : WP_FLOAT32,
                      .loads_by_slice = pool->traits.loads_by_slice,
                      .has_two_accumulators = pool->traits.loads_by_slice};
  program->batch = WP_RESULT_SLOTS;
  program->item_name = "window";
  int64_t taps = wp_ceil_div(wp_pool_window_taps(pool), self->shares.cores_per_window);
  program->item_work =
      wp_add_sat(taps, wp_mul_sat(wp_ceil_div(taps, self->shares.piece_values), PIECE_OVERHEAD_TAPS));
  return self;
}

static void split_windows(const wp_plan *plan, constants *self, wp_program *program) {
  self->splits = true;
  program->items = self->shares.blocks * self->shares.cores_per_window;
  self->workspace = wp_split_workspace(wp_pool_of(plan), program->items);
  program->workspace_bytes = self->workspace.bytes;
  program->after_barrier = &wp_merge_parts_kernel;
}

static void prepare(const wp_plan *plan, wp_program *program) {
  constants *self = begin_program(plan, program);
  int64_t input_bytes = wp_round_up(self->shares.piece_values * self->value_bytes, WP_REGISTER_BYTES);
  for (int set = 0; set < 2; set++) self->input[set] = wp_program_allocate(program, "input", input_bytes);
  self->results.values = wp_program_allocate(program, "values", WP_RESULT_SLOTS * self->value_bytes);
  self->results.indices = wp_program_allocate(program, "indices", WP_RESULT_SLOTS * self->index_bytes);
  self->gathered = self->results;
  program->overlap = WP_ALL_AT_ONCE;
  if (self->shares.cores_per_window > 1) {
    split_windows(plan, self, program);
  } else {
    program->items = self->shares.outputs;
    wp_describe_windows(&self->geometry, program);
  }
}

// The vendor's ramp and mask serve its library reduction. Ours has no use for them, but leaves their room.
// After the barrier the UB is free, and the parts' results come to its start, however many they are.
static void prepare_multi_core(const wp_plan *plan, wp_program *program) {
  const wp_windows_tiling *tiling = (const wp_windows_tiling *)plan->tiling;
  constants *self = begin_program(plan, program);
  const int64_t room = wp_round_up(self->shares.piece_values, wp_vlanes(WP_FLOAT32));
  self->parts = tiling->parts;
  if (self->dtype == WP_FLOAT16) self->lane_type = WP_FLOAT16;
  const int64_t float_bytes = room * (int64_t)sizeof(float), mask_bytes = room / CHAR_BIT;
  self->input[0] = self->input[1] = wp_program_allocate(program, "input", float_bytes);
  wp_program_allocate(program, "ramp and mask", float_bytes + mask_bytes);
  self->results.values = wp_program_allocate(program, "values", tiling->value_cell_bytes);
  self->results.indices = wp_program_allocate(program, "indices", tiling->index_cell_bytes);
  const wp_workspace_layout parts = wp_split_workspace(wp_pool_of(plan), self->shares.cores_per_window);
  self->gathered = (wp_result_buffers){{"values", 0, parts.indices},
                                       {"indices", parts.indices, parts.bytes - parts.indices}};
  program->ub_bytes = wp_max(program->ub_bytes, parts.bytes);
  program->overlap = WP_IN_TURN;
  split_windows(plan, self, program);
}

static wp_range share(const wp_program *program, int64_t block) {
  const constants *self = wp_big_kernel_constants_of(program);
  if (self->splits) return (wp_range){block, block < program->items ? 1 : 0};
  return wp_windows_share(&self->shares, block);
}

static int64_t item_of(const wp_program *program, int64_t element) {
  return element * wp_big_kernel_constants_of(program)->shares.cores_per_window;
}

int64_t wp_clip_window(const wp_window_geometry *geometry, bool single_output, int64_t output,
                       int64_t origin[WP_AXES], int64_t extent[WP_AXES]) {
  for (int axis = WP_W; axis >= WP_D; axis--) {
    const int64_t outputs = single_output ? 1 : geometry->output[axis];
    const wp_range inputs = wp_reached_inputs(geometry, false, axis, output % outputs);
    origin[axis] = inputs.first;
    extent[axis] = inputs.count;
    output /= outputs;
  }
  return output;
}

static int64_t clip_window(const constants *self, int64_t output, wp_piece *piece) {
  return wp_clip_window(&self->geometry, self->shares.single_output, output, piece->origin, piece->extent);
}

// Narrows the piece to a stretch of one axis, as far as it has that.
static void keep_stretch(wp_piece *piece, int axis, wp_range stretch) {
  const int64_t skipped = wp_min(stretch.first, piece->extent[axis]);
  piece->origin[axis] += skipped;
  piece->extent[axis] = wp_min(stretch.count, piece->extent[axis] - skipped);
}

typedef struct {
  int64_t most_taps;
  bool fills_slices;  // each is a load of its own, filled with -inf to a block
} piece_size;

static int64_t filled_slice(const constants *self, const wp_piece *piece) {
  return wp_round_up(piece->extent[WP_H] * piece->extent[WP_W], WP_BLOCK_BYTES / self->value_bytes);
}

// A window of whole slices is contiguous, and may first be restated as one long row.
static piece_size choose_piece_size(const constants *self, wp_piece *window) {
  const int64_t *input = self->geometry.input;
  const int64_t most = self->shares.piece_values;
  const int64_t slice = window->extent[WP_H] * window->extent[WP_W];
  const int64_t room = filled_slice(self, window);
  const bool fits = window->extent[WP_D] * room <= most;
  const bool is_uncut = !self->splits && wp_volume(self->geometry.kernel) <= most && fits;
  if (self->loads_by_slice && !is_uncut && window->extent[WP_H] == input[WP_H] &&
      window->extent[WP_W] == input[WP_W]) {
    window->origin[WP_W] = window->origin[WP_D] * slice;
    window->extent[WP_W] = window->extent[WP_D] * slice;
    window->origin[WP_D] = 0;
    window->extent[WP_D] = window->extent[WP_H] = 1;
    return (piece_size){most};
  }
  if (window->extent[WP_H] > WP_DMA_MAX_ROWS)
    return (piece_size){wp_min(most, WP_DMA_MAX_ROWS * window->extent[WP_W])};
  if (!self->loads_by_slice) return (piece_size){most};
  if (slice == 0 || room > most) return (piece_size){wp_min(most, slice)};
  return (piece_size){fits ? most : most / room * slice, true};
}

// Of the piece's first slice.
static wp_dma slice_load(const constants *self, int64_t plane, const wp_piece *piece) {
  const int64_t *input = self->geometry.input;
  const int64_t bytes = self->value_bytes;
  const int64_t start = plane * wp_volume(input) + (int64_t)wp_plane_index(input, piece->origin);
  wp_dma load = wp_dma_row(WP_INPUT, start * bytes, *piece->buffer, piece->extent[WP_W] * bytes);
  load.loops[0] = (wp_dma_loop){piece->extent[WP_H], input[WP_W] * bytes, piece->row_pitch * bytes};
  return load;
}

static void load_piece(wp_core *core, const constants *self, int64_t plane, const wp_piece *piece,
                       bool fills_slices) {
  const int64_t *input = self->geometry.input;
  const wp_dma_loop slices = {piece->extent[WP_D], input[WP_H] * input[WP_W] * self->value_bytes,
                              piece->slice_pitch * self->value_bytes};
  wp_dma load = slice_load(self, plane, piece);
  const int64_t start = load.global_offset;
  if (!fills_slices) {
    load.loops[1] = slices;
    wp_dma_load(core, &load);
    return;
  }
  for (wp_turns slice = wp_alike(core, slices.count); wp_next(&slice);) {
    load.global_offset = start + slice.turn * slices.global_stride;
    load.ub_offset = slice.turn * slices.ub_stride;
    wp_dma_load_filled(core, &load, wp_lowest_bits(self->dtype));
  }
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = wp_big_kernel_constants_of(program);
  const int64_t parts = wp_max(self->shares.cores_per_window, 1);
  wp_piece piece = {.slot = at->ordinal % WP_RESULT_SLOTS, .is_first = at->part == 0};
  const int64_t plane = clip_window(self, at->item / parts, &piece);
  const int64_t width = wp_ceil_div(piece.extent[WP_W], parts);
  keep_stretch(&piece, WP_W, (wp_range){at->item % parts * width, width});
  const piece_size size = choose_piece_size(self, &piece);
  const int64_t pieces = wp_cut_window(piece.origin, piece.extent, size.most_taps, at->part);
  piece.row_pitch = piece.extent[WP_W];
  piece.slice_pitch =
      size.fills_slices ? filled_slice(self, &piece) : piece.extent[WP_H] * piece.extent[WP_W];
  piece.buffer = &self->input[wp_piece_buffer(at, pieces)];
  if (piece.extent[WP_W] > 0) load_piece(core, self, plane, &piece, size.fills_slices);
  wp_reduce_piece(core, self, &piece);
  return pieces;
}

static void keep_part(const constants *self, int64_t part, wp_piece *piece) {
  const wp_window_parts *parts = &self->parts;
  if (parts->by_columns) {
    keep_stretch(piece, WP_H, (wp_range){part / parts->columns.outer, 1});
    keep_stretch(piece, WP_W, wp_cut_at(parts->columns, part % parts->columns.outer));
  } else {
    const wp_cut bands = {parts->rows, parts->last_rows, self->shares.cores_per_window};
    keep_stretch(piece, WP_H, wp_cut_at(bands, part));
  }
}

// Each row is filled with -inf to a block.
static int64_t step_multi_core(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = wp_big_kernel_constants_of(program);
  const int64_t parts = wp_max(self->shares.cores_per_window, 1);
  const int64_t block_values = WP_BLOCK_BYTES / self->value_bytes;
  wp_piece piece = {.buffer = self->input, .is_first = at->part == 0};
  const int64_t plane = clip_window(self, at->item / parts, &piece);
  keep_part(self, at->item % parts, &piece);
  const int64_t width = wp_max(piece.extent[WP_W], 1);
  const int64_t rows = self->shares.piece_values / wp_round_up(width, block_values);
  const int64_t pieces = wp_cut_window(
      piece.origin, piece.extent, rows ? rows * width : wp_min(width, self->shares.piece_values), at->part);
  piece.row_pitch = wp_round_up(piece.extent[WP_W], block_values);
  piece.slice_pitch = piece.extent[WP_H] * piece.row_pitch;
  const wp_dma load = slice_load(self, plane, &piece);
  if (piece.slice_pitch > 0) wp_dma_load_filled(core, &load, wp_lowest_bits(self->dtype));
  wp_reduce_piece(core, self, &piece);
  return pieces;
}

void wp_move_results(wp_core *core, const constants *self, const wp_result_buffers *buffers,
                     void (*move)(wp_core *core, const wp_dma *dma), bool in_workspace, wp_range results) {
  wp_dma values = wp_dma_row(in_workspace ? WP_WORKSPACE : WP_VALUES, results.first * self->value_bytes,
                             buffers->values, results.count * self->value_bytes);
  move(core, &values);
  wp_dma indices =
      wp_dma_row(in_workspace ? WP_WORKSPACE : WP_INDICES,
                 (in_workspace ? self->workspace.indices : 0) + results.first * self->index_bytes,
                 buffers->indices, results.count * self->index_bytes);
  move(core, &indices);
}

static void store_results(wp_core *core, const wp_program *program, wp_range items) {
  const constants *self = wp_big_kernel_constants_of(program);
  wp_move_results(core, self, &self->results, wp_dma_store, self->splits, items);
}

const wp_kernel wp_big_kernel_kernel = {
    .prepare = prepare, .share = share, .step = step, .finish_batch = store_results, .item_of = item_of};

const wp_kernel wp_multi_core_kernel = {.prepare = prepare_multi_core,
                                        .share = share,
                                        .step = step_multi_core,
                                        .finish_batch = store_results,
                                        .item_of = item_of};
