// Threads whose lanes each have a window of their own: 32-bit index arithmetic per lane, and masks where the
// lanes diverge. For warps.vec.c.
#pragma once

#include "emulator/ops/pool/simt/threads.h"

enum { WP_OWN_WINDOWS = WP_IN_FLIGHT * WP_LANES };

// Every step below works on all vectors in flight, since each is a long chain of dependent instructions.
typedef struct {
  wp_words of[WP_IN_FLIGHT];
} thread_words;

WP_INLINE thread_words divide_threads(thread_words x, const wp_divider *by) {
  if (by->divisor == 1) return x;
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) x.of[i] =
      (wp_multiply_high(x.of[i], (uint32_t)by->magic) + x.of[i]) >> by->shift;
  return x;
}

WP_INLINE thread_words peel_threads(thread_words *x, const wp_divider *by) {
  thread_words remainder = *x;
  *x = divide_threads(*x, by);
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) remainder.of[i] -= x->of[i] * (uint32_t)by->divisor;
  return remainder;
}

// wp_clip_taps for each thread. Returns the coordinates of the first taps.
WP_INLINE thread_words clip_threads(const wp_thread_setup *setup, int axis, thread_words output,
                                    wp_lane_source sources[WP_IN_FLIGHT]) {
  const wp_window_geometry *geometry = &setup->geometry;
  const wp_words kernel = wp_splat((uint32_t)geometry->kernel[axis]);
  thread_words start;
  thread_words room;
  thread_words before;
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    start.of[i] = output.of[i] * (uint32_t)geometry->stride[axis] - (uint32_t)geometry->padding[axis];
    room.of[i] = (uint32_t)geometry->input[axis] - 1 - start.of[i];
    before.of[i] = ~start.of[i];
  }
  room = divide_threads(room, &setup->by_dilation[axis]);
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    sources[i].taps[axis] =
        (wp_ints)wp_select(wp_less((wp_ints)room.of[i], (wp_ints)kernel), room.of[i] + 1, kernel);
  }
  if (geometry->padding[axis] == 0) return start;
  before = divide_threads(before, &setup->by_dilation[axis]);
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    wp_words skipped = wp_select(wp_less((wp_ints)start.of[i], (wp_ints){0}), before.of[i] + 1, wp_splat(0));
    sources[i].taps[axis] -= (wp_ints)skipped;
    start.of[i] += skipped * (uint32_t)geometry->dilation[axis];
  }
  return start;
}

// Covers each vector's offsets from `base` with spans, lowest first, and returns how many they need. That is
// more than there may be if a span would start at or past `limit`.
WP_INLINE int cover_offsets(thread_words offsets, const char *const base[WP_IN_FLIGHT], const char *limit,
                            int64_t bytes, wp_lane_source sources[WP_IN_FLIGHT]) {
  const wp_ints done = (wp_ints)wp_splat(INT32_MAX);
  WP_UNROLL for (int span = 0; span < WP_MOST_SPANS; span++) {
    wp_mask left = {0};
    bool inside = true;
    WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
      int32_t start = wp_least((wp_ints)offsets.of[i]);
      if (start == INT32_MAX) start = 0;
      wp_words place = offsets.of[i] - (uint32_t)start;
      wp_mask covered = wp_less((wp_ints)place, (wp_ints)wp_splat(WP_SPAN));
      sources[i].picks = (wp_ints)wp_select(covered, place + (uint32_t)span * WP_SPAN,
                                            span ? (wp_words)sources[i].picks : place);
      offsets.of[i] = wp_select(covered, (wp_words)done, offsets.of[i]);
      left = wp_or(left, wp_less((wp_ints)offsets.of[i], done));
      sources[i].spans[span] = base[i] + start * bytes;
      inside &= sources[i].spans[span] < limit;
    }
    if (!inside) break;
    if (span % 2 && !wp_mask_bits(left)) return span + 1;
  }
  return WP_MOST_SPANS + 1;
}

