// An item is one output, or one core's part of its window, and each step takes one piece of that. A batch
// fills the result buffers.
#include "emulator/ops/pool/big_kernel/constants.h"

enum { PIECE_OVERHEAD_TAPS = 100, NARROW_PART = 64, WAVE_COLUMNS = 256 };

typedef wp_big_kernel_constants constants;

static bool splits(const constants *self) { return self->shares.cores_per_window > 1; }

// The values that a slice takes in the UB.
static int64_t slice_room(const constants *self, int64_t values) {
  return self->loads_by_slice
             ? wp_round_up(values * self->value_bytes, WP_BLOCK_BYTES) >> (self->value_bytes / 2)
             : values;
}

static void describe_windows(constants *self, wp_program *program) {
  const wp_window_geometry *geometry = &self->geometry;
  int64_t most[WP_AXES];
  program->axis_count = WP_AXES + 1;
  program->axes[0] = (wp_item_axis){wp_ceil_div(program->items, wp_volume(geometry->output))};
  for (int axis = 0; axis < WP_AXES; axis++) {
    most[axis] = wp_min(geometry->kernel[axis], geometry->input[axis]);
    program->axes[axis + 1] =
        wp_edge_items(geometry->output[axis], geometry->stride[axis], geometry->kernel[axis],
                      geometry->padding[axis], geometry->input[axis]);
  }
  self->whole_columns = geometry->output[WP_W] - program->axes[WP_AXES].tail;
  // Only uncut windows step together, and only if a host copy can overrun one without reaching the other
  // buffer.
  program->takes_waves =
      most[WP_H] <= WP_DMA_MAX_ROWS &&
      most[WP_D] * slice_room(self, most[WP_H] * most[WP_W]) + WP_TENSOR_PADDING / self->value_bytes <=
          self->shares.piece_values;
}

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  constants *self = (constants *)program->constants;
  *self = (constants){pool->geometry,
                      *wp_big_kernel_shares_of(plan),
                      pool->dtype,
                      pool->value_bytes,
                      pool->index_bytes,
                      WP_REGISTER_BYTES / (wp_has_half_lanes(pool) ? 2 : 4),
                      pool->traits.loads_by_slice};
  const wp_big_kernel_shares *shares = &self->shares;
  for (int axis = 0; axis < WP_AXES; axis++)
    self->by_output[axis] =
        wp_divider_for(shares->single_output ? 1 : (uint64_t)self->geometry.output[axis], 64);
  int64_t input_bytes = wp_round_up(shares->piece_values * self->value_bytes, WP_REGISTER_BYTES);
  for (int set = 0; set < 2; set++) self->input[set] = wp_program_allocate(program, "input", input_bytes);
  self->values = wp_program_allocate(program, "values", WP_RESULT_SLOTS * self->value_bytes);
  self->indices = wp_program_allocate(program, "indices", WP_RESULT_SLOTS * self->index_bytes);
  program->items = splits(self) ? shares->blocks * shares->cores_per_window : shares->outputs;
  program->batch = WP_RESULT_SLOTS;
  program->item_name = "window";
  program->overlaps = true;
  int64_t taps = wp_ceil_div(wp_pool_window_taps(pool), shares->cores_per_window);
  program->item_work =
      wp_add_sat(taps, wp_mul_sat(wp_ceil_div(taps, shares->piece_values), PIECE_OVERHEAD_TAPS));
  if (splits(self)) {
    self->workspace = wp_split_workspace(pool, program->items);
    program->workspace_bytes = self->workspace.bytes;
    program->after_barrier = &wp_merge_parts_kernel;
    // Alone, a narrow part would use only a little of each cache line and page.
    int64_t width = wp_ceil_div(wp_min(self->geometry.kernel[WP_W], self->geometry.input[WP_W]),
                                shares->cores_per_window);
    if (width <= NARROW_PART) program->block_wave = WAVE_COLUMNS / width;

  } else {
    describe_windows(self, program);
  }
}

static wp_range share(const wp_program *program, int64_t block) {
  const constants *self = wp_big_kernel_constants_of(program);
  const wp_big_kernel_shares *shares = &self->shares;
  if (splits(self)) return (wp_range){block, block < program->items};
  return (wp_range){block * shares->outputs_per_block + wp_min(block, shares->blocks_with_one_more),
                    shares->outputs_per_block + (block < shares->blocks_with_one_more)};
}

static int64_t item_of(const wp_program *program, int64_t element) {
  return element * wp_big_kernel_constants_of(program)->shares.cores_per_window;
}

// Sets the run to the output's whole window, clipped to the input, and to as many of the next `most` as lie
// in its row and are clipped alike. Returns their plane.
static int64_t clip_windows(const constants *self, int64_t output, int64_t most, wp_piece_run *run) {
  const wp_window_geometry *geometry = &self->geometry;
  run->count = 1;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    int64_t at = wp_peel(&output, &self->by_output[axis]);
    int64_t start = at * geometry->stride[axis] - geometry->padding[axis];
    run->origin[axis] = wp_max(start, 0);
    run->extent[axis] = wp_min(start + geometry->kernel[axis], geometry->input[axis]) - run->origin[axis];
    if (axis == WP_W && most > 1 && run->extent[axis] == geometry->kernel[axis])
      run->count = wp_min(most, self->whole_columns - at);
  }
  return output;
}

