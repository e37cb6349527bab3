// The shape of a pooling window, and of what it slides over.
#pragma once

#include "emulator/base/numbers.h"

enum { WP_D, WP_H, WP_W, WP_AXES };

// In the order in which the vendor's tiling data has them.
typedef struct {
  int64_t input[WP_AXES], output[WP_AXES];
  int64_t kernel[WP_AXES], stride[WP_AXES], padding[WP_AXES], dilation[WP_AXES];
} wp_window_geometry;

static inline int64_t wp_volume(const int64_t extents[WP_AXES]) {
  return wp_mul_sat(wp_mul_sat(extents[WP_D], extents[WP_H]), extents[WP_W]);
}

// From a window's first tap to its last.
static inline int64_t wp_window_reach(const wp_window_geometry *geometry, int axis) {
  return (geometry->kernel[axis] - 1) * geometry->dilation[axis] + 1;
}

// The first tap at or past the input's start, of a window that begins at `start`.
static inline int64_t wp_first_tap(int64_t start, int64_t dilation) {
  return start < 0 ? start + wp_round_up(-start, dilation) : start;
}

// The most taps that a window can have inside the input, along one axis.
static inline int64_t wp_most_taps(int64_t input, int64_t kernel, int64_t dilation) {
  return wp_min(kernel, wp_ceil_div(input, dilation));
}

// Unsigned, because the start of a window with no tap inside the input can lie anywhere.
static inline uint64_t wp_plane_index(const int64_t input[WP_AXES], const int64_t at[WP_AXES]) {
  return ((uint64_t)at[WP_D] * (uint64_t)input[WP_H] + (uint64_t)at[WP_H]) * (uint64_t)input[WP_W] +
         (uint64_t)at[WP_W];
}

// Cuts a window, in scan order, into parts of at most `most` taps: whole slices if one fits, else rows of a
// slice, else stretches of a row. Narrows `origin` and `extent` to part number `part`, and returns how many
// there are.
static inline int64_t wp_cut_window(int64_t origin[WP_AXES], int64_t extent[WP_AXES], int64_t most,
                                    int64_t part) {
  if (wp_volume(extent) <= most) return 1;
  const int64_t step_taps[WP_AXES] = {extent[WP_H] * extent[WP_W], extent[WP_W], 1};
  int cut = WP_D;
  while (cut < WP_W && step_taps[cut] > most) cut++;
  int64_t parts = 1;
  for (int axis = cut; axis >= WP_D; axis--) {
    int64_t length = axis == cut ? wp_max(most / wp_max(step_taps[cut], 1), 1) : 1;
    int64_t count = wp_max(wp_ceil_div(extent[axis], length), 1);
    int64_t skipped = part % count * length;
    origin[axis] += skipped;
    extent[axis] = wp_min(length, extent[axis] - skipped);
    part /= count;
    parts *= count;
  }
  return parts;
}

// The inputs under an adaptive window. With the extents swapped, this gives the windows over an input.
static inline wp_range wp_adaptive_window(int64_t input, int64_t output, int64_t number) {
  const int64_t first = number * input / output;
  return (wp_range){first, wp_ceil_div((number + 1) * input, output) - first};
}

// The inputs from a window's first tap to its last, which its index may name.
static inline wp_range wp_reached_inputs(const wp_window_geometry *geometry, bool is_adaptive, int axis,
                                         int64_t window) {
  if (is_adaptive) return wp_adaptive_window(geometry->input[axis], geometry->output[axis], window);
  const int64_t start = window * geometry->stride[axis] - geometry->padding[axis];
  const int64_t end = wp_min(start + wp_window_reach(geometry, axis), geometry->input[axis]);
  return (wp_range){wp_max(start, 0), end - wp_max(start, 0)};
}

// The windows whose reach covers any of these inputs.
static inline wp_range wp_windows_over(const wp_window_geometry *geometry, int axis, wp_range inputs) {
  const int64_t reach = wp_window_reach(geometry, axis);
  const int64_t stride = geometry->stride[axis];
  const int64_t start = inputs.first + geometry->padding[axis];
  const int64_t first = start < reach ? 0 : (start - reach) / stride + 1;
  const int64_t end = wp_min(geometry->output[axis], (start + inputs.count - 1) / stride + 1);
  return (wp_range){first, wp_max(end - first, 0)};
}

// The same, for windows of either kind.
static inline wp_range wp_reaching_windows(const wp_window_geometry *geometry, bool is_adaptive, int axis,
                                           wp_range inputs) {
  if (!is_adaptive) return wp_windows_over(geometry, axis, inputs);
  const int64_t input = geometry->input[axis];
  const int64_t output = geometry->output[axis];
  const int64_t first = inputs.first * output / input;
  return (wp_range){first, wp_ceil_div((inputs.first + inputs.count) * output, input) - first};
}
