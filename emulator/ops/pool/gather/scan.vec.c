// Scans a tile. Lanes track the winning tap's distance in the plane, so an index is one addition and no
// offset is ever decoded.
#include "emulator/device/lookahead.h"
#include "emulator/ops/pool/gather/schedule.h"
#include "emulator/ops/pool/row_scan.h"

// The rolling axis, in layers of the box. Without one there is a single output of a single layer.
typedef struct {
  int32_t outputs, kernel, stride;
  int32_t first, end;  // the layers that are not padding
  int64_t byte_step, result_step;
  uint32_t code_step;
} roll_axis;

typedef struct {
  const wp_tile_scan *scan;
  const schedule *order;
  wp_tap_walk walk;  // within a layer
  roll_axis roll;
  uint32_t corner_code;
  wp_range rounds;
} scan_job;

WP_INLINE void merge_layers(bool careful, const wp_winners layers[MOST_LAYERS], int32_t first, int32_t end,
                            wp_winners *won) {
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    won->best[i] = layers[first % MOST_LAYERS].best[i];
    won->code[i] = layers[first % MOST_LAYERS].code[i];
  }
  for (int32_t layer = first + 1; layer < end; layer++) {
    const wp_winners *later = &layers[layer % MOST_LAYERS];
    WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++)
        wp_take_tap(careful, wp_pin(later->best[i]), later->code[i], won, i);
  }
}

// Returns whether any result is -inf.
WP_INLINE bool scan_rounds(wp_core *core, const scan_job *job, wp_scan_kind kind) {
  const wp_tile_scan *scan = job->scan;
  const roll_axis roll = job->roll;
  const lane_cover cover = job->order->lanes.cover;
  const wp_words lane_codes = job->order->lane_codes + job->corner_code;
  const int lanes = job->order->lane_count;
  const int64_t bytes = wp_value_bytes(kind.dtype);
  const int index_bytes = (int)scan->index_bytes;
  const char *box = core->ub + scan->box.offset;
  char *values = core->ub + scan->values.offset;
  char *indices = core->ub + scan->indices.offset;
  wp_tap_walk walk = job->walk;
  wp_lookahead ahead = core->lookahead;
  const int pace = wp_lookahead_pace(&ahead, job->rounds.count * (roll.end - roll.first));
  bool met_nan = core->met_nan;
  wp_mask lowest = {0};
  wp_winners layers[MOST_LAYERS];
  const host_register *next = job->order->registers + job->rounds.first * WP_IN_FLIGHT;
  for (const host_register *last = next + job->rounds.count * WP_IN_FLIGHT; next < last;
       next += WP_IN_FLIGHT) {
    wp_lane_source sources[WP_IN_FLIGHT];
    WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
      WP_UNROLL for (int span = 0; span < WP_MOST_SPANS; span++) {
        sources[i].spans[span] = box + (next[i].box + cover.spans[span]) * bytes;
      }
      sources[i].picks = cover.picks;
    }
    int32_t nan_until = 0;
    for (int32_t output = 0, layer = roll.first; output < roll.outputs; output++) {
      int32_t start = output * roll.stride;
      int32_t end = (int32_t)wp_min(start + roll.kernel, roll.end);
      wp_winners won = {0};
      for (; layer < end; layer++) {
        wp_lookahead_fetch(&ahead, pace);
        walk.first_byte = layer * roll.byte_step;
        wp_scan_windows(kind, sources, &walk, &met_nan, &won);
        if (roll.kernel == 1) continue;
        if (met_nan) nan_until = layer + 1;
        WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
          layers[layer % MOST_LAYERS].best[i] = won.best[i];
          layers[layer % MOST_LAYERS].code[i] = won.code[i] + (uint32_t)layer * roll.code_step;
        }
      }
      start = (int32_t)wp_max(start, roll.first);
      if (roll.kernel > 1 && start < nan_until) merge_layers(true, layers, start, end, &won);
      if (roll.kernel > 1 && start >= nan_until) merge_layers(false, layers, start, end, &won);
      WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
        int64_t at = next[i].result + output * roll.result_step;
        wp_store_values(kind.dtype, values + at * bytes, won.best[i], lanes);
        wp_store_indices(index_bytes, indices + at * index_bytes, won.code[i] + lane_codes + next[i].code,
                         lanes);
        lowest = wp_or(lowest, wp_equal(won.best[i], wp_lowest()));
      }
    }
  }
  core->lookahead = ahead;
  core->met_nan = met_nan;
  return wp_mask_bits(wp_and(lowest, wp_first_lanes(lanes))) != 0;
}

