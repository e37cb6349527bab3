// Later turns of a loop overwrite the lanes that have left it. So a use after the loop reads a phi instead,
// in the last block that dominates the use and is itself dominated from inside the loop.
#include "emulator/compiler/lower/passes.h"

// A place that names a value, and the block where it is read.
typedef struct {
  wp_node **value;
  wp_graph_block *block;
} use;

typedef struct {
  wp_graph *graph;
  wp_graph_block **dominators;  // the immediate one of each block
  ir_map gates, phis;
  wp_items waiting;  // of use
} pass;

static wp_graph_block *common_dominator(wp_graph_block *const *dominators, wp_graph_block *a,
                                        wp_graph_block *b) {
  while (a != b) {
    while (a->index > b->index) a = dominators[a->index];
    while (b->index > a->index) b = dominators[b->index];
  }
  return a;
}

// Back edges change no dominators, since the loops are reducible.
static wp_graph_block **find_dominators(wp_graph *graph) {
  wp_graph_block **dominators = WP_NEW(graph->arena, wp_graph_block *, graph->blocks.count);
  WP_EACH(const wp_graph_block, block, graph->blocks) {
    wp_graph_block **own = &dominators[block->index];
    WP_EACH(const wp_graph_edge, edge, block->arrivals) {
      if (edge->from->index < block->index)
        *own = *own ? common_dominator(dominators, *own, edge->from) : edge->from;
    }
  }
  return dominators;
}

static wp_graph_block *find_gate(pass *self, const wp_loop *loop, wp_graph_block *user) {
  const void *key[] = {loop, user};
  void **slot = wp_ir_slot(self->graph->arena, &self->gates, key, sizeof key);
  for (wp_graph_block *block = user; !*slot; block = self->dominators[block->index]) {
    wp_require(self->graph, block->index > loop->first_block);
    key[1] = block;
    *slot = wp_loop_holds(loop, self->dominators[block->index]) ? block
                                                                : wp_ir_get(&self->gates, key, sizeof key);
  }
  return *slot;
}

static bool leaves_loop(const wp_node *value, const wp_graph_block *user) {
  return !wp_is_constant(value) && value->block->loop && !wp_loop_holds(value->block->loop, user);
}

static void note_use(pass *self, wp_node **value, wp_graph_block *block) {
  if (!leaves_loop(*value, block)) return;
  use *added = WP_NEW(self->graph->arena, use, 1);
  *added = (use){value, block};
  wp_add_item(self->graph->arena, &self->waiting, added);
}

static wp_node *phi_at(pass *self, wp_graph_block *gate, wp_node *value) {
  const void *key[] = {gate, value};
  void **slot = wp_ir_slot(self->graph->arena, &self->phis, key, sizeof key);
  if (*slot) return *slot;
  wp_node *phi = *slot = wp_new_phi(self->graph, gate, value->type);
  WP_EACH(wp_graph_edge, edge, gate->arrivals) {
    note_use(self, &wp_add_move(self->graph, edge, phi, value)->source, edge->from);
  }
  return phi;
}

static void note_uses(pass *self, wp_graph_block *block) {
  WP_EACH(wp_node, node, block->nodes) {
    for (size_t i = 0; i < wp_input_count(node); i++) note_use(self, &node->operands[i], block);
  }
  for (int edge = 0; edge < block->edge_count; edge++) {
    WP_EACH(wp_phi_move, move, block->edges[edge].moves) { note_use(self, &move->source, block); }
  }
}

void wp_add_exit_moves(wp_graph *graph) {
  pass self = {graph, find_dominators(graph)};
  WP_EACH(wp_graph_block, block, graph->blocks) { note_uses(&self, block); }
  WP_EACH(const use, each, self.waiting) {
    while (leaves_loop(*each->value, each->block)) {
      wp_count_step(graph);
      *each->value = phi_at(&self, find_gate(&self, (*each->value)->block->loop, each->block), *each->value);
    }
  }
}
