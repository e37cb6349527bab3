// The other way to scan: one window at a time, with the lanes along its rows. For *.vec.c files.
#pragma once

#include "emulator/device/lookahead.h"
#include "emulator/ops/pool/window_scan.h"

typedef struct {
  wp_floats best;
  wp_words code;  // of the vector in which each lane first saw its best
} wp_lane_maxima;

WP_INLINE wp_lane_maxima wp_later_if_greater(wp_lane_maxima earlier, wp_lane_maxima later) {
  return (wp_lane_maxima){wp_larger(later.best, earlier.best),
                          wp_select(wp_greater(later.best, earlier.best), later.code, earlier.code)};
}

// Values from `count` on read as -inf.
WP_INLINE wp_floats wp_load_first(wp_dtype dtype, const char *from, int count) {
  return wp_select_values(wp_first_lanes(count), wp_load_values(dtype, from), wp_lowest());
}

// Takes vectors that follow each other in scan order. They meet pairwise, which keeps the chains short.
WP_INLINE void wp_take_vectors(const wp_lane_maxima next[WP_IN_FLIGHT], wp_lane_maxima *lanes,
                               wp_mask *numbers) {
  wp_mask these = wp_and_numbers(wp_first_lanes(WP_LANES), next[0].best, next[1].best);
  *numbers = wp_and(*numbers, wp_and_numbers(these, next[2].best, next[3].best));
  *lanes = wp_later_if_greater(*lanes, wp_later_if_greater(wp_later_if_greater(next[0], next[1]),
                                                           wp_later_if_greater(next[2], next[3])));
}

// A slice whose rows take `vectors` vectors each, 1 or 2. The last row may be taken again, to no effect.
WP_INLINE void wp_scan_short_rows(wp_dtype dtype, int vectors, const char *slice, const wp_tap_walk *walk,
                                  wp_words code, wp_lane_maxima *lanes, wp_mask *numbers) {
  const int32_t rows = walk->count[WP_H];
  for (int32_t h = 0; h < rows; h += WP_IN_FLIGHT / vectors) {
    wp_lane_maxima next[WP_IN_FLIGHT];
    WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
      const int32_t row = h + i / vectors < rows ? h + i / vectors : rows - 1;
      const int w = i % vectors * WP_LANES;
      const char *taps = slice + row * walk->byte_step[WP_H] + (int64_t)w * wp_value_bytes(dtype);
      next[i].best = wp_pin(i % vectors < vectors - 1 ? wp_load_values(dtype, taps)
                                                      : wp_load_first(dtype, taps, walk->count[WP_W] - w));
      next[i].code = code + ((uint32_t)row * walk->code_step[WP_H] + (uint32_t)w);
    }
    wp_take_vectors(next, lanes, numbers);
  }
}

WP_INLINE void wp_scan_row(wp_dtype dtype, const char *row, int32_t count, wp_words code,
                           wp_lane_maxima *lanes, wp_mask *numbers, wp_lookahead *ahead) {
  const int64_t vector_bytes = (int64_t)WP_LANES * wp_value_bytes(dtype);
  for (; count >= WP_IN_FLIGHT * WP_LANES; count -= WP_IN_FLIGHT * WP_LANES) {
    wp_lookahead_fetch(ahead, (int)wp_ceil_div(WP_IN_FLIGHT * vector_bytes, 2 * WP_CACHE_LINE));
    wp_lane_maxima next[WP_IN_FLIGHT];
    WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++, row += vector_bytes) {
      next[i] = (wp_lane_maxima){wp_pin(wp_load_values(dtype, row)), code};
      code += WP_LANES;
    }
    wp_take_vectors(next, lanes, numbers);
  }
  for (; count > 0; count -= WP_LANES, row += vector_bytes, code += WP_LANES) {
    wp_floats values = wp_load_first(dtype, row, count);
    *numbers = wp_and_numbers(*numbers, values, values);
    *lanes = wp_later_if_greater(*lanes, (wp_lane_maxima){values, code});
  }
}

// Returns -1 if the row has none.
static inline int32_t wp_last_nan_in_row(wp_dtype dtype, const char *row, int32_t count) {
  for (int32_t w = (count - 1) / WP_LANES * WP_LANES; w >= 0; w -= WP_LANES) {
    wp_floats values = wp_load_first(dtype, row + (int64_t)w * wp_value_bytes(dtype), count - w);
    uint32_t found = wp_mask_bits(wp_either_nan(values, values));
    if (found) return w + 31 - __builtin_clz(found);
  }
  return -1;
}

// Returns 0 if a client has meanwhile overwritten the NaN in shared memory.
static inline uint32_t wp_last_nan(wp_dtype dtype, const char *window, const wp_tap_walk *walk) {
  for (int64_t d = walk->count[WP_D] - 1; d >= 0; d--) {
    for (int64_t h = walk->count[WP_H] - 1; h >= 0; h--) {
      const char *row = window + d * walk->byte_step[WP_D] + h * walk->byte_step[WP_H];
      int32_t w = wp_last_nan_in_row(dtype, row, walk->count[WP_W]);
      if (w >= 0) return (uint32_t)(d * walk->code_step[WP_D] + h * walk->code_step[WP_H] + w);
    }
  }
  return 0;
}

// Returns the winning tap's code. Taps are adjacent along W, and codes are below 2^31 and ascend in scan
// order.
WP_INLINE uint32_t wp_scan_rows(wp_dtype dtype, const char *window, const wp_tap_walk *walk,
                                wp_lookahead ahead) {
  wp_lane_maxima lanes = {wp_lowest(), wp_lane_numbers()};
  wp_mask numbers = wp_first_lanes(WP_LANES);
  for (int32_t d = 0; d < walk->count[WP_D]; d++) {
    const char *row = window + d * walk->byte_step[WP_D];
    wp_words code = wp_lane_numbers() + (uint32_t)d * walk->code_step[WP_D];
    if (walk->count[WP_H] > 2 && walk->count[WP_W] <= WP_LANES) {
      wp_scan_short_rows(dtype, 1, row, walk, code, &lanes, &numbers);
    } else if (walk->count[WP_H] > 1 && walk->count[WP_W] > WP_LANES && walk->count[WP_W] <= 2 * WP_LANES) {
      wp_scan_short_rows(dtype, 2, row, walk, code, &lanes, &numbers);
    } else {
      for (int32_t h = 0; h < walk->count[WP_H];
           h++, row += walk->byte_step[WP_H], code += walk->code_step[WP_H])
        wp_scan_row(dtype, row, walk->count[WP_W], code, &lanes, &numbers, &ahead);
    }
  }
  if (wp_mask_bits(numbers) != (1U << WP_LANES) - 1) return wp_last_nan(dtype, window, walk);
  wp_mask winners = wp_equal(lanes.best, (wp_floats){0} + wp_largest(lanes.best));
  return (uint32_t)wp_least((wp_ints)wp_select(winners, lanes.code, wp_splat(INT32_MAX)));
}
