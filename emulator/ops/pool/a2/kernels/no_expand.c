// An item is a tile: load its box, transpose it so that a lane is a plane, scan each row of outputs with a
// repeat for each, transpose the results back, and store them.
#include "emulator/ops/pool/a2/kernels/transfers.h"

enum { INSTRUCTION_TAPS = 100, TAP_INSTRUCTIONS = 8 };

// A result as it is computed, and as it is stored.
typedef struct {
  wp_ub_buffer by_output, by_plane;
} result_buffers;

typedef struct {
  wp_tile_grid grid;
  wp_dtype dtype, lane_type, index_type;
  wp_ub_buffer input, transposed, steps, candidates, masks[2];
  result_buffers values, indices;
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

typedef struct {
  wp_core *core;
  const constants *fixed;
  wp_tile tile;
  wp_range inside[WP_AXES];  // the part of the box that lies in the input
  int64_t plane_pitch;       // the planes, rounded up to a transposition's
  int64_t index_pitch;       // the lanes of a repeat of values
  int64_t row_pitch;         // of the results
} scan;

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_no_expand_tiling *tiling = (const wp_no_expand_tiling *)plan->tiling;
  constants *self = (constants *)program->constants;
  *self = (constants){tiling->grid, pool->dtype, wp_a2_compute_type(pool->dtype),
                      wp_integer_type(pool->index_bytes)};
  self->input = wp_program_allocate(program, "input", tiling->input_bytes);
  self->transposed = wp_program_allocate(program, "transposed", tiling->input_bytes);
  self->values.by_output = wp_program_allocate(program, "values", tiling->value_bytes);
  self->values.by_plane = wp_program_allocate(program, "values by plane", tiling->value_bytes);
  self->indices.by_output = wp_program_allocate(program, "indices", tiling->index_bytes);
  self->indices.by_plane = wp_program_allocate(program, "indices by plane", tiling->index_bytes);
  self->steps = wp_program_allocate(program, "template", tiling->template_bytes);
  self->candidates = wp_program_allocate(program, "candidates", tiling->template_bytes);
  for (int i = 0; i < 2; i++) self->masks[i] = wp_program_allocate(program, "mask", tiling->mask_bytes);
  wp_tile_grid_describe(&self->grid, program);
  program->overlap = WP_LOADS_AHEAD;
  const int64_t rows =
      wp_cut_at(self->grid.cuts[WP_D + 1], 0).count * wp_cut_at(self->grid.cuts[WP_H + 1], 0).count;
  const int64_t row_taps = wp_mul_sat(rows, wp_volume(self->grid.kernel));
  program->item_work = wp_add_sat(wp_first_tile_taps(&self->grid),
                                  wp_mul_sat(row_taps, (int64_t)TAP_INSTRUCTIONS * INSTRUCTION_TAPS));
}

static wp_range clip(int64_t start, int64_t count, int64_t extent) {
  const int64_t first = wp_max(start, 0);
  return (wp_range){first, wp_max(wp_min(start + count, extent) - first, 0)};
}

// Rows are padded with -inf, by the DMA up to a block and by fills beyond that.
static void load_box(const scan *self) {
  const constants *fixed = self->fixed;
  const int64_t *input = fixed->grid.input;
  const wp_range *inside = self->inside;
  const int64_t pitch = self->tile.pitch[2];
  const int64_t rows = inside[WP_D].count * inside[WP_H].count;
  const int64_t planes = self->tile.extent[0];
  const int64_t corner[WP_AXES] = {inside[WP_D].first, inside[WP_H].first, inside[WP_W].first};
  wp_transfer box = {WP_INPUT,
                     self->tile.first[0] * wp_volume(input) + (int64_t)wp_plane_index(input, corner),
                     inside[WP_W].count,
                     {{planes, wp_volume(input), rows * pitch},
                      {inside[WP_D].count, input[WP_H] * input[WP_W], inside[WP_H].count * pitch},
                      {inside[WP_H].count, input[WP_W], pitch}}};
  box.along = wp_longest_loop(&box);
  const bool widens = fixed->dtype != fixed->lane_type;
  const wp_ub_buffer *buffer = widens ? &fixed->transposed : &fixed->input;
  const int64_t left = inside[WP_W].first - self->tile.corner[WP_W];
  const int64_t block = wp_block_elements(fixed->dtype);
  const int64_t right = wp_round_up(left + box.length, block);
  const int64_t lowest = wp_lowest_bits(fixed->dtype);
  wp_transfer_in(self->core, &box, (wp_rows){buffer, fixed->dtype, left});
  wp_fill_rows(self->core, (wp_rows){buffer, fixed->dtype, 0, pitch}, lowest, planes * rows,
               wp_round_down(left, block));
  wp_fill_rows(self->core, (wp_rows){buffer, fixed->dtype, right, pitch}, lowest, planes * rows,
               pitch - right);
  const wp_rows loaded = {&fixed->input, fixed->lane_type, 0, rows * pitch};
  if (widens) wp_move_rows(self->core, loaded, (wp_rows){buffer, fixed->dtype}, 1, planes * rows * pitch);
  wp_transpose_rows(self->core, (wp_rows){&fixed->transposed, fixed->lane_type, 0, self->plane_pitch}, loaded,
                    self->plane_pitch, loaded.pitch);
}

