// Moves boxes of a stack of planes between memory and vectors that hold one position of every plane.
#pragma once

#include "emulator/fused/boxes.h"
#include "emulator/host/floats.h"

// Up to a vector's worth of planes, one after the other.
typedef struct {
  wp_shape plane;
  int64_t first, count;
} stack;

WP_INLINE void load_run(wp_dtype dtype, const char *const from[WP_LANES], int64_t first, int64_t count,
                        int64_t ahead, wp_words *to) {
  for (int64_t done = 0; done < count; done += WP_LANES) {
    const int64_t offset = (first + done) * wp_value_bytes(dtype);
    wp_words rows[WP_LANES];
    WP_UNROLL for (int lane = 0; lane < WP_LANES; lane++) {
      __builtin_prefetch(from[lane] + offset + ahead);
      rows[lane] = (wp_words)wp_load_values(dtype, from[lane] + offset);
    }
    wp_transpose(rows);
    WP_UNROLL for (int lane = 0; lane < WP_LANES; lane++) to[done + lane] = rows[lane];
  }
}

// Leaves float32 values, and may overrun `to` by WP_LANES vectors. Spare lanes repeat the last plane.
static void load_box(wp_dtype dtype, const char *tensor, const stack *planes, const wp_box *box,
                     wp_words *to) {
  enum { NEAR_BYTES = 4096, AHEAD_BYTES = 384 };
  const int64_t plane_bytes = wp_shape_elements(&planes->plane) * wp_value_bytes(dtype);
  const int64_t ahead = plane_bytes <= NEAR_BYTES ? WP_LANES * plane_bytes : AHEAD_BYTES;
  const char *from[WP_LANES];
  for (int lane = 0; lane < WP_LANES; lane++)
    from[lane] = tensor + (planes->first + wp_min(lane, planes->count - 1)) * plane_bytes;
  int outer;
  const int64_t count = wp_run_length(&planes->plane, box, &outer);
  int64_t at[WP_MAX_RANK];
  memcpy(at, box->first, sizeof at);
  do {
    const int64_t first = wp_element_number(&planes->plane, at);
    switch (dtype) {
      case WP_FLOAT32: load_run(WP_FLOAT32, from, first, count, ahead, to); break;
      case WP_FLOAT16: load_run(WP_FLOAT16, from, first, count, ahead, to); break;
      default: load_run(WP_BFLOAT16, from, first, count, ahead, to);
    }
    to += count;
  } while (wp_next_in_box(box, outer, at));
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

// May overrun `from` by WP_LANES vectors.
static void store_box(wp_dtype dtype, char *tensor, const stack *planes, const wp_box *box,
                      const wp_words *from) {
  const int64_t plane = wp_shape_elements(&planes->plane);
  int outer;
  const int64_t count = wp_run_length(&planes->plane, box, &outer);
  int64_t at[WP_MAX_RANK];
  memcpy(at, box->first, sizeof at);
  do {
    char *to =
        tensor + (planes->first * plane + wp_element_number(&planes->plane, at)) * wp_dtypes[dtype].bytes;
    switch (dtype) {
      case WP_FLOAT16: store_run(WP_FLOAT16, 2, to, plane, planes->count, from, count); break;
      case WP_BFLOAT16: store_run(WP_BFLOAT16, 2, to, plane, planes->count, from, count); break;
      case WP_INT64: store_run(WP_INT64, 8, to, plane, planes->count, from, count); break;
      default: store_run(WP_INT32, 4, to, plane, planes->count, from, count);
    }
    from += count;
  } while (wp_next_in_box(box, outer, at));
}
