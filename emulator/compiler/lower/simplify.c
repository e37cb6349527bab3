// Undoes what clang does for other machines, and what lowering an instruction at a time leaves over. A
// constant operand of an instruction that commutes is the second.
#include "emulator/compiler/lower/build.h"

enum { WORD_BITS = 32, MOST_DEPTH = 4 };

static bool has_constant(const wp_node *node, wp_opcode opcode) {
  return wp_is_op(node, opcode) && wp_is_constant(node->operands[1]);
}

static bool is_extended(const wp_node *node) {
  return wp_is_op(node, WP_OP_SIGN_EXTEND) || wp_is_op(node, WP_OP_ZERO_EXTEND);
}

// The other operand of a sum without carries, if one operand has none of these bits.
static wp_node *only_part_with(const wp_node *sum, uint64_t bits) {
  if (!wp_is_op(sum, WP_OP_ADD) || (sum->operands[0]->ones & sum->operands[1]->ones)) return NULL;
  if (!(sum->operands[0]->ones & bits)) return sum->operands[1];
  return sum->operands[1]->ones & bits ? NULL : sum->operands[0];
}

// The high word of a long whose low word is zero, from the words that it was computed from; or NULL.
static wp_node *high_word(wp_graph *graph, wp_node *node, int depth) {
  if ((uint32_t)node->ones || depth > MOST_DEPTH) return NULL;
  if (wp_is_constant(node)) return wp_constant_of(graph, WP_TYPE_WORD, node->ones >> WORD_BITS);
  wp_node *a = node->operands[0], *b = node->operands[1];
  if (has_constant(node, WP_OP_SHL) && b->ones >= WORD_BITS && b->ones < 64)
    return wp_with_constant(graph, WP_OP_SHL, wp_unary(graph, WP_OP_TRUNCATE, a), b->ones - WORD_BITS);
  bool multiplies = wp_is_op(node, WP_OP_MUL);
  if (!multiplies && !wp_is_op(node, WP_OP_ADD) && !wp_is_op(node, WP_OP_SUB)) return NULL;
  wp_node *high_a = high_word(graph, a, depth + 1), *high_b = high_word(graph, b, depth + 1);
  if (!multiplies) return high_a && high_b ? wp_binary(graph, node->form.opcode, high_a, high_b) : NULL;
  if (!high_a && !high_b) return NULL;
  return wp_binary(graph, WP_OP_MUL, high_a ? high_a : high_b,
                   wp_unary(graph, WP_OP_TRUNCATE, high_a ? b : a));
}

static wp_node *simplify_signed_shift(wp_graph *graph, wp_node *a, uint64_t count) {
  wp_node *word = a->type == WP_TYPE_LONG && count < 64 ? high_word(graph, a, 0) : NULL;
  if (!word) return NULL;
  if (count > WORD_BITS) word = wp_with_constant(graph, WP_OP_ASHR, word, count - WORD_BITS);
  wp_node *extended = wp_unary(graph, WP_OP_SIGN_EXTEND, word);
  return count < WORD_BITS ? wp_with_constant(graph, WP_OP_SHL, extended, WORD_BITS - count) : extended;
}

static wp_node *simplify_unsigned_shift(wp_graph *graph, wp_node *a, uint64_t count) {
  if (count >= wp_width(a->type)) return NULL;
  wp_node *part = only_part_with(a, ~wp_low_bits(count));
  if (part && !wp_is_op(part, WP_OP_ADD)) return wp_with_constant(graph, WP_OP_LSHR, part, count);
  bool shifts_back = wp_is_op(a, WP_OP_SHL) && wp_is_value(a->operands[1], count);
  return shifts_back && a->ones >> count == a->operands[0]->ones ? a->operands[0] : NULL;
}

static wp_node *simplify_and(wp_graph *graph, wp_node *a, uint64_t mask) {
  if (!(a->ones & ~mask)) return a;
  if (a->type != WP_TYPE_LONG || mask != UINT32_MAX) return NULL;
  return wp_unary(graph, WP_OP_ZERO_EXTEND, wp_unary(graph, WP_OP_TRUNCATE, a));
}

