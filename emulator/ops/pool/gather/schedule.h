// How host vectors cover a tile: the chip's lane patterns at the host's width. For scan.vec.c.
#pragma once

#include "emulator/ops/pool/gather/gather.h"
#include "emulator/ops/pool/window_scan.h"

enum { NO_ROLL = 0, MOST_LAYERS = 16 };

// All that a schedule depends on. Steps are between neighbouring outputs.
typedef struct {
  int64_t extent[WP_TILE_AXES], box_step[WP_TILE_AXES], code_step[WP_TILE_AXES];
  int64_t kernel[WP_AXES], stride[WP_AXES];
} tile_shape;

// A buffer holds at most 65536 values.
typedef struct {
  uint16_t box, result;
  uint32_t code;
} host_register;

typedef struct {
  wp_access access;
  uint32_t spans[WP_MOST_SPANS];
  wp_ints picks;
} lane_cover;

// Where windows overlap along their outermost axis, registers roll along it: each layer (a slice or a row) is
// scanned once and serves every window that holds it.
typedef struct {
  int roll;  // a tile axis, or NO_ROLL
  wp_lane_pattern pattern;
  lane_cover cover;
  int64_t cost;
} arrangement;

// Kept in the core's scratch, since most tiles have the same shape.
typedef struct {
  tile_shape shape;
  bool along_rows;  // then nothing below is set
  arrangement lanes;
  wp_words lane_codes;
  int lane_count;
  int64_t roll_results;  // between neighbours on the rolling axis
  int64_t rounds;        // of WP_IN_FLIGHT registers
  host_register registers[];
} schedule;

// Every result takes at least six bytes of UB.
_Static_assert(sizeof(schedule) + (WP_MAX_UB_BYTES / 6 + WP_IN_FLIGHT) * sizeof(host_register) <=
                   WP_SCRATCH_BYTES,
               "the longest schedule must fit");

static bool cover_lanes(const tile_shape *shape, wp_lane_pattern pattern, lane_cover *cover) {
  uint32_t offsets[WP_LANES];
  int lanes = wp_lane_offsets(pattern, shape->extent, shape->box_step, offsets);
  *cover = (lane_cover){WP_DENSE};
  if (offsets[lanes - 1] == (uint32_t)lanes - 1) return true;
  cover->access = WP_EVERY_SECOND;
  int even = 1;
  while (even < lanes && offsets[even] == 2 * (uint32_t)even) even++;
  if (even == lanes) return true;
  int span = 0;
  for (int lane = 0; lane < lanes; lane++) {
    if (offsets[lane] - cover->spans[span] >= WP_SPAN) {
      if (++span == WP_MOST_SPANS) return false;
      cover->spans[span] = offsets[lane];
    }
    cover->picks[lane] = span * WP_SPAN + (int32_t)(offsets[lane] - cover->spans[span]);
  }
  cover->access = span < 2 ? WP_TWO_SPANS : WP_FOUR_SPANS;
  return true;
}

// Taps for each register, with a layer's share of the merge counted as two.
static int64_t register_taps(const tile_shape *shape, int roll) {
  if (roll == NO_ROLL) return wp_volume(shape->kernel);
  int64_t layers = shape->kernel[roll - 1];
  return wp_span(shape->extent[roll], shape->stride[roll - 1], layers) *
             (wp_volume(shape->kernel) / layers + 1) +
         shape->extent[roll] * layers;
}

