// Integers of 65 to 128 bits, as pairs of longs.
#include "emulator/compiler/lower/translator.h"

typedef struct {
  wp_node *low, *high;
} pair;

static wp_node *long_constant(wp_graph *graph, uint64_t value) {
  return wp_constant_of(graph, WP_TYPE_LONG, value);
}

// An integer of any width, extended to 128 bits.
static pair to_pair(wp_graph *graph, wp_lowered integer, bool is_signed) {
  uint32_t bits = integer.type->bits;
  if (bits > 64)
    return (pair){integer.leaves[0], wp_resize(graph, integer.leaves[1], bits - 64, 64, is_signed)};
  wp_node *low = wp_resize(graph, integer.leaves[0], bits, 64, is_signed);
  return (pair){low, is_signed ? wp_with_constant(graph, WP_OP_ASHR, low, 63) : long_constant(graph, 0)};
}

static wp_lowered from_pair(wp_translator *translator, pair whole, const ir_type *type) {
  if (type->bits <= 64)
    return wp_scalar_value(translator, type, wp_narrow(translator->graph, whole.low, type->bits));
  wp_lowered value = wp_new_value(translator, type);
  value.leaves[0] = whole.low;
  value.leaves[1] = wp_narrow(translator->graph, whole.high, type->bits - 64);
  return value;
}

wp_lowered wp_wide_resize(wp_translator *translator, wp_lowered integer, const ir_type *type,
                          bool is_signed) {
  return from_pair(translator, to_pair(translator->graph, integer, is_signed), type);
}

static pair add_or_subtract(wp_graph *graph, wp_opcode opcode, pair a, pair b) {
  wp_node *low = wp_binary(graph, opcode, a.low, b.low), *high = wp_binary(graph, opcode, a.high, b.high);
  wp_node *carry = wp_resize(graph, wp_overflows(graph, opcode, false, a.low, b.low, 64), 1, 64, false);
  return (pair){low, wp_binary(graph, opcode, high, carry)};
}

static pair multiply(wp_graph *graph, pair a, pair b) {
  wp_node *high = wp_binary(graph, WP_OP_MUL_HIGH, a.low, b.low);
  high = wp_binary(graph, WP_OP_ADD, high, wp_binary(graph, WP_OP_MUL, a.low, b.high));
  high = wp_binary(graph, WP_OP_ADD, high, wp_binary(graph, WP_OP_MUL, a.high, b.low));
  return (pair){wp_binary(graph, WP_OP_MUL, a.low, b.low), high};
}

// Bits move out of the `giving` half and into the `taking` one.
static pair shift(wp_graph *graph, wp_opcode opcode, pair a, wp_node *count) {
  bool is_left = opcode == WP_OP_SHL;
  wp_opcode onward = is_left ? WP_OP_SHL : WP_OP_LSHR, backward = is_left ? WP_OP_LSHR : WP_OP_SHL;
  wp_node *giving = is_left ? a.low : a.high, *taking = is_left ? a.high : a.low;
  wp_node *passes_half = wp_is_not_zero(graph, wp_with_constant(graph, WP_OP_AND, count, 64));
  count = wp_with_constant(graph, WP_OP_AND, count, 63);
  wp_node *crossing = wp_with_constant(graph, backward, giving, 1);
  crossing = wp_binary(graph, backward, crossing, wp_with_constant(graph, WP_OP_XOR, count, 63));
  wp_node *fill =
      opcode == WP_OP_ASHR ? wp_with_constant(graph, opcode, giving, 63) : long_constant(graph, 0);
  giving = wp_binary(graph, opcode, giving, count);
  taking = wp_binary(graph, WP_OP_OR, wp_binary(graph, onward, taking, count), crossing);
  taking = wp_build_select(graph, passes_half, giving, taking);
  giving = wp_build_select(graph, passes_half, fill, giving);
  return is_left ? (pair){giving, taking} : (pair){taking, giving};
}

static pair operate(wp_graph *graph, wp_opcode opcode, pair a, pair b) {
  switch (opcode) {
    case WP_OP_ADD:
    case WP_OP_SUB: return add_or_subtract(graph, opcode, a, b);
    case WP_OP_MUL: return multiply(graph, a, b);
    case WP_OP_SHL:
    case WP_OP_LSHR:
    case WP_OP_ASHR: return shift(graph, opcode, a, b.low);
    case WP_OP_AND:
    case WP_OP_OR:
    case WP_OP_XOR:
      a.low = wp_binary(graph, opcode, a.low, b.low);
      a.high = wp_binary(graph, opcode, a.high, b.high);
      return a;
    default: wp_refuse_here(graph, "dividing integers of more than 64 bits is not supported");
  }
}

