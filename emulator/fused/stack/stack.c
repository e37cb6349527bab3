// Chooses the blocks that stack.vec.c takes.
#include "emulator/fused/stack/routine.h"

_Static_assert(sizeof(wp_stacking) <= WP_FUSED_CONSTANT_BYTES, "the constants must fit in a job");

enum {
  PLANES = 16,         // fill the lanes on every host
  BLOCK_SOURCE = 2048  // positions that outweigh a block's set-up
};

// Each of the next four is along one axis.
static int64_t windows_per_input(const wp_window_geometry *geometry, int axis) {
  return wp_ceil_div(geometry->kernel[axis], geometry->stride[axis]);
}

static int64_t sources_per_result(const wp_stacking *self, int axis) {
  return wp_ceil_div(wp_source_extents(self)[axis], wp_result_extents(self)[axis]);
}

static int64_t taps_per_result(const wp_stacking *self, int axis) {
  if (self->is_adaptive) return sources_per_result(self, axis) + 1;
  return self->op == WP_AVERAGE_BACKWARD ? windows_per_input(&self->geometry, axis)
                                         : self->geometry.kernel[axis];
}

// The source positions that are staged for each result. They include any gap between windows.
static int64_t staged_per_result(const wp_stacking *self, int axis) {
  const int64_t each = sources_per_result(self, axis);
  if (taps_per_result(self, axis) > each) return each;
  return wp_min(wp_source_extents(self)[axis], wp_max(each, self->geometry.stride[axis]));
}

void wp_fuse_stacking(const wp_stacking *stacking, wp_fused_job *job) {
  *(wp_stacking *)job->constants = *stacking;
  const int64_t *results = wp_result_extents(stacking);
  int64_t *tile = job->blocks.tile;
  int64_t taps = 1;
  int64_t staged = 1;
  for (int axis = 0; axis < WP_AXES; axis++) {
    taps = wp_mul_sat(taps, wp_min(taps_per_result(stacking, axis), wp_source_extents(stacking)[axis]));
    staged = wp_mul_sat(staged, staged_per_result(stacking, axis));
    // So that blocks share little of their source.
    tile[axis + 1] = wp_max(4 * (windows_per_input(&stacking->geometry, axis) - 1), 1);
  }
  tile[WP_W + 1] = wp_max(tile[WP_W + 1], 2 * PLANES);
  const int64_t room =
      wp_clamp(wp_min(WP_STACK_STEP / wp_max(taps, staged), 4 * BLOCK_SOURCE / staged), 1, WP_STACK_RESULTS);
  wp_fit_tile(&(wp_shape){WP_AXES, {results[WP_D], results[WP_H], results[WP_W]}}, room, tile + 1);
  const int64_t positions = wp_volume(tile + 1);
  const int64_t work = wp_mul_sat(positions, wp_add_sat(wp_max(taps, staged), 1));
  const int64_t share = wp_ceil_div(stacking->planes, PLANES * 4 * job->threads);
  tile[0] = PLANES * wp_clamp(2 * BLOCK_SOURCE / work, 1, share);
  job->blocks.shape =
      (wp_shape){1 + WP_AXES, {stacking->planes, results[WP_D], results[WP_H], results[WP_W]}};
  job->piece_work = wp_mul_sat(work, tile[0]);
  job->routine = WP_ROUTINE_FOR(job->isa, wp_pool_stack);
}
