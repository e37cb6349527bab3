// The vector function of scatter and nhwc. In a pass each lane takes a window, or a channel of one: it turns
// its index into a place among the tile's sums, and adds its gradient there.
#include "emulator/ops/pool/backward/kernel.h"
#include "emulator/ops/pool/sequences.h"

enum { WALKED_AXES = WP_AXES + 1 };  // planes, then D, H, W

// What the function sets up once.
typedef struct {
  wp_core *core;
  const wp_backward_piece *piece;
  const wp_backward_launch *launch;
  wp_axis_walk walks[WALKED_AXES];
  int chunked_axis;
  const unsigned char *parts;  // of the round under way, on D, H and W
  // A leftover is alone on its axis. On these, that moves the lanes of the axes outside it.
  unsigned shaping_axes;
  wp_vreg places[1 << WP_AXES];  // each lane's distance from the first, by the set of those at a leftover
  wp_vreg width, height, plane_pitch, window_pitch;
} function;

typedef struct {
  int64_t first;  // among the loaded windows
  int64_t home;   // among the sums: the first lane's plane and channel
  int64_t lanes;
  unsigned leftovers;  // a set of the axes D, H and W
} pass;

static bool is_3d(const wp_backward_launch *launch) {
  return launch->variant == WP_SCATTER_WHOLE || launch->variant == WP_SCATTER_3D;
}

static bool has_channels_in_lanes(const wp_backward_launch *launch) {
  return launch->variant == WP_NHWC_BY_ROWS || launch->variant == WP_NHWC_BY_PLANES;
}

static wp_dtype arithmetic_type(const wp_backward_launch *launch) {
  return launch->is_long ? WP_INT64 : WP_INT32;
}

// Its bit in a set of the axes D, H and W.
static unsigned bit_of(int axis) { return axis == WP_PLANES_AXIS ? 0 : 1U << (axis - 1); }

static void place_lanes(const function *self, wp_vmask mask, unsigned leftovers, wp_vreg *places) {
  const wp_staged_box *windows = &self->piece->windows;
  int64_t counts[WP_POOLING_RANK];
  int64_t steps[WP_POOLING_RANK];
  counts[WP_CHANNELS_AXIS] = windows->box.extent[WP_CHANNELS_AXIS];
  steps[WP_CHANNELS_AXIS] = 1;
  int64_t inner = counts[WP_CHANNELS_AXIS];
  for (int axis = 0; axis < WALKED_AXES; axis++) {
    counts[axis] = leftovers & bit_of(axis) ? 1 : self->walks[axis].chunk;
    steps[axis] = self->walks[axis].phases * windows->pitch[axis];
    inner *= counts[axis];
  }
  wp_vreg rest, divisor, coordinate;
  wp_vramp(mask, &rest, 0);
  wp_vfill(mask, places, 0);
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) {
    if (counts[axis] == 1) continue;
    inner /= counts[axis];
    if (inner > 1) {
      wp_vfill(mask, &divisor, inner);
      wp_split_number(mask, &coordinate, &rest, &divisor);
    }
    wp_vmultiply_scalar(mask, &coordinate, inner > 1 ? &coordinate : &rest, steps[axis]);
    wp_vadd(mask, places, places, &coordinate);
  }
}

static void set_up(function *self) {
  const wp_backward_launch *launch = self->launch;
  const wp_vmask all = wp_vmask_of(self->core, WP_INT32, WP_REGISTER_BYTES / launch->index_bytes);
  const wp_vmask numbers = wp_vmask_as(all, arithmetic_type(launch));
  const int64_t *input = launch->tiling.geometry.input;
  bool has_outer_lanes = false;
  self->shaping_axes = 0;
  for (int axis = 0; axis < WALKED_AXES; axis++) {
    const wp_axis_walk *walk = &self->walks[axis];
    if (has_outer_lanes && walk->chunk > 1 && walk->windows % walk->phases)
      self->shaping_axes |= bit_of(axis);
    has_outer_lanes |= walk->chunk > 1;
  }
  for (unsigned set = 0; set < WP_COUNT(self->places); set++) {
    if (!(set & ~self->shaping_axes)) place_lanes(self, all, set, &self->places[set]);
  }
  if (launch->variant != WP_SCATTER_WHOLE)
    wp_vfill(numbers, &self->width, is_3d(launch) ? (int64_t)launch->by_width.magic : input[WP_W]);
  if (launch->variant == WP_SCATTER_3D) wp_vfill(numbers, &self->height, (int64_t)launch->by_height.magic);
  if (self->chunked_axis == WP_PLANES_AXIS)
    wp_vfill(all, &self->plane_pitch, self->piece->windows.pitch[WP_PLANES_AXIS]);
  if (has_channels_in_lanes(launch))
    wp_vfill(all, &self->window_pitch, self->piece->windows.pitch[WP_COLUMNS_AXIS]);
}

