// The split strategies' kernel. An item is a tile of a group of planes: load its box, pool its windows, turn
// the winners' numbers into indices, and store.
#include "emulator/device/scalar.h"
#include "emulator/ops/pool/a2/kernels/group.h"

enum { INDEX_BYTES = sizeof(int32_t) };

static void prepare(const wp_plan *plan, wp_program *program) {
  wp_group_constants *self = wp_group_prepare(plan, wp_a2_compute_type(wp_pool_of(plan)->dtype), program);
  self->origins = wp_program_allocate(program, "origins", 2 * self->values.bytes / self->layout.lanes);
}

// Two arrays of `pitch` indices: of each window's first tap, and of its first that is not in the front
// padding.
static void write_origins(const wp_group_box *self, int64_t pitch) {
  const wp_window_geometry *geometry = &self->fixed->layout.geometry;
  const wp_ub_buffer *origins = &self->fixed->origins;
  wp_fill_rows(self->core, (wp_rows){origins, WP_INT32}, 0, 1, 2 * pitch);
  for (wp_turns output = wp_alike(self->core, wp_volume(self->outputs)); wp_next(&output);) {
    int64_t at[WP_AXES], start[WP_AXES], first[WP_AXES];
    wp_coordinates_of(output.turn, self->outputs, WP_AXES, at);
    for (int axis = 0; axis < WP_AXES; axis++) {
      start[axis] = self->corner[axis] + at[axis] * geometry->stride[axis];
      first[axis] = wp_first_tap(start[axis], geometry->dilation[axis]);
    }
    wp_scalar_store(self->core, origins, output.turn, INDEX_BYTES, wp_plane_index(geometry->input, start));
    wp_scalar_store(self->core, origins, pitch + output.turn, INDEX_BYTES,
                    wp_plane_index(geometry->input, first));
  }
}

// A window of nothing but -inf has the number 0, which may be of padding, and takes its first real tap
// instead.
static wp_rows form_indices(const wp_group_box *self, wp_ub_operand is_lowest) {
  const wp_group_constants *fixed = self->fixed;
  const wp_dtype number_type = wp_integer_type(wp_dtypes[fixed->lane_type].bytes);
  const bool widens = number_type != WP_INT32;
  const wp_rows numbers =
      wp_group_by_plane(self, widens ? &fixed->work : &fixed->box, &fixed->indices, number_type);
  const int64_t pitch = numbers.pitch, count = self->planes.count * pitch;
  if (widens) wp_move_rows(self->core, (wp_rows){&fixed->box, WP_INT32}, numbers, 1, count);
  const wp_ub_operand indices = wp_dense(&fixed->indices, 0);
  wp_group_decode(self, indices, wp_dense(&fixed->box, 0), count);
  write_origins(self, pitch);
  for (wp_turns plane = wp_alike(self->core, self->planes.count); wp_next(&plane);) {
    const wp_repeats work = wp_counted(self->core, WP_INT32, pitch);
    const wp_ub_operand row = wp_dense(&fixed->indices, plane.turn * pitch * INDEX_BYTES);
    wp_ub_binary(work, row, row, WP_V_ADD, wp_dense(&fixed->origins, 0));
    wp_ub_copy(work, wp_dense(&fixed->work, row.at), wp_dense(&fixed->origins, pitch * INDEX_BYTES));
  }
  wp_ub_select(wp_counted(self->core, WP_INT32, count), indices, is_lowest, wp_dense(&fixed->work, 0),
               indices);
  return (wp_rows){&fixed->indices, WP_INT32, 0, pitch};
}

static void store_results(const wp_group_box *self, const int64_t first[WP_AXES]) {
  const wp_group_constants *fixed = self->fixed;
  const wp_dtype type = fixed->lane_type;
  // Instructions take the planes' rows with the gaps between them.
  const int64_t used = wp_volume(self->outputs) * fixed->layout.lanes;
  const int64_t gap = wp_round_up(used, WP_TRANSPOSED_ROWS * fixed->layout.lanes) - used;
  wp_fill_rows(self->core, (wp_rows){&fixed->values, type, used}, 0, 1, gap);
  wp_fill_rows(self->core, (wp_rows){&fixed->indices, type, used}, 0, 1, gap);
  const wp_rows values = wp_group_by_plane(self, &fixed->box, &fixed->values, type);
  wp_group_store(self, WP_VALUES, first, values);
  const wp_ub_operand is_lowest = wp_dense(&fixed->values, 0);
  wp_ub_compare(wp_counted(self->core, type, self->planes.count * values.pitch), is_lowest,
                wp_dense(values.buffer, 0), WP_V_EQUAL, wp_scalar(wp_lowest_bits(type)));
  wp_group_store(self, WP_INDICES, first, form_indices(self, is_lowest));
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const wp_group_constants *fixed = (const wp_group_constants *)program->constants;
  const wp_split_layout *layout = &fixed->layout;
  wp_tile tile;
  wp_tile_at(&layout->grid, at->item, wp_dtypes[fixed->dtype].bytes, &tile);
  wp_group_box box = {core, fixed, {tile.first[0], tile.extent[0]}};
  for (int axis = 0; axis < WP_AXES; axis++) {
    box.corner[axis] = tile.corner[axis];
    box.taps[axis] = layout->geometry.kernel[axis];
    box.outputs[axis] = tile.extent[axis + 1];
    box.extent[axis] = axis > fixed->layout.cut_axis ? layout->sizes.box[axis]
                                                     : wp_a2_span(&layout->geometry, axis, box.outputs[axis]);
  }
  wp_group_load(&box);
  wp_group_pool(&box, 0);
  store_results(&box, tile.first + 1);
  return 1;
}

const wp_kernel wp_split_kernel = {
    .prepare = prepare, .share = wp_group_share, .step = step, .item_of = wp_tile_program_item_of};
