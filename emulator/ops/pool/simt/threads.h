// What both ways of running threads on host vectors need. For warps.vec.c.
#pragma once

#include "emulator/ops/pool/simt/simt.h"
#include "emulator/ops/pool/window_scan.h"

enum { FARTHEST_PREFETCH = 64 * 1024 };

// The longest walk of any thread. A tap's code is its distance in the plane.
WP_INLINE wp_tap_walk wp_thread_walk(const wp_warp_run *run) {
  const wp_thread_setup *setup = run->setup;
  wp_tap_walk walk = {0};
  for (int axis = 0; axis < WP_AXES; axis++) {
    int64_t step = setup->tap_step[axis];
    walk.count[axis] = (int32_t)run->taps[axis];
    walk.code_step[axis] = (uint32_t)step;
    walk.byte_step[axis] = step * (int64_t)setup->by_channels.divisor * wp_value_bytes(setup->dtype);
  }
  // The next row of windows, unless rows are so short that its loads would come too soon.
  int64_t row_bytes =
      setup->geometry.input[WP_W] * (int64_t)setup->by_channels.divisor * wp_value_bytes(setup->dtype);
  walk.prefetch_bytes =
      wp_max(wp_min(row_bytes, FARTHEST_PREFETCH) * setup->geometry.stride[WP_H], WP_PREFETCH_BYTES);
  if (walk.prefetch_bytes > FARTHEST_PREFETCH) walk.prefetch_bytes = WP_PREFETCH_BYTES;
  return walk;
}

WP_INLINE void wp_store_results(wp_core *core, const wp_thread_setup *setup, wp_dtype dtype, int64_t output,
                                wp_floats values, wp_words indices, int count) {
  char *value_at = core->global[WP_VALUES].data + output * wp_value_bytes(dtype);
  char *index_at = core->global[WP_INDICES].data + output * setup->index_bytes;
  bool aligned =
      ((uintptr_t)index_at | (uintptr_t)value_at * (4 / wp_value_bytes(dtype))) % WP_VECTOR_BYTES == 0;
  if (core->stream_outputs && count >= WP_LANES && aligned) {
    wp_stream_values(dtype, value_at, values);
    wp_stream_indices((int)setup->index_bytes, index_at, indices);
    return;
  }
  wp_store_values(dtype, value_at, values, count);
  wp_store_indices((int)setup->index_bytes, index_at, indices, count);
}
