// What both ways of running threads on host vectors need. For warps.vec.c.
#pragma once

#include "emulator/ops/pool/simt/simt.h"
#include "emulator/ops/pool/window_scan.h"

// The longest walk of any thread. A tap's code is its distance in the plane.
WP_INLINE wp_tap_walk wp_thread_walk(const wp_warp_run *run) {
  const wp_thread_setup *setup = run->setup;
  wp_tap_walk walk = {0};
  int64_t pitch = 1;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    // With one tap the step is never taken, and could overflow.
    int64_t step = setup->most_taps[axis] > 1 ? pitch * setup->geometry.dilation[axis] : 0;
    walk.count[axis] = (int32_t)run->taps[axis];
    walk.code_step[axis] = (uint32_t)step;
    walk.byte_step[axis] = step * (int64_t)setup->by_channels.divisor * wp_value_bytes(setup->dtype);
    pitch *= setup->geometry.input[axis];
  }
  return walk;
}

WP_INLINE void wp_store_results(wp_core *core, const wp_thread_setup *setup, wp_dtype dtype, int64_t output,
                                wp_floats values, wp_words indices, int count) {
  wp_store_values(dtype, core->global[WP_VALUES].data + output * wp_value_bytes(dtype), values, count);
  wp_store_indices((int)setup->index_bytes, core->global[WP_INDICES].data + output * setup->index_bytes,
                   indices, count);
}