// The operands of a pass: float32 gradients, and indices in the arithmetic's type.
typedef struct {
  wp_vreg grads, indices;
} operands;

static void load_operands(const function *self, wp_vmask mask, int64_t first, operands *loaded) {
  const wp_backward_launch *launch = self->launch;
  const wp_dtype index_type = wp_integer_type(launch->index_bytes);
  const bool widens = launch->dtype != WP_FLOAT32, narrows = index_type != arithmetic_type(launch);
  wp_vreg raw;
  wp_vload(wp_vmask_as(mask, launch->dtype), widens ? &raw : &loaded->grads, self->piece->grads, first);
  if (widens) wp_vcast(wp_vmask_as(mask, WP_FLOAT32), &loaded->grads, launch->dtype, &raw, 0);
  wp_vload(wp_vmask_as(mask, index_type), narrows ? &raw : &loaded->indices, self->piece->indices, first);
  if (narrows) wp_vcast(mask, &loaded->indices, index_type, &raw, 0);
}

// Gathers the halves of 64-bit indices, from the offsets of the low ones.
static void gather_long_indices(wp_vmask mask, wp_vreg *indices, const wp_ub_buffer *buffer,
                                wp_vreg *offsets) {
  const wp_vmask wide = wp_vmask_as(mask, WP_INT64);
  wp_vreg half, low, low_bits;
  wp_vgather(mask, &half, buffer, WP_INT32, offsets);
  wp_vcast(wide, &low, WP_INT32, &half, 0);
  wp_vfill(wide, &low_bits, UINT32_MAX);
  wp_vand(wide, &low, &low, &low_bits);
  wp_vadd_scalar(mask, offsets, offsets, 1);
  wp_vgather(mask, &half, buffer, WP_INT32, offsets);
  wp_vcast(wide, indices, WP_INT32, &half, 0);
  wp_vmultiply_scalar(wide, indices, indices, INT64_C(1) << 32);
  wp_vadd(wide, indices, indices, &low);
}

static void gather_operands(const function *self, wp_vmask mask, const wp_vreg *places, int64_t first,
                            operands *loaded) {
  const wp_backward_launch *launch = self->launch;
  const wp_backward_piece *piece = self->piece;
  wp_vreg offsets, raw;
  wp_vadd_scalar(mask, &offsets, places, first);
  const bool widens = launch->dtype != WP_FLOAT32;
  wp_gather_values(wp_vmask_as(mask, launch->dtype), widens ? &raw : &loaded->grads, piece->grads, mask,
                   &offsets);
  if (widens) wp_vcast(wp_vmask_as(mask, WP_FLOAT32), &loaded->grads, launch->dtype, &raw, 0);
  if (launch->index_bytes == 8) wp_vadd(mask, &offsets, &offsets, &offsets);  // in halves
  if (launch->is_long) {
    gather_long_indices(mask, &loaded->indices, piece->indices, &offsets);
  } else {
    wp_vgather(mask, &loaded->indices, piece->indices, WP_INT32, &offsets);
  }
}

// As wp_split_number, by a multiplication and a shift.
static void split_by_magic(wp_vmask mask, wp_vreg *quotient, wp_vreg *number, const wp_vreg *magic,
                           const wp_divider *divider) {
  wp_vreg whole;
  wp_vbinary(mask, WP_V_MULTIPLY_HIGH, quotient, number, magic);
  wp_vadd(mask, quotient, quotient, number);
  wp_vbinary_scalar(mask, WP_V_SHIFT_RIGHT, quotient, quotient, divider->shift);
  wp_vmultiply_scalar(mask, &whole, quotient, (int64_t)divider->divisor);
  wp_vsubtract(mask, number, number, &whole);
}

