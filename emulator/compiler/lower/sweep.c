#include "emulator/compiler/lower/passes.h"

static bool has_effect(const wp_node *node) {
  wp_opcode opcode = node->form.opcode;
  if (opcode == WP_OP_LOAD) return node->form.mode == WP_LOAD_VOLATILE;
  return !wp_is_pure(opcode) && opcode != WP_OP_BALLOT && opcode != WP_OP_SHUFFLE && opcode != WP_OP_REDUCE;
}

static void keep(wp_graph *graph, wp_list *waiting, wp_node *node) {
  if (!node->is_live) wp_list_add(graph->arena, waiting, node);
  node->is_live = true;
}

static void mark(wp_graph *graph) {
  wp_list waiting = {0};
  for (size_t i = 0; i < graph->blocks.count; i++) {
    const wp_block *block = graph->blocks.items[i];
    for (size_t j = 0; j < block->nodes.count; j++) {
      if (has_effect(block->nodes.items[j])) keep(graph, &waiting, block->nodes.items[j]);
    }
  }
  while (waiting.count > 0) {
    const wp_node *node = waiting.items[--waiting.count];
    for (size_t i = 0; i < wp_input_count(node); i++) {
      wp_input(node, i)->is_used = true;
      keep(graph, &waiting, wp_input(node, i));
    }
  }
}

// A new latch leaves moves without a phi.
static void sweep_moves(wp_list *moves) {
  size_t kept = 0;
  for (size_t i = 0; i < moves->count; i++) {
    wp_phi_move *move = moves->items[i];
    if (move->phi && move->phi->is_live) moves->items[kept++] = move;
  }
  moves->count = kept;
}

void wp_sweep(wp_graph *graph) {
  mark(graph);
  size_t total = 0;
  for (size_t i = 0; i < graph->blocks.count; i++) {
    wp_block *block = graph->blocks.items[i];
    size_t kept = 0;
    for (size_t j = 0; j < block->nodes.count; j++) {
      wp_node *node = block->nodes.items[j];
      if (node->is_live) block->nodes.items[kept++] = node;
    }
    total += block->nodes.count = kept;
    for (int edge = 0; edge < block->edge_count; edge++) sweep_moves(&block->edges[edge].moves);
  }
  wp_check_count(graph, "instructions", total, WP_MAX_INSTRUCTIONS);
}
