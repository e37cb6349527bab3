// The loop at the heart of pooling: lanes walk their windows tap by tap and keep the winner.
// For *.vec.c files.
#pragma once

#include "emulator/host/lanes.h"
#include "emulator/ops/pool/pool.h"

// Independent host vectors per scan, which hide the latency of compare and select.
enum { WP_IN_FLIGHT = 4, WP_MOST_SPANS = 4 };

// How a vector's lanes lie in memory. They keep their places from tap to tap, so this is decided once.
typedef enum { WP_DENSE, WP_EVERY_SECOND, WP_TWO_SPANS, WP_FOUR_SPANS } wp_access;

typedef struct {
  const char *spans[WP_MOST_SPANS];  // at the first tap
  wp_ints picks;                     // span * WP_SPAN + place, for each lane
  wp_ints taps[WP_AXES];             // each lane's own count, where lanes diverge
} wp_lane_source;

typedef struct {
  int32_t count[WP_AXES];
  int64_t first_byte;  // past each source's spans
  int64_t byte_step[WP_AXES];
  int64_t prefetch_bytes;       // how far ahead later windows will read
  uint32_t code_step[WP_AXES];  // a tap's code is the sum of its steps
} wp_tap_walk;

// A walk over slices and rows alone, with the rows in the innermost loop.
WP_INLINE wp_tap_walk wp_column_walk(const wp_tap_walk *walk, int32_t slices, int32_t rows) {
  return (wp_tap_walk){{1, slices, rows},
                       0,
                       {0, walk->byte_step[WP_D], walk->byte_step[WP_H]},
                       walk->prefetch_bytes,
                       {0, walk->code_step[WP_D], walk->code_step[WP_H]}};
}

// What a scan is specialised on. Every field must be a constant at the call.
typedef struct {
  wp_dtype dtype;
  wp_access access;
  bool divergent;
  bool global;  // the lanes read global memory, which is worth prefetching
} wp_scan_kind;

typedef struct {
  wp_floats best[WP_IN_FLIGHT];
  wp_words code[WP_IN_FLIGHT];  // of the winning tap; 0 where every tap was -inf
} wp_winners;

WP_INLINE wp_floats wp_read_lanes(wp_scan_kind kind, const wp_lane_source *source, int64_t at) {
  if (kind.access == WP_DENSE) return wp_load_values(kind.dtype, source->spans[0] + at);
  if (kind.access == WP_EVERY_SECOND) return wp_load_every_second(kind.dtype, source->spans[0] + at);
  wp_floats near = wp_pick2(kind.dtype, source->spans[0] + at, source->spans[1] + at, source->picks);
  if (kind.access == WP_TWO_SPANS) return near;
  wp_floats far = wp_pick2(kind.dtype, source->spans[2] + at, source->spans[3] + at, source->picks);
  return wp_select_values(wp_less(source->picks, (wp_ints)wp_splat(2 * WP_SPAN)), near, far);
}

// Takes a later tap into vector i. Only a `careful` take lets a NaN win.
WP_INLINE void wp_take_tap(bool careful, wp_floats values, wp_words code, wp_winners *won, int i) {
  wp_mask take = wp_greater(values, won->best[i]);
  if (careful) take = wp_or(take, wp_either_nan(values, values));
  won->best[i] = careful ? wp_select_values(take, values, won->best[i]) : wp_larger(values, won->best[i]);
  won->code[i] = wp_select(take, code, won->code[i]);
}

