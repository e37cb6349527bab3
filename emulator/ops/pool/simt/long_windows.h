// Threads with long window rows and no neighbours close by: one at a time, with the lanes along its rows.
// For warps.vec.c.
#pragma once

#include "emulator/ops/pool/row_scan.h"
#include "emulator/ops/pool/simt/threads.h"

WP_INLINE bool wp_windows_are_long(const wp_thread_setup *setup) {
  const wp_window_geometry *geometry = &setup->geometry;
  return setup->by_channels.divisor == 1 && geometry->dilation[WP_W] == 1 &&
         wp_volume(setup->most_taps) >= 16 && setup->most_taps[WP_W] >= 4 &&
         (geometry->stride[WP_W] > WP_MOST_SPANS || geometry->output[WP_W] < WP_MOST_SPANS);
}

WP_INLINE void wp_run_long_windows(wp_core *core, const wp_warp_run *run, wp_range outputs, wp_dtype dtype) {
  const wp_thread_setup *setup = run->setup;
  const int64_t bytes = wp_value_bytes(dtype);
  wp_tap_walk walk = wp_thread_walk(core, run);
  for (wp_thread_cursor cursor = wp_cursor_at(run, outputs.first);
       cursor.output < outputs.first + outputs.count;) {
    int64_t first[WP_AXES];
    for (int axis = 0; axis < WP_AXES; axis++) {
      first[axis] = cursor.taps[axis].first;
      walk.count[axis] = (int32_t)cursor.taps[axis].count;
    }
    if (walk.count[WP_D] && walk.count[WP_H] && walk.count[WP_W]) {
      // Whole rows, and then whole slices, are adjacent.
      for (int axis = WP_H; axis >= WP_D && walk.code_step[axis] == (uint32_t)walk.count[WP_W]; axis--) {
        walk.count[WP_W] *= walk.count[axis];
        walk.count[axis] = 1;
      }
      uint64_t index = wp_plane_index(setup->geometry.input, first);
      const char *window =
          core->global[WP_INPUT].data + (cursor.plane * setup->plane + (int64_t)index) * bytes;
      uint32_t distance = wp_scan_rows(dtype, window, &walk, (wp_lookahead){0});
      wp_merge_tap(dtype, window + distance * bytes, index + distance, run->first,
                   core->global[WP_VALUES].data, core->global[WP_INDICES].data, setup->index_bytes,
                   cursor.output);
    }
    cursor.output++;
    wp_next_window(run, &cursor);
  }
}
