// What the pooling routines and their set-up agree on.
#pragma once

#include <stdatomic.h>

#include "emulator/fused/pool/pool.h"

enum {
  WP_SWEEP_ROOM = 12288,    // winners that one sweep may leave
  WP_SWEEP_KERNEL = 128,    // the longest on an axis that is swept
  WP_SWEEP_ROWS = 4096,     // that the first sweep may fold for an output
  WP_MOST_CELLS = 32,       // values in a vector, on any host
  WP_WINDOW_CHANNELS = 256  // in a block of long windows
};

// A place is a difference of indices, unless a block's would not fit in 16 bits. Each coordinate then has a
// field of bits, and that difference is the place plus each axis's (place >> shift) * correction.
typedef struct {
  bool in_use;
  uint32_t shift[WP_W], correction[WP_W];
} wp_place_fields;

typedef struct {
  wp_pooling pooling;
  int64_t value_bytes;
  int64_t pitch[WP_POOLING_RANK];  // of the input, in elements
  // Sweeps: the first one pools W and these axes. Each of the others gets a sweep of its own.
  bool at_once[WP_W];
  int64_t ring;                   // if not 0, D is swept a slice at a time, and this many slices are kept
  uint32_t place_pitch[WP_AXES];  // what a step adds to a place. Only sums that fit are ever used.
  wp_place_fields fields;
  // Long windows: the most taps of a segment, which one step scans.
  int64_t segment[WP_AXES];
  int64_t ahead;  // bytes from the input that they read to what they prefetch
} wp_pool_setup;

static inline const wp_pool_setup *wp_pool_setup_of(const wp_fused_job *job) {
  return (const wp_pool_setup *)job->constants;
}

// Whether a long window's lanes lie along its rows, rather than its channels.
static inline bool wp_has_dense_rows(const wp_pooling *pooling) {
  return pooling->channels == 1 && pooling->geometry.dilation[WP_W] == 1;
}

// The room that a slice of winners takes in the ring: whole vectors, and one more for stores to overrun.
static inline int64_t wp_ring_pitch(int64_t count) {
  return wp_round_up(count, WP_MOST_CELLS) + WP_MOST_CELLS;
}

// The best so far of one window, for each channel of a block.
typedef struct {
  float values[WP_WINDOW_CHANNELS];
  uint64_t indices[WP_WINDOW_CHANNELS];
} wp_leaders;

// One for each piece, if windows are shared. A block's first one counts the shares that have finished.
typedef struct {
  wp_leaders leaders;
  atomic_int_fast64_t finished;
} wp_window_share;

// The windows along one axis, over inputs from 0 to `input` - 1. The first starts at `start`.
typedef struct {
  int64_t input, outputs, start, kernel, stride, dilation;
} wp_axis;

static inline wp_axis wp_axis_of(const wp_window_geometry *geometry, int axis) {
  return (wp_axis){geometry->input[axis],  geometry->output[axis], -geometry->padding[axis],
                   geometry->kernel[axis], geometry->stride[axis], geometry->dilation[axis]};
}

// Whether the `inner` outputs of each step along an axis leave room in a vector for those of another step.
static inline bool wp_shares_vectors(int64_t inner, int64_t lanes) { return 2 * inner <= lanes; }

// Whether a sheet's windows overlap enough for sliding.h, and have their vectors to themselves.
static inline bool wp_slides(const wp_axis *axis, int64_t inner, int64_t lanes) {
  return axis->dilation == 1 && !wp_shares_vectors(inner, lanes) &&
         wp_min(axis->kernel, axis->input) / 2 > axis->stride + 1;
}

// The taps of a window that lie inside the input.
typedef struct {
  int64_t first;  // coordinate
  int64_t count;
  int64_t skipped;  // before the first
} wp_taps;

static inline int64_t wp_taps_within(const wp_axis *axis, int64_t distance) {
  if (distance <= 0) return 0;
  return axis->dilation == 1 ? distance : wp_ceil_div(distance, axis->dilation);
}

static inline wp_taps wp_taps_of(const wp_axis *axis, int64_t output) {
  const int64_t start = axis->start + output * axis->stride;
  const int64_t skipped = wp_taps_within(axis, -start);
  const bool cut = start + (axis->kernel - 1) * axis->dilation >= axis->input;
  const int64_t end = cut ? wp_taps_within(axis, axis->input - start) : axis->kernel;
  return (wp_taps){start + skipped * axis->dilation, wp_max(end - skipped, 0), skipped};
}

// How many outputs from this one on lose the same taps to the padding.
static inline int64_t wp_count_alike(const wp_axis *axis, int64_t output, wp_taps taps) {
  const int64_t room = axis->input - 1 - taps.first - (taps.count - 1) * axis->dilation;
  const int64_t moves = taps.skipped ? wp_min(room, axis->dilation - 1 - taps.first) : room;
  return wp_min(moves < axis->stride ? 1 : moves / axis->stride + 1, axis->outputs - output);
}

WP_DECLARE_ROUTINE(wp_sweep_words);
WP_DECLARE_ROUTINE(wp_sweep_shorts);
WP_DECLARE_ROUTINE(wp_scan_windows);
