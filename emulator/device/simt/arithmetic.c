// Lane operations on values. Each tries to leave the lanes alone, then to work on words, and only then on
// longs.
#include "emulator/device/simt/checks/checks.h"
#include "emulator/device/simt/instructions.h"

// One instruction under way.
typedef struct {
  wp_values *values;
  wp_memo *memo;
  uint64_t warps;
} context;

// Returns the remembered result with a new reference, or NULL. Sets *keeps if the next is worth remembering.
static wp_vector *recall(const context *self, wp_opcode opcode, bool is_long, wp_value a, wp_value b,
                         bool *keeps) {
  wp_memo *memo = self->memo;
  bool repeats = memo->serials[0] == wp_serial_of(a) && memo->serials[1] == wp_serial_of(b) &&
                 memo->scalars[0] == a.scalar && memo->scalars[1] == b.scalar && memo->opcode == opcode &&
                 memo->is_long == is_long;
  wp_vector *result = memo->result;
  if (repeats && result && !(self->warps & ~result->warps)) {
    memo->has_paid = true;
    result->references++;
    return result;
  }
  if (result) self->values->keepsakes--;
  wp_release(self->values, wp_varying(result));
  *keeps = (repeats || memo->has_paid) && self->values->keepsakes < WP_MAX_KEEPSAKES;
  *memo = (wp_memo){.serials = {wp_serial_of(a), wp_serial_of(b)},
                    .scalars = {a.scalar, b.scalar},
                    .compared = memo->compared,
                    .opcode = (uint8_t)opcode,
                    .is_long = is_long};
  return NULL;
}

static wp_vector *remember(const context *self, bool keeps, wp_vector *result) {
  if (!keeps) return result;
  self->memo->result = result;
  self->values->keepsakes++;
  result->references++;
  return result;
}

static bool gives_long(wp_opcode opcode, bool is_long) {
  char letter = wp_result_letter(opcode);
  return letter == 'l' || (letter != 'w' && is_long);
}

// A result that is kept also covers the few warps that sit out this turn, as at a padded edge, since the next
// turn may want them.
static uint64_t warps_to_keep(const context *self, wp_value a, wp_value b) {
  uint64_t all = (a.vector ? a.vector->warps : UINT64_MAX) & (b.vector ? b.vector->warps : UINT64_MAX);
  if (!(all & ~self->warps)) return self->warps;
  return __builtin_popcountll(all) <= 4 * __builtin_popcountll(self->warps) ? all | self->warps : self->warps;
}

// The loop over lanes. Operands that are longs must be wide or uniform.
static wp_vector *compute(const context *self, wp_opcode opcode, bool is_long, wp_value a, wp_value b) {
  bool keeps = false;
  wp_vector *result = recall(self, opcode, is_long, a, b, &keeps);
  if (result) return result;
  const uint64_t warps = keeps ? warps_to_keep(self, a, b) : self->warps;
  result = wp_new_vector(self->values, gives_long(opcode, is_long), warps);
  self->values->loops->compute[opcode][is_long](result->words, wp_source_of(a), wp_source_of(b), warps);
  return remember(self, keeps, result);
}

static wp_value compute_longs(const context *self, wp_opcode opcode, wp_value a, wp_value b) {
  a = wp_as_wide(self->values, a, self->warps);
  b = wp_as_wide(self->values, b, self->warps);
  wp_vector *result = compute(self, opcode, true, a, b);
  wp_release(self->values, a);
  wp_release(self->values, b);
  return wp_varying(result);
}

// A narrow long, as its least lane and a word that runs from 0 to `width`.
typedef struct {
  wp_value least, rest;
  int64_t width;
} parted;

static parted part(const context *self, wp_value value) {
  const wp_word_span span = wp_span_of(self->values, value.vector);
  return (parted){
      {value.scalar + (uint64_t)span.low}, {-(uint32_t)span.low, value.vector}, wp_width_of(span)};
}

// Saves measuring a result whose extremes are those of the operand's own lanes.
static wp_vector *with_span(wp_vector *result, const wp_vector *operand, int32_t one_end, int32_t other_end) {
  if (result->warps != operand->warps) return result;
  result->span = (wp_word_span){(int32_t)wp_min(one_end, other_end), (int32_t)wp_max(one_end, other_end)};
  result->known.span = true;
  return result;
}

static wp_value lanes_of(wp_value value) { return wp_varying(value.vector); }

static uint64_t sum_of_scalars(wp_opcode opcode, wp_value a, wp_value b) {
  return opcode == WP_OP_ADD ? a.scalar + b.scalar : a.scalar - b.scalar;
}

