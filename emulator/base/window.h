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

// The most taps that a window can have inside the input, along one axis.
static inline int64_t wp_most_taps(int64_t input, int64_t kernel, int64_t dilation) {
  return wp_min(kernel, wp_ceil_div(input, dilation));
}

// Unsigned, because the start of a window with no tap inside the input can lie anywhere.
static inline uint64_t wp_plane_index(const int64_t input[WP_AXES], const int64_t at[WP_AXES]) {
  return ((uint64_t)at[WP_D] * (uint64_t)input[WP_H] + (uint64_t)at[WP_H]) * (uint64_t)input[WP_W] +
         (uint64_t)at[WP_W];
}