// Leaves offsets in the box for indices. Returns true, since it does not look for -inf.
WP_INLINE bool scan_along_rows(wp_core *core, const scan_job *job, wp_dtype dtype) {
  const wp_tile_scan *scan = job->scan;
  const tile_shape *shape = &job->order->shape;
  const int64_t bytes = wp_value_bytes(dtype);
  wp_tap_walk walk = job->walk;
  for (int axis = 0; axis < WP_AXES; axis++) walk.code_step[axis] = (uint32_t)(walk.byte_step[axis] / bytes);
  const int pace = wp_lookahead_pace(&core->lookahead, job->rounds.count);
  for (int64_t result = job->rounds.first; result < job->rounds.first + job->rounds.count; result++) {
    uint32_t rest = (uint32_t)result;
    int64_t offset = 0;
    for (int axis = WP_AXES; axis > 0; rest /= (uint32_t)shape->extent[axis--])
      offset += rest % (uint32_t)shape->extent[axis] * shape->box_step[axis];
    const char *plane = core->ub + scan->box.offset + rest * shape->box_step[0] * bytes;
    wp_lookahead_fetch(&core->lookahead, pace);
    offset += wp_scan_rows(dtype, plane + offset * bytes, &walk, (wp_lookahead){0});
    wp_merge_tap(dtype, plane + offset * bytes, (uint64_t)offset, true, core->ub + scan->values.offset,
                 core->ub + scan->indices.offset, scan->index_bytes, result);
  }
  return true;
}

WP_INLINE bool scan_values(wp_core *core, const scan_job *job, wp_dtype dtype) {
  if (job->order->along_rows) return scan_along_rows(core, job, dtype);

  switch (job->order->lanes.cover.access) {
    case WP_DENSE: return scan_rounds(core, job, (wp_scan_kind){dtype, WP_DENSE});
    case WP_EVERY_SECOND: return scan_rounds(core, job, (wp_scan_kind){dtype, WP_EVERY_SECOND});
    case WP_TWO_SPANS: return scan_rounds(core, job, (wp_scan_kind){dtype, WP_TWO_SPANS});
    default: return scan_rounds(core, job, (wp_scan_kind){dtype, WP_FOUR_SPANS});
  }
}

// A window of nothing but -inf keeps its first tap, which must move out of the padding.
static void leave_padding(const wp_core *core, const wp_tile_scan *scan, char *indices) {
  const wp_tile *tile = scan->tile;
  const char *values = core->ub + scan->values.offset;
  const uint32_t lowest = wp_lowest_bits(scan->dtype);
  int64_t result = 0;
  for (int64_t row = 0; row < tile->extent[0] * tile->extent[1] * tile->extent[2]; row++) {
    int64_t at[WP_AXES] = {
        wp_max(tile->corner[WP_D] + row / tile->extent[2] % tile->extent[1] * scan->grid->stride[WP_D], 0),
        wp_max(tile->corner[WP_H] + row % tile->extent[2] * scan->grid->stride[WP_H], 0)};
    for (int64_t w = 0; w < tile->extent[3]; w++, result++) {
      bool is_lowest = scan->dtype == WP_FLOAT32 ? ((const uint32_t *)values)[result] == lowest
                                                 : ((const uint16_t *)values)[result] == (uint16_t)lowest;
      at[WP_W] = wp_max(tile->corner[WP_W] + w * scan->grid->stride[WP_W], 0);
      if (is_lowest) wp_put_index(indices, scan->index_bytes, result, wp_plane_index(scan->grid->input, at));
    }
  }
}

