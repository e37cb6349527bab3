// Lane l sees a piece's values l, l + lanes, and so on, and keeps its best and that value's position. The
// lanes then meet, and the winning position becomes an index.
#include "emulator/ops/pool/big_kernel/constants.h"
#include "emulator/ops/pool/sequences.h"

enum { NO_POSITION = -1 };

// Positions are as wide as the values, so that one comparison selects both.
typedef struct {
  wp_vmask values, positions;
} masks;

typedef struct {
  wp_vreg best, at;
} accumulator;

static void extend_with_lowest(wp_core *core, wp_dtype type, const wp_ub_buffer *buffer, wp_range room) {
  const wp_vmask mask = wp_vmask_of(core, type, room.count);
  wp_vreg lowest;
  if (room.count == 0) return;
  wp_vfill(mask, &lowest, wp_lowest_bits(type));
  wp_vstore_unaligned(mask, buffer, room.first, &lowest, true);
}

static void take_register(masks lanes, accumulator *into, const wp_vreg *taps, const wp_vreg *positions) {
  wp_vflags wins;
  wp_compare_tap(lanes.values, &wins, taps, &into->best);
  wp_vselect(lanes.values, &into->best, &wins, taps, &into->best);
  wp_vselect(lanes.positions, &into->at, &wins, positions, &into->at);
}

// Their taps interleave, so positions settle ties, and which NaN is the last.
static void join_accumulators(masks lanes, accumulator *even, const accumulator *odd) {
  wp_vflags wins, ties, is_earlier, is_later, is_nan, meets_number;
  wp_vcompare(lanes.positions, &is_earlier, &even->at, WP_V_GREATER, &odd->at);
  wp_vcompare(lanes.positions, &is_later, &odd->at, WP_V_GREATER, &even->at);
  wp_vcompare(lanes.values, &is_nan, &odd->best, WP_V_NOT_EQUAL, &odd->best);
  wp_vcompare(lanes.values, &meets_number, &even->best, WP_V_EQUAL, &even->best);
  wp_vflags_or(lanes.values, &is_later, &is_later, &meets_number);
  wp_vflags_and(lanes.values, &is_nan, &is_nan, &is_later);
  wp_vcompare(lanes.values, &ties, &odd->best, WP_V_EQUAL, &even->best);
  wp_vflags_and(lanes.values, &ties, &ties, &is_earlier);
  wp_vcompare(lanes.values, &wins, &odd->best, WP_V_GREATER, &even->best);
  wp_vflags_or(lanes.values, &wins, &wins, &ties);
  wp_vflags_or(lanes.values, &wins, &wins, &is_nan);
  wp_vselect(lanes.values, &even->best, &wins, &odd->best, &even->best);
  wp_vselect(lanes.positions, &even->at, &wins, &odd->at, &even->at);
}

// Leaves each lane's winner in the first accumulator.
static void scan_piece(masks lanes, const wp_big_kernel_constants *self, const wp_ub_buffer *buffer,
                       int64_t registers, accumulator winners[2]) {
  const int64_t ways = self->has_two_accumulators ? 2 : 1;
  const wp_vmask stored = wp_vmask_as(lanes.values, self->dtype);
  wp_vreg positions, loaded, spare;
  for (int way = 0; way < ways; way++) {
    wp_vfill(lanes.values, &winners[way].best, wp_lowest_bits(lanes.values.type));
    wp_vfill(lanes.positions, &winners[way].at, NO_POSITION);
  }
  wp_vramp(lanes.positions, &positions, 0);
  for (wp_turns each = wp_alike(stored.core, registers); wp_next(&each);) {
    wp_vload(stored, &loaded, buffer, each.turn * stored.count);
    take_register(lanes, &winners[ways == 2 ? each.turn % 2 : 0],
                  wp_widened(lanes.values, &spare, self->dtype, &loaded, 0), &positions);
    wp_vadd_scalar(lanes.positions, &positions, &positions, stored.count);
  }
  if (ways == 2) join_accumulators(lanes, &winners[0], &winners[1]);
}