// Or subtracts.
static wp_value add(const context *self, wp_opcode opcode, bool is_long, wp_value a, wp_value b) {
  const uint64_t scalar = sum_of_scalars(opcode, a, b);
  if (!b.vector) return wp_retain((wp_value){scalar, a.vector});
  if (!is_long) return (wp_value){scalar, compute(self, opcode, false, lanes_of(a), lanes_of(b))};
  if (!wp_is_wide(a) && !wp_is_wide(b)) {
    const parted x = part(self, a), y = part(self, b);
    if (x.width + y.width <= INT32_MAX)
      return (wp_value){sum_of_scalars(opcode, x.least, y.least),
                        compute(self, opcode, false, x.rest, y.rest)};
  }
  return (wp_value){scalar, compute_longs(self, opcode, lanes_of(a), lanes_of(b)).vector};
}

static wp_value scale(const context *self, bool is_long, wp_value a, uint64_t factor) {
  if (factor <= 1) return factor ? wp_retain(a) : wp_uniform(0);
  if (!is_long)
    return (wp_value){a.scalar * factor, compute(self, WP_OP_MUL, false, lanes_of(a), wp_uniform(factor))};
  if (!wp_is_wide(a)) {
    const parted x = part(self, a);
    int32_t product = 0;
    if (!__builtin_mul_overflow(x.width, (int64_t)factor, &product)) {
      wp_vector *lanes = compute(self, WP_OP_MUL, false, x.rest, wp_uniform((uint32_t)factor));
      return (wp_value){x.least.scalar * factor, with_span(lanes, a.vector, 0, product)};
    }
  }
  return (wp_value){a.scalar * factor,
                    compute_longs(self, WP_OP_MUL, lanes_of(a), wp_uniform(factor)).vector};
}

static wp_value extend(const context *self, wp_opcode opcode, wp_value word) {
  wp_word_span span = wp_span_of(self->values, word.vector);
  int64_t least = (uint32_t)((uint32_t)word.scalar + (uint32_t)span.low);
  if (opcode == WP_OP_SIGN_EXTEND) least = (int32_t)least;
  if (least + wp_width_of(span) <= (opcode == WP_OP_SIGN_EXTEND ? INT32_MAX : (int64_t)UINT32_MAX))
    return wp_retain((wp_value){(uint64_t)(least - span.low), word.vector});
  // Some lanes wrap, so each needs its own sum. An unsigned word less 2^31 is a signed one.
  uint64_t bias = opcode == WP_OP_SIGN_EXTEND ? 0 : UINT64_C(1) << 31;
  return (wp_value){bias, compute(self, WP_OP_ADD, false, word, wp_uniform(bias))};
}

static bool is_division(wp_opcode opcode) { return opcode >= WP_OP_SDIV && opcode <= WP_OP_UREM; }

static bool is_natural(const context *self, wp_value word) {
  wp_word_span span;
  return wp_signed_span(self->values, word, &span) && span.low >= 0;
}

// Of natural numbers, by a positive one.
static wp_vector *divide(const context *self, wp_opcode opcode, wp_value dividend, wp_value divisor) {
  bool keeps = false;
  wp_vector *result = recall(self, opcode, false, dividend, divisor, &keeps);
  if (result) return result;
  result = wp_new_vector(self->values, false, self->warps);
  wp_divider divider = wp_divider_for(divisor.scalar, 32);
  const bool for_remainder = opcode == WP_OP_SREM || opcode == WP_OP_UREM;
  self->values->loops->divide((uint32_t *)result->words, wp_source_of(dividend), &divider, for_remainder,
                              self->warps);
  wp_word_span span;
  if (!for_remainder && wp_signed_span(self->values, dividend, &span))
    with_span(result, dividend.vector, span.low / (int32_t)divisor.scalar,
              span.high / (int32_t)divisor.scalar);
  return remember(self, keeps, result);
}

static wp_value on_words(const context *self, wp_opcode opcode, wp_value a, wp_value b) {
  bool by_multiplying = is_division(opcode) && !b.vector && (int32_t)b.scalar > 0 && is_natural(self, a);
  return wp_varying(by_multiplying ? divide(self, opcode, a, b) : compute(self, opcode, false, a, b));
}

static int64_t magnitude_of(const context *self, wp_value word) {
  wp_word_span span;
  wp_signed_span(self->values, word, &span);
  return wp_max(-(int64_t)span.low, span.high);
}

// Whether the operation on these signed words, sign-extended, is that on the longs which they stand for.
static bool narrows(const context *self, wp_opcode opcode, wp_value a, wp_value b) {
  switch (opcode) {
    case WP_OP_MUL: return magnitude_of(self, a) * magnitude_of(self, b) <= INT32_MAX;
    case WP_OP_SDIV:
    case WP_OP_SREM: return magnitude_of(self, a) <= INT32_MAX;
    case WP_OP_UDIV:
    case WP_OP_UREM: return is_natural(self, a) && is_natural(self, b);
    case WP_OP_LSHR: return !b.vector && b.scalar < 32 && is_natural(self, a);
    case WP_OP_ASHR: return !b.vector && b.scalar < 32;
    case WP_OP_SIGNED_TO_FLOAT: return true;
    case WP_OP_UNSIGNED_TO_FLOAT: return is_natural(self, a);
    default: return opcode >= WP_OP_SMIN && opcode <= WP_OP_XOR;  // minima, maxima and logic
  }
}