// Flags the coordinates from 0 to below `extent`, among those that are flagged unless this axis is the first.
static void keep_inside(wp_vmask mask, wp_vflags *kept, const wp_vreg *coordinate, int64_t extent,
                        bool is_first) {
  wp_vflags started, not_ended;
  wp_vreg end;
  wp_vcompare_scalar(mask, is_first ? kept : &started, coordinate, WP_V_GREATER, -1);
  if (!is_first) wp_vflags_and(mask, kept, kept, &started);
  wp_vfill(mask, &end, extent);
  wp_vcompare(mask, &not_ended, &end, WP_V_GREATER, coordinate);
  wp_vflags_and(mask, kept, kept, &not_ended);
}

// Turns indices into places within a plane of the tile. A checked launch also flags those that lie in it.
static void find_in_tile(const function *self, wp_vmask mask, wp_vreg *indices, wp_vflags *kept) {
  const wp_backward_launch *launch = self->launch;
  const wp_staged_box *tile = &self->piece->tile;
  wp_vreg d, h;
  wp_vreg *const at[WP_AXES] = {&d, &h, indices};
  if (is_3d(launch)) {
    split_by_magic(mask, &h, indices, &self->width, &launch->by_width);
    split_by_magic(mask, &d, &h, &self->height, &launch->by_height);
  } else {
    wp_split_number(mask, &h, indices, &self->width);
  }
  for (int axis = WP_W; axis >= (is_3d(launch) ? WP_D : WP_H); axis--) {
    wp_vadd_scalar(mask, at[axis], at[axis], -tile->box.first[axis + 1]);
    if (launch->is_checked) keep_inside(mask, kept, at[axis], tile->box.extent[axis + 1], axis == WP_W);
    if (axis < WP_W || tile->pitch[axis + 1] > 1)
      wp_vmultiply_scalar(mask, at[axis], at[axis], tile->pitch[axis + 1]);
    if (axis < WP_W) wp_vadd(mask, indices, indices, at[axis]);
  }
}

// Moves each target into its lane's plane or channel.
static void add_homes(const function *self, wp_vmask mask, wp_vreg *targets, const wp_vreg *places,
                      int64_t home) {
  wp_vreg rest, quotient;
  if (self->chunked_axis == WP_PLANES_AXIS) {
    wp_vdivide(mask, &quotient, places, &self->plane_pitch);
    wp_vmultiply_scalar(mask, &quotient, &quotient, self->piece->tile.pitch[WP_PLANES_AXIS]);
    wp_vadd(mask, targets, targets, &quotient);
  } else if (has_channels_in_lanes(self->launch)) {
    rest = *places;
    wp_split_number(mask, &quotient, &rest, &self->window_pitch);
    wp_vadd(mask, targets, targets, &rest);
  } else if (self->launch->variant == WP_NHWC_WIDE) {
    wp_vadd(mask, targets, targets, places);
  }
  wp_vadd_scalar(mask, targets, targets, home);
}

static void take_pass(const function *self, pass at) {
  const wp_backward_launch *launch = self->launch;
  const wp_vmask mask = wp_vmask_of(self->core, WP_INT32, at.lanes);
  const wp_vreg *places = &self->places[at.leftovers & self->shaping_axes];
  operands loaded;
  if (launch->variant == WP_NHWC_WIDE) {
    load_operands(self, mask, at.first, &loaded);
  } else {
    gather_operands(self, mask, places, at.first, &loaded);
  }
  wp_vflags inside, narrowed_inside;
  wp_vreg narrowed, sums;
  if (launch->variant != WP_SCATTER_WHOLE)
    find_in_tile(self, wp_vmask_as(mask, arithmetic_type(launch)), &loaded.indices, &inside);
  wp_vreg *targets = wp_widened(mask, &narrowed, arithmetic_type(launch), &loaded.indices, 0);
  const wp_vflags *kept = launch->is_checked ? &inside : NULL;
  if (kept && launch->is_long) {
    wp_vcast(mask, &narrowed_inside.bytes, WP_INT64, &inside.bytes, 0);
    kept = &narrowed_inside;
  }
  add_homes(self, mask, targets, places, at.home);
  wp_vgather_by_data(mask, &sums, self->piece->sums, targets, kept);
  wp_vadd(wp_vmask_as(mask, WP_FLOAT32), &sums, &sums, &loaded.grads);
  wp_vscatter_by_data(mask, self->piece->sums, targets, &sums, kept);
}

