// What the split strategies and huge_kernel have in common: a box in the UB, and groups of planes on cores.
#include "emulator/ops/pool/a2/planning.h"

#define OFFSET_LIMIT (INT64_C(1) << 32)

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
  if (stored < WP_TRANSPOSED_ROWS) {
    sizes->scratch_words = sizes->input_words = (WP_TRANSPOSED_ROWS + lanes) * lanes;
  } else {
    sizes->scratch_words = wp_round_up(stored, WP_TRANSPOSED_ROWS) * lanes;
    sizes->input_words = wp_round_up(stored, WP_BLOCK_BYTES / pool->value_bytes) * lanes;
  }
}

int64_t wp_split_largest(const wp_plan *plan, int axis, int64_t most,
                         bool (*fits)(const wp_plan *plan, int axis, int64_t length)) {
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

wp_split_layout *wp_split_begin(wp_plan *plan, int cut_axis, int64_t lanes, const int64_t tile[WP_AXES]) {
  const int64_t blocks = wp_blocks_for(plan);
  const wp_pool *pool = wp_pool_of(plan);
  const wp_window_geometry *geometry = &pool->geometry;
  wp_split_layout *layout = wp_split_layout_of(plan);
  *layout = (wp_split_layout){
      .grid = wp_tile_grid_for(pool, (int64_t[]){lanes, tile[WP_D], tile[WP_H], tile[WP_W]}, blocks),
      .geometry = *geometry,
      .cut_axis = cut_axis,
      .lanes = lanes,
      .lowest = WP_LOWEST_WORD,
      .planes_per_core = pool->planes / lanes / blocks * lanes,
  };
  layout->planes_left = pool->planes - blocks * layout->planes_per_core;
  for (int axis = 0; axis < WP_AXES; axis++) layout->beyond[axis] = wp_max(wp_overhang(geometry, axis), 0);
  plan->tiling_key = wp_a2_key(plan);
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

// A load has a row for each step along the axis before `first_axis`, where planes come before D.
static void flag_wraps(wp_plan *plan, const wp_split_layout *layout) {
  const int first_axis = (int)wp_max(layout->cut_axis, WP_D);
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t *input = pool->geometry.input, *box = layout->sizes.box;
  const int64_t planes = layout->planes_per_core + wp_min(layout->planes_left, layout->lanes);
  if (wp_mul_sat(planes, pool->plane) > OFFSET_LIMIT) {
    wp_plan_flag(plan, WP_HAZARD_ADDRESS_WRAP,
                 "a core has %ld planes of %ld elements, and the vendor's kernel keeps offsets in 32 bits",
                 planes, pool->plane);
  }
  int64_t gap = wp_max(input[first_axis] - box[first_axis], 0) * pool->value_bytes;
  for (int axis = first_axis + 1; axis < WP_AXES; axis++) gap *= input[axis];
  const int64_t rows = first_axis == WP_D ? planes : wp_min(box[first_axis - 1], input[first_axis - 1]);
  if (rows > 1 && gap >= OFFSET_LIMIT) {
    wp_plan_flag(plan, WP_HAZARD_DMA_GAP_WRAP,
                 "a load skips %ld bytes between rows, and the vendor's kernel narrows that to 32 bits", gap);
  }
}

void wp_split_review(wp_plan *plan) {
  const wp_split_layout *layout = wp_split_layout_of(plan);
  flag_wraps(plan, layout);
  const int64_t working = wp_split_working_cores(plan, layout);
  if (wp_leaves_cores_idle(plan, working)) {
    wp_plan_flag(plan, WP_HAZARD_IDLE_CORES,
                 "cores share only planes, in groups of %ld, so %ld planes keep %ld of %ld cores busy",
                 layout->lanes, wp_pool_of(plan)->planes, working, plan->device.cores);
  }
}
