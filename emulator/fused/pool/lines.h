// How the lanes cover one line of a sweep: a row, or whatever else has the swept axis outermost.
//
// A line is planned once and then run for many. Each stretch of it has vectors that find their taps alike.
// Where the axes inside the swept one fill a vector, as channels may, each tap is a plain load. Otherwise a
// vector holds several windows, even of several short rows, and picks each tap with a shuffle. A lane whose
// tap lies in the padding picks its nearest real one again, which changes nothing and needs no mask.
#pragma once

#include <assert.h>

#include "emulator/fused/pool/cells.h"
#include "emulator/fused/pool/routines.h"

enum { MOST_STRETCHES = 2 * WP_SWEEP_KERNEL + 1, MOST_TAPS = 192, MOST_PACKED = CELLS };
enum { HELD_TAPS = 3 };  // that the loops read into registers for each stretch, even if it has fewer

// In elements. A slab is what the swept axis and those inside it span.
typedef struct {
  wp_axis axis;
  int64_t inner;              // outputs for each step along the axis
  int64_t pitch, slab_pitch;  // of the source
  int64_t to_pitch;           // from one slab's winners to the next's
  int64_t place_pitch;        // what a step along the axis adds to a place
  int64_t most_slabs;         // that a line may hold
} line_shape;

typedef enum {
  LOAD,
  PICK,
  PICK_WIDE,
  PICK_SHARED,  // wide, and every tap from the same loads
} fetch_kind;

typedef struct {
  wp_picks picks;
  cells places;
  int64_t offset;
} tap;

// Steps of `vectors` consecutive vectors each.
typedef struct {
  fetch_kind kind;
  int tap_count;
  const tap *taps;
  int64_t steps, vectors;
  int64_t from, from_step, to, to_step;
  uint32_t place, place_step;
} stretch;

typedef struct {
  line_shape shape;
  int64_t slabs;
  int count;
  stretch stretches[MOST_STRETCHES];
  tap taps[MOST_TAPS + HELD_TAPS - 1];
} line_plan;

static inline bool wastes_few_lanes(int64_t used, int64_t all) { return 8 * used >= 7 * all; }

static void plan_loads(line_plan *self) {
  const line_shape *shape = &self->shape;
  const wp_axis *axis = &shape->axis;
  for (int64_t t = 0; t < wp_most_taps(axis->input, axis->kernel, axis->dilation); t++) {
    self->taps[t].offset = t * axis->dilation * shape->pitch;
    self->taps[t].places = splat((uint32_t)(t * axis->dilation) * (uint32_t)shape->place_pitch);
  }
  self->slabs = 1;
  self->count = 0;
  for (int64_t output = 0; output < axis->outputs; self->count++) {
    const wp_taps taps = wp_taps_of(axis, output);
    const int64_t alike = wp_count_alike(axis, output, taps);
    self->stretches[self->count] =
        (stretch){LOAD,
                  (int)taps.count,
                  self->taps,
                  .steps = alike,
                  .vectors = wp_ceil_div(shape->inner, CELLS),
                  .from = taps.first * shape->pitch,
                  .from_step = axis->stride * shape->pitch,
                  .to = output * shape->inner,
                  .to_step = shape->inner,
                  .place = (uint32_t)taps.first * (uint32_t)shape->place_pitch,
                  .place_step = (uint32_t)axis->stride * (uint32_t)shape->place_pitch};
    output += alike;
  }
}

// The windows of one vector.
typedef struct {
  int count;
  wp_taps taps[CELLS];
  int64_t slab_start[CELLS];
} window_group;

static inline int64_t tap_coordinate(const wp_axis *axis, wp_taps taps, int64_t t) {
  return taps.first + wp_clamp(t - taps.skipped, 0, taps.count - 1) * axis->dilation;
}

// The elements that the group's lanes need for a range of taps.
static wp_range span_of(const line_shape *shape, const window_group *group, int64_t first_tap,
                        int64_t last_tap) {
  int64_t low = INT64_MAX;
  int64_t high = 0;
  for (int i = 0; i < group->count; i++) {
    low = wp_min(
        low, group->slab_start[i] + tap_coordinate(&shape->axis, group->taps[i], first_tap) * shape->pitch);
    high = wp_max(
        high, group->slab_start[i] + tap_coordinate(&shape->axis, group->taps[i], last_tap) * shape->pitch);
  }
  return (wp_range){low, high + shape->inner - low};
}

static bool can_share_loads(const line_shape *shape, const window_group *group) {
  return span_of(shape, group, 0, shape->axis.kernel - 1).count <= 2 * PICK_SPAN;
}

