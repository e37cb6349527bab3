// What the routine and its set-up agree on.
#pragma once

#include "emulator/device/divider.h"
#include "emulator/fused/unpool/unpool.h"

enum {
  WP_UNPOOL_SUMS = 32768,  // in the scratch
  WP_UNPOOL_SLICE = 16384  // windows that are staged at once, times their channels; and those along an axis
};

// Where no windows overlap, each sum has one term at most, whose bits are just set.
typedef enum { WP_ADDS, WP_SETS_WORDS, WP_SETS_HALVES } wp_adding;

typedef struct {
  wp_unpooling unpooling;  // without `order_of` if no order could change a sum
  wp_divider by_width, by_height;
  wp_adding adding;
  bool
      is_in_place;  // the sums are the results; otherwise they lie in the scratch, and are rounded at the end
} wp_unpool_setup;

static inline int64_t wp_elements_in(const int64_t extents[WP_POOLING_RANK]) {
  return wp_mul_sat(wp_volume(extents + 1), extents[WP_PLANES_AXIS] * extents[WP_CHANNELS_AXIS]);
}

static inline wp_range wp_unpool_windows(const wp_unpooling *self, int axis, wp_range elements) {
  const wp_window_geometry *geometry = &self->pooling.geometry;
  if (!self->is_adaptive) return wp_windows_over(geometry, axis, elements);
  const wp_range first = wp_adaptive_window(geometry->output[axis], geometry->input[axis], elements.first);
  const wp_range last =
      wp_adaptive_window(geometry->output[axis], geometry->input[axis], elements.first + elements.count - 1);
  return (wp_range){first.first, last.first + last.count - first.first};
}

WP_DECLARE_ROUTINE(wp_unpool_block);
