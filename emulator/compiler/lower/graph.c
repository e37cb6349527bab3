#include "emulator/compiler/lower/graph.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_STEPS = 128 * WP_MAX_INSTRUCTIONS };

void wp_refuse_here(wp_graph *graph, const char *format, ...) {
  char problem[WP_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  const ir_line *line = graph->line;
  if (!line) wp_arena_fail(graph->arena, WP_INVALID_ARGUMENT, "%s", problem);
  wp_arena_fail(graph->arena, WP_INVALID_ARGUMENT, "%s:%u: %s", line->file, line->number, problem);
}

void wp_refuse_irreducible(wp_graph *graph) {
  wp_refuse_here(graph, "a jump into the middle of this loop is not supported");
}

void wp_check_count(wp_graph *graph, const char *what, size_t count, size_t limit) {
  if (count <= limit) return;
  wp_arena_fail(graph->arena, WP_TOO_LARGE, "the kernel has %zu %s; the limit is %zu", count, what, limit);
}

void wp_count_step(wp_graph *graph) {
  if (++graph->steps <= MOST_STEPS) return;
  wp_arena_fail(graph->arena, WP_TOO_LARGE,
                "the kernel is too large with every call inlined; the limit is %d instructions",
                WP_MAX_INSTRUCTIONS);
}

static wp_node *new_node(wp_graph *graph, wp_node_kind kind, wp_register_type type) {
  wp_count_step(graph);
  wp_node *node = WP_NEW(graph->arena, wp_node, 1);
  *node = (wp_node){.kind = kind, .type = type, .ones = wp_low_bits(wp_width(type))};
  return node;
}

wp_node *wp_constant_of(wp_graph *graph, wp_register_type type, uint64_t value) {
  const uint64_t key[] = {type, value & wp_low_bits(wp_width(type))};
  void **slot = wp_ir_slot(graph->arena, &graph->constants, key, sizeof key);
  if (*slot) return *slot;
  wp_node *node = *slot = new_node(graph, WP_NODE_CONSTANT, type);
  node->ones = key[1];
  return node;
}

wp_register_type wp_result_type(wp_instruction form) {
  switch (wp_result_letter(form.opcode)) {
    case '-': return WP_TYPE_COUNT;
    case 'm': return WP_TYPE_MASK;
    case 'w': return WP_TYPE_WORD;
    case 'l': return WP_TYPE_LONG;
    default: return form.type;
  }
}

wp_node *wp_append(wp_graph *graph, wp_instruction form, wp_node *a, wp_node *b, wp_node *c) {
  wp_node *node = new_node(graph, WP_NODE_INSTRUCTION, wp_result_type(form));
  node->form = form;
  node->operands[0] = a;
  node->operands[1] = b;
  node->operands[2] = c;
  node->block = graph->block;
  node->line = graph->line;
  wp_add_item(graph->arena, &graph->block->nodes, node);
  return node;
}

wp_graph_edge *wp_end_block(wp_graph *graph, wp_opcode opcode, wp_node *a, wp_node *b, wp_node *c) {
  wp_append(graph, (wp_instruction){.opcode = opcode}, a, b, c);
  wp_graph_block *block = graph->block;
  block->edge_count = wp_edge_count(opcode);
  block->edges[0] = block->edges[1] = (wp_graph_edge){.from = block};
  graph->block = NULL;
  return block->edges;
}

void wp_follow(wp_graph *graph, wp_graph_edge *edge) {
  graph->block = edge->to = WP_NEW(graph->arena, wp_graph_block, 1);
}

wp_node *wp_new_phi(wp_graph *graph, wp_graph_block *block, wp_register_type type) {
  wp_node *phi = new_node(graph, WP_NODE_PHI, type);
  phi->block = block;
  return phi;
}

wp_phi_move *wp_add_move(wp_graph *graph, wp_graph_edge *edge, wp_node *phi, wp_node *source) {
  wp_count_step(graph);
  wp_phi_move *move = WP_NEW(graph->arena, wp_phi_move, 1);
  *move = (wp_phi_move){phi, source};
  wp_add_item(graph->arena, &edge->moves, move);
  wp_add_item(graph->arena, &phi->sources, source);
  return move;
}

wp_array *wp_array_at(const wp_graph *graph, const wp_node *node) {
  uint64_t index = (node->ones >> WP_BUFFER_SHIFT) - 1;
  return wp_is_constant(node) && index < graph->arrays.count ? graph->arrays.items[index] : NULL;
}
