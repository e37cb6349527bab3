// Adds pure instructions, but only if no constant, operand or earlier instruction in the block will do.
#pragma once

#include "emulator/compiler/lower/graph.h"

wp_node *wp_build(wp_graph *graph, wp_instruction form, wp_node *a, wp_node *b, wp_node *c);

// A node with the value of this instruction that costs less, or NULL.
wp_node *wp_simplify(wp_graph *graph, wp_instruction form, wp_node *a, wp_node *b, wp_node *c);

// The instruction's type is its first operand's.
static inline wp_node *wp_binary(wp_graph *graph, wp_opcode opcode, wp_node *a, wp_node *b) {
  return wp_build(graph, (wp_instruction){.opcode = opcode, .type = a->type}, a, b, NULL);
}

static inline wp_node *wp_unary(wp_graph *graph, wp_opcode opcode, wp_node *a) {
  return wp_binary(graph, opcode, a, NULL);
}

static inline wp_node *wp_with_constant(wp_graph *graph, wp_opcode opcode, wp_node *a, uint64_t b) {
  return wp_binary(graph, opcode, a, wp_constant_of(graph, a->type, b));
}

static inline wp_node *wp_not(wp_graph *graph, wp_node *a) {
  return wp_with_constant(graph, WP_OP_XOR, a, UINT64_MAX);
}

static inline wp_node *wp_build_compare(wp_graph *graph, wp_opcode opcode, bool negates, wp_node *a,
                                        wp_node *b) {
  return wp_build(graph, (wp_instruction){.opcode = opcode, .type = a->type, .mode = negates}, a, b, NULL);
}

static inline wp_node *wp_is_not_zero(wp_graph *graph, wp_node *a) {
  return wp_build_compare(graph, WP_OP_EQUAL, true, a, wp_constant_of(graph, a->type, 0));
}

static inline wp_node *wp_build_select(wp_graph *graph, wp_node *condition, wp_node *a, wp_node *b) {
  return wp_build(graph, (wp_instruction){.opcode = WP_OP_SELECT, .type = a->type}, condition, a, b);
}

// What `mask` is the negation of, or NULL.
static inline wp_node *wp_negated(const wp_node *mask) {
  return wp_is_op(mask, WP_OP_XOR) && wp_is_value(mask->operands[1], 1) ? mask->operands[0] : NULL;
}
