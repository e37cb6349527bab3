// Comparisons of values. What is known of their spans often settles them for all lanes at once.
#include "emulator/device/simt/instructions.h"

static bool is_overflow_test(wp_opcode opcode) { return opcode >= WP_OP_ADD_OVERFLOWS; }

typedef struct {
  int64_t low, high;
} bounds;

static bool find_bounds(const wp_values *values, bool is_long, wp_value value, bounds *found) {
  if (wp_is_wide(value)) return false;
  wp_word_span span;
  if (!is_long) {
    bool is_in_order = wp_signed_span(values, value, &span);
    *found = (bounds){span.low, span.high};
    return is_in_order;
  }
  span = wp_span_of(values, value.vector);
  return !__builtin_add_overflow((int64_t)value.scalar, span.low, &found->low) &&
         !__builtin_add_overflow((int64_t)value.scalar, span.high, &found->high);
}

// A sum or a product is at its extremes where its operands are.
static bool cannot_overflow(wp_opcode opcode, bool is_long, bounds x, bounds y) {
  const int64_t corners[][2] = {{x.low, y.low}, {x.low, y.high}, {x.high, y.low}, {x.high, y.high}};
  for (int i = 0; i < WP_COUNT(corners); i++) {
    if (wp_lane_overflows(opcode, wp_lane_width(is_long), (uint64_t)corners[i][0], (uint64_t)corners[i][1]))
      return false;
  }
  return true;
}

static wp_outcome order_of(wp_opcode opcode, bounds x, bounds y) {
  if (x.high < y.low) return opcode == WP_OP_EQUAL ? WP_HOLDS_NOWHERE : WP_HOLDS_EVERYWHERE;
  if (x.low > y.high || (x.low == y.high && opcode != WP_OP_EQUAL)) return WP_HOLDS_NOWHERE;
  return WP_HOLDS_IN_PLACES;
}

// A loop's counter and its limit may both differ from lane to lane, and yet lie about as far apart in each.
static wp_outcome order_by_distance(wp_batch *batch, const wp_instruction *instruction, wp_value a, bounds x,
                                    wp_value b, bounds y) {
  wp_value longs[] = {{(uint64_t)x.low - (uint64_t)a.vector->span.low, a.vector},
                      {(uint64_t)y.low - (uint64_t)b.vector->span.low, b.vector}};
  wp_value difference = wp_subtract_longs(batch, instruction, longs[0], longs[1]);
  bounds distance;
  bool is_known = find_bounds(&batch->values, true, difference, &distance);
  wp_release(&batch->values, difference);
  return is_known ? order_of(instruction->opcode, distance, (bounds){0, 0}) : WP_HOLDS_IN_PLACES;
}

static bool is_measured(wp_value value) { return !value.vector || value.vector->known.span; }

// Measuring costs about as much as comparing, so it waits until the same vectors come again.
static wp_outcome settle(wp_batch *batch, const wp_instruction *instruction, wp_value a, wp_value b) {
  const wp_opcode opcode = instruction->opcode;
  const bool is_long = instruction->type == WP_TYPE_LONG;
  wp_memo *memo = wp_memo_of(batch, instruction);
  const bool come_again = memo->compared == wp_serial_of(a) + wp_serial_of(b);
  memo->compared = wp_serial_of(a) + wp_serial_of(b);
  const bool may_measure = come_again || is_overflow_test(opcode) || (is_measured(a) && is_measured(b));
  bounds x, y;
  if (!may_measure || !find_bounds(&batch->values, is_long, a, &x) ||
      !find_bounds(&batch->values, is_long, b, &y))
    return WP_HOLDS_IN_PLACES;
  if (is_overflow_test(opcode))
    return cannot_overflow(opcode, is_long, x, y) ? WP_HOLDS_NOWHERE : WP_HOLDS_IN_PLACES;
  if (opcode == WP_OP_ULESS && (x.low < 0 || y.low < 0)) return WP_HOLDS_IN_PLACES;
  wp_outcome outcome = order_of(opcode, x, y);
  if (outcome != WP_HOLDS_IN_PLACES || !come_again || !a.vector || !b.vector) return outcome;
  return order_by_distance(batch, instruction, a, x, b, y);
}

static wp_value compare_lanes(wp_values *values, wp_opcode opcode, bool is_long, wp_value a, wp_value b,
                              uint64_t warps) {
  wp_value mask = wp_varying(wp_new_mask(values));
  wp_outcome outcome = values->loops->compare[opcode][is_long]((uint32_t *)mask.vector->words,
                                                               wp_source_of(a), wp_source_of(b), warps);
  if (outcome == WP_HOLDS_IN_PLACES) return mask;
  wp_release(values, mask);
  return wp_uniform(outcome == WP_HOLDS_EVERYWHERE);
}

// Sign extension keeps the order of words, both signed and unsigned.
static wp_value compare_longs(wp_values *values, wp_opcode opcode, wp_value a, wp_value b, uint64_t warps) {
  wp_value words[2];
  if (!is_overflow_test(opcode) && wp_as_word(values, a, &words[0]) && wp_as_word(values, b, &words[1]))
    return compare_lanes(values, opcode, false, words[0], words[1], warps);
  a = wp_as_wide(values, a, warps);
  b = wp_as_wide(values, b, warps);
  wp_value mask = compare_lanes(values, opcode, true, a, b, warps);
  wp_release(values, a);
  wp_release(values, b);
  return mask;
}

static wp_value compare(wp_batch *batch, const wp_instruction *instruction, wp_value a, wp_value b) {
  const wp_opcode opcode = instruction->opcode;
  const bool of_integers = wp_operand_letters(opcode)[0] == 'T';
  const bool is_long = of_integers && instruction->type == WP_TYPE_LONG;
  if (!a.vector && !b.vector)
    return wp_uniform(wp_lane_holds(opcode, wp_lane_width(is_long), a.scalar, b.scalar));
  const wp_outcome outcome = of_integers ? settle(batch, instruction, a, b) : WP_HOLDS_IN_PLACES;
  if (outcome != WP_HOLDS_IN_PLACES) return wp_uniform(outcome == WP_HOLDS_EVERYWHERE);
  const uint64_t warps = wp_active(batch)->warps;
  return is_long ? compare_longs(&batch->values, opcode, a, b, warps)
                 : compare_lanes(&batch->values, opcode, false, a, b, warps);
}

void wp_execute_compare(wp_batch *batch, const wp_instruction *instruction) {
  wp_value result =
      compare(batch, instruction, wp_operand_of(batch, instruction, 0), wp_operand_of(batch, instruction, 1));
  result.scalar ^= instruction->mode;  // which negates it
  wp_set_result(batch, instruction, result);
}