// Places the threads of `outputs`; spare lanes repeat the last. Returns the spans that they need.
WP_INLINE int place_threads(const wp_core *core, const wp_thread_setup *setup, const wp_tap_walk *walk,
                            wp_range outputs, wp_lane_source sources[WP_IN_FLIGHT], thread_words *index) {
  const int64_t bytes = wp_value_bytes(setup->dtype);
  const int64_t channels = (int64_t)setup->by_channels.divisor;
  thread_words rest;
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    wp_words thread = wp_lane_numbers() + (uint32_t)i * WP_LANES;
    wp_words last = wp_splat((uint32_t)outputs.count - 1);
    rest.of[i] = wp_select(wp_less((wp_ints)thread, (wp_ints)last), thread, last) + (uint32_t)outputs.first;
    index->of[i] = wp_splat(0);
  }
  thread_words offsets = peel_threads(&rest, &setup->by_channels);
  uint32_t pitch = 1;
  WP_UNROLL for (int axis = WP_W; axis >= WP_D; axis--) {
    thread_words first = clip_threads(setup, axis, peel_threads(&rest, &setup->by_output[axis]), sources);
    WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) index->of[i] += first.of[i] * pitch;
    pitch *= (uint32_t)setup->geometry.input[axis];
  }
  const char *base[WP_IN_FLIGHT];
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    offsets.of[i] += ((rest.of[i] - rest.of[i][0]) * pitch + index->of[i]) * (uint32_t)channels;
    base[i] = core->global[WP_INPUT].data + rest.of[i][0] * setup->plane * channels * bytes;
  }
  // Masked lanes load too, and must stay inside the tensor.
  int64_t limit = core->global[WP_INPUT].bytes;
  for (int axis = 0; axis < WP_AXES; axis++) limit -= (walk->count[axis] - 1) * walk->byte_step[axis];
  return cover_offsets(offsets, base, core->global[WP_INPUT].data + limit, bytes, sources);
}

WP_INLINE bool diverges(const wp_lane_source sources[WP_IN_FLIGHT], const wp_tap_walk *walk) {
  wp_mask clipped = {0};
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    WP_UNROLL for (int axis = 0; axis < WP_AXES; axis++) {
      clipped = wp_or(clipped, wp_less(sources[i].taps[axis], (wp_ints){0} + walk->count[axis]));
    }
  }
  return wp_mask_bits(clipped) != 0;
}

WP_INLINE void scan_spans(wp_scan_kind kind, int spans, const wp_lane_source sources[WP_IN_FLIGHT],
                          const wp_tap_walk *walk, bool *met_nan, wp_winners *won) {
  if (spans <= 2) {
    wp_scan_windows((wp_scan_kind){kind.dtype, WP_TWO_SPANS, kind.divergent, true}, sources, walk, met_nan,
                    won);
  } else {
    wp_scan_windows((wp_scan_kind){kind.dtype, WP_FOUR_SPANS, kind.divergent, true}, sources, walk, met_nan,
                    won);
  }
}

// Runs up to WP_OWN_WINDOWS threads, unless their windows lie too far apart.
WP_INLINE bool wp_run_own_windows(wp_core *core, const wp_thread_setup *setup, const wp_tap_walk *whole,
                                  wp_range outputs, wp_dtype dtype) {
  const wp_tap_walk walk = *whole;
  const wp_result_store results = wp_results_of(core, setup);
  wp_lane_source sources[WP_IN_FLIGHT];
  thread_words first_index;
  int spans = place_threads(core, setup, &walk, outputs, sources, &first_index);
  if (spans > WP_MOST_SPANS) return false;
  wp_winners won;
  if (diverges(sources, &walk)) {
    scan_spans((wp_scan_kind){dtype, .divergent = true}, spans, sources, &walk, &core->met_nan, &won);
  } else {
    scan_spans((wp_scan_kind){dtype}, spans, sources, &walk, &core->met_nan, &won);
  }
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    int count = (int)outputs.count - i * WP_LANES;
    if (count > 0) {
      wp_store_results(&results, dtype, outputs.first + (int64_t)i * WP_LANES, won.best[i],
                       won.code[i] + first_index.of[i], count);
    }
  }
  return true;
}