// Indices are twice as wide as float16 values, so an output has two repeats of them.
static wp_repeats index_work(const scan *self, int64_t outputs) {
  const int64_t lanes = wp_vlanes(WP_INT32);
  return wp_repeated(self->core, WP_INT32, outputs * self->index_pitch / lanes,
                     wp_min(self->tile.extent[0], lanes));
}

static wp_ub_operand indices_at(const scan *self, const wp_ub_buffer *buffer, int64_t output) {
  return wp_dense(buffer, output * self->index_pitch * (int64_t)sizeof(int32_t));
}

// The template has each output's distance from the first of its row, and is built by doubling.
static void build_template(const scan *self) {
  const wp_ub_buffer *steps = &self->fixed->steps;
  const int64_t width = self->tile.extent[WP_AXES];
  wp_ub_copy(index_work(self, 1), wp_dense(steps, 0), wp_scalar(0));
  for (int64_t done = 1; done < width; done *= 2) {
    wp_ub_binary(index_work(self, wp_min(done, width - done)), indices_at(self, steps, done),
                 wp_dense(steps, 0), WP_V_ADD, wp_scalar(done * self->fixed->grid.stride[WP_W]));
  }
}

// Neighbouring outputs of a row, whose windows are clipped in D and H.
typedef struct {
  wp_range taps[WP_W];
  int64_t column, count;
  int64_t result;  // the first one's place among the tile's
} output_run;

// Forms the tap's indices in `indices`, and returns its values.
static wp_ub_operand read_tap(const scan *self, const output_run *run, int64_t tap, wp_ub_operand indices) {
  const constants *fixed = self->fixed;
  const wp_tile_grid *grid = &fixed->grid;
  const int64_t row = tap / grid->kernel[WP_W], column = tap % grid->kernel[WP_W];
  const int64_t at[WP_AXES] = {run->taps[WP_D].first + row / run->taps[WP_H].count,
                               run->taps[WP_H].first + row % run->taps[WP_H].count,
                               self->tile.corner[WP_W] + column};
  const wp_repeats work = index_work(self, run->count);
  wp_ub_copy(work, indices, wp_scalar((int64_t)wp_plane_index(grid->input, at)));
  wp_ub_binary(work, indices, indices, WP_V_ADD, indices_at(self, &fixed->steps, run->column));
  const int64_t box_row =
      (at[WP_D] - self->inside[WP_D].first) * self->inside[WP_H].count + at[WP_H] - self->inside[WP_H].first;
  const int64_t position = box_row * self->tile.pitch[2] + run->column * grid->stride[WP_W] + column;
  const int64_t blocks = self->plane_pitch / wp_block_elements(fixed->lane_type);
  return wp_strided(&fixed->transposed, position * blocks * WP_BLOCK_BYTES,
                    run->count > 1 ? grid->stride[WP_W] * blocks : 0);
}

// A window of nothing but -inf keeps its first tap, which must move out of the padding.
static void leave_padding(const scan *self, const output_run *run, wp_ub_operand indices) {
  const wp_tile_grid *grid = &self->fixed->grid;
  const int64_t start = self->tile.corner[WP_W] + run->column * grid->stride[WP_W];
  const int64_t first[WP_AXES] = {run->taps[WP_D].first, run->taps[WP_H].first, 0};
  if (start >= 0) return;
  wp_ub_copy(index_work(self, wp_min(wp_ceil_div(-start, grid->stride[WP_W]), run->count)), indices,
             wp_scalar((int64_t)wp_plane_index(grid->input, first)));
}

