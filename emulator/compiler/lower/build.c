#include "emulator/compiler/lower/build.h"

static int64_t signed_value(const wp_node *constant) {
  return constant->type == WP_TYPE_WORD ? (int32_t)constant->ones : (int64_t)constant->ones;
}

// False for an instruction that is left to the machine.
static bool evaluate(wp_instruction form, const wp_node *first, const wp_node *second, uint64_t *result) {
  uint64_t a = first->ones, b = second->ones, count = b % wp_width(first->type);
  switch (form.opcode) {
    case WP_OP_ADD: *result = a + b; break;
    case WP_OP_SUB: *result = a - b; break;
    case WP_OP_MUL: *result = a * b; break;
    case WP_OP_SHL: *result = a << count; break;
    case WP_OP_LSHR: *result = a >> count; break;
    case WP_OP_ASHR: *result = (uint64_t)(signed_value(first) >> count); break;
    case WP_OP_AND: *result = a & b; break;
    case WP_OP_OR: *result = a | b; break;
    case WP_OP_XOR: *result = a ^ b; break;
    case WP_OP_SIGN_EXTEND: *result = (uint64_t)signed_value(first); break;
    case WP_OP_ZERO_EXTEND:
    case WP_OP_TRUNCATE: *result = a; break;
    case WP_OP_EQUAL: *result = (a == b) != form.mode; break;
    case WP_OP_SLESS: *result = (signed_value(first) < signed_value(second)) != form.mode; break;
    case WP_OP_ULESS: *result = (a < b) != form.mode; break;
    default: return false;
  }
  return true;
}

static uint32_t bit_length(uint64_t ones) { return ones ? 64 - (uint32_t)__builtin_clzll(ones) : 0; }
static uint32_t low_zeros(uint64_t ones) { return ones ? (uint32_t)__builtin_ctzll(ones) : 64; }
static uint64_t bits_between(uint32_t low, uint32_t high) { return wp_low_bits(high) & ~wp_low_bits(low); }

static uint64_t possible_ones(const wp_node *node) {
  if (wp_is_op(node, WP_OP_COORDINATE) && wp_coordinate_of(&node->form) == WP_THREAD_INDEX)
    return WP_MAX_LAUNCH_BOUND - 1;
  const wp_node *first = node->operands[0], *second = node->operands[1] ? node->operands[1] : first;
  if (!first) return UINT64_MAX;
  uint64_t a = first->ones, b = second->ones, count = b % wp_width(first->type);
  switch (node->form.opcode) {
    case WP_OP_ADD: return a & b ? bits_between(low_zeros(a | b), bit_length(a | b) + 1) : a | b;
    case WP_OP_SUB: return bits_between(low_zeros(a | b), 64);
    case WP_OP_MUL: return bits_between(low_zeros(a) + low_zeros(b), bit_length(a) + bit_length(b));
    case WP_OP_SHL: return wp_is_constant(second) ? a << count : bits_between(low_zeros(a), 64);
    case WP_OP_LSHR: return wp_is_constant(second) ? a >> count : wp_low_bits(bit_length(a));
    case WP_OP_UREM: return wp_low_bits(bit_length(a));
    case WP_OP_AND: return a & b;
    case WP_OP_OR:
    case WP_OP_XOR:
    case WP_OP_SMIN:
    case WP_OP_SMAX:
    case WP_OP_UMIN:
    case WP_OP_UMAX: return a | b;
    case WP_OP_SIGN_EXTEND: return (uint64_t)(int32_t)a;
    case WP_OP_ZERO_EXTEND:
    case WP_OP_TRUNCATE: return a;
    case WP_OP_FLOAT_TO_HALF:
    case WP_OP_FLOAT_TO_BFLOAT16: return UINT16_MAX;
    case WP_OP_SELECT: return b | node->operands[2]->ones;
    default: return UINT64_MAX;
  }
}

static bool commutes(wp_opcode opcode) {
  return opcode == WP_OP_ADD || opcode == WP_OP_MUL || opcode == WP_OP_AND || opcode == WP_OP_OR ||
         opcode == WP_OP_XOR || opcode == WP_OP_EQUAL;
}

wp_node *wp_build(wp_graph *graph, wp_instruction form, wp_node *a, wp_node *b, wp_node *c) {
  wp_count_step(graph);
  if (a && wp_is_constant(a)) {
    uint64_t value;
    if ((!b || wp_is_constant(b)) && evaluate(form, a, b ? b : a, &value))
      return wp_constant_of(graph, wp_result_type(form), value);
    if (commutes(form.opcode)) return wp_build(graph, form, b, a, NULL);
  }
  wp_node *simpler = a ? wp_simplify(graph, form, a, b, c) : NULL;
  if (simpler) return simpler;

  const uintptr_t key[] = {(uintptr_t)graph->block, form.opcode | form.type << 8 | form.mode << 16,
                           (uintptr_t)a, (uintptr_t)b, (uintptr_t)c};
  void **slot = wp_ir_slot(graph->arena, &graph->pure_nodes, key, sizeof key);
  if (*slot) return *slot;
  wp_node *node = wp_append(graph, form, a, b, c);
  node->ones &= possible_ones(node);
  *slot = node->ones ? node : wp_constant_of(graph, node->type, 0);
  return *slot;
}
