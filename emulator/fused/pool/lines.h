// How the lanes cover one line of a sweep: a row, or whatever else has the swept axis outermost.
//
// A line is planned once and then run for many. Each stretch of it has vectors that find their taps alike.
// Where the axes inside the swept one fill a vector, as channels may, each tap is a plain load. Otherwise a
// vector holds several windows, even of several short rows, and picks each tap with a shuffle. A lane whose
// tap lies in the padding picks its nearest real one again, which changes nothing and needs no mask.
#pragma once

#include "emulator/fused/pool/routines.h"
#include "emulator/host/lanes.h"

enum { MOST_STRETCHES = 2 * WP_SWEEP_KERNEL + 1, MOST_TAPS = 256, MOST_PACKED = 16 };

// In elements. A slab is what the swept axis and those inside it span.
typedef struct {
  wp_axis axis;
  int64_t inner;              // outputs for each step along the axis
  int64_t pitch, slab_pitch;  // of the source
  int64_t place_pitch;        // what a step along the axis adds to an index
  int64_t most_slabs;         // that a line may hold
  int64_t dtype;              // that is fetched
} line_shape;

typedef enum { LOAD, PICK, PICK_WIDE } fetch_kind;

typedef struct {
  wp_picks picks;
  wp_words places;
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
  tap taps[MOST_TAPS];
} line_plan;

// How many outputs from this one on lose the same taps to the padding.
static inline int64_t count_alike(const wp_axis *axis, int64_t output, wp_taps taps) {
  const int64_t room = axis->input - 1 - taps.first - (taps.count - 1) * axis->dilation;
  const int64_t moves = taps.skipped ? wp_min(room, axis->dilation - 1 - taps.first) : room;
  return wp_min(moves < axis->stride ? 1 : moves / axis->stride + 1, axis->outputs - output);
}

static void plan_loads(line_plan *self) {
  const line_shape *shape = &self->shape;
  const wp_axis *axis = &shape->axis;
  for (int64_t t = 0; t < wp_most_taps(axis->input, axis->kernel, axis->dilation); t++) {
    self->taps[t].offset = t * axis->dilation * shape->pitch;
    self->taps[t].places = wp_splat((uint32_t)(t * axis->dilation) * (uint32_t)shape->place_pitch);
  }
  self->slabs = 1;
  self->count = 0;
  for (int64_t output = 0; output < axis->outputs; output += self->stretches[self->count++].steps) {
    const wp_taps taps = wp_taps_of(axis, output);
    self->stretches[self->count] =
        (stretch){LOAD,
                  (int)taps.count,
                  self->taps,
                  .steps = count_alike(axis, output, taps),
                  .vectors = wp_ceil_div(shape->inner, WP_LANES),
                  .from = taps.first * shape->pitch,
                  .from_step = axis->stride * shape->pitch,
                  .to = output * shape->inner,
                  .to_step = shape->inner,
                  .place = (uint32_t)(taps.first * shape->place_pitch),
                  .place_step = (uint32_t)axis->stride * (uint32_t)shape->place_pitch};
  }
}

// The windows of one vector.
typedef struct {
  int count;
  wp_taps taps[WP_LANES];
  int64_t slab_start[WP_LANES];
  int64_t low[WP_SWEEP_KERNEL], high[WP_SWEEP_KERNEL];  // for each tap, the elements that the lanes need
} window_group;

static inline int64_t tap_coordinate(const wp_axis *axis, wp_taps taps, int64_t t) {
  return taps.first + wp_clamp(t - taps.skipped, 0, taps.count - 1) * axis->dilation;
}

// False if some tap would then lie too far from another lane's.
static bool add_window(const line_shape *shape, int64_t slab, int64_t output, window_group *group) {
  const wp_taps taps = wp_taps_of(&shape->axis, output);
  const int64_t slab_start = slab * shape->slab_pitch;
  for (int adding = group->count == 0; adding <= 1; adding++) {
    for (int64_t t = 0; t < shape->axis.kernel; t++) {
      const int64_t at = slab_start + tap_coordinate(&shape->axis, taps, t) * shape->pitch;
      const int64_t low = group->count ? wp_min(group->low[t], at) : at;
      const int64_t high = group->count ? wp_max(group->high[t], at + shape->inner) : at + shape->inner;
      if (high - low > 2 * WP_PICK_SPAN) return false;
      if (adding) group->low[t] = low, group->high[t] = high;
    }
  }
  group->taps[group->count] = taps;
  group->slab_start[group->count++] = slab_start;
  return true;
}

static fetch_kind plan_taps(const line_shape *shape, const window_group *group, tap *taps) {
  fetch_kind kind = LOAD;
  for (int64_t t = 0; t < shape->axis.kernel; t++) {
    int32_t numbers[WP_LANES] = {0};
    uint32_t places[WP_LANES] = {0};
    for (int window = 0, lane = 0; window < group->count; window++) {
      const int64_t at = tap_coordinate(&shape->axis, group->taps[window], t);
      for (int64_t i = 0; i < shape->inner; i++, lane++) {
        numbers[lane] = (int32_t)(group->slab_start[window] + at * shape->pitch + i - group->low[t]);
        places[lane] = (uint32_t)(at * shape->place_pitch);
        if (numbers[lane] != lane && kind == LOAD) kind = PICK;
      }
    }
    if (group->high[t] - group->low[t] > WP_PICK_SPAN) kind = PICK_WIDE;
    taps[t] = (tap){wp_prepare_picks((wp_dtype)shape->dtype, (wp_ints)wp_load(numbers)), wp_load(places),
                    group->low[t]};
  }
  return kind;
}

// The fewest short slabs that leave few lanes empty.
static int64_t slabs_to_pack(const line_shape *shape) {
  const int64_t each = WP_LANES / shape->inner;  // windows in a vector
  int64_t slabs = 1;
  for (; slabs < wp_min(shape->most_slabs, MOST_PACKED); slabs++) {
    const int64_t windows = slabs * shape->axis.outputs;
    if (8 * windows >= 7 * wp_round_up(windows, each)) break;
  }
  return slabs;
}

// False if the tables are too small.
static bool plan_picks(line_plan *self) {
  const line_shape *shape = &self->shape;
  const wp_axis *axis = &shape->axis;
  self->slabs = slabs_to_pack(shape);
  self->count = 0;
  const int64_t windows = self->slabs * axis->outputs;
  for (int64_t done = 0; done < windows; self->count++) {
    if ((self->count + 1) * axis->kernel > MOST_TAPS) return false;
    window_group group;
    group.count = 0;
    const int64_t first = done % axis->outputs;
    const int64_t most = wp_min(WP_LANES / shape->inner, windows - done);
    for (int64_t slab = done / axis->outputs, output = first;
         group.count < most && add_window(shape, slab, output, &group);) {
      if (++output == axis->outputs) output = 0, slab++;
    }
    tap *taps = &self->taps[self->count * axis->kernel];
    const int64_t steps = wp_max(count_alike(axis, first, group.taps[0]) / group.count, 1);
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
  if (2 * shape->inner > WP_LANES || !plan_picks(self)) plan_loads(self);
}
