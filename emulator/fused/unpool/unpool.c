// Chooses the blocks that unpool.vec.c takes.
#include <assert.h>

#include "emulator/fused/unpool/routine.h"

_Static_assert(sizeof(wp_unpool_setup) <= WP_FUSED_CONSTANT_BYTES, "the constants must fit in a job");

enum {
  NEAR_SUMS = 4096,        // that stay in the nearest cache
  STEP_WINDOWS = 1 << 20,  // over a block
};

// That can cover so many elements, wherever those lie.
static int64_t most_windows(const wp_unpooling *self, int axis, int64_t elements) {
  const wp_window_geometry *geometry = &self->pooling.geometry;
  const int64_t count =
      self->is_adaptive ? wp_ceil_div(elements * geometry->output[axis], geometry->input[axis]) + 1
                        : wp_ceil_div(elements + wp_window_reach(geometry, axis) - 1, geometry->stride[axis]);
  return wp_min(count, geometry->output[axis]);
}

// Two terms give the same sum either way.
static bool follows_plan(const wp_unpooling *self) {
  int64_t terms = 1;
  for (int axis = 0; axis < WP_AXES; axis++) terms = wp_mul_sat(terms, most_windows(self, axis, 1));
  return self->order_of && terms > 2;
}

static int64_t windows_over(const wp_unpooling *self, const int64_t tile[WP_POOLING_RANK]) {
  int64_t count = tile[WP_PLANES_AXIS] * tile[WP_CHANNELS_AXIS];
  for (int axis = 0; axis < WP_AXES; axis++)
    count = wp_mul_sat(count, most_windows(self, axis, tile[axis + 1]));
  return count;
}

static int64_t sums_in(const int64_t tile[WP_POOLING_RANK]) {
  return wp_mul_sat(wp_volume(tile + 1), tile[WP_PLANES_AXIS] * tile[WP_CHANNELS_AXIS]);
}

static bool fits(const wp_unpooling *self, const int64_t tile[WP_POOLING_RANK]) {
  const int64_t rows = most_windows(self, WP_H, tile[WP_H + 1]);
  const int64_t slice = wp_mul_sat(rows, most_windows(self, WP_W, tile[WP_W + 1]) * tile[WP_CHANNELS_AXIS]);
  return wp_max(slice, most_windows(self, WP_D, tile[WP_D + 1])) <= WP_UNPOOL_SLICE &&
         sums_in(tile) <= WP_UNPOOL_SUMS && windows_over(self, tile) <= STEP_WINDOWS;
}

// Where the order is the plan's, a block is one of its tiles in a few planes. False if no block fits.
static bool choose_blocks(const wp_unpooling *self, wp_grid *blocks) {
  const wp_window_geometry *geometry = &self->pooling.geometry;
  const int64_t *input = geometry->input;
  blocks->shape = (wp_shape){
      WP_POOLING_RANK, {self->pooling.planes, input[WP_D], input[WP_H], input[WP_W], self->pooling.channels}};
  int64_t *tile = blocks->tile;
  tile[WP_PLANES_AXIS] = 1;
  if (follows_plan(self)) {
    for (int axis = 1; axis < WP_POOLING_RANK; axis++)
      tile[axis] = wp_min(self->tile[axis], blocks->shape.dims[axis]);
    const int64_t planes = wp_max(NEAR_SUMS / wp_max(sums_in(tile), windows_over(self, tile)), 1);
    tile[WP_PLANES_AXIS] = planes;
    return fits(self, tile);
  }
  for (int64_t room = WP_UNPOOL_SUMS; room > 0; room /= 2) {
    tile[WP_PLANES_AXIS] = 1;
    tile[WP_CHANNELS_AXIS] = wp_min(self->pooling.channels, 256);
    for (int axis = 0; axis < WP_AXES; axis++) {
      const int64_t overlap = wp_ceil_div(wp_window_reach(geometry, axis), geometry->stride[axis]);
      const bool is_cut_evenly = overlap == 1 && geometry->padding[axis] == 0;
      // So that blocks share few of their windows.
      tile[axis + 1] =
          wp_min(wp_mul_sat(geometry->stride[axis], is_cut_evenly ? 1 : 4 * overlap), input[axis]);
    }
    tile[WP_W + 1] =
        wp_max(tile[WP_W + 1], wp_min(input[WP_W], 256 / tile[WP_CHANNELS_AXIS] * geometry->stride[WP_W]));
    wp_fit_tile(&blocks->shape, wp_min(wp_max(sums_in(tile), NEAR_SUMS), room), tile);
    if (fits(self, tile)) return true;
  }
  return false;
}

bool wp_can_fuse_unpooling(const wp_unpooling *unpooling) {
  wp_grid blocks;
  return wp_volume(unpooling->pooling.geometry.input) <= INT32_MAX && choose_blocks(unpooling, &blocks);
}

void wp_fuse_unpooling(const wp_unpooling *unpooling, wp_fused_job *job) {
  const int64_t *input = unpooling->pooling.geometry.input;
  wp_unpool_setup *setup = (wp_unpool_setup *)job->constants;
  *setup = (wp_unpool_setup){*unpooling, wp_divider_for((uint64_t)input[WP_W], 32),
                             wp_divider_for((uint64_t)input[WP_H], 32)};
  if (!follows_plan(unpooling)) setup->unpooling.order_of = NULL;
  const bool fitted = choose_blocks(unpooling, &job->blocks);
  assert(fitted);
  (void)fitted;
  job->piece_work = sums_in(job->blocks.tile) + 8 * windows_over(unpooling, job->blocks.tile);
  job->routine = WP_ROUTINE_FOR(job->isa, wp_unpool_block);
}