// Narrows the run to one part's columns, and counts how many of the next `most` parts are as wide.
static void keep_columns(int64_t part, int64_t parts, int64_t most, wp_piece_run *run) {
  int64_t width = wp_ceil_div(run->extent[WP_W], parts);
  int64_t skipped = wp_min(part * width, run->extent[WP_W]);
  run->count = wp_clamp((run->extent[WP_W] - skipped) / width, 1, most);
  run->stride = width;
  run->side_by_side = run->count > 1;
  run->origin[WP_W] += skipped;

  run->extent[WP_W] = wp_min(width, run->extent[WP_W] - skipped);
}

// Narrows the run to piece number `part`, and returns how many there are.
static int64_t cut_piece(const constants *self, int64_t part, wp_piece_run *run) {
  const int64_t *input = self->geometry.input;
  const int64_t slice = run->extent[WP_H] * run->extent[WP_W];
  const int64_t room = slice_room(self, slice);
  int64_t most = self->shares.piece_values;
  bool whole = !splits(self) && wp_volume(self->geometry.kernel) <= most && run->extent[WP_D] * room <= most;
  run->slice_room = 0;
  if (self->loads_by_slice && !whole && run->extent[WP_H] == input[WP_H] &&
      run->extent[WP_W] == input[WP_W]) {
    // Whole slices are one long row.
    run->origin[WP_W] = run->origin[WP_D] * slice;
    run->extent[WP_W] = run->extent[WP_D] * slice;
    run->origin[WP_D] = 0;
    run->extent[WP_D] = run->extent[WP_H] = 1;
  } else if (run->extent[WP_H] > WP_DMA_MAX_ROWS) {
    most = wp_min(most, WP_DMA_MAX_ROWS * run->extent[WP_W]);
  } else if (self->loads_by_slice && slice > 0 && room <= most) {
    run->slice_room = room;
    if (run->extent[WP_D] * room > most) most = most / room * slice;
  } else if (self->loads_by_slice) {
    most = wp_min(most, slice);
  }
  return wp_cut_window(run->origin, run->extent, most, part);
}

static wp_dma piece_load(const constants *self, int64_t plane, const wp_piece_run *run, wp_ub_buffer buffer) {
  const int64_t *input = self->geometry.input;
  int64_t row = run->extent[WP_W] * self->value_bytes;
  int64_t input_row = input[WP_W] * self->value_bytes;
  int64_t start = plane * wp_volume(input) + (int64_t)wp_plane_index(input, run->origin);
  wp_dma dma = wp_dma_row(WP_INPUT, start * self->value_bytes, buffer, row);
  if (row == 0) return dma;
  dma.loops[0] = (wp_dma_loop){run->extent[WP_H], input_row, row};
  dma.loops[1] = (wp_dma_loop){run->extent[WP_D], input[WP_H] * input_row,
                               wp_max(run->slice_room * self->value_bytes, run->extent[WP_H] * row)};
  return dma;
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = wp_big_kernel_constants_of(program);
  const int64_t parts = self->shares.cores_per_window;
  wp_piece_run run = {
      .dtype = self->dtype,
      .index_bytes = self->index_bytes,
      .lanes = self->lanes,
      .stride = self->geometry.stride[WP_W],
      .input = self->geometry.input,
      .values = self->values,
      .indices = self->indices,
      .first = at->part == 0,
  };
  int64_t most_pieces = 1;
  for (int64_t done = 0; done < at->wave; done += run.count) {
    const int64_t item = at->item + done;
    int64_t plane = clip_windows(self, splits(self) ? item / parts : item, at->wave - done, &run);
    if (splits(self)) keep_columns(item % parts, parts, at->wave - done, &run);
    int64_t pieces = cut_piece(self, at->part, &run);
    most_pieces = wp_max(most_pieces, pieces);
    if (at->part >= pieces) continue;

    int64_t set = ((at->ordinal + done) % 2 * (pieces % 2) + at->part) % 2;
    run.load = piece_load(self, plane, &run, self->input[set]);
    run.other_buffer = self->input[1 - set];
    run.slot = (at->ordinal + done) % WP_RESULT_SLOTS;
    wp_issue(core, &wp_reduce_piece_function, &run);
  }
  return most_pieces;
}

void wp_move_results(wp_core *core, const constants *self, void (*move)(wp_core *core, const wp_dma *dma),
                     bool in_workspace, wp_range results) {
  wp_dma values = wp_dma_row(in_workspace ? WP_WORKSPACE : WP_VALUES, results.first * self->value_bytes,
                             self->values, results.count * self->value_bytes);
  move(core, &values);
  wp_dma indices =
      wp_dma_row(in_workspace ? WP_WORKSPACE : WP_INDICES,
                 (in_workspace ? self->workspace.indices : 0) + results.first * self->index_bytes,
                 self->indices, results.count * self->index_bytes);
  move(core, &indices);
}

static void store_results(wp_core *core, const wp_program *program, wp_range items) {
  const constants *self = wp_big_kernel_constants_of(program);
  wp_move_results(core, self, wp_dma_store, splits(self), items);
}

const wp_kernel wp_big_kernel_kernel = {
    .prepare = prepare, .share = share, .step = step, .finish_batch = store_results, .item_of = item_of};