static void scan_run(const scan *self, const output_run *run) {
  const constants *fixed = self->fixed;
  const int64_t blocks = self->plane_pitch / wp_block_elements(fixed->lane_type);
  const wp_repeats values = wp_repeated(self->core, fixed->lane_type, run->count, self->tile.extent[0]);
  const wp_best_taps best = {
      wp_strided(&fixed->values.by_output, run->result * blocks * WP_BLOCK_BYTES, blocks),
      indices_at(self, &fixed->indices.by_output, run->result)};
  const wp_ub_operand masks[2] = {wp_dense(&fixed->masks[0], 0), wp_dense(&fixed->masks[1], 0)};
  wp_ub_copy(values, best.values, read_tap(self, run, 0, best.indices));
  leave_padding(self, run, best.indices);
  const int64_t taps = run->taps[WP_D].count * run->taps[WP_H].count * fixed->grid.kernel[WP_W];
  for (wp_turns later = wp_alike(self->core, taps - 1); wp_next(&later);) {
    wp_best_taps tap = {.indices = wp_dense(&fixed->candidates, 0)};
    tap.values = read_tap(self, run, later.turn + 1, tap.indices);
    wp_take_tap(values, index_work(self, run->count), &best, &tap, masks);
  }
}

// Outputs too far apart for a repeat stride are scanned alone.
static void scan_row(const scan *self, int64_t slice, int64_t row) {
  const wp_tile_grid *grid = &self->fixed->grid;
  const int64_t width = self->tile.extent[WP_AXES];
  const int64_t stride = grid->stride[WP_W] * self->plane_pitch / wp_block_elements(self->fixed->lane_type);
  const int64_t at[WP_W] = {slice, row};
  output_run run = {.count = stride > WP_MOST_STRIDE ? 1 : width};
  for (int axis = WP_D; axis < WP_W; axis++) {
    run.taps[axis] =
        clip(self->tile.corner[axis] + at[axis] * grid->stride[axis], grid->kernel[axis], grid->input[axis]);
    if (run.taps[axis].count == 0) return;  // only a given tiling has such outputs
  }
  for (; run.column < width; run.column += run.count) {
    run.result = (slice * self->tile.extent[WP_H + 1] + row) * self->row_pitch + run.column;
    scan_run(self, &run);
  }
}

static void store_results(const scan *self, int slot, wp_dtype type, const result_buffers *buffers,
                          wp_dtype computed_as, int64_t planes) {
  const int64_t *output = self->fixed->grid.output;
  const int64_t *extent = self->tile.extent + 1;
  const int64_t results = extent[WP_D] * extent[WP_H] * self->row_pitch;
  wp_transpose_rows(self->core, (wp_rows){&buffers->by_plane, computed_as, 0, results},
                    (wp_rows){&buffers->by_output, computed_as, 0, planes}, results, planes);
  wp_transfer box = {
      slot,
      self->tile.first[0] * wp_volume(output) + (int64_t)wp_plane_index(output, self->tile.first + 1),
      extent[WP_W],
      {{self->tile.extent[0], wp_volume(output), results},
       {extent[WP_D], output[WP_H] * output[WP_W], extent[WP_H] * self->row_pitch},
       {extent[WP_H], output[WP_W], self->row_pitch}}};
  box.along = wp_longest_loop(&box);
  wp_transfer_out(self->core, &box, type, (wp_rows){&buffers->by_plane, computed_as, 0, self->row_pitch},
                  &buffers->by_output);
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *fixed = (const constants *)program->constants;
  scan self = {core, fixed, .index_pitch = wp_vlanes(fixed->lane_type)};
  const wp_tile *tile = &self.tile;
  wp_tile_at(&fixed->grid, at->item, wp_dtypes[fixed->dtype].bytes, &self.tile);
  for (int axis = 0; axis < WP_AXES; axis++)
    self.inside[axis] = clip(tile->corner[axis], tile->span[axis], fixed->grid.input[axis]);
  self.plane_pitch = wp_round_up(tile->extent[0], WP_TRANSPOSED_ROWS);
  self.row_pitch = wp_round_up(tile->extent[WP_AXES], WP_TRANSPOSED_ROWS);
  load_box(&self);
  build_template(&self);
  for (int64_t slice = 0; slice < tile->extent[WP_D + 1] && !wp_has_faulted(core); slice++) {
    for (int64_t row = 0; row < tile->extent[WP_H + 1] && !wp_has_faulted(core); row++)
      scan_row(&self, slice, row);
  }
  store_results(&self, WP_VALUES, fixed->dtype, &fixed->values, fixed->lane_type, self.plane_pitch);
  store_results(&self, WP_INDICES, fixed->index_type, &fixed->indices, WP_INT32, self.index_pitch);
  return 1;
}

const wp_kernel wp_no_expand_kernel = {
    .prepare = prepare, .share = wp_tile_program_share, .step = step, .item_of = wp_tile_program_item_of};
