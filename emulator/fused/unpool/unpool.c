// Chooses the blocks that unpool.vec.c takes.
#include "emulator/fused/unpool/routine.h"

_Static_assert(sizeof(wp_unpool_setup) <= WP_FUSED_CONSTANT_BYTES, "the constants must fit in a job");

enum {
  BLOCKS_PER_THREAD = 8,
  NEAR_SUMS = 6144,     // that stay in the nearest cache
  STEP_WORK = 1 << 20,  // windows over a block, or sums in it
};

// That can cover so many elements, wherever those lie.
static int64_t most_windows(const wp_unpooling *self, int axis, int64_t elements) {
  const wp_window_geometry *geometry = &self->pooling.geometry;
  const int64_t input = geometry->input[axis];
  const int64_t output = geometry->output[axis];
  if (self->is_adaptive && elements == 1 && input % output == 0) return 1;
  if (self->is_adaptive) return wp_min(wp_ceil_div(elements * output, input) + 1, output);
  return wp_min(wp_ceil_div(elements + wp_window_reach(geometry, axis) - 1, geometry->stride[axis]), output);
}

static int64_t most_terms(const wp_unpooling *self) {
  int64_t terms = 1;
  for (int axis = 0; axis < WP_AXES; axis++) terms = wp_mul_sat(terms, most_windows(self, axis, 1));
  return terms;
}

static int64_t windows_over(const wp_unpooling *self, const int64_t tile[WP_POOLING_RANK]) {
  int64_t count = tile[WP_PLANES_AXIS] * tile[WP_CHANNELS_AXIS];
  for (int axis = 0; axis < WP_AXES; axis++)
    count = wp_mul_sat(count, most_windows(self, axis, tile[axis + 1]));
  return count;
}

static int64_t most_sums(const wp_unpool_setup *setup) {
  return setup->is_in_place ? STEP_WORK : WP_UNPOOL_SUMS;
}

static bool fits(const wp_unpool_setup *setup, const int64_t tile[WP_POOLING_RANK]) {
  const wp_unpooling *self = &setup->unpooling;
  const int64_t rows = most_windows(self, WP_H, tile[WP_H_AXIS]);
  const int64_t slices = most_windows(self, WP_D, tile[WP_D_AXIS]);
  const int64_t row_lanes = most_windows(self, WP_W, tile[WP_W_AXIS]) * tile[WP_CHANNELS_AXIS];
  const int64_t staged = self->order_of ? wp_mul_sat(rows, row_lanes) : row_lanes;
  return staged <= WP_UNPOOL_SLICE && rows <= WP_UNPOOL_SLICE && slices <= WP_UNPOOL_SLICE &&
         wp_elements_in(tile) <= most_sums(setup) && windows_over(self, tile) <= STEP_WORK;
}

// One that shares few of its windows with the next, and has long rows.
static void start_tile(const wp_unpool_setup *setup, int64_t tile[WP_POOLING_RANK]) {
  const wp_pooling *pooling = &setup->unpooling.pooling;
  const int64_t long_row = setup->is_in_place ? 4096 : 512;
  const wp_window_geometry *geometry = &pooling->geometry;
  tile[WP_PLANES_AXIS] = 1;
  tile[WP_CHANNELS_AXIS] = wp_min(pooling->channels, long_row);
  for (int axis = 0; axis < WP_AXES; axis++) {
    const int64_t overlap = wp_ceil_div(wp_window_reach(geometry, axis), geometry->stride[axis]);
    int64_t windows = overlap == 1 && geometry->padding[axis] == 0 ? 1 : 4 * overlap;
    if (axis == WP_W) windows = wp_max(windows, long_row / tile[WP_CHANNELS_AXIS]);
    tile[axis + 1] = wp_min(wp_mul_sat(geometry->stride[axis], windows), geometry->input[axis]);
  }
}

// One element or, where the order is the plan's, one of its tiles in one plane.
static wp_grid least_blocks(const wp_unpooling *self) {
  const int64_t *input = self->pooling.geometry.input;
  wp_grid blocks = {{WP_POOLING_RANK,
                     {self->pooling.planes, input[WP_D], input[WP_H], input[WP_W], self->pooling.channels}},
                    .tile = {1, 1, 1, 1, 1}};
  for (int axis = WP_D_AXIS; self->order_of && axis < WP_POOLING_RANK; axis++)
    blocks.tile[axis] = wp_min(self->tile[axis], blocks.shape.dims[axis]);
  return blocks;
}

// The least blocks must fit.
static wp_grid choose_blocks(const wp_unpool_setup *setup, int threads) {
  const wp_unpooling *self = &setup->unpooling;
  wp_grid blocks = least_blocks(self);
  int64_t *tile = blocks.tile;
  if (self->order_of) {
    tile[WP_PLANES_AXIS] = wp_max(NEAR_SUMS / wp_max(wp_elements_in(tile), windows_over(self, tile)), 1);
    return blocks;
  }
  const int64_t share = wp_max(wp_elements_in(blocks.shape.dims) / (BLOCKS_PER_THREAD * threads), NEAR_SUMS);
  for (int64_t room = wp_min(most_sums(setup), share); room > 0; room /= 2) {
    start_tile(setup, tile);
    // Sums in the scratch are all cleared at once, so they should be few.
    const int64_t wanted = setup->is_in_place ? room : wp_max(wp_elements_in(tile), NEAR_SUMS);
    wp_fit_tile(&blocks.shape, wp_min(wanted, room), tile);
    if (fits(setup, tile)) break;
  }
  return blocks;
}

static wp_unpool_setup set_up(const wp_unpooling *unpooling) {
  const wp_pooling *pooling = &unpooling->pooling;
  wp_unpool_setup setup = {*unpooling};
  const int64_t terms = most_terms(unpooling);
  if (terms <= 2) setup.unpooling.order_of = NULL;  // two give the same sum either way
  if (terms == 1) setup.adding = pooling->dtype == WP_FLOAT32 ? WP_SETS_WORDS : WP_SETS_HALVES;
  setup.is_in_place = terms == 1 || pooling->dtype == WP_FLOAT32;
  return setup;
}

bool wp_can_fuse_unpooling(const wp_unpooling *unpooling) {
  if (wp_mul_sat(wp_volume(unpooling->pooling.geometry.input), unpooling->pooling.channels) > INT32_MAX)
    return false;
  const wp_unpool_setup setup = set_up(unpooling);
  const wp_grid blocks = least_blocks(&setup.unpooling);
  return fits(&setup, blocks.tile);
}

void wp_fuse_unpooling(const wp_unpooling *unpooling, wp_fused_job *job) {
  wp_unpool_setup *setup = (wp_unpool_setup *)job->constants;
  *setup = set_up(unpooling);
  setup->by_width = wp_divider_for((uint64_t)unpooling->pooling.geometry.input[WP_W], 32);
  setup->by_height = wp_divider_for((uint64_t)unpooling->pooling.geometry.input[WP_H], 32);
  job->blocks = choose_blocks(setup, job->threads);
  job->piece_work = wp_elements_in(job->blocks.tile) + 8 * windows_over(unpooling, job->blocks.tile);
  job->routine = WP_ROUTINE_FOR(job->isa, wp_unpool_block);
}
