// Pools a box's windows a batch at a time: unfold each into adjacent blocks, find the maxima by a tree, turn
// each tap into its number if it could win, and find the winners by a second tree.
//
// A tap's number has a field of bits for each axis, so that it orders the taps and needs no division.
#include <limits.h>

#include "emulator/ops/pool/a2/kernels/group.h"

enum { NO_WINNER = INT16_MAX, MOST_STRIDED_TAPS = 508 };

// The work buffer has a batch's windows, and behind them either a tree's levels or the numbers and two masks.
typedef struct {
  const wp_group_box *box;
  wp_core *core;
  const wp_ub_buffer *work;
  wp_dtype value_type, number_type;
  int64_t lanes, taps;
  bool is_strided;     // a repeat of the trees is an output
  bool marks_at_once;  // and so is one of the compares and selects
  int64_t first, count;
} batch;

static int64_t bytes_of(int64_t blocks) { return blocks * WP_BLOCK_BYTES; }

// That hold the numbers from 0 to below `taps`.
static int field_bits(int64_t taps) { return taps > 1 ? 64 - __builtin_clzll((uint64_t)taps - 1) : 0; }

static void unfold(const batch *self, int64_t number) {
  const wp_group_box *box = self->box;
  const wp_window_geometry *geometry = &box->fixed->layout.geometry;
  const int64_t *taps = box->taps;
  int64_t output[WP_AXES], corner = 0;
  wp_coordinates_of(self->first + number, box->outputs, WP_AXES, output);
  for (int axis = 0; axis < WP_AXES; axis++)
    corner += output[axis] * geometry->stride[axis] * box->pitch[axis];
  const int64_t apart = taps[WP_W] > 1 ? geometry->dilation[WP_W] : 1;
  const wp_repeats work = wp_counted(self->core, self->value_type, taps[WP_W] * self->lanes);
  for (wp_turns row = wp_alike(self->core, taps[WP_D] * taps[WP_H]); wp_next(&row);) {
    const int64_t start = corner + row.turn / taps[WP_H] * geometry->dilation[WP_D] * box->pitch[WP_D] +
                          row.turn % taps[WP_H] * geometry->dilation[WP_H] * box->pitch[WP_H];
    wp_ub_copy(work, wp_dense(self->work, bytes_of(number * self->taps + row.turn * taps[WP_W])),
               (wp_ub_operand){&box->fixed->box, bytes_of(start), apart, WP_REPEAT_BLOCKS * apart});
  }
}

static wp_ub_operand moved(wp_ub_operand operand, int64_t blocks) {
  operand.at += bytes_of(blocks);
  return operand;
}

static void join_pairs(wp_repeats work, wp_ub_operand to, wp_ub_operand from, wp_voperation operation) {
  from.block_stride = 2;
  wp_ub_binary(work, to, from, operation, moved(from, 1));
}

// One level of a tree. The repeat strides of `to` and `from` are the blocks that each output has there.
static void halve(const batch *self, wp_dtype type, wp_voperation operation, wp_ub_operand to,
                  wp_ub_operand from) {
  const int64_t blocks = from.repeat_stride, pairs = blocks / 2;
  if (self->is_strided && blocks <= WP_MOST_STRIDE) {
    for (wp_turns part = wp_alike(self->core, wp_ceil_div(pairs, WP_REPEAT_BLOCKS)); wp_next(&part);) {
      const int64_t done = part.turn * WP_REPEAT_BLOCKS;
      join_pairs(
          wp_repeated(self->core, type, self->count, wp_min(pairs - done, WP_REPEAT_BLOCKS) * self->lanes),
          moved(to, done), moved(from, 2 * done), operation);
    }
  } else if (pairs > 0) {
    for (wp_turns output = wp_alike(self->core, self->count); wp_next(&output);) {
      join_pairs(
          wp_counted(self->core, type, pairs * self->lanes),
          wp_dense(to.buffer, to.at + bytes_of(output.turn * to.repeat_stride)),
          wp_strided(from.buffer, from.at + bytes_of(output.turn * blocks), 2 * (int64_t)WP_REPEAT_BLOCKS),
          operation);
    }
  }
  if (blocks % 2)
    wp_ub_copy(wp_repeated(self->core, type, self->count, self->lanes), moved(to, pairs),
               moved(from, blocks - 1));
}

