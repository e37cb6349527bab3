// Comparisons of values. What is known of their spans often settles them for all lanes at once.
#include "emulator/device/simt/instructions.h"
#include "emulator/device/simt/lane.h"

static bool is_overflow_test(wp_opcode opcode) { return opcode >= WP_OP_ADD_OVERFLOWS; }

typedef struct {
  int64_t low, high;
} bounds;

// Measuring costs about as much as comparing, so it is left to the tests whose operands tend to come again.
static bool find_bounds(const wp_values *values, wp_opcode opcode, bool is_long, wp_value value,
                        bounds *found) {
  if (wp_is_wide(value) || (value.vector && !value.vector->known.span && !is_overflow_test(opcode)))
    return false;
  wp_span span;
  if (!is_long) {
    bool is_in_order = wp_signed_span(values, value, &span);
    *found = (bounds){span.low, span.high};
    return is_in_order;
  }
  span = wp_span_of(values, value.vector);
  return !__builtin_add_overflow((int64_t)value.scalar, span.low, &found->low) &&
         !__builtin_add_overflow((int64_t)value.scalar, span.high, &found->high);
}

// Each of these tests is at its extremes where its operands are.
static bool settle(const wp_values *values, wp_opcode opcode, bool is_long, wp_value a, wp_value b,
                   bool *holds) {
  bounds x;
  bounds y;
  if (!find_bounds(values, opcode, is_long, a, &x) || !find_bounds(values, opcode, is_long, b, &y))
    return false;
  *holds = false;
  if (is_overflow_test(opcode)) {
    for (int corner = 0; corner < 4; corner++) {
      if (wp_lane_overflows(opcode, is_long ? 64 : 32, (uint64_t)(corner & 1 ? x.high : x.low),
                            (uint64_t)(corner & 2 ? y.high : y.low)))
        return false;
    }
    return true;
  }
  if (opcode == WP_OP_EQUAL) return x.high < y.low || y.high < x.low;
  if (opcode == WP_OP_ULESS && (x.low < 0 || y.low < 0)) return false;
  *holds = x.high < y.low;
  return *holds || x.low >= y.high;
}

static wp_value compare_lanes(wp_values *values, wp_opcode opcode, bool is_long, wp_value a, wp_value b,
                              uint64_t warps) {
  wp_value mask = {0, wp_new_mask(values)};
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

void wp_execute_compare(wp_batch *batch, const wp_instruction *instruction) {
  const wp_opcode opcode = instruction->opcode;
  const bool of_integers = wp_opcodes[opcode].signature[2] == 'T';
  const bool is_long = of_integers && instruction->type == WP_TYPE_LONG;
  wp_value a = wp_operand(batch, instruction, 0);
  wp_value b = wp_operand(batch, instruction, 1);
  const uint64_t warps = wp_active(batch)->warps;
  wp_value result;
  bool holds = false;
  if (!a.vector && !b.vector) {
    result = wp_uniform(wp_lane_holds(opcode, is_long ? 64 : 32, a.scalar, b.scalar));
  } else if (of_integers && settle(&batch->values, opcode, is_long, a, b, &holds)) {
    result = wp_uniform(holds);
  } else {
    result = is_long ? compare_longs(&batch->values, opcode, a, b, warps)
                     : compare_lanes(&batch->values, opcode, false, a, b, warps);
  }
  result.scalar ^= instruction->mode;
  wp_set_result(batch, instruction, result);
}
