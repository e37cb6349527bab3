// Counts the 32-bit registers that a thread of each SIMT call needs: the most values that are live at once
// and may differ between threads. What all threads share is taken to lie outside their registers.
#include "emulator/base/numbers.h"
#include "emulator/compiler/lower/passes.h"

static bool may_vary(const wp_node *node) {
  if (wp_is_op(node, WP_OP_COORDINATE)) return node->form.mode / 3 == WP_THREAD_INDEX;
  for (size_t i = 0; i < wp_input_count(node); i++) {
    if (wp_input(node, i)->varies) return true;
  }
  return wp_is_op(node, WP_OP_ATOMIC);
}

// `changes` has, for each instruction, the words that start to live there, less those that end.
static void mark_varying(wp_node *value, int *changes) {
  if (value->varies || !value->has_range) return;
  value->varies = true;
  const int words = (int)wp_width(value->type) / 32;
  changes[value->start] += words;
  changes[value->end] -= words;
}

static void mark_block(const wp_block *block, int *changes) {
  for (size_t i = 0; i < block->nodes.count; i++) {
    if (may_vary(block->nodes.items[i])) mark_varying(block->nodes.items[i], changes);
  }
  for (const wp_graph_edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
    for (size_t i = 0; i < edge->moves.count; i++)
      mark_varying(((wp_phi_move *)edge->moves.items[i])->phi, changes);
  }
}

void wp_count_thread_registers(wp_graph *graph) {
  size_t instruction_count = 0;
  for (size_t i = 0; i < graph->blocks.count; i++)
    instruction_count += ((const wp_block *)graph->blocks.items[i])->nodes.count;
  int *changes = WP_NEW(graph->arena, int, instruction_count);
  bool is_in_call = false;
  for (size_t i = 0; i < graph->blocks.count; i++) {
    const wp_block *block = graph->blocks.items[i];
    is_in_call &= !wp_is_op(wp_terminator(block), WP_OP_JOIN);
    if (is_in_call) mark_block(block, changes);
    is_in_call |= wp_is_op(wp_terminator(block), WP_OP_FORK);
  }
  wp_node *fork = NULL;
  int live = 0;
  for (size_t i = 0; i < graph->blocks.count; i++) {
    const wp_block *block = graph->blocks.items[i];
    for (size_t j = 0; j < block->nodes.count; j++) {
      live += *changes++;
      if (fork) fork->form.number = (uint8_t)wp_clamp(live, fork->form.number, UINT8_MAX);
    }
    if (wp_is_op(wp_terminator(block), WP_OP_FORK)) fork = wp_terminator(block);
  }
}