wp_lowered wp_wide_binary(wp_translator *translator, wp_opcode opcode, wp_lowered a, wp_lowered b) {
  wp_graph *graph = translator->graph;
  pair first = to_pair(graph, a, opcode == WP_OP_ASHR), second = to_pair(graph, b, false);
  return from_pair(translator, operate(graph, opcode, first, second), a.type);
}

wp_node *wp_wide_compare(wp_graph *graph, wp_opcode opcode, wp_lowered a, wp_lowered b) {
  pair first = to_pair(graph, a, opcode == WP_OP_SLESS), second = to_pair(graph, b, opcode == WP_OP_SLESS);
  wp_node *by_low = wp_binary(graph, opcode == WP_OP_SLESS ? WP_OP_ULESS : opcode, first.low, second.low);
  wp_node *by_high = wp_binary(graph, opcode, first.high, second.high);
  return wp_build_select(graph, wp_binary(graph, WP_OP_EQUAL, first.high, second.high), by_low, by_high);
}

static wp_node *is_negative(wp_graph *graph, pair a) {
  return wp_with_constant(graph, WP_OP_SLESS, a.high, 0);
}

static wp_node *either(wp_graph *graph, wp_node *a, wp_node *b) { return wp_binary(graph, WP_OP_OR, a, b); }

static pair magnitude(wp_graph *graph, pair a) {
  wp_node *sign = wp_with_constant(graph, WP_OP_ASHR, a.high, 63);
  return operate(graph, WP_OP_SUB, operate(graph, WP_OP_XOR, a, (pair){sign, sign}), (pair){sign, sign});
}

static wp_node *product_overflows(wp_graph *graph, pair a, pair b) {
  wp_node *holds = wp_is_not_zero(graph, wp_binary(graph, WP_OP_UMIN, a.high, b.high));
  holds = either(graph, holds, wp_overflows(graph, WP_OP_MUL, false, a.high, b.low, 64));
  holds = either(graph, holds, wp_overflows(graph, WP_OP_MUL, false, a.low, b.high, 64));
  wp_node *carried = wp_binary(graph, WP_OP_MUL_HIGH, a.low, b.low);
  return either(graph, holds, wp_binary(graph, WP_OP_ULESS, multiply(graph, a, b).high, carried));
}

// Whether a signed result has the wrong sign, though that is known from its operands'.
static wp_node *sign_is_wrong(wp_graph *graph, wp_opcode opcode, pair a, pair b, pair result) {
  wp_node *signs_differ = is_negative(graph, operate(graph, WP_OP_XOR, a, b));
  if (opcode == WP_OP_MUL) {
    wp_node *has_sign = wp_is_not_zero(graph, wp_binary(graph, WP_OP_OR, result.low, result.high));
    return wp_binary(graph, WP_OP_AND, has_sign,
                     wp_binary(graph, WP_OP_XOR, signs_differ, is_negative(graph, result)));
  }
  wp_node *changes = is_negative(graph, operate(graph, WP_OP_XOR, a, result));
  return wp_binary(graph, WP_OP_AND, changes,
                   opcode == WP_OP_SUB ? signs_differ : wp_not(graph, signs_differ));
}

wp_node *wp_wide_overflows(wp_translator *translator, wp_opcode opcode, bool is_signed, wp_lowered a,
                           wp_lowered b) {
  wp_graph *graph = translator->graph;
  if (!is_signed && opcode != WP_OP_MUL) {
    wp_lowered result = wp_wide_binary(translator, opcode, a, b);
    return opcode == WP_OP_ADD ? wp_wide_compare(graph, WP_OP_ULESS, result, a)
                               : wp_wide_compare(graph, WP_OP_ULESS, a, b);
  }
  // At the top of 128 bits, an integer overflows just when they do.
  wp_node *spare = long_constant(graph, 128 - a.type->bits);
  pair first = shift(graph, WP_OP_SHL, to_pair(graph, a, false), spare);
  pair second = to_pair(graph, b, is_signed);
  if (!is_signed) return product_overflows(graph, first, second);
  if (opcode != WP_OP_MUL) second = shift(graph, WP_OP_SHL, second, spare);
  wp_node *holds = sign_is_wrong(graph, opcode, first, second, operate(graph, opcode, first, second));
  if (opcode != WP_OP_MUL) return holds;
  first = magnitude(graph, first);
  return either(graph, holds, product_overflows(graph, first, magnitude(graph, second)));
}