static wp_value on_longs(const context *self, wp_opcode opcode, wp_value a, wp_value b) {
  wp_value words[2];
  if (wp_as_word(self->values, a, &words[0]) && wp_as_word(self->values, b, &words[1]) &&
      narrows(self, opcode, words[0], words[1])) {
    return on_words(self, opcode, words[0], words[1]);
  }
  return compute_longs(self, opcode, a, b);
}

static wp_value on_lanes(const context *self, wp_opcode opcode, bool is_long, wp_value a, wp_value b) {
  switch (opcode) {
    case WP_OP_ADD:
    case WP_OP_SUB: return add(self, opcode, is_long, a, b);
    case WP_OP_MUL:
      if (!a.vector) return scale(self, is_long, b, a.scalar);
      if (!b.vector) return scale(self, is_long, a, b.scalar);
      break;
    case WP_OP_SHL:
      if (!b.vector)
        return scale(self, is_long, a, wp_lane_shift(WP_OP_SHL, 1, b.scalar, wp_lane_width(is_long)));
      break;
    case WP_OP_SIGN_EXTEND:
    case WP_OP_ZERO_EXTEND: return extend(self, opcode, a);
    case WP_OP_TRUNCATE: return wp_is_wide(a) ? wp_varying(compute(self, opcode, false, a, b)) : wp_retain(a);
    default: break;
  }
  if (wp_operand_letters(opcode)[0] == 'w') return wp_varying(compute(self, opcode, is_long, a, b));
  return is_long ? on_longs(self, opcode, a, b) : on_words(self, opcode, a, b);
}

static context context_of(wp_batch *batch, const wp_instruction *instruction) {
  return (context){&batch->values, wp_memo_of(batch, instruction), wp_active(batch)->warps};
}

wp_value wp_subtract_longs(wp_batch *batch, const wp_instruction *instruction, wp_value a, wp_value b) {
  const context self = context_of(batch, instruction);
  return add(&self, WP_OP_SUB, true, a, b);
}

static wp_value optional_operand(const wp_batch *batch, const wp_instruction *instruction, int operand) {
  return instruction->operands[operand] == WP_NO_REGISTER ? wp_uniform(0)
                                                          : wp_operand_of(batch, instruction, operand);
}

void wp_execute_lanes(wp_batch *batch, const wp_instruction *instruction) {
  const wp_opcode opcode = instruction->opcode;
  const bool is_long = instruction->type == WP_TYPE_LONG;
  const context self = context_of(batch, instruction);
  wp_value a = wp_operand_of(batch, instruction, 0);
  wp_value b = optional_operand(batch, instruction, 1);
  wp_value c = optional_operand(batch, instruction, 2);
  if (batch->tally && is_division(opcode) && !wp_check_division(batch, instruction)) return;
  wp_value result;
  if (!a.vector && !b.vector && !c.vector) {
    result = wp_uniform(wp_lane_result(opcode, wp_lane_width(is_long), a.scalar, b.scalar, c.scalar));
  } else if (opcode == WP_OP_FMA) {
    result = wp_varying(wp_new_vector(self.values, false, self.warps));
    wp_lane_source sources[] = {wp_source_of(a), wp_source_of(b), wp_source_of(c)};
    self.values->loops->multiply_add((uint32_t *)result.vector->words, sources, self.warps);
  } else {
    result = on_lanes(&self, opcode, is_long, a, b);
  }
  if (!gives_long(opcode, is_long)) result.scalar = (uint32_t)result.scalar;
  wp_set_result(batch, instruction, result);
}

// Half of a typical loop is sums with a uniform value, and arithmetic on floats. These two take them straight
// there.
void wp_execute_add(wp_batch *batch, const wp_instruction *instruction) {
  wp_value a = wp_operand_of(batch, instruction, 0);
  wp_value b = wp_operand_of(batch, instruction, 1);
  if (a.vector && b.vector) {
    wp_execute_lanes(batch, instruction);
    return;
  }
  uint64_t sum = wp_unsigned_of(a.scalar + b.scalar, wp_lane_width(instruction->type == WP_TYPE_LONG));
  wp_set_result(batch, instruction, wp_retain((wp_value){sum, a.vector ? a.vector : b.vector}));
}