// Returns whether any lane met a NaN. Without `careful` a NaN is only noticed, which keeps its test off the
// chain from one tap to the next.
WP_INLINE bool wp_walk_windows(wp_scan_kind kind, bool careful, const wp_lane_source sources[WP_IN_FLIGHT],
                               const wp_tap_walk *walk, wp_winners *won) {
  wp_mask numbers[2] = {wp_first_lanes(WP_LANES), wp_first_lanes(WP_LANES)};
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    won->best[i] = wp_lowest();
    won->code[i] = wp_splat(0);
  }
  for (int32_t d = 0; d < walk->count[WP_D]; d++) {
    int64_t row_at = walk->first_byte + d * walk->byte_step[WP_D];
    wp_words row_code = wp_splat((uint32_t)d * walk->code_step[WP_D]);
    for (int32_t h = 0; h < walk->count[WP_H]; h++) {
      wp_ints row_taps[WP_IN_FLIGHT] = {0};
      WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
        if (!kind.divergent) break;
        wp_mask inside = wp_and(wp_less((wp_ints){0} + d, sources[i].taps[WP_D]),
                                wp_less((wp_ints){0} + h, sources[i].taps[WP_H]));
        row_taps[i] = (wp_ints)wp_select(inside, (wp_words)sources[i].taps[WP_W], wp_splat(0));
      }
      int64_t at = row_at;
      wp_words code = row_code;
      for (int32_t w = 0; w < walk->count[WP_W]; w++) {
        wp_floats values[WP_IN_FLIGHT];
        WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
          values[i] = wp_pin(wp_read_lanes(kind, &sources[i], at));
          if (kind.global && walk->prefetch_bytes)
            __builtin_prefetch(sources[i].spans[0] + at + walk->prefetch_bytes, 0, 2);
          if (kind.divergent) {
            values[i] = wp_select_values(wp_less((wp_ints){0} + w, row_taps[i]), values[i], wp_lowest());
          }
          wp_take_tap(careful, values[i], code, won, i);
          if (!careful && i % 2) numbers[i / 2] = wp_and_numbers(numbers[i / 2], values[i - 1], values[i]);
        }
        at += walk->byte_step[WP_W];
        code += walk->code_step[WP_W];
      }
      row_at += walk->byte_step[WP_H];
      row_code += walk->code_step[WP_H];
    }
  }
  WP_UNROLL for (int i = 0; i < 2; i++) {
    if (careful) numbers[i] = wp_and_numbers(numbers[i], won->best[i], won->best[i + 2]);
  }
  return wp_mask_bits(wp_and(numbers[0], numbers[1])) != (1U << WP_LANES) - 1;
}

// The first greatest tap wins, or else the last NaN. *met_nan carries the guess of which walk will be needed.
WP_INLINE void wp_scan_windows(wp_scan_kind kind, const wp_lane_source sources[WP_IN_FLIGHT],
                               const wp_tap_walk *walk, bool *met_nan, wp_winners *won) {
  if (__builtin_expect(*met_nan || wp_walk_windows(kind, false, sources, walk, won), 0)) {
    *met_nan = wp_walk_windows(kind, true, sources, walk, won);
  }
}

static inline void wp_put_index(char *indices, int64_t index_bytes, int64_t at, uint64_t index) {
  if (index_bytes == 4) {
    ((uint32_t *)indices)[at] = (uint32_t)index;
  } else {
    ((uint64_t *)indices)[at] = index;
  }
}

// Copied out, since a wide load would touch results that other threads are writing.
WP_INLINE float wp_load_value(wp_dtype dtype, const void *from) {
  uint32_t bits = 0;
  memcpy(&bits, from, (size_t)wp_value_bytes(dtype));
  wp_words lanes = {bits};
  return wp_load_values(dtype, &lanes)[0];
}

// Folds the winning `tap` of a later part of a window into the result that its earlier parts left at `at`.
WP_INLINE void wp_merge_tap(wp_dtype dtype, const char *tap, uint64_t index, bool first, char *values,
                            char *indices, int64_t index_bytes, int64_t at) {
  char *slot = values + at * wp_value_bytes(dtype);
  if (!first && !(wp_load_value(dtype, tap) > wp_load_value(dtype, slot) || isnan(wp_load_value(dtype, tap))))
    return;
  memcpy(slot, tap, (size_t)wp_value_bytes(dtype));
  wp_put_index(indices, index_bytes, at, index);
}
