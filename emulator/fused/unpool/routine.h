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
  // The sums are the results. Otherwise they lie in the scratch, and are rounded at the end.
  bool is_in_place;
} wp_unpool_setup;

static inline int64_t wp_elements_in(const int64_t extents[WP_POOLING_RANK]) {
  return wp_mul_sat(wp_volume(extents + 1), extents[WP_PLANES_AXIS] * extents[WP_CHANNELS_AXIS]);
}

WP_DECLARE_ROUTINE(wp_unpool_block);
