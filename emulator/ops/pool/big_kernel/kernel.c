// An item is one output, and each step takes one piece of its window. A batch fills the result buffers.
#include "emulator/device/divider.h"
#include "emulator/device/dma.h"
#include "emulator/ops/pool/big_kernel/big_kernel.h"

enum { PIECE_OVERHEAD_TAPS = 100 };

typedef struct {
  wp_big_kernel_tiling tiling;
  wp_dtype dtype;
  int64_t value_bytes, index_bytes;
  wp_divider by_output[WP_AXES];
  int64_t whole_columns;  // outputs of a row whose windows end inside the input
  wp_ub_buffer input[2], values, indices;
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

static const constants *constants_of(const wp_program *program) {
  return (const constants *)program->constants;
}

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  constants *self = (constants *)program->constants;
  *self = (constants){*(const wp_big_kernel_tiling *)plan->tiling, pool->dtype, pool->value_bytes,
                      pool->index_bytes};
  for (int axis = 0; axis < WP_AXES; axis++) {
    self->by_output[axis] = wp_divider_for((uint64_t)self->tiling.geometry.output[axis], 64);
  }
  int64_t input_bytes = wp_round_up(self->tiling.piece_values * self->value_bytes, WP_REGISTER_BYTES);
  for (int set = 0; set < 2; set++) self->input[set] = wp_program_allocate(program, "input", input_bytes);
  self->values = wp_program_allocate(program, "values", WP_RESULT_SLOTS * self->value_bytes);
  self->indices = wp_program_allocate(program, "indices", WP_RESULT_SLOTS * self->index_bytes);
  program->items = self->tiling.outputs;
  program->batch = WP_RESULT_SLOTS;
  program->item_name = "window";
  program->overlaps = true;
  int64_t taps = wp_pool_window_taps(pool);
  program->item_work =
      wp_add_sat(taps, wp_mul_sat(wp_ceil_div(taps, self->tiling.piece_values), PIECE_OVERHEAD_TAPS));
  const wp_window_geometry *geometry = &self->tiling.geometry;
  // Only uncut windows step together, and only if a host copy can overrun one without reaching the other
  // buffer.
  program->takes_waves =
      taps * self->value_bytes + WP_TENSOR_PADDING <= self->tiling.piece_values * self->value_bytes &&
      wp_min(geometry->kernel[WP_H], geometry->input[WP_H]) <= WP_DMA_MAX_ROWS;
  program->axis_count = WP_AXES + 1;
  program->axes[0] = (wp_item_axis){wp_ceil_div(program->items, wp_volume(geometry->output))};
  for (int axis = 0; axis < WP_AXES; axis++) {
    program->axes[axis + 1] =
        wp_edge_items(geometry->output[axis], geometry->stride[axis], geometry->kernel[axis],
                      geometry->padding[axis], geometry->input[axis]);
  }
  self->whole_columns = geometry->output[WP_W] - program->axes[WP_AXES].tail;
}

static wp_range share(const wp_program *program, int64_t block) {
  const wp_big_kernel_tiling *tiling = &constants_of(program)->tiling;
  return (wp_range){block * tiling->outputs_per_block + wp_min(block, tiling->blocks_with_one_more),
                    tiling->outputs_per_block + (block < tiling->blocks_with_one_more)};
}

static int64_t item_of(const wp_program *program, int64_t element) {
  (void)program;
  return element;
}

// Sets the run to the output's whole window, clipped to the input, and to as many of the next `most` as lie
// in its row and are clipped alike. Returns their plane.
static int64_t clip_windows(const constants *self, int64_t output, int64_t most, wp_piece_run *run) {
  const wp_window_geometry *geometry = &self->tiling.geometry;
  run->count = 1;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    int64_t at = wp_peel(&output, &self->by_output[axis]);
    int64_t start = at * geometry->stride[axis] - geometry->padding[axis];
    run->origin[axis] = wp_max(start, 0);
    run->extent[axis] = wp_min(start + geometry->kernel[axis], geometry->input[axis]) - run->origin[axis];
    if (axis == WP_W && run->extent[axis] == geometry->kernel[axis])
      run->count = wp_min(most, self->whole_columns - at);
  }
  return output;
}

static wp_dma piece_load(const constants *self, int64_t plane, const wp_piece_run *run, wp_ub_buffer buffer) {
  const int64_t *input = self->tiling.geometry.input;
  int64_t row = run->extent[WP_W] * self->value_bytes;
  int64_t input_row = input[WP_W] * self->value_bytes;
  int64_t start = plane * wp_volume(input) + (int64_t)wp_plane_index(input, run->origin);
  wp_dma dma = wp_dma_row(WP_INPUT, start * self->value_bytes, buffer, row);
  dma.loops[0] = (wp_dma_loop){run->extent[WP_H], input_row, row};
  dma.loops[1] = (wp_dma_loop){run->extent[WP_D], input[WP_H] * input_row, run->extent[WP_H] * row};
  return dma;
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = constants_of(program);
  wp_piece_run run = {
      .dtype = self->dtype,
      .index_bytes = self->index_bytes,
      .stride = self->tiling.geometry.stride[WP_W],
      .input = self->tiling.geometry.input,
      .values = self->values,
      .indices = self->indices,
      .first = at->part == 0,
  };
  int64_t pieces = 1;
  for (int64_t done = 0; done < at->wave; done += run.count) {
    int64_t plane = clip_windows(self, at->item + done, at->wave - done, &run);
    int64_t most = self->tiling.piece_values;
    if (run.extent[WP_H] > WP_DMA_MAX_ROWS) most = wp_min(most, WP_DMA_MAX_ROWS * run.extent[WP_W]);
    pieces = wp_cut_window(run.origin, run.extent, most, at->part);
    int64_t set = ((at->ordinal + done) * pieces + at->part) & 1;
    run.load = piece_load(self, plane, &run, self->input[set]);
    run.other_buffer = self->input[1 - set];
    run.slot = (at->ordinal + done) % WP_RESULT_SLOTS;
    wp_issue(core, &wp_reduce_piece_function, &run);
  }
  return pieces;
}

static void store_results(wp_core *core, const wp_program *program, wp_range items) {
  const constants *self = constants_of(program);
  wp_dma values =
      wp_dma_row(WP_VALUES, items.first * self->value_bytes, self->values, items.count * self->value_bytes);
  wp_dma_store(core, &values);
  wp_dma indices =
      wp_dma_row(WP_INDICES, items.first * self->index_bytes, self->indices, items.count * self->index_bytes);
  wp_dma_store(core, &indices);
}

const wp_kernel wp_big_kernel_kernel = {
    .prepare = prepare, .share = share, .step = step, .finish_batch = store_results, .item_of = item_of};
