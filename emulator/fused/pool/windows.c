// Cuts a job into blocks, segments and shares for windows.vec.c.
#include "emulator/fused/pool/set_up.h"

enum {
  SEGMENT_TAPS = 1 << 17,  // in all of a block's channels
  PAGE_BYTES = 4096,       // hardware prefetchers stop at the end of one
  LONGEST_BAND = 1 << 16,  // bytes
  MOST_PIECES = 128,       // of shared windows
  THREAD_PIECES = 8,       // the same for each thread
};
_Static_assert(MOST_PIECES * sizeof(wp_window_share) <= WP_FUSED_SCRATCH_BYTES, "the shares must stay small");

double wp_window_cycles(const wp_fused_job *job) {
  enum { CLIPPING_CYCLES = 150, REDUCING_CYCLES = 35, OUTPUT_CYCLES = 4 };
  const wp_pooling *pooling = &wp_pool_setup_of(job)->pooling;
  const wp_window_geometry *geometry = &pooling->geometry;
  const int64_t lanes = wp_lanes_of(job->isa);
  int64_t columns = wp_taps_on(geometry, WP_W);
  int64_t rows = wp_taps_on(geometry, WP_D) * wp_taps_on(geometry, WP_H);
  if (!wp_has_dense_rows(pooling)) {
    const double vectors = (double)(rows * columns) * (double)wp_ceil_div(pooling->channels, lanes);
    return OUTPUT_CYCLES + (CLIPPING_CYCLES + 0.9 * vectors) / (double)pooling->channels;
  }
  // Rows that follow on from each other are one long row.
  for (int axis = WP_H; axis >= WP_D && wp_taps_on(geometry, axis + 1) == geometry->input[axis + 1]; axis--) {
    columns *= wp_taps_on(geometry, axis);
    rows /= wp_taps_on(geometry, axis);
  }
  const int64_t run = wp_volume(geometry->output) == 1 ? pooling->planes : geometry->output[WP_W];
  return OUTPUT_CYCLES + REDUCING_CYCLES + CLIPPING_CYCLES / (double)run +
         (double)rows * (double)(wp_ceil_div(columns, lanes) + 2);
}

// Windows side by side go over the same band of rows or slices, so the next band is what to prefetch.
static int64_t distance_ahead(const wp_pool_setup *setup) {
  for (int axis = WP_D; axis <= WP_H; axis++) {
    const int64_t band =
        wp_mul_sat(setup->pitch[axis + 1] * setup->value_bytes, setup->pooling.geometry.stride[axis]);
    if (band <= LONGEST_BAND) return wp_round_up(PAGE_BYTES, band);
  }
  return PAGE_BYTES;
}

void wp_set_up_windows(wp_pool_setup *setup, wp_fused_job *job) {
  enum { WINDOW_TAPS = 256, LEAST_LANES = 16 };  // what a window and a tap cost at least
  const wp_window_geometry *geometry = &setup->pooling.geometry;
  int64_t *tile = job->blocks.tile;
  tile[WP_CHANNELS_AXIS] = wp_min(setup->pooling.channels, WP_WINDOW_CHANNELS);
  int64_t work = wp_has_dense_rows(&setup->pooling) ? 1 : wp_max(tile[WP_CHANNELS_AXIS], LEAST_LANES);
  int64_t segments = 1;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    const int64_t pitch = setup->pitch[axis + 1] / setup->pooling.channels;
    // Places have 31 bits, and a segment that cuts one axis cannot extend along those outside it.
    const int64_t near = INT32_MAX / 4 / wp_mul_sat(pitch, geometry->dilation[axis]) + 1;
    const int64_t taps = wp_taps_on(geometry, axis);
    setup->segment[axis] = wp_even_cut(taps, segments > 1 ? 1 : wp_min(SEGMENT_TAPS / work, near));
    segments *= wp_ceil_div(taps, setup->segment[axis]);
    work = wp_max(work * setup->segment[axis], LEAST_LANES);
  }
  setup->ahead = distance_ahead(setup);
  int64_t room = segments > 1 ? 1 : wp_max(SEGMENT_TAPS / (work + WINDOW_TAPS), 1);
  job->piece_work = wp_mul_sat(room * (work + WINDOW_TAPS), segments);
  for (int axis = WP_W_AXIS; axis >= 0; axis--) {
    tile[axis] = wp_even_cut(job->blocks.shape.dims[axis], room);
    room /= tile[axis];
  }
  job->routine = WP_ROUTINE_FOR(job->isa, wp_scan_windows);
  const int64_t blocks = wp_grid_tiles(&job->blocks);
  if (job->threads > 1)
    job->shares = wp_clamp(wp_min(THREAD_PIECES * job->threads, MOST_PIECES) / blocks, 1, segments);
  if (job->shares > 1) job->shared_bytes = blocks * job->shares * (int64_t)sizeof(wp_window_share);
}
