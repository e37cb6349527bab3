// Threads whose windows are clipped alike and lie evenly spaced: the channels of one window, or neighbours
// along a row of one channel. They need only scalar index arithmetic, of either width. With one lane to a
// vector this runs any job. For warps.vec.c.
#pragma once

#include "emulator/ops/pool/simt/threads.h"

// Vectors wait in a queue until enough of them have the same clipped window. A row's edges have queues of
// their own.
enum { QUEUES = 4 };

typedef struct {
  const char *first_tap;
  uint64_t first_index;
  int64_t output;
  int lanes;
} channel_vector;

typedef struct {
  int32_t taps[WP_AXES];
  int count;
  channel_vector vectors[WP_IN_FLIGHT];
} vector_queue;

typedef struct {
  const wp_warp_run *run;
  wp_tap_walk walk;
  wp_result_store results;
  bool by_lane;      // results need 64 bits or a merge; codes then number the taps
  uint32_t spacing;  // of the lanes' windows in the plane; 0 if they share one
} shared_job;

// Whether unclipped windows fill vectors along each row, with few clipped ones to be taken singly.
WP_INLINE bool wp_windows_line_up(const wp_thread_setup *setup) {
  int64_t clipped = setup->geometry.output[WP_W] - setup->whole_columns.count;
  return setup->by_channels.divisor == 1 && setup->geometry.stride[WP_W] <= 2 &&
         4 * setup->whole_columns.count >= (3 + 4 * clipped) * WP_LANES;
}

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

WP_INLINE void drain_queue(wp_core *core, const shared_job *job, vector_queue *queue, wp_scan_kind kind) {
  wp_tap_walk walk = job->walk;
  wp_lane_source sources[WP_IN_FLIGHT];
  WP_UNROLL for (int axis = 0; axis < WP_AXES; axis++) walk.count[axis] = queue->taps[axis];
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) sources[i].spans[0] =
      queue->vectors[i < queue->count ? i : 0].first_tap;
  wp_winners won;
  wp_scan_windows(kind, sources, &walk, &core->met_nan, &won);
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    const channel_vector *vector = &queue->vectors[i];
    if (i >= queue->count) break;
    if (__builtin_expect(job->by_lane, 0)) {
      store_by_lane(core, job->run, &job->walk, vector, won.best[i], won.code[i]);
    } else {
      wp_store_results(&job->results, kind.dtype, vector->output, won.best[i],
                       won.code[i] + wp_lane_numbers() * job->spacing + (uint32_t)vector->first_index,
                       vector->lanes);
    }
  }
  queue->count = 0;
}

// Adds vectors to their queues, and returns the first queue that must be drained before more can be added; or
// NULL.
WP_INLINE vector_queue *fill_queues(const wp_core *core, const shared_job *job, wp_thread_cursor *cursor,
                                    int64_t end, vector_queue queues[QUEUES], wp_dtype dtype) {
  const wp_thread_setup *setup = job->run->setup;
  const int64_t channels = (int64_t)setup->by_channels.divisor;
  const wp_range *taps = cursor->taps;
  while (cursor->output < end) {
    vector_queue *queue = &queues[(uint64_t)taps[WP_W].count % QUEUES];
    bool alike = taps[WP_W].count == queue->taps[WP_W] && taps[WP_H].count == queue->taps[WP_H] &&
                 taps[WP_D].count == queue->taps[WP_D];
    if (queue->count == WP_IN_FLIGHT || (queue->count > 0 && !alike)) return queue;
    WP_UNROLL for (int axis = 0; axis < WP_AXES; axis++) queue->taps[axis] = (int32_t)taps[axis].count;
    const int64_t first[WP_AXES] = {taps[WP_D].first, taps[WP_H].first, taps[WP_W].first};
    const uint64_t index = wp_plane_index(setup->geometry.input, first);
    const bool empty = !taps[WP_D].count || !taps[WP_H].count || !taps[WP_W].count;
    const int64_t element = empty ? 0 : (cursor->plane * setup->plane + (int64_t)index) * channels;
    const int64_t whole_left = setup->whole_columns.first + setup->whole_columns.count - cursor->at[WP_W];
    const bool along_row = job->spacing && whole_left > 0 && whole_left <= setup->whole_columns.count;
    const int64_t lanes = wp_min(along_row ? whole_left : channels - cursor->channel, end - cursor->output);
    int64_t done = 0;
    for (; done < lanes && queue->count < WP_IN_FLIGHT; done += WP_LANES) {
      int64_t moved = along_row ? done * job->spacing : 0;
      const char *first_tap =
          core->global[WP_INPUT].data +
          (element + (along_row ? moved : cursor->channel + done)) * wp_value_bytes(dtype);
      queue->vectors[queue->count++] = (channel_vector){
          first_tap, index + (uint64_t)moved, cursor->output + done, (int)wp_min(lanes - done, WP_LANES)};
    }
    done = wp_min(done, lanes);
    cursor->output += done;
    cursor->channel += along_row ? 1 : done;
    if (along_row) cursor->at[WP_W] += done - 1;
    if (cursor->channel == channels && cursor->output < end) wp_next_window(job->run, cursor);
  }
  for (vector_queue *queue = queues; queue < queues + QUEUES; queue++) {
    if (queue->count > 0) return queue;
  }
  return NULL;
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
  shared_job job = {run, wp_thread_walk(core, run), wp_results_of(core, run->setup),
                    .by_lane = !run->first || indices_are_wide(run->setup)};
  if (job.by_lane) {
    job.walk.code_step[WP_W] = 1;
    job.walk.code_step[WP_H] = (uint32_t)run->taps[WP_W];
    job.walk.code_step[WP_D] = (uint32_t)(run->taps[WP_H] * run->taps[WP_W]);
  } else if (wp_windows_line_up(run->setup)) {
    job.spacing = (uint32_t)run->setup->geometry.stride[WP_W];
    job.results.stream = false;
    job.walk.prefetch_bytes = core->stream_outputs ? 2 * WP_PREFETCH_BYTES : 0;
  }
  vector_queue queues[QUEUES];
  for (int i = 0; i < QUEUES; i++)
    queues[i].count = queues[i].taps[WP_D] = queues[i].taps[WP_H] = queues[i].taps[WP_W] = 0;
  wp_thread_cursor cursor = wp_cursor_at(run, outputs.first);
  for (vector_queue *queue = NULL;
       (queue = fill_queues(core, &job, &cursor, outputs.first + outputs.count, queues, dtype));) {
    if (job.spacing == 2) {
      drain_queue(core, &job, queue, (wp_scan_kind){dtype, WP_EVERY_SECOND, .global = true});
    } else {
      drain_queue(core, &job, queue, (wp_scan_kind){dtype, WP_DENSE, .global = true});
    }
  }
}
