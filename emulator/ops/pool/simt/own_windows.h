// Threads whose lanes each have a window of their own: 32-bit index arithmetic per lane, and masks where the
// lanes diverge. For warps.vec.c.
#pragma once

#include "emulator/ops/pool/simt/threads.h"

enum { WP_OWN_WINDOWS = WP_IN_FLIGHT * WP_LANES };

WP_INLINE wp_words divide_lanes(wp_words x, const wp_divider *by) {
  return by->divisor == 1 ? x : (wp_multiply_high(x, (uint32_t)by->magic) + x) >> by->shift;
}

WP_INLINE wp_words peel_lanes(wp_words *x, const wp_divider *by) {
  wp_words whole = *x;
  *x = divide_lanes(whole, by);
  return whole - *x * (uint32_t)by->divisor;
}

// wp_clip_taps for each lane. Returns the coordinates of the first taps.
WP_INLINE wp_words clip_lanes(const wp_thread_setup *setup, int axis, wp_words output, wp_ints *taps) {
  const wp_window_geometry *geometry = &setup->geometry;
  const uint32_t dilation = (uint32_t)geometry->dilation[axis];
  const wp_words kernel = wp_splat((uint32_t)geometry->kernel[axis]);
  wp_words start = output * (uint32_t)geometry->stride[axis] - (uint32_t)geometry->padding[axis];
  wp_words inside = divide_lanes((uint32_t)geometry->input[axis] - 1 - start, &setup->by_dilation[axis]) + 1;
  wp_words end = wp_select(wp_less((wp_ints)inside, (wp_ints)kernel), inside, kernel);
  wp_words skipped = wp_splat(0);
  if (geometry->padding[axis]) {
    skipped = wp_select(wp_less((wp_ints)start, (wp_ints){0}),
                        divide_lanes(~start, &setup->by_dilation[axis]) + 1, skipped);
  }
  *taps = (wp_ints)(end - skipped);
  return start + skipped * dilation;
}

// Covers the lanes' offsets with spans, lowest first. Returns how many it took, or more than there may be.
WP_INLINE int cover_offsets(wp_ints offsets, int32_t starts[WP_MOST_SPANS], wp_ints *picks) {
  *picks = (wp_ints){0};
  for (int span = 0; span < WP_MOST_SPANS; span++) {
    int32_t start = wp_least(offsets);
    for (int rest = span; rest < WP_MOST_SPANS; rest++) starts[rest] = start;
    wp_mask covered = wp_less(offsets - start, (wp_ints){0} + WP_SPAN);
    *picks =
        (wp_ints)wp_select(covered, (wp_words)(offsets - start) + (uint32_t)span * WP_SPAN, (wp_words)*picks);
    offsets = (wp_ints)wp_select(covered, wp_splat(INT32_MAX), (wp_words)offsets);
    if (!wp_mask_bits(wp_less(offsets, (wp_ints){0} + INT32_MAX))) return span + 1;
  }
  return WP_MOST_SPANS + 1;
}

// Places the lanes of the outputs from `first` to at most `last`. Returns the spans that they need, or more
// than there may be if a masked lane's loads could leave the tensor.
WP_INLINE int place_lanes(const wp_core *core, const wp_thread_setup *setup, int64_t first, int64_t last,
                          int64_t window_bytes, wp_lane_source *source, wp_words *first_index) {
  const int64_t bytes = wp_value_bytes(setup->dtype);
  const int64_t channels = (int64_t)setup->by_channels.divisor;
  wp_words rest = wp_lane_numbers() + (uint32_t)first;
  rest = wp_select(wp_less((wp_ints)(rest - (uint32_t)last), (wp_ints){0}), rest, wp_splat((uint32_t)last));
  wp_words channel = peel_lanes(&rest, &setup->by_channels);
  wp_words index = wp_splat(0);
  uint32_t pitch = 1;
  WP_UNROLL for (int axis = WP_W; axis >= WP_D; axis--) {
    index += clip_lanes(setup, axis, peel_lanes(&rest, &setup->by_output[axis]), &source->taps[axis]) * pitch;
    pitch *= (uint32_t)setup->geometry.input[axis];
  }
  *first_index = index;
  int32_t starts[WP_MOST_SPANS];
  int spans = cover_offsets((wp_ints)(((rest - rest[0]) * pitch + index) * (uint32_t)channels + channel),
                            starts, &source->picks);
  int64_t base = rest[0] * setup->plane * channels;
  if ((base + starts[WP_MOST_SPANS - 1]) * bytes + window_bytes >= core->global[WP_INPUT].bytes)
    return WP_MOST_SPANS + 1;
  WP_UNROLL for (int span = 0; span < WP_MOST_SPANS; span++) {
    source->spans[span] = core->global[WP_INPUT].data + (base + starts[span]) * bytes;
  }
  return spans;
}

// Runs up to WP_OWN_WINDOWS threads, unless their windows lie too far apart.
WP_INLINE bool wp_run_own_windows(wp_core *core, const wp_thread_setup *setup, const wp_tap_walk *whole,
                                  wp_range outputs, wp_dtype dtype) {
  const wp_tap_walk walk = *whole;
  const wp_result_store results = wp_results_of(core, setup);
  int64_t window_bytes = 0;
  for (int axis = 0; axis < WP_AXES; axis++) window_bytes += (walk.count[axis] - 1) * walk.byte_step[axis];
  wp_lane_source sources[WP_IN_FLIGHT];
  wp_words first_index[WP_IN_FLIGHT];
  int64_t last = outputs.first + outputs.count - 1;
  int spans = 0;
  for (int i = 0; i < WP_IN_FLIGHT; i++) {
    int64_t first = outputs.first + (int64_t)i * WP_LANES;
    spans =
        (int)wp_max(spans, place_lanes(core, setup, first, last, window_bytes, &sources[i], &first_index[i]));
    if (spans > WP_MOST_SPANS) return false;
  }
  wp_winners won;
  if (spans <= 2) {
    wp_scan_windows((wp_scan_kind){dtype, WP_TWO_SPANS, true, true}, sources, &walk, &core->met_nan, &won);
  } else {
    wp_scan_windows((wp_scan_kind){dtype, WP_FOUR_SPANS, true, true}, sources, &walk, &core->met_nan, &won);
  }
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    int count = (int)outputs.count - i * WP_LANES;
    if (count > 0) {
      wp_store_results(&results, dtype, last + 1 - count, won.best[i], won.code[i] + first_index[i], count);
    }
  }
  return true;
}
