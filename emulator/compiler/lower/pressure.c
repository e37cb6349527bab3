// Counts the 32-bit registers that a thread of each SIMT call needs: the most values that are live at once
// and may differ between threads. What all threads share is taken to lie outside their registers.
#include "emulator/base/numbers.h"
#include "emulator/compiler/lower/passes.h"

static bool may_vary(const wp_node *node) {
  if (wp_is_op(node, WP_OP_COORDINATE)) return wp_coordinate_of(&node->form) == WP_THREAD_INDEX;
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

static void mark_block(const wp_graph_block *block, int *changes) {
  WP_EACH(wp_node, node, block->nodes) {
    if (may_vary(node)) mark_varying(node, changes);
  }
  for (int edge = 0; edge < block->edge_count; edge++) {
    WP_EACH(const wp_phi_move, move, block->edges[edge].moves) { mark_varying(move->phi, changes); }
  }
}

void wp_count_thread_registers(wp_graph *graph) {
  int *changes = WP_NEW(graph->arena, int, graph->instruction_count);
  bool is_in_call = false;
  WP_EACH(const wp_graph_block, block, graph->blocks) {
    if (wp_is_op(wp_terminator(block), WP_OP_JOIN)) is_in_call = false;
    if (is_in_call) mark_block(block, changes);
    if (wp_is_op(wp_terminator(block), WP_OP_FORK)) is_in_call = true;
  }
  wp_node *fork = NULL;
  int live = 0;
  WP_EACH(const wp_graph_block, block, graph->blocks) {
    WP_EACH(wp_node, node, block->nodes) {
      live += *changes++;
      if (fork) fork->form.number = (uint8_t)wp_clamp(live, fork->form.number, UINT8_MAX);
      if (wp_is_op(node, WP_OP_FORK)) fork = node;
    }
  }
}
