// What the split strategies and huge_kernel have in common: a box in the UB, and groups of planes on cores.
#include "emulator/ops/pool/a2/planning.h"

enum { EDGE = 16 };  // of a transposition

_Static_assert(sizeof(wp_split_layout) <= WP_CONSTANT_BYTES, "the layout must fit in a program");

bool wp_a2_is_dilated(const wp_plan *plan, wp_note *reason) {
  return wp_volume(wp_pool_of(plan)->geometry.dilation) > 1 ||
         wp_verdict(false, reason, "it takes only jobs with dilation");
}

int64_t wp_split_stored(const wp_pool *pool, const int64_t box[WP_AXES], int aligned_axis) {
  // No UB holds this many, and below it no size can overflow.
  if (wp_volume(box) > INT32_MAX) return INT32_MAX;
  int64_t positions = 1;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    positions *= box[axis];
    if (axis == aligned_axis && axis != WP_D)
      positions = wp_round_up(positions, WP_BLOCK_BYTES / pool->value_bytes);
  }
  return positions;
}

void wp_split_size_box(const wp_pool *pool, int64_t stored, int64_t lanes, wp_split_sizes *sizes) {
  if (stored < EDGE) {
    sizes->scratch_words = sizes->input_words = (EDGE + lanes) * lanes;
  } else {
    sizes->scratch_words = wp_round_up(stored, EDGE) * lanes;
    sizes->input_words = wp_round_up(stored, WP_BLOCK_BYTES / pool->value_bytes) * lanes;
  }
}

int64_t wp_split_largest(const wp_plan *plan, int axis, int64_t most,
                         bool (*fits)(const wp_plan *plan, int axis, int64_t x)) {
  int64_t largest = 0;
  while (largest < most) {
    const int64_t middle = (largest + 1 + most) / 2;
    if (fits(plan, axis, middle)) {
      largest = middle;
    } else {
      most = middle - 1;
    }
  }
  return largest;
}

wp_split_layout *wp_split_begin(wp_plan *plan, int64_t lanes, const int64_t tile[WP_AXES], int64_t blocks) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_window_geometry *geometry = &pool->geometry;
  wp_split_layout *layout = wp_split_layout_of(plan);
  *layout = (wp_split_layout){
      .grid = wp_tile_grid_for(pool, (int64_t[]){lanes, tile[WP_D], tile[WP_H], tile[WP_W]}, blocks),
      .geometry = *geometry,
      .lanes = lanes,
      .lowest = WP_LOWEST_WORD,
      .planes_per_core = pool->planes / lanes / blocks * lanes,
  };
  layout->planes_left = pool->planes - blocks * layout->planes_per_core;
  for (int axis = 0; axis < WP_AXES; axis++) {
    const int64_t covered = wp_a2_span(geometry, axis, geometry->output[axis]);
    layout->beyond[axis] = wp_max(covered - geometry->input[axis] - geometry->padding[axis], 0);
  }
  plan->choices =
      WP_FIELDS_FROM(wp_split_tiling, layout.planes_per_core, sizeof(wp_split_tiling) / sizeof(int64_t));
  plan->tiling_key = plan->strategy->key + wp_a2_type_key(pool);
  plan->block_dim = blocks;
  return layout;
}

bool wp_split_can_launch(wp_plan *plan) {
  const wp_split_layout *layout = wp_split_layout_of(plan);
  const wp_split_sizes *sizes = &layout->sizes;
  const int64_t planes = wp_mul_sat(plan->block_dim, layout->planes_per_core + 2 * layout->lanes);
  const int64_t per_plane = wp_max(wp_pool_of(plan)->plane, wp_volume(layout->geometry.output));
  return layout->stored <= WP_MAX_UB_BYTES && wp_is_offset(wp_mul_sat(planes, per_plane)) &&
         wp_max(wp_max(sizes->scratch_words, sizes->input_words), sizes->value_words) <= INT32_MAX;
}

void wp_split_describe(const wp_split_layout *layout, wp_program *program) {
  wp_tile_grid reaching = layout->grid;
  for (int axis = 0; axis < WP_AXES; axis++) reaching.kernel[axis] = wp_window_reach(&layout->geometry, axis);
  wp_tile_grid_describe(&reaching, program);
}

// Each core has as many groups as the vendor's, but the short group is always the last.
wp_range wp_split_share(const wp_program *program, int64_t block) {
  const wp_split_layout *layout = (const wp_split_layout *)program->constants;
  const int64_t tiles_per_group = wp_tile_grid_items(&layout->grid) / layout->grid.cuts[0].outer;
  const int64_t each = wp_ceil_div(layout->planes_per_core, layout->lanes);
  const int64_t with_one_more = wp_ceil_div(layout->planes_left, layout->lanes);
  const int64_t first = block * each + wp_min(block, with_one_more);
  return (wp_range){first * tiles_per_group, (each + (block < with_one_more)) * tiles_per_group};
}
