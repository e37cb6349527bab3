#include "emulator/compiler/lower/passes.h"

static bool is_needless_if_unused(const wp_node *node) {
  const wp_opcode opcode = node->form.opcode;
  if (opcode == WP_OP_LOAD) return node->form.mode != WP_LOAD_VOLATILE;
  return wp_is_pure(opcode) || opcode == WP_OP_BALLOT || opcode == WP_OP_SHUFFLE || opcode == WP_OP_REDUCE;
}

static void keep(wp_graph *graph, wp_items *waiting, wp_node *node) {
  if (!node->is_live) wp_add_item(graph->arena, waiting, node);
  node->is_live = true;
}

static void mark(wp_graph *graph) {
  wp_items waiting = {0};
  WP_EACH(const wp_graph_block, block, graph->blocks) {
    WP_EACH(wp_node, node, block->nodes) {
      if (!is_needless_if_unused(node)) keep(graph, &waiting, node);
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
static void drop_dead_moves(wp_items *moves) {
  size_t kept = 0;
  WP_EACH(wp_phi_move, move, *moves) {
    if (move->phi && move->phi->is_live) moves->items[kept++] = move;
  }
  moves->count = kept;
}

void wp_drop_dead_code(wp_graph *graph) {
  mark(graph);
  WP_EACH(wp_graph_block, block, graph->blocks) {
    size_t kept = 0;
    WP_EACH(wp_node, node, block->nodes) {
      if (node->is_live) block->nodes.items[kept++] = node;
    }
    block->nodes.count = kept;
    graph->instruction_count += (uint32_t)kept;
    for (int edge = 0; edge < block->edge_count; edge++) drop_dead_moves(&block->edges[edge].moves);
  }
  wp_check_count(graph, "instructions", graph->instruction_count, WP_MAX_INSTRUCTIONS);
}