// Words for the result: its register's own, if nothing else uses them. A loop that updates a value in place
// keeps fewer vectors in the host's cache. They may be an operand's, so each lane must read only its own.
static wp_vector *words_for_result(wp_batch *batch, const wp_instruction *instruction) {
  const uint64_t warps = wp_active(batch)->warps;
  wp_vector *own = batch->strand->registers[instruction->result].vector;
  if (!own || own->references > 1) return wp_new_vector(&batch->values, false, warps);
  wp_drop_windows(&batch->values, own);
  wp_renew(&batch->values, own, warps);
  own->references++;
  return own;
}

void wp_execute_floats(wp_batch *batch, const wp_instruction *instruction) {
  wp_value a = wp_operand_of(batch, instruction, 0);
  wp_value b = wp_operand_of(batch, instruction, 1);
  if (!a.vector && !b.vector) {
    wp_execute_lanes(batch, instruction);
    return;
  }
  wp_vector *result = words_for_result(batch, instruction);
  batch->values.loops->compute[instruction->opcode][0](result->words, wp_source_of(a), wp_source_of(b),
                                                       result->warps);
  wp_set_result(batch, instruction, wp_varying(result));
}

// `condition` chooses between the other two.
static wp_value select_value(wp_batch *batch, const wp_instruction *instruction, wp_value condition,
                             wp_value chosen, wp_value other) {
  if (!condition.vector) return wp_retain(condition.scalar ? chosen : other);
  if (chosen.vector == other.vector && chosen.scalar == other.scalar) return wp_retain(chosen);
  const uint32_t *bits = wp_bits_of(condition);
  wp_value if_set = condition.scalar ? other : chosen;
  wp_value if_clear = condition.scalar ? chosen : other;
  if (instruction->type != WP_TYPE_WORD)
    return wp_choose(&batch->values, instruction->type, bits, if_set, if_clear, wp_active(batch)->warps);
  wp_vector *result = words_for_result(batch, instruction);
  batch->values.loops->select[0](result->words, bits, wp_source_of(if_set), wp_source_of(if_clear),
                                 result->warps);
  return wp_varying(result);
}

void wp_execute_select(wp_batch *batch, const wp_instruction *instruction) {
  wp_set_result(batch, instruction,
                select_value(batch, instruction, wp_operand_of(batch, instruction, 0),
                             wp_operand_of(batch, instruction, 1), wp_operand_of(batch, instruction, 2)));
}

// On masks, each of these is a choice between two that are at hand.
void wp_execute_logic(wp_batch *batch, const wp_instruction *instruction) {
  if (instruction->type != WP_TYPE_MASK) {
    wp_execute_lanes(batch, instruction);
    return;
  }
  // A uniform one makes the choice for nothing.
  const bool swaps = wp_operand_of(batch, instruction, 0).vector != NULL;
  wp_value a = wp_operand_of(batch, instruction, swaps ? 1 : 0);
  wp_value b = wp_operand_of(batch, instruction, swaps ? 0 : 1);
  wp_value if_true = instruction->opcode == WP_OP_OR ? wp_uniform(1) : b;
  wp_value if_false = instruction->opcode == WP_OP_AND ? wp_uniform(0) : b;
  if (instruction->opcode == WP_OP_XOR) if_true.scalar ^= 1;
  wp_set_result(batch, instruction, select_value(batch, instruction, a, if_true, if_false));
}

#define MATH_FUNCTION(name) [WP_MATH_##name] = (name),

static uint32_t math_of(wp_math_function function, uint64_t a, uint64_t b) {
  static float (*const unary[WP_MATH_COUNT])(float) = {WP_UNARY_MATH(MATH_FUNCTION)};
  static float (*const binary[WP_MATH_COUNT])(float, float) = {WP_BINARY_MATH(MATH_FUNCTION)};
  return wp_float_bits(unary[function] ? unary[function](wp_float_of(a))
                                       : binary[function](wp_float_of(a), wp_float_of(b)));
}

// The C library's own functions, lane by lane, so that every instruction set gives the same bits.
void wp_execute_math(wp_batch *batch, const wp_instruction *instruction) {
  wp_value a = wp_operand_of(batch, instruction, 0);
  wp_value b = wp_operand_of(batch, instruction, 1);
  if (!a.vector && !b.vector) {
    wp_set_result(batch, instruction, wp_uniform(math_of(instruction->mode, a.scalar, b.scalar)));
    return;
  }
  const wp_lanes *active = wp_active(batch);
  wp_vector *result = wp_new_vector(&batch->values, false, active->warps);
  for (wp_lane_walk walk = wp_walk(active, active->warps); wp_next_lane(&walk);) {
    result->words[walk.lane] = (int32_t)math_of(instruction->mode, wp_lane_of(a, WP_TYPE_WORD, walk.lane),
                                                wp_lane_of(b, WP_TYPE_WORD, walk.lane));
  }
  wp_set_result(batch, instruction, wp_varying(result));
}
