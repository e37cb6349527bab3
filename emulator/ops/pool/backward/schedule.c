// Which windows share a pass, and in which order the passes come.
#include <string.h>

#include "emulator/ops/pool/backward/kernel.h"

enum {
  ALL = WP_WHOLE_WALK,
  FULL = WP_FULL_CHUNKS,
  LAST = WP_LAST_CHUNK,
  GROUPS = FULL | LAST,
  LEFT = WP_LEFTOVERS
};

typedef struct {
  int count;
  unsigned char parts[WP_MAX_ROUNDS][WP_AXES];
} round_list;

static const round_list one_round = {1, {{ALL, ALL, ALL}}};
static const round_list rounds_of_planes = {
    4, {{GROUPS, GROUPS, ALL}, {GROUPS, LEFT, ALL}, {LEFT, GROUPS, ALL}, {LEFT, LEFT, ALL}}};
static const round_list sweeps_by_rows = {3, {{ALL, ALL, FULL}, {ALL, ALL, LAST}, {ALL, ALL, LEFT}}};
static const round_list long_sweeps_by_planes = {6,
                                                 {{ALL, FULL, GROUPS},
                                                  {ALL, FULL, LEFT},
                                                  {ALL, LAST, GROUPS},
                                                  {ALL, LAST, LEFT},
                                                  {ALL, LEFT, GROUPS},
                                                  {ALL, LEFT, LEFT}}};

// The axes before it are serial. An axis that pieces cut is too, and so the cuts leave the order as it is.
static int first_axis_in_lanes(const wp_backward_launch *launch, const int64_t all_windows[WP_AXES]) {
  const int64_t row = wp_padded_row(launch, all_windows[WP_W]);
  if (launch->variant == WP_NHWC_WIDE || launch->variant == WP_SCALAR_ADDS || row > launch->piece_room)
    return WP_AXES;
  if (launch->variant == WP_NHWC_BY_ROWS || wp_mul_sat(row, all_windows[WP_H]) > launch->piece_room)
    return WP_W;
  return launch->variant == WP_NHWC_BY_PLANES ? WP_H : WP_D;
}

static const round_list *rounds_for(const wp_backward_launch *launch, const int64_t all_windows[WP_AXES],
                                    int chunked_axis) {
  if (wp_volume(all_windows) > launch->piece_room) return &one_round;
  switch (launch->variant) {
    case WP_SCATTER_3D: return chunked_axis == WP_PLANES_AXIS ? &rounds_of_planes : &one_round;
    case WP_NHWC_BY_ROWS: return &sweeps_by_rows;
    case WP_NHWC_BY_PLANES: return launch->is_long ? &long_sweeps_by_planes : &one_round;
    default: return &one_round;
  }
}

wp_pass_schedule wp_pass_schedule_for(const wp_backward_launch *launch, const int64_t windows[WP_AXES],
                                      const int64_t all_windows[WP_AXES]) {
  const int first_axis = first_axis_in_lanes(launch, all_windows);
  const int64_t room = WP_REGISTER_BYTES / launch->index_bytes / launch->tiling.channels;  // in windows
  wp_pass_schedule schedule = {.planes = 1, .chunked_axis = WP_NO_AXIS};
  wp_axis_walk *walks = schedule.order.walks;
  for (int axis = 0; axis < WP_AXES; axis++) walks[axis] = (wp_axis_walk){windows[axis], 1, 1};
  // Axes go into a pass at once, from the inside out, until one would fill over half of it.
  int64_t taken = 1;
  for (int axis = WP_W; axis >= first_axis && schedule.chunked_axis == WP_NO_AXIS; axis--) {
    walks[axis].phases = wp_min(launch->tiling.phases[axis], windows[axis]);
    walks[axis].chunk = windows[axis] / walks[axis].phases;
    if (2 * taken * walks[axis].chunk > room || (axis == first_axis && axis > WP_D)) {
      walks[axis].chunk = room / taken;
      schedule.chunked_axis = axis + 1;
    }
    taken *= walks[axis].chunk;
  }
  if (first_axis == WP_D && schedule.chunked_axis == WP_NO_AXIS) {
    schedule.planes = room / taken;
    schedule.chunked_axis = WP_PLANES_AXIS;
  }
  const round_list *rounds = rounds_for(launch, all_windows, schedule.chunked_axis);
  schedule.order.round_count = rounds->count;
  memcpy(schedule.order.rounds, rounds->parts, sizeof rounds->parts);
  return schedule;
}