// Turns that move on by so many windows of an axis. A gather's conflicts depend on where in a bank's word it
// starts.
static wp_turns turns_of(const function *self, int axis, int64_t count, int64_t windows) {
  const int64_t word_values = WP_BANK_WORD_BYTES / self->launch->value_bytes;
  const int64_t step = (windows % word_values) * (self->piece->windows.pitch[axis] % word_values);
  int64_t period = 1;  // after which it starts at the same place again
  while (period * step % word_values != 0) period *= 2;
  return wp_alike_every(self->core, count, period);
}

static pass moved(const function *self, pass at, int axis, int64_t windows) {
  at.first += windows * self->piece->windows.pitch[axis];
  if (axis == WP_PLANES_AXIS) at.home += windows * self->piece->tile.pitch[axis];
  return at;
}

static void walk_axis(const function *self, int axis, pass at);

static void walk_chunk(const function *self, int axis, pass at, int64_t groups) {
  at.lanes *= groups;
  for (wp_turns phase = turns_of(self, axis, self->walks[axis].phases, 1); wp_next(&phase);)
    walk_axis(self, axis + 1, moved(self, at, axis, phase.turn));
}

static void walk_axis(const function *self, int axis, pass at) {
  if (axis == WALKED_AXES) {
    take_pass(self, at);
    return;
  }
  const wp_axis_walk walk = self->walks[axis];
  const unsigned parts = axis == WP_PLANES_AXIS ? WP_WHOLE_WALK : self->parts[axis - 1];
  const int64_t groups = walk.windows / walk.phases;
  const int64_t full = groups / walk.chunk;       // chunks
  const int64_t span = walk.chunk * walk.phases;  // the windows of one
  for (wp_turns chunk = turns_of(self, axis, parts & WP_FULL_CHUNKS ? full : 0, span); wp_next(&chunk);)
    walk_chunk(self, axis, moved(self, at, axis, chunk.turn * span), walk.chunk);
  if ((parts & WP_LAST_CHUNK) && axis == self->chunked_axis)
    walk_chunk(self, axis, moved(self, at, axis, full * span), groups % walk.chunk);
  at.leftovers |= bit_of(axis);
  const int64_t leftovers = parts & WP_LEFTOVERS ? walk.windows % walk.phases : 0;
  for (wp_turns left = turns_of(self, axis, leftovers, 1); wp_next(&left);)
    walk_axis(self, axis + 1, moved(self, at, axis, groups * walk.phases + left.turn));
}

void wp_add_by_passes(const wp_backward_piece *piece) {
  const wp_box *box = &piece->windows.box;
  const wp_pass_schedule schedule = wp_pass_schedule_for(piece->launch, box->extent + 1, piece->all_windows);
  function self;
  self.core = piece->core;
  self.piece = piece;
  self.launch = piece->launch;
  self.chunked_axis = schedule.chunked_axis;
  self.walks[WP_PLANES_AXIS] = (wp_axis_walk){box->extent[WP_PLANES_AXIS], 1, schedule.planes};
  for (int axis = 0; axis < WP_AXES; axis++) self.walks[axis + 1] = schedule.order.walks[axis];
  wp_vfunction(self.core, "scatter_grads");
  set_up(&self);
  const int64_t lanes = WP_REGISTER_BYTES / self.launch->index_bytes;
  const int64_t channels = box->extent[WP_CHANNELS_AXIS];
  const int64_t home = (box->first[WP_PLANES_AXIS] - piece->tile.box.first[WP_PLANES_AXIS]) *
                       piece->tile.pitch[WP_PLANES_AXIS];
  for (wp_turns part = wp_alike(self.core, wp_ceil_div(channels, lanes)); wp_next(&part);) {
    const int64_t first = part.turn * lanes;
    for (int round = 0; round < schedule.order.round_count; round++) {
      self.parts = schedule.order.rounds[round];
      walk_axis(&self, WP_PLANES_AXIS, (pass){first, home + first, wp_min(channels - first, lanes)});
    }
  }
}
