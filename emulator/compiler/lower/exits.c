// Later turns of a loop overwrite the lanes that have left it. So a use after the loop reads a phi instead,
// in the last block that dominates the use and is itself dominated from inside the loop.
#include "emulator/compiler/lower/passes.h"

// A place that names a value, and the block where it is read.
typedef struct {
  wp_node **value;
  wp_block *block;
} use;

typedef struct {
  wp_graph *graph;
  wp_block **dominators;  // the immediate one of each block
  wp_map gates, phis;
  wp_list waiting;  // of use
} pass;

// Back edges change no dominators, since the loops are reducible.
static wp_block **find_dominators(wp_graph *graph) {
  wp_block **dominators = WP_NEW(graph->arena, wp_block *, graph->blocks.count);
  for (size_t i = 1; i < graph->blocks.count; i++) {
    const wp_block *block = graph->blocks.items[i];
    for (size_t j = 0; j < block->arrivals.count; j++) {
      wp_block *other = ((wp_graph_edge *)block->arrivals.items[j])->from;
      if (other->index >= i) continue;
      if (!dominators[i]) dominators[i] = other;
      while (dominators[i] != other) {
        wp_block **later = dominators[i]->index > other->index ? &dominators[i] : &other;
        *later = dominators[(*later)->index];
      }
    }
  }
  return dominators;
}

static wp_block *find_gate(pass *self, const wp_loop *loop, wp_block *user) {
  const void *key[] = {loop, user};
  void **slot = wp_map_slot(self->graph->arena, &self->gates, key, sizeof key);
  for (wp_block *block = user; !*slot; block = self->dominators[block->index]) {
    wp_require(self->graph, block->index > loop->first_block);
    key[1] = block;
    *slot = wp_loop_holds(loop, self->dominators[block->index]) ? block
                                                                : wp_map_get(&self->gates, key, sizeof key);
  }
  return *slot;
}

static bool leaves_loop(const wp_node *value, const wp_block *user) {
  return !wp_is_constant(value) && value->block->loop && !wp_loop_holds(value->block->loop, user);
}

static void note_use(pass *self, wp_node **value, wp_block *block) {
  if (!leaves_loop(*value, block)) return;
  use *added = WP_NEW(self->graph->arena, use, 1);
  *added = (use){value, block};
  wp_list_add(self->graph->arena, &self->waiting, added);
}

static wp_node *phi_at(pass *self, wp_block *gate, wp_node *value) {
  const void *key[] = {gate, value};
  void **slot = wp_map_slot(self->graph->arena, &self->phis, key, sizeof key);
  if (*slot) return *slot;
  wp_node *phi = *slot = wp_new_phi(self->graph, gate, value->type);
  for (size_t i = 0; i < gate->arrivals.count; i++) {
    wp_graph_edge *edge = gate->arrivals.items[i];
    note_use(self, &wp_add_move(self->graph, edge, phi, value)->source, edge->from);
  }
  return phi;
}

static void note_uses(pass *self, wp_block *block) {
  for (size_t i = 0; i < block->nodes.count; i++) {
    wp_node *node = block->nodes.items[i];
    for (size_t j = 0; j < 3 && node->operands[j]; j++) note_use(self, &node->operands[j], block);
  }
  for (int edge = 0; edge < block->edge_count; edge++) {
    const wp_list *moves = &block->edges[edge].moves;
    for (size_t i = 0; i < moves->count; i++)
      note_use(self, &((wp_phi_move *)moves->items[i])->source, block);
  }
}

void wp_add_exit_moves(wp_graph *graph) {
  pass self = {graph, find_dominators(graph)};
  for (size_t i = 0; i < graph->blocks.count; i++) note_uses(&self, graph->blocks.items[i]);
  for (size_t i = 0; i < self.waiting.count; i++) {
    const use *each = self.waiting.items[i];
    while (leaves_loop(*each->value, each->block)) {
      wp_count_step(graph);
      *each->value = phi_at(&self, find_gate(&self, (*each->value)->block->loop, each->block), *each->value);
    }
  }
}