// A narrower pattern can be faster, if its lanes lie closer together.
static void improve(const tile_shape *shape, int roll, arrangement *best) {
  static const int64_t access_cost[] = {
      [WP_DENSE] = 4, [WP_EVERY_SECOND] = 6, [WP_TWO_SPANS] = 7, [WP_FOUR_SPANS] = 14};
  for (int lanes = WP_LANES; lanes > 0; lanes--) {
    arrangement next = {roll, wp_lane_pattern_for(shape->extent, lanes)};
    if (roll != NO_ROLL && next.pattern.axis <= roll) continue;
    int64_t registers = wp_ceil_div(shape->extent[next.pattern.axis], next.pattern.group);
    for (int axis = 0; axis < next.pattern.axis; axis++) {
      if (roll == NO_ROLL || axis != roll) registers *= shape->extent[axis];
    }
    int64_t taps = wp_round_up(registers, WP_IN_FLIGHT) * register_taps(shape, roll);
    if (taps * access_cost[WP_DENSE] >= best->cost) return;
    if (!cover_lanes(shape, next.pattern, &next.cover)) continue;
    next.cost = taps * access_cost[next.cover.access];
    if (next.cost < best->cost) *best = next;
  }
}

static arrangement arrange(const tile_shape *shape) {
  arrangement best = {.pattern = {WP_TILE_AXES - 1, 1}, .cost = INT64_MAX};
  improve(shape, NO_ROLL, &best);
  int outermost = shape->kernel[WP_D] > 1 ? WP_D : WP_H;
  if (shape->kernel[outermost] > shape->stride[outermost] && shape->kernel[outermost] <= MOST_LAYERS) {
    improve(shape, outermost + 1, &best);
  }
  return best;
}

// Long windows that lie far apart leave most lanes empty, and are better taken one at a time.
static bool rows_are_cheaper(const tile_shape *shape, const arrangement *across_windows) {
  enum { VECTOR_COST = 6, WINDOW_COST = 140 };
  int64_t vectors = shape->kernel[WP_D] * shape->kernel[WP_H] * wp_ceil_div(shape->kernel[WP_W], WP_LANES);
  return shape->extent[0] * wp_volume(shape->extent + 1) * (vectors * VECTOR_COST + WINDOW_COST) <
         across_windows->cost;
}

static host_register moved(host_register from, const tile_shape *shape, int axis, int64_t steps,
                           int64_t results) {
  return (host_register){(uint16_t)(from.box + steps * shape->box_step[axis]),
                         (uint16_t)(from.result + steps * results),
                         from.code + (uint32_t)steps * (uint32_t)shape->code_step[axis]};
}

static void build_schedule(schedule *self, const tile_shape *shape) {
  self->shape = *shape;
  self->lanes = arrange(shape);
  self->along_rows = rows_are_cheaper(shape, &self->lanes);
  if (self->along_rows) return;

  wp_lane_pattern pattern = self->lanes.pattern;
  uint32_t codes[WP_LANES] = {0};
  self->lane_count = wp_lane_offsets(pattern, shape->extent, shape->code_step, codes);
  int64_t results = self->lane_count / pattern.group;
  self->lane_codes = wp_load(codes);
  // The last register on the grouped axis overlaps the one before, so that none is partly filled.
  int64_t count = 0;
  int64_t extent = shape->extent[pattern.axis];
  for (int64_t at = 0; at < extent; at += pattern.group) {
    self->registers[count++] =
        moved((host_register){0}, shape, pattern.axis, wp_min(at, extent - pattern.group), results);
  }
  for (int axis = pattern.axis - 1; axis >= 0; axis--) {
    results *= shape->extent[axis + 1];
    if (axis != NO_ROLL && axis == self->lanes.roll) {
      self->roll_results = results;
      continue;
    }
    for (int64_t inner = count; count < inner * shape->extent[axis]; count++) {
      self->registers[count] = moved(self->registers[count - inner], shape, axis, 1, results);
    }
  }
  for (; count % WP_IN_FLIGHT; count++) self->registers[count] = self->registers[count - 1];
  self->rounds = count / WP_IN_FLIGHT;
}

static const schedule *schedule_for(wp_core *core, const tile_shape *shape) {
  static const char owner;
  schedule *self = (schedule *)core->scratch;
  if (core->scratch_owner != &owner || memcmp(&self->shape, shape, sizeof *shape) != 0)
    build_schedule(self, shape);
  core->scratch_owner = &owner;
  return self;
}