static wp_node *simplify_with_constant(wp_graph *graph, wp_instruction form, wp_node *a, uint64_t b) {
  switch (form.opcode) {
    case WP_OP_ADD:
    case WP_OP_XOR:
      if (b == 0) return a;
      if (!has_constant(a, form.opcode)) return NULL;
      return wp_binary(graph, form.opcode, a->operands[0],
                       wp_with_constant(graph, form.opcode, a->operands[1], b));
    case WP_OP_SUB: return wp_with_constant(graph, WP_OP_ADD, a, -b);
    case WP_OP_MUL: return b == 1 ? a : NULL;
    case WP_OP_UREM:
      return __builtin_popcountll(b) == 1 ? wp_with_constant(graph, WP_OP_AND, a, b - 1) : NULL;
    case WP_OP_AND: return simplify_and(graph, a, b);
    case WP_OP_OR:
      if (b == 0) return a;
      return a->ones & ~b ? NULL : wp_constant_of(graph, a->type, b);
    case WP_OP_SHL: return b == 0 ? a : NULL;
    case WP_OP_LSHR: return b == 0 ? a : simplify_unsigned_shift(graph, a, b);
    case WP_OP_ASHR: return b == 0 ? a : simplify_signed_shift(graph, a, b);
    case WP_OP_EQUAL:
      // A mask that became a number turns back.
      if (b || !wp_is_op(a, WP_OP_SELECT) || !wp_is_value(a->operands[1], 1) ||
          !wp_is_value(a->operands[2], 0))
        return NULL;
      return form.mode ? a->operands[0] : wp_not(graph, a->operands[0]);
    default: return NULL;
  }
}

static wp_node *simplify_truncation(wp_graph *graph, const wp_node *a) {
  if (is_extended(a)) return a->operands[0];
  wp_node *part = only_part_with(a, UINT32_MAX);
  return part && !wp_is_op(part, WP_OP_ADD) ? wp_unary(graph, WP_OP_TRUNCATE, part) : NULL;
}

static wp_node *as_min_or_max(wp_graph *graph, const wp_node *condition, wp_node *a, wp_node *b) {
  bool is_signed = wp_is_op(condition, WP_OP_SLESS);
  if (!is_signed && !wp_is_op(condition, WP_OP_ULESS)) return NULL;
  wp_node *const *compared = condition->operands;
  bool is_in_order = compared[0] == a && compared[1] == b;
  if (!is_in_order && (compared[0] != b || compared[1] != a)) return NULL;
  const bool negates = condition->form.mode;
  if (is_in_order != negates) return wp_binary(graph, is_signed ? WP_OP_SMIN : WP_OP_UMIN, a, b);
  return wp_binary(graph, is_signed ? WP_OP_SMAX : WP_OP_UMAX, a, b);
}

static wp_node *simplify_select(wp_graph *graph, wp_node *condition, wp_node *a, wp_node *b) {
  if (a == b || wp_is_constant(condition)) return condition->ones ? a : b;
  wp_node *opposite = wp_negated(condition);
  if (opposite) return wp_build_select(graph, opposite, b, a);
  if (a->type != WP_TYPE_MASK) return as_min_or_max(graph, condition, a, b);
  if (wp_is_constant(b))
    return b->ones ? wp_binary(graph, WP_OP_OR, wp_not(graph, condition), a)
                   : wp_binary(graph, WP_OP_AND, condition, a);
  if (wp_is_constant(a))
    return a->ones ? wp_binary(graph, WP_OP_OR, condition, b)
                   : wp_binary(graph, WP_OP_AND, wp_not(graph, condition), b);
  return NULL;
}

wp_node *wp_simplify(wp_graph *graph, wp_instruction form, wp_node *a, wp_node *b, wp_node *c) {
  if (form.opcode == WP_OP_SELECT) return simplify_select(graph, a, b, c);
  if (form.opcode == WP_OP_TRUNCATE) return simplify_truncation(graph, a);
  if (!b) return NULL;
  if (form.opcode == WP_OP_OR && a->type != WP_TYPE_MASK && !(a->ones & b->ones))
    return wp_binary(graph, WP_OP_ADD, a, b);
  return wp_is_constant(b) ? simplify_with_constant(graph, form, a, b->ones) : NULL;
}
