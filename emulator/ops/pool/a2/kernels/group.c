#include "emulator/ops/pool/a2/kernels/group.h"

enum { INSTRUCTION_TAPS = 100, OUTPUT_INSTRUCTIONS = 20 };

// The vendor's input buffer and its tap numbers are one work buffer here, and its scratch holds the box.
wp_group_constants *wp_group_prepare(const wp_plan *plan, wp_dtype lane_type, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  wp_group_constants *self = (wp_group_constants *)program->constants;
  *self = (wp_group_constants){*(const wp_split_layout *)plan->tiling, pool->dtype, lane_type,
                               wp_integer_type(pool->index_bytes)};
  const wp_split_layout *layout = &self->layout;
  const wp_split_sizes *sizes = &layout->sizes;
  const int64_t number_words = wp_round_up(wp_volume(layout->piece), layout->lanes) * layout->lanes;
  self->values = wp_program_allocate(program, "values", sizes->value_words * WP_A2_WORD_BYTES);
  self->indices = wp_program_allocate(program, "indices", sizes->value_words * WP_A2_WORD_BYTES);
  self->box = wp_program_allocate(program, "box", sizes->scratch_words * WP_A2_WORD_BYTES);
  self->work = wp_program_allocate(program, "work", (sizes->input_words + number_words) * WP_A2_WORD_BYTES);
  wp_tile_grid reaching = layout->grid;
  for (int axis = 0; axis < WP_AXES; axis++) reaching.kernel[axis] = wp_window_reach(&layout->geometry, axis);
  wp_tile_grid_describe(&reaching, program);
  const int64_t outputs = sizes->value_words / layout->lanes;
  const int64_t rows = wp_mul_sat(layout->geometry.kernel[WP_D], layout->geometry.kernel[WP_H]);
  program->item_work =
      wp_add_sat(plan->summary.taps / program->items,
                 wp_mul_sat(wp_add_sat(rows, OUTPUT_INSTRUCTIONS), wp_mul_sat(outputs, INSTRUCTION_TAPS)));
  return self;
}

// Each core has as many groups as the vendor's, but the short group is always the last.
wp_range wp_group_share(const wp_program *program, int64_t block) {
  const wp_split_layout *layout = (const wp_split_layout *)program->constants;
  const int64_t tiles_per_group = wp_tile_grid_items(&layout->grid) / layout->grid.cuts[0].outer;
  const int64_t each = wp_ceil_div(layout->planes_per_core, layout->lanes);
  const int64_t with_one_more = wp_ceil_div(layout->planes_left, layout->lanes);
  const int64_t first = block * each + wp_min(block, with_one_more);
  return (wp_range){first * tiles_per_group, (each + (block < with_one_more ? 1 : 0)) * tiles_per_group};
}

// The part of the box that lies in the input, in runs from the cut axis on. Sets the pitches that it has.
static wp_transfer real_part(wp_group_box *self, int64_t first[WP_AXES], int64_t count[WP_AXES]) {
  const int64_t *input = self->fixed->layout.geometry.input;
  const int run_axis = (int)wp_max(self->fixed->layout.cut_axis, WP_D);
  int64_t pitch = 1, length = 1;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    first[axis] = wp_max(self->corner[axis], 0);
    count[axis] = wp_min(self->corner[axis] + self->extent[axis], input[axis]) - first[axis];
    self->pitch[axis] = pitch;
    pitch *= count[axis];
    if (axis != run_axis) continue;
    length = pitch;
    pitch = wp_round_up(pitch, wp_block_elements(self->fixed->dtype));
  }
  return (wp_transfer){WP_INPUT,
                       self->planes.first * wp_volume(input) + (int64_t)wp_plane_index(input, first),
                       length,
                       {{self->planes.count, wp_volume(input), wp_round_up(pitch, WP_TRANSPOSED_ROWS)},
                        {run_axis > WP_D ? count[WP_D] : 1, input[WP_H] * input[WP_W], self->pitch[WP_D]},
                        {run_axis > WP_H ? count[WP_H] : 1, input[WP_W], self->pitch[WP_H]}},
                       (wp_transfer_loop)run_axis};
}

