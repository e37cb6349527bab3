// Chooses the blocks that stack.vec.c takes.
#include "emulator/fused/stack/routine.h"

_Static_assert(sizeof(wp_stacking) <= WP_FUSED_CONSTANT_BYTES, "the constants must fit in a job");

enum {
  PLANES = 16,         // fill the lanes on every host
  BLOCK_SOURCE = 2048  // positions that outweigh a block's set-up
};

void wp_fuse_stacking(const wp_stacking *stacking, wp_fused_job *job) {
  *(wp_stacking *)job->constants = *stacking;
  const wp_window_geometry *geometry = &stacking->geometry;
  const int64_t *sources = wp_source_extents(stacking);
  const int64_t *results = wp_result_extents(stacking);
  int64_t *tile = job->blocks.tile;
  int64_t taps = 1;    // of a result
  int64_t spread = 1;  // source positions for each result
  for (int axis = 0; axis < WP_AXES; axis++) {
    const int64_t each = wp_ceil_div(sources[axis], results[axis]);
    const int64_t overlap = wp_ceil_div(geometry->kernel[axis], geometry->stride[axis]);
    const int64_t own = stacking->is_adaptive                 ? each + 1
                        : stacking->op == WP_AVERAGE_BACKWARD ? overlap
                                                              : geometry->kernel[axis];
    taps = wp_mul_sat(taps, wp_min(own, sources[axis]));
    spread = wp_mul_sat(spread, stacking->is_adaptive || own > each
                                    ? each
                                    : wp_min(sources[axis], wp_max(each, geometry->stride[axis])));
    tile[axis + 1] = wp_max(4 * (overlap - 1), 1);  // so that blocks share little of their source
  }
  tile[WP_W + 1] = wp_max(tile[WP_W + 1], 2 * PLANES);
  const int64_t room =
      wp_clamp(wp_min(WP_STACK_STEP / wp_max(taps, spread), 4 * BLOCK_SOURCE / spread), 1, WP_STACK_RESULTS);
  wp_fit_tile(&(wp_shape){WP_AXES, {results[WP_D], results[WP_H], results[WP_W]}}, room, tile + 1);
  const int64_t positions = wp_volume(tile + 1);
  const int64_t work = wp_mul_sat(positions, wp_add_sat(wp_max(taps, spread), 1));
  const int64_t share = wp_ceil_div(stacking->planes, PLANES * 4 * job->threads);
  tile[0] = PLANES * wp_clamp(2 * BLOCK_SOURCE / work, 1, share);
  job->blocks.shape =
      (wp_shape){1 + WP_AXES, {stacking->planes, results[WP_D], results[WP_H], results[WP_W]}};
  job->piece_work = wp_mul_sat(work, tile[0]);
  job->routine = WP_ROUTINE_FOR(job->isa, wp_pool_stack);
}