// Neighbours are joined, so a maximum keeps the first of two zeros and the last of two NaNs. The levels take
// turns with two stretches of the work buffer.
static void reduce(const batch *self, wp_dtype type, wp_voperation operation, wp_ub_operand results) {
  const int64_t stretches[2] = {self->count * self->taps,
                                self->count * (self->taps + wp_ceil_div(self->taps, 2))};
  wp_ub_operand from = wp_strided(self->work, 0, self->taps);
  for (int level = 0; from.repeat_stride > 2; level++) {
    const wp_ub_operand to =
        wp_strided(self->work, bytes_of(stretches[level % 2]), wp_ceil_div(from.repeat_stride, 2));
    halve(self, type, operation, to, from);
    from = to;
  }
  halve(self, type, operation, results, from);
}

// A block for each tap, by doubling along each axis.
static void build_numbers(const batch *self, wp_ub_operand numbers) {
  const int64_t *taps = self->box->taps;
  wp_ub_copy(wp_counted(self->core, self->number_type, self->lanes), numbers, wp_scalar(0));
  int64_t blocks = 1;
  int shift = 0;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    for (int64_t done = 1; done < taps[axis]; done *= 2) {
      const int64_t count = wp_min(done, taps[axis] - done) * blocks * self->lanes;
      wp_ub_binary(wp_counted(self->core, self->number_type, count), moved(numbers, done * blocks), numbers,
                   WP_V_ADD, wp_scalar(done << shift));
    }
    blocks *= taps[axis];
    shift += field_bits(taps[axis]);
  }
}

static int64_t mask_blocks(const batch *self) {
  const int64_t bits =
      self->marks_at_once ? self->count * wp_vlanes(self->value_type) : self->taps * self->lanes;
  return wp_ceil_div(bits, CHAR_BIT * (int64_t)WP_BLOCK_BYTES);
}

// Each tap becomes its number if it equals the maximum, the number negated if it is a NaN, and else
// NO_WINNER. The box of a lone output is spent by now, and lends its room to the masks.
static void mark(const batch *self, wp_repeats values, wp_ub_operand taps, wp_ub_operand maxima,
                 wp_ub_operand numbers) {
  const wp_ub_operand is_maximum = wp_volume(self->box->outputs) == 1
                                       ? wp_dense(&self->box->fixed->box, 0)
                                       : wp_dense(self->work, numbers.at + bytes_of(self->taps));
  const wp_ub_operand is_nan = moved(is_maximum, mask_blocks(self));
  wp_repeats integers = values;
  integers.type = self->number_type;
  wp_ub_compare(values, is_maximum, taps, WP_V_EQUAL, maxima);
  wp_ub_compare(values, is_nan, taps, WP_V_NOT_EQUAL, taps);
  wp_ub_select(integers, taps, is_nan, numbers, wp_scalar(-NO_WINNER));
  wp_ub_binary(integers, taps, taps, WP_V_MULTIPLY, wp_scalar(-1));
  wp_ub_select(integers, taps, is_maximum, numbers, taps);
}

static void pool_batch(const batch *self, int64_t result) {
  const wp_group_constants *fixed = self->box->fixed;
  const int64_t lanes = self->taps * self->lanes;
  for (wp_turns output = wp_alike(self->core, self->count); wp_next(&output);) unfold(self, output.turn);
  reduce(self, self->value_type, WP_V_MAX_KEEPING, wp_strided(&fixed->values, bytes_of(result), 1));
  const wp_ub_operand numbers = wp_dense(self->work, bytes_of(self->count * self->taps));
  build_numbers(self, numbers);
  if (self->marks_at_once) {
    mark(self, wp_repeated(self->core, self->value_type, self->count, lanes),
         wp_strided(self->work, 0, self->taps), (wp_ub_operand){&fixed->values, bytes_of(result), 0, 1},
         wp_strided(self->work, numbers.at, 0));
  } else {
    for (wp_turns output = wp_alike(self->core, self->count); wp_next(&output);) {
      mark(self, wp_counted(self->core, self->value_type, lanes),
           wp_dense(self->work, bytes_of(output.turn * self->taps)),
           (wp_ub_operand){&fixed->values, bytes_of(result + output.turn), 0, 0}, numbers);
    }
  }
  reduce(self, self->number_type, WP_V_MIN, wp_strided(&fixed->indices, bytes_of(result), 1));
}

