// What the ways of running threads on host vectors need. For warps.vec.c.
#pragma once

#include "emulator/ops/pool/simt/simt.h"
#include "emulator/ops/pool/window_scan.h"

enum { FARTHEST_PREFETCH = 64 * 1024 };

// The longest walk of any thread. A tap's code is its distance in the plane.
WP_INLINE wp_tap_walk wp_thread_walk(const wp_core *core, const wp_warp_run *run) {
  const wp_thread_setup *setup = run->setup;
  wp_tap_walk walk = {0};
  for (int axis = 0; axis < WP_AXES; axis++) {
    int64_t step = setup->tap_step[axis];
    walk.count[axis] = (int32_t)run->taps[axis];
    walk.code_step[axis] = (uint32_t)step;
    walk.byte_step[axis] = step * (int64_t)setup->by_channels.divisor * wp_value_bytes(setup->dtype);
  }
  if (!core->stream_outputs) return walk;
  // The next row of windows, unless rows are so short that its loads would come too soon.
  int64_t row_bytes =
      setup->geometry.input[WP_W] * (int64_t)setup->by_channels.divisor * wp_value_bytes(setup->dtype);
  walk.prefetch_bytes =
      wp_max(wp_min(row_bytes, FARTHEST_PREFETCH) * setup->geometry.stride[WP_H], WP_PREFETCH_BYTES);
  if (walk.prefetch_bytes > FARTHEST_PREFETCH) walk.prefetch_bytes = WP_PREFETCH_BYTES;
  return walk;
}

// Walks the outputs in order, clipping each window once.
typedef struct {
  int64_t output;
  int64_t channel, at[WP_AXES], plane;
  wp_range taps[WP_AXES];
} wp_thread_cursor;

WP_INLINE wp_thread_cursor wp_cursor_at(const wp_warp_run *run, int64_t output) {
  wp_thread_cursor cursor = {.output = output, .plane = output};
  cursor.channel = wp_peel(&cursor.plane, &run->setup->by_channels);
  WP_UNROLL for (int axis = WP_W; axis >= WP_D; axis--) {
    cursor.at[axis] = wp_peel(&cursor.plane, &run->setup->by_output[axis]);
    cursor.taps[axis] = wp_clip_taps(run, axis, cursor.at[axis]);
  }
  return cursor;
}

WP_INLINE void wp_next_window(const wp_warp_run *run, wp_thread_cursor *cursor) {
  cursor->channel = 0;
  if (++cursor->at[WP_W] == run->setup->geometry.output[WP_W]) {
    *cursor = wp_cursor_at(run, cursor->output);
  } else {
    cursor->taps[WP_W] = wp_clip_taps(run, WP_W, cursor->at[WP_W]);
  }
}

typedef struct {
  char *values, *indices;
  int index_bytes;
  bool stream;
} wp_result_store;

// Streaming needs aligned vectors. Windows of odd channel counts would leave it half-written cache lines.
WP_INLINE wp_result_store wp_results_of(const wp_core *core, const wp_thread_setup *setup) {
  char *values = core->global[WP_VALUES].data;
  char *indices = core->global[WP_INDICES].data;
  uint64_t channels = setup->by_channels.divisor;
  bool aligned = ((uintptr_t)values | (uintptr_t)indices) % WP_VECTOR_BYTES == 0 &&
                 (channels < WP_LANES || channels % WP_LANES == 0);
  return (wp_result_store){values, indices, (int)setup->index_bytes, core->stream_outputs && aligned};
}

WP_INLINE void wp_store_results(const wp_result_store *results, wp_dtype dtype, int64_t output,
                                wp_floats values, wp_words indices, int count) {
  char *value_at = results->values + output * wp_value_bytes(dtype);
  char *index_at = results->indices + output * results->index_bytes;
  if (results->stream && count >= WP_LANES && output % WP_LANES == 0) {
    wp_stream_values(dtype, value_at, values);
    wp_stream_indices(results->index_bytes, index_at, indices);
  } else {
    wp_store_values(dtype, value_at, values, count);
    wp_store_indices(results->index_bytes, index_at, indices, count);
  }
}
