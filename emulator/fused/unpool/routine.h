// What the routine and its set-up agree on.
#pragma once

#include "emulator/device/divider.h"
#include "emulator/fused/unpool/unpool.h"

enum {
  WP_UNPOOL_SUMS = 32768,  // in a block
  WP_UNPOOL_SLICE = 16384  // windows over a block in one slice, times its channels; and such slices
};

typedef struct {
  wp_unpooling unpooling;  // without `order_of` if no order could change a sum
  wp_divider by_width, by_height;
} wp_unpool_setup;

static inline wp_range wp_unpool_windows(const wp_unpooling *self, int axis, wp_range elements) {
  const wp_window_geometry *geometry = &self->pooling.geometry;
  if (!self->is_adaptive) return wp_windows_over(geometry, axis, elements);
  const wp_range first = wp_adaptive_window(geometry->output[axis], geometry->input[axis], elements.first);
  const wp_range last =
      wp_adaptive_window(geometry->output[axis], geometry->input[axis], elements.first + elements.count - 1);
  return (wp_range){first.first, last.first + last.count - first.first};
}

WP_DECLARE_ROUTINE(wp_unpool_block);