static bool fits(const batch *self) {
  const int64_t levels = self->count * (wp_ceil_div(self->taps, 2) + wp_ceil_div(self->taps, 4));
  const int64_t marks = self->taps + 2 * mask_blocks(self);
  return bytes_of(self->count * self->taps + wp_max(levels, marks)) <= self->work->bytes;
}

// The vendor's choice of batch and of trees, but for a batch that must shrink to fit.
static void choose_batch(batch *self) {
  const wp_group_constants *fixed = self->box->fixed;
  const int64_t outputs = wp_volume(self->box->outputs);
  const int cut = fixed->layout.cut_axis;
  const bool has_rows = cut == WP_D || cut == WP_H;  // whole ones, and not whole planes
  const bool has_few_taps = self->taps <= MOST_STRIDED_TAPS;
  const bool is_wide = has_rows && has_few_taps && outputs > 1 + (self->taps / 2 + 1) / 16;
  const bool takes_all = is_wide && outputs * self->taps <= fixed->layout.stored;
  self->is_strided = (cut == WP_D && takes_all) || (cut == WP_H && is_wide) || (cut == WP_W && has_few_taps);
  self->marks_at_once = has_rows && self->taps <= WP_REPEAT_BLOCKS && self->value_type == WP_FLOAT32;
  self->count = wp_min(takes_all ? outputs : self->box->outputs[WP_W], WP_MOST_REPEATS);
  while (self->count > 1 && !fits(self)) self->count--;
}

void wp_group_pool(const wp_group_box *self, int64_t first) {
  const wp_group_constants *fixed = self->fixed;
  batch each = {self,
                self->core,
                &fixed->work,
                fixed->lane_type,
                wp_integer_type(wp_dtypes[fixed->lane_type].bytes),
                fixed->layout.lanes,
                wp_volume(self->taps)};
  choose_batch(&each);
  const int64_t outputs = wp_volume(self->outputs), most = each.count;
  for (wp_turns part = wp_alike(self->core, wp_ceil_div(outputs, most)); wp_next(&part);) {
    each.first = part.turn * most;
    each.count = wp_min(outputs - each.first, most);
    pool_batch(&each, first + each.first);
  }
}

void wp_group_decode(const wp_group_box *self, wp_ub_operand distances, wp_ub_operand numbers,
                     int64_t count) {
  const wp_window_geometry *geometry = &self->fixed->layout.geometry;
  const wp_repeats work = wp_counted(self->core, WP_INT32, count);
  const wp_ub_operand term = wp_dense(&self->fixed->work, 0);
  wp_ub_binary(work, term, numbers, WP_V_MULTIPLY, wp_scalar(-1));
  wp_ub_binary(work, numbers, numbers, WP_V_MAX, term);
  wp_ub_copy(work, distances, wp_scalar(0));
  uint32_t pitch = 1;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    const int bits = field_bits(self->taps[axis]);
    wp_ub_and(work, term, numbers, wp_scalar((INT64_C(1) << bits) - 1));
    wp_ub_binary(work, term, term, WP_V_MULTIPLY, wp_scalar(pitch * geometry->dilation[axis]));
    wp_ub_binary(work, distances, distances, WP_V_ADD, term);
    wp_ub_binary(work, numbers, numbers, WP_V_SHIFT_RIGHT, wp_scalar(bits));
    pitch *= (uint32_t)geometry->input[axis];
  }
}