// In the first lane: the last NaN's position, or else the first of the greatest values'. If all are -inf, 0.
static void find_position(masks lanes, wp_vreg *position, const accumulator *winners) {
  const wp_vmask one = wp_vmask_of(lanes.values.core, lanes.positions.type, 1);
  wp_vreg last_nan, top, neither;
  wp_vflags holds;
  wp_vcompare(lanes.values, &holds, &winners->best, WP_V_NOT_EQUAL, &winners->best);
  wp_vfill(lanes.positions, &neither, NO_POSITION);
  wp_vselect(lanes.positions, &last_nan, &holds, &winners->at, &neither);
  wp_vreduce(lanes.positions, WP_V_MAX, &last_nan, &last_nan);

  wp_vreduce(lanes.values, WP_V_MAX_KEEPING, &top, &winners->best);
  wp_vbroadcast(lanes.values, &top, &top);
  wp_vcompare(lanes.values, &holds, &winners->best, WP_V_EQUAL, &top);
  wp_vfill(lanes.positions, &neither, one.bytes == 2 ? INT16_MAX : INT32_MAX);
  wp_vselect(lanes.positions, position, &holds, &winners->at, &neither);
  wp_vreduce(lanes.positions, WP_V_MIN, position, position);

  wp_vcompare_scalar(one, &holds, &last_nan, WP_V_GREATER, NO_POSITION);
  wp_vselect(one, position, &holds, &last_nan, position);
  wp_vbinary_scalar(one, WP_V_MAX, position, position, 0);
}

// Uses up `position`.
static void find_index(wp_vmask one, wp_vreg *index, const wp_big_kernel_constants *self,
                       const wp_piece *piece, wp_vreg *position) {
  const wp_vmask wide = wp_vmask_as(one, wp_integer_type(self->index_bytes));
  const int64_t pitches[] = {piece->slice_pitch, piece->row_pitch};
  wp_vreg divisor, quotients[WP_W], spare[WP_AXES];
  wp_vreg *at[WP_AXES] = {0};
  for (int axis = self->first_axis; axis < WP_W; axis++) {
    wp_vfill(one, &divisor, pitches[axis]);
    wp_split_number(one, &quotients[axis], position, &divisor);
    at[axis] = wp_widened(wide, &spare[axis], one.type, &quotients[axis], 0);
  }
  at[WP_W] = wp_widened(wide, &spare[WP_W], one.type, position, 0);
  wp_form_index(wide, index, at, self->geometry.input, self->first_axis);
  wp_vadd_scalar(wide, index, index, (int64_t)wp_plane_index(self->geometry.input, piece->origin));
}

static void merge_result(wp_core *core, const wp_big_kernel_constants *self, const wp_piece *piece,
                         wp_vreg *value, wp_vreg *index) {
  const wp_vmask values = wp_vmask_of(core, self->dtype, 1);
  const wp_vmask indices = wp_vmask_of(core, wp_integer_type(self->index_bytes), 1);
  if (!piece->is_first) {
    wp_vreg best, at;
    wp_vflags wins, spread;
    wp_vload_unaligned(values, &best, &self->results.values, piece->slot);
    wp_vload_unaligned(indices, &at, &self->results.indices, piece->slot);
    wp_compare_tap(values, &wins, value, &best);
    wp_vselect(values, value, &wins, value, &best);
    wp_vselect(indices, index, wp_vflags_widen(indices, &spread, values, &wins), index, &at);
  }
  wp_vstore_unaligned(values, &self->results.values, piece->slot, value, true);
  wp_vstore_unaligned(indices, &self->results.indices, piece->slot, index, true);
}

void wp_reduce_piece(wp_core *core, const wp_big_kernel_constants *self, const wp_piece *piece) {
  const wp_vmask values = wp_vmask_of(core, self->lane_type, WP_REGISTER_BYTES);
  const masks lanes = {values, wp_vmask_as(values, wp_integer_type(values.bytes))};
  const wp_vmask one = wp_vmask_of(core, lanes.positions.type, 1);
  const int64_t loaded = piece->extent[WP_D] * piece->slice_pitch;
  const int64_t registers = wp_ceil_div(loaded, values.lanes);
  wp_vreg value, index, position;
  wp_vfunction(core, "reduce_piece");
  if (loaded == 0) {
    wp_vfill(wp_vmask_as(one, self->dtype), &value, wp_lowest_bits(self->dtype));
    wp_vfill(wp_vmask_as(one, wp_integer_type(self->index_bytes)), &index, NO_POSITION);
  } else {
    accumulator winners[2];
    extend_with_lowest(core, self->dtype, piece->buffer,
                       (wp_range){loaded, registers * values.lanes - loaded});
    scan_piece(lanes, self, piece->buffer, registers, winners);
    find_position(lanes, &position, winners);
    // The winner's own bits, which widening and narrowing a NaN would not keep.
    wp_gather_values(wp_vmask_as(one, self->dtype), &value, piece->buffer, one, &position);
    find_index(one, &index, self, piece, &position);
  }
  merge_result(core, self, piece, &value, &index);
}
