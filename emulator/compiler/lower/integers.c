#include "emulator/compiler/lower/integers.h"

wp_node *wp_widen(wp_graph *graph, wp_node *integer, uint32_t bits, bool is_signed) {
  if (bits == 1) {
    return wp_build_select(graph, integer, wp_constant_of(graph, WP_TYPE_WORD, is_signed ? UINT32_MAX : 1),
                           wp_constant_of(graph, WP_TYPE_WORD, 0));
  }
  if (!is_signed || !(integer->ones >> (bits - 1))) return integer;
  uint32_t spare = wp_width(integer->type) - bits;
  return wp_with_constant(graph, WP_OP_ASHR, wp_with_constant(graph, WP_OP_SHL, integer, spare), spare);
}

wp_node *wp_narrow(wp_graph *graph, wp_node *whole, uint32_t bits) {
  if (whole->type == WP_TYPE_LONG && bits <= 32) whole = wp_unary(graph, WP_OP_TRUNCATE, whole);
  wp_node *low = wp_with_constant(graph, WP_OP_AND, whole, wp_low_bits(bits));
  return bits == 1 ? wp_is_not_zero(graph, low) : low;
}

wp_node *wp_resize(wp_graph *graph, wp_node *integer, uint32_t from_bits, uint32_t to_bits, bool is_signed) {
  if (from_bits == to_bits) return integer;
  wp_node *whole = wp_widen(graph, integer, from_bits, is_signed && to_bits > from_bits);
  if (from_bits <= 32 && to_bits > 32)
    whole = wp_unary(graph, is_signed ? WP_OP_SIGN_EXTEND : WP_OP_ZERO_EXTEND, whole);
  return wp_narrow(graph, whole, to_bits);
}

wp_node *wp_integer_binary(wp_graph *graph, wp_opcode opcode, wp_node *a, wp_node *b, uint32_t bits) {
  if (opcode == WP_OP_AND || opcode == WP_OP_OR || opcode == WP_OP_XOR) return wp_binary(graph, opcode, a, b);
  bool is_signed =
      opcode == WP_OP_SDIV || opcode == WP_OP_SREM || opcode == WP_OP_SMIN || opcode == WP_OP_SMAX;
  a = wp_widen(graph, a, bits, is_signed || opcode == WP_OP_ASHR);
  b = wp_widen(graph, b, bits, is_signed);
  return wp_narrow(graph, wp_binary(graph, opcode, a, b), bits);
}

wp_node *wp_integer_compare(wp_graph *graph, wp_opcode opcode, bool negates, wp_node *a, wp_node *b,
                            uint32_t bits) {
  a = wp_widen(graph, a, bits, opcode == WP_OP_SLESS);
  b = wp_widen(graph, b, bits, opcode == WP_OP_SLESS);
  return wp_build_compare(graph, opcode, negates, a, b);
}

// At the top of its register, an integer overflows just when the register does.
static wp_node *at_top(wp_graph *graph, wp_node *integer, uint32_t bits) {
  wp_node *whole = wp_widen(graph, integer, bits, false);
  return wp_with_constant(graph, WP_OP_SHL, whole, wp_width(whole->type) - bits);
}

wp_node *wp_overflows(wp_graph *graph, wp_opcode opcode, bool is_signed, wp_node *a, wp_node *b,
                      uint32_t bits) {
  if (opcode == WP_OP_MUL) {
    a = at_top(graph, a, bits);
    b = wp_widen(graph, b, bits, is_signed);
    if (is_signed) return wp_binary(graph, WP_OP_MUL_OVERFLOWS, a, b);
    return wp_is_not_zero(graph, wp_binary(graph, WP_OP_MUL_HIGH, a, b));
  }
  if (is_signed) {
    a = at_top(graph, a, bits);
    b = at_top(graph, b, bits);
    return wp_binary(graph, opcode == WP_OP_ADD ? WP_OP_ADD_OVERFLOWS : WP_OP_SUB_OVERFLOWS, a, b);
  }
  if (opcode == WP_OP_SUB) return wp_integer_compare(graph, WP_OP_ULESS, false, a, b, bits);
  return wp_integer_compare(graph, WP_OP_ULESS, false, wp_integer_binary(graph, opcode, a, b, bits), a, bits);
}