// As many windows as one shuffle can serve, from number `first` of the line's `all`.
static void group_windows(const line_shape *shape, int64_t first, int64_t all, window_group *group) {
  const wp_axis *axis = &shape->axis;
  const int64_t most = wp_min(CELLS / shape->inner, all - first);
  int64_t output = first % axis->outputs;
  int64_t slab = first / axis->outputs;
  for (group->count = 0; group->count < most; group->count++) {
    group->taps[group->count] = wp_taps_of(axis, output);
    group->slab_start[group->count] = slab * shape->slab_pitch;
    if (++output < axis->outputs) continue;
    output = 0;
    slab++;
  }
  for (int64_t t = 0; t < axis->kernel; t++) {
    while (span_of(shape, group, t, t).count > 2 * PICK_SPAN) group->count--;
  }
  assert(group->count > 0);  // one window's tap spans half a vector at most
  // One window fewer may let the taps share their loads, and cost the line no vector more.
  if (group->count == 1 || can_share_loads(shape, group)) return;
  const int64_t vectors = wp_ceil_div(all - first, group->count);
  group->count--;
  if (wp_ceil_div(all - first, group->count) > vectors || !can_share_loads(shape, group)) group->count++;
}

static fetch_kind plan_taps(const line_shape *shape, const window_group *group, tap *taps) {
  const int64_t kernel = shape->axis.kernel;
  fetch_kind kind = LOAD;
  for (int64_t t = 0; t < kernel; t++) {
    const wp_range span = span_of(shape, group, t, t);
    taps[t].offset = span.first;
    if (span.count > PICK_SPAN) kind = can_share_loads(shape, group) ? PICK_SHARED : PICK_WIDE;
  }
  if (WP_PICKS_WIDE_AT_ONCE && kernel > HELD_TAPS && can_share_loads(shape, group)) kind = PICK_SHARED;
  for (int64_t t = 0; t < kernel; t++) {
    if (kind == PICK_SHARED) taps[t].offset = taps[0].offset;
    cell numbers[CELLS] = {0};
    cell places[CELLS] = {0};
    for (int window = 0, lane = 0; window < group->count; window++) {
      const int64_t at = tap_coordinate(&shape->axis, group->taps[window], t);
      for (int64_t i = 0; i < shape->inner; i++, lane++) {
        numbers[lane] = (cell)(group->slab_start[window] + at * shape->pitch + i - taps[t].offset);
        places[lane] = (cell)(at * shape->place_pitch);
        if (numbers[lane] != (cell)lane && kind == LOAD) kind = PICK;
      }
    }
    taps[t].picks = wp_prepare_picks(CELL_BYTES, wp_load(numbers));
    taps[t].places = (cells)wp_load(places);
  }
  return kind;
}

// The fewest short slabs that leave few lanes empty.
static int64_t slabs_to_pack(const line_shape *shape) {
  const int64_t each = CELLS / shape->inner;  // windows in a vector
  // Where the reach of a shuffle is what leaves them empty, more slabs would not help.
  const int64_t in_reach = 2 * PICK_SPAN / shape->slab_pitch;
  if (in_reach > 0 && in_reach * shape->axis.outputs <= each) return wp_min(in_reach, shape->most_slabs);
  int64_t slabs = 1;
  for (; slabs < shape->most_slabs; slabs++) {
    const int64_t windows = slabs * shape->axis.outputs;
    if (wastes_few_lanes(windows, wp_round_up(windows, each))) break;
  }
  return slabs;
}

// False if the tables are too small.
static bool plan_picks(line_plan *self, int64_t slabs) {
  const line_shape *shape = &self->shape;
  const wp_axis *axis = &shape->axis;
  self->slabs = slabs;
  self->count = 0;
  const int64_t windows = self->slabs * axis->outputs;
  for (int64_t done = 0; done < windows; self->count++) {
    if ((self->count + 1) * axis->kernel > MOST_TAPS) return false;
    window_group group;
    group_windows(shape, done, windows, &group);
    const int64_t first = done % axis->outputs;
    tap *taps = &self->taps[self->count * axis->kernel];
    // A line's last vector needs no stretch of its own just for being partly empty.
    const int64_t alike = wp_count_alike(axis, first, group.taps[0]);
    const int64_t steps =
        done + alike == windows ? wp_ceil_div(alike, group.count) : wp_max(alike / group.count, 1);
    self->stretches[self->count] =
        (stretch){plan_taps(shape, &group, taps),
                  (int)axis->kernel,
                  taps,
                  steps,
                  .vectors = 1,
                  .from_step = group.count * axis->stride * shape->pitch,
                  .to = done * shape->inner,
                  .to_step = group.count * shape->inner,
                  .place_step = (uint32_t)(group.count * axis->stride) * (uint32_t)shape->place_pitch};
    done += steps * group.count;
  }
  return true;
}

// Most blocks of a job have the shape of the one before.
static inline void plan_line(line_plan *self, const line_shape *shape) {
  if (memcmp(&self->shape, shape, sizeof *shape) == 0) return;
  self->shape = *shape;
  const bool picks = wp_shares_vectors(shape->inner, CELLS) &&
                     (plan_picks(self, slabs_to_pack(shape)) || plan_picks(self, 1));
  if (!picks) plan_loads(self);
}