// For scans that tracked offsets in the box, as the chip does. Distances in a huge plane do not fit a lane.
static void decode_offsets(const wp_tile_scan *scan, char *indices) {
  const wp_tile *tile = scan->tile;
  for (int64_t result = 0; result < tile->extent[0] * wp_volume(tile->extent + 1); result++) {
    int64_t offset = scan->index_bytes == 4 ? ((uint32_t *)indices)[result] : ((int64_t *)indices)[result];
    int64_t at[WP_AXES] = {tile->corner[WP_D] + offset / tile->pitch[1],
                           tile->corner[WP_H] + offset % tile->pitch[1] / tile->pitch[2],
                           tile->corner[WP_W] + offset % tile->pitch[2]};
    wp_put_index(indices, scan->index_bytes, result, wp_plane_index(scan->grid->input, at));
  }
}

// Takes the rolling axis out of the walk.
static void set_roll(scan_job *job) {
  const wp_tile_grid *grid = job->scan->grid;
  const wp_tile *tile = job->scan->tile;
  int axis = job->order->lanes.roll - 1;
  if (job->order->lanes.roll == NO_ROLL) {
    job->roll = (roll_axis){.outputs = 1, .kernel = 1, .end = 1};
    return;
  }
  job->roll = (roll_axis){
      .outputs = (int32_t)tile->extent[axis + 1],
      .kernel = (int32_t)grid->kernel[axis],
      .stride = (int32_t)grid->stride[axis],
      .first = (int32_t)wp_max(-tile->corner[axis], 0),
      // Even a window that an imposed tiling puts past the input gets a layer.
      .end = (int32_t)wp_clamp(grid->input[axis] - tile->corner[axis],
                               tile->span[axis] - grid->kernel[axis] + 1, tile->span[axis]),
      .byte_step = job->walk.byte_step[axis],
      .result_step = job->order->roll_results,
      .code_step = job->walk.code_step[axis],
  };
  job->walk.count[axis] = 1;
}

void WP_FOR_HOST(wp_scan_tile)(wp_core *core, const void *descriptor) {
  const wp_tile_scan *scan = descriptor;
  const wp_tile_grid *grid = scan->grid;
  const wp_tile *tile = scan->tile;
  const bool huge = wp_volume(grid->input) > UINT32_MAX;
  const int64_t box_pitch[WP_AXES] = {tile->pitch[1], tile->pitch[2], 1};
  const int64_t plane_pitch[WP_AXES] = {grid->input[WP_H] * grid->input[WP_W], grid->input[WP_W], 1};
  scan_job job = {scan, .corner_code = huge ? 0 : (uint32_t)wp_plane_index(grid->input, tile->corner)};
  tile_shape shape = {.extent = {tile->extent[0]}};
  wp_window_steps(scan, shape.box_step);
  for (int axis = 0; axis < WP_AXES; axis++) {
    job.walk.count[axis] = (int32_t)grid->kernel[axis];
    job.walk.byte_step[axis] = box_pitch[axis] * wp_value_bytes(scan->dtype);
    job.walk.code_step[axis] = (uint32_t)(huge ? box_pitch : plane_pitch)[axis];
    shape.kernel[axis] = grid->kernel[axis];
    shape.stride[axis] = grid->stride[axis];
    shape.extent[axis + 1] = tile->extent[axis + 1];
    shape.code_step[axis + 1] = job.walk.code_step[axis] * grid->stride[axis];
  }
  job.order = schedule_for(core, &shape);
  const bool along_rows = job.order->along_rows;
  if (!along_rows) set_roll(&job);
  const int64_t rounds = along_rows ? tile->extent[0] * wp_volume(tile->extent + 1) : job.order->rounds;
  job.rounds = (wp_range){0, rounds};
  if (scan->parts > 1) {
    job.rounds.first = rounds * scan->part / scan->parts;
    job.rounds.count = rounds * (scan->part + 1) / scan->parts - job.rounds.first;
  }
  bool any_lowest = scan->dtype == WP_FLOAT32   ? scan_values(core, &job, WP_FLOAT32)
                    : scan->dtype == WP_FLOAT16 ? scan_values(core, &job, WP_FLOAT16)
                                                : scan_values(core, &job, WP_BFLOAT16);
  if (scan->part < scan->parts - 1) return;
  char *indices = core->ub + scan->indices.offset;
  if (huge || along_rows) decode_offsets(scan, indices);
  if (scan->padded && (any_lowest || scan->parts > 1)) leave_padding(core, scan, indices);
}