// Fills the whole box with -inf in the work buffer, copies the real part in, and copies all back.
static void pad(wp_group_box *self, const int64_t first[WP_AXES], const int64_t count[WP_AXES]) {
  const wp_group_constants *fixed = self->fixed;
  const wp_dtype type = fixed->lane_type;
  const int64_t lanes = fixed->layout.lanes;
  const int64_t *extent = self->extent;
  const wp_rows padded = {&fixed->work, type};
  wp_fill_rows(self->core, padded, wp_lowest_bits(type), 1, wp_volume(extent) * lanes);
  for (wp_turns slice = wp_alike(self->core, count[WP_D]); wp_next(&slice);) {
    const int64_t at[WP_AXES] = {first[WP_D] + slice.turn - self->corner[WP_D],
                                 first[WP_H] - self->corner[WP_H], first[WP_W] - self->corner[WP_W]};
    const wp_rows to = {&fixed->work, type, (int64_t)wp_plane_index(extent, at) * lanes,
                        extent[WP_W] * lanes};
    const wp_rows from = {&fixed->box, type, slice.turn * self->pitch[WP_D] * lanes,
                          self->pitch[WP_H] * lanes};
    wp_move_rows(self->core, to, from, count[WP_H], count[WP_W] * lanes);
  }
  wp_move_rows(self->core, (wp_rows){&fixed->box, type}, padded, 1, wp_volume(extent) * lanes);
  self->pitch[WP_H] = extent[WP_W];
  self->pitch[WP_D] = extent[WP_H] * extent[WP_W];
}

void wp_group_load(wp_group_box *self) {
  const wp_group_constants *fixed = self->fixed;
  const int64_t lanes = fixed->layout.lanes;
  const int64_t planes = self->planes.count;
  int64_t first[WP_AXES], count[WP_AXES];
  const wp_transfer real = real_part(self, first, count);
  const int64_t pitch = real.loops[WP_BY_PLANE].ub_stride;
  const wp_rows loaded = {&fixed->work, fixed->lane_type, 0, pitch};
  if (fixed->dtype == fixed->lane_type) {
    wp_transfer_in(self->core, &real, loaded);
  } else {
    const wp_rows narrow = {&fixed->box, fixed->dtype};
    wp_transfer_in(self->core, &real, narrow);
    wp_move_rows(self->core, loaded, narrow, 1, planes * pitch);
  }
  // Instructions take whole blocks, so the planes that a short group lacks need values too.
  if (planes < lanes)
    wp_fill_rows(self->core, (wp_rows){&fixed->work, fixed->lane_type, planes * pitch}, 0, 1,
                 (lanes - planes) * pitch);
  wp_transpose_rows(self->core, (wp_rows){&fixed->box, fixed->lane_type, 0, lanes}, loaded, lanes, pitch);
  if (wp_volume(count) < wp_volume(self->extent)) pad(self, first, count);
}

wp_rows wp_group_by_plane(const wp_group_box *self, const wp_ub_buffer *to, const wp_ub_buffer *from,
                          wp_dtype type) {
  const int64_t lanes = self->fixed->layout.lanes;
  const wp_rows rows = {to, type, 0, wp_round_up(wp_volume(self->outputs), WP_TRANSPOSED_ROWS)};
  wp_transpose_rows(self->core, rows, (wp_rows){from, type, 0, lanes}, rows.pitch, lanes);
  return rows;
}

// A tile's outputs are neighbours in their plane.
void wp_group_store(const wp_group_box *self, int slot, const int64_t first[WP_AXES], wp_rows results) {
  const wp_group_constants *fixed = self->fixed;
  const int64_t *output = fixed->layout.geometry.output;
  const wp_transfer rows = {
      slot,
      self->planes.first * wp_volume(output) + (int64_t)wp_plane_index(output, first),
      wp_volume(self->outputs),
      {{self->planes.count, wp_volume(output), results.pitch}, {.count = 1}, {.count = 1}}};
  wp_transfer_out(self->core, &rows, slot == WP_VALUES ? fixed->dtype : fixed->index_type, results,
                  &fixed->work);
}
