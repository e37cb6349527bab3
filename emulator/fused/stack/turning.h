// Moves boxes of a stack of planes between memory and vectors that hold one position of every plane.
#pragma once

#include "emulator/base/window.h"
#include "emulator/fused/boxes.h"
#include "emulator/host/floats.h"

// Consecutive planes, of which each vector's worth is a stack. Each stack's vectors follow those of the one
// before.
typedef struct {
  wp_shape plane;
  int64_t first, count;
} stacks;

static inline int64_t first_element(const stacks *planes, const int64_t *at) {
  return planes->first * wp_volume(planes->plane.dims) + wp_element_number(&planes->plane, at);
}

// Where a run of positions lies in each plane.
typedef struct {
  const char *first, *last;  // plane's
  int64_t pitch;
  int64_t ahead;  // bytes, to what is fetched meanwhile
} run_source;

// Spare lanes repeat the last plane.
WP_INLINE void load_square(wp_dtype dtype, run_source from, int64_t first, wp_words rows[WP_LANES]) {
  const char *row = from.first;
  WP_UNROLL for (int lane = 0; lane < WP_LANES; lane++) {
    const char *values = row + first * wp_value_bytes(dtype);
    __builtin_prefetch(values + from.ahead);
    rows[lane] = (wp_words)wp_pin(wp_load_values(dtype, values));
    row = row < from.last ? row + from.pitch : row;
  }
  wp_transpose(rows);
}

WP_INLINE void load_run(wp_dtype dtype, run_source from, int64_t count, wp_words *to) {
  for (int64_t done = 0; done < count; done += WP_LANES) {
    wp_words rows[WP_LANES];
    load_square(dtype, from, done, rows);
    WP_UNROLL for (int lane = 0; lane < WP_LANES; lane++) to[done + lane] = rows[lane];
  }
}

WP_INLINE void add_run(wp_dtype dtype, run_source from, int64_t count, wp_words *to) {
  wp_floats sum = (wp_floats)*to;
  for (int64_t done = 0; done < count; done += WP_LANES) {
    wp_words rows[WP_LANES];
    load_square(dtype, from, done, rows);
    WP_UNROLL for (int lane = 0; lane < WP_LANES; lane++) {
      if (done + lane == count) break;
      sum += (wp_floats)rows[lane];
    }
  }
  *to = (wp_words)sum;
}

WP_INLINE void read_run(wp_dtype dtype, bool adds, const char *first, const stacks *planes, int64_t count,
                        wp_words *to, int64_t each) {
  enum { NEAR_BYTES = 4096, AHEAD_BYTES = 384 };
  const int64_t pitch = wp_volume(planes->plane.dims) * wp_value_bytes(dtype);
  const int64_t ahead = pitch <= NEAR_BYTES ? WP_LANES * pitch : AHEAD_BYTES;
  for (int64_t left = planes->count; left > 0; left -= WP_LANES, first += WP_LANES * pitch, to += each) {
    const run_source from = {first, first + (wp_min(left, WP_LANES) - 1) * pitch, pitch, ahead};
    if (adds) {
      add_run(dtype, from, count, to);
    } else {
      load_run(dtype, from, count, to);
    }
  }
}

// Leaves the box's values at `to` as float32, or else `adds` them, in scan order, to one vector for each
// stack. Loads overrun by up to WP_LANES vectors, so several stacks must lie in one run each.
static void read_box(wp_dtype dtype, bool adds, const char *tensor, const stacks *planes, const wp_box *box,
                     wp_words *to) {
  const int64_t each = adds ? 1 : wp_volume(box->extent);
  wp_box_run part = wp_first_run(&planes->plane, box);
  do {
    const char *first = tensor + first_element(planes, part.at) * wp_value_bytes(dtype);
    switch (dtype) {
      case WP_FLOAT32: read_run(WP_FLOAT32, adds, first, planes, part.length, to, each); break;
      case WP_FLOAT16: read_run(WP_FLOAT16, adds, first, planes, part.length, to, each); break;
      default: read_run(WP_BFLOAT16, adds, first, planes, part.length, to, each);
    }
    if (!adds) to += part.length;
  } while (wp_next_in_box(box, part.outer_axes, part.at));
}

// Up to WP_LANES consecutive results. Floating-point ones are rounded, and indices widened.
WP_INLINE void store_results(wp_dtype dtype, char *to, wp_words results, int count) {
  if (dtype == WP_FLOAT16 || dtype == WP_BFLOAT16) {
    wp_store_halves(to, wp_round_to_halves(dtype, (wp_floats)results), count);
  } else if (dtype == WP_INT64) {
    for (int lane = 0; lane < count; lane++)
      memcpy(to + lane * sizeof(uint64_t), &(uint64_t){results[lane]}, sizeof(uint64_t));
  } else if (count == WP_LANES) {
    wp_store(to, results);
  } else {
    wp_store_bytes(to, results, 4 * count);
  }
}

WP_INLINE void store_run(wp_dtype dtype, int64_t bytes, char *to, int64_t plane, int64_t planes,
                         const wp_words *from, int64_t count) {
  enum { AHEAD_BYTES = 256 };
  if (plane == 1) {
    store_results(dtype, to, *from, (int)planes);
    return;
  }
  for (int64_t done = 0; done < count; done += WP_LANES) {
    wp_words rows[WP_LANES];
    WP_UNROLL for (int lane = 0; lane < WP_LANES; lane++) rows[lane] = from[done + lane];
    wp_transpose(rows);
    for (int lane = 0; lane < planes; lane++) {
      char *place = to + (lane * plane + done) * bytes;
      __builtin_prefetch(place + AHEAD_BYTES, 1);
      store_results(dtype, place, rows[lane], (int)wp_min(count - done, WP_LANES));
    }
  }
}

WP_INLINE void write_run(wp_dtype dtype, int64_t bytes, char *to, const stacks *planes, int64_t count,
                         const wp_words *from, int64_t each) {
  const int64_t plane = wp_volume(planes->plane.dims);
  for (int64_t left = planes->count; left > 0; left -= WP_LANES, to += WP_LANES * plane * bytes, from += each)
    store_run(dtype, bytes, to, plane, wp_min(left, WP_LANES), from, count);
}

// May overrun `from` by WP_LANES vectors.
static void write_box(wp_dtype dtype, char *tensor, const stacks *planes, const wp_box *box,
                      const wp_words *from) {
  const int64_t each = wp_volume(box->extent);
  wp_box_run part = wp_first_run(&planes->plane, box);
  do {
    char *to = tensor + first_element(planes, part.at) * wp_dtypes[dtype].bytes;
    switch (dtype) {
      case WP_FLOAT16: write_run(WP_FLOAT16, 2, to, planes, part.length, from, each); break;
      case WP_BFLOAT16: write_run(WP_BFLOAT16, 2, to, planes, part.length, from, each); break;
      case WP_INT64: write_run(WP_INT64, 8, to, planes, part.length, from, each); break;
      default: write_run(WP_INT32, 4, to, planes, part.length, from, each);
    }
    from += part.length;
  } while (wp_next_in_box(box, part.outer_axes, part.at));
}
