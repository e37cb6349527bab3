// Threads whose lanes share a window and differ only in channel: scalar index arithmetic of either width, and
// dense loads. With one lane to a vector this runs any job. For warps.vec.c.
#pragma once

#include "emulator/ops/pool/simt/threads.h"

typedef struct {
  const char *first_tap;
  uint64_t first_index;
  int64_t output;
  int lanes;
} channel_vector;

// Vectors wait here until enough of them have the same clipped window.
typedef struct {
  wp_tap_walk walk;
  wp_result_store results;
  bool by_lane;  // results need 64 bits or a merge; codes then number the taps
  int count;
  channel_vector vectors[WP_IN_FLIGHT];
} vector_queue;

static void store_by_lane(wp_core *core, const wp_warp_run *run, const wp_tap_walk *walk,
                          const channel_vector *vector, wp_floats values, wp_words codes) {
  const wp_thread_setup *setup = run->setup;
  for (int lane = 0; lane < vector->lanes; lane++) {
    int64_t distance[WP_AXES];
    uint32_t code = codes[lane];
    for (int axis = 0; axis < WP_AXES; axis++) {
      distance[axis] = code / walk->code_step[axis] * setup->geometry.dilation[axis];
      code %= walk->code_step[axis];
    }
    wp_words value = {0};
    wp_store_values(setup->dtype, &value, (wp_floats){values[lane]}, 1);
    wp_merge_tap(setup->dtype, (const char *)&value,
                 vector->first_index + wp_plane_index(setup->geometry.input, distance), run->first,
                 core->global[WP_VALUES].data, core->global[WP_INDICES].data, setup->index_bytes,
                 vector->output + lane);
  }
}

WP_INLINE void drain_queue(wp_core *core, const wp_warp_run *run, vector_queue *queue, wp_dtype dtype) {
  wp_lane_source sources[WP_IN_FLIGHT];
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    sources[i].spans[0] = queue->vectors[i < queue->count ? i : 0].first_tap;
  }
  wp_winners won;
  wp_scan_windows((wp_scan_kind){dtype, WP_DENSE, .global = true}, sources, &queue->walk, &core->met_nan,
                  &won);
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    const channel_vector *vector = &queue->vectors[i];
    if (i >= queue->count) break;
    if (__builtin_expect(queue->by_lane, 0)) {
      store_by_lane(core, run, &queue->walk, vector, won.best[i], won.code[i]);
    } else {
      wp_store_results(&queue->results, dtype, vector->output, won.best[i],
                       won.code[i] + (uint32_t)vector->first_index, vector->lanes);
    }
  }
  queue->count = 0;
}

// Fills the queue, and stops early at a window that is clipped differently.
WP_INLINE void fill_queue(const wp_core *core, const wp_warp_run *run, wp_thread_cursor *cursor, int64_t end,
                          vector_queue *queue, wp_dtype dtype) {
  const wp_thread_setup *setup = run->setup;
  const int64_t channels = (int64_t)setup->by_channels.divisor;
  const wp_range *taps = cursor->taps;
  int32_t *counts = queue->walk.count;
  WP_UNROLL for (int axis = 0; axis < WP_AXES; axis++) counts[axis] = (int32_t)taps[axis].count;
  const bool empty = !counts[WP_D] || !counts[WP_H] || !counts[WP_W];
  do {
    const int64_t first[WP_AXES] = {taps[WP_D].first, taps[WP_H].first, taps[WP_W].first};
    uint64_t index = wp_plane_index(setup->geometry.input, first);
    int64_t element = empty ? 0 : (cursor->plane * setup->plane + (int64_t)index) * channels;
    do {
      int lanes = (int)wp_min(wp_min(channels - cursor->channel, end - cursor->output), WP_LANES);
      const char *first_tap =
          core->global[WP_INPUT].data + (element + cursor->channel) * wp_value_bytes(dtype);
      queue->vectors[queue->count++] = (channel_vector){first_tap, index, cursor->output, lanes};
      cursor->output += lanes;
      cursor->channel += lanes;
      if (cursor->output == end) return;
    } while (cursor->channel < channels && queue->count < WP_IN_FLIGHT);
    if (cursor->channel == channels) wp_next_window(run, cursor);
  } while (queue->count < WP_IN_FLIGHT && taps[WP_W].count == counts[WP_W] &&
           taps[WP_H].count == counts[WP_H] && taps[WP_D].count == counts[WP_D]);
}

// Whether the index of an empty window, which may lie far outside the plane, could pass 32 bits.
WP_INLINE bool indices_are_wide(const wp_thread_setup *setup) {
  int64_t bounds[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++) {
    bounds[axis] = wp_max(setup->geometry.input[axis],
                          setup->geometry.padding[axis] ? setup->geometry.dilation[axis] : 0);
  }
  return wp_volume(bounds) > UINT32_MAX;
}

WP_INLINE void wp_run_shared_windows(wp_core *core, const wp_warp_run *run, wp_range outputs,
                                     wp_dtype dtype) {
  vector_queue queue = {wp_thread_walk(core, run), wp_results_of(core, run->setup),
                        .by_lane = !run->first || indices_are_wide(run->setup)};
  if (queue.by_lane) {
    queue.walk.code_step[WP_W] = 1;
    queue.walk.code_step[WP_H] = (uint32_t)run->taps[WP_W];
    queue.walk.code_step[WP_D] = (uint32_t)(run->taps[WP_H] * run->taps[WP_W]);
  }
  const int64_t end = outputs.first + outputs.count;
  for (wp_thread_cursor cursor = wp_cursor_at(run, outputs.first); cursor.output < end;) {
    fill_queue(core, run, &cursor, end, &queue, dtype);
    drain_queue(core, run, &queue, dtype);
  }
}
