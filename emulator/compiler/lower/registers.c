// A linear scan over the ordered blocks, by the rules at the top of bytecode.h.
#include "emulator/compiler/lower/passes.h"

typedef struct {
  wp_graph *graph;
  wp_list values;
  wp_list *starting, *ending;  // the values whose ranges do so at each instruction
  wp_node *holders[WP_MAX_VARIABLES];
  uint8_t types[WP_MAX_VARIABLES];
  uint16_t free[WP_TYPE_COUNT][WP_MAX_VARIABLES];
  uint32_t free_count[WP_TYPE_COUNT], count;
} scan;

// Returns how many instructions there are.
static uint32_t place_loops(const wp_graph *graph) {
  uint32_t at = 0;
  for (size_t i = 0; i < graph->blocks.count; i++) {
    const wp_block *block = graph->blocks.items[i];
    if (block->loop && block->loop->header == block) block->loop->start = at;
    at += (uint32_t)block->nodes.count;
    if (block->loop) block->loop->end = at - 1;  // its latch comes last
  }
  return at;
}

static void cover(scan *self, wp_node *value, uint32_t at) {
  if (!value->has_range) {
    value->has_range = true;
    value->start = value->end = at;
    wp_list_add(self->graph->arena, &self->values, value);
  }
  if (at < value->start) value->start = at;
  if (at > value->end) value->end = at;
}

// The outermost loop around `block` that the value is not defined in, or NULL.
static const wp_loop *loop_crossed(const wp_node *value, const wp_block *block) {
  const wp_loop *crossed = NULL;
  for (const wp_loop *loop = block->loop; loop && !wp_loop_holds(loop, value->block); loop = loop->parent)
    crossed = loop;
  return crossed;
}

static void note_read(scan *self, wp_node *value, const wp_block *block, uint32_t at) {
  if (wp_is_constant(value)) return;
  const wp_loop *loop = loop_crossed(value, block);
  cover(self, value, loop ? loop->end : at);
}

// No lanes wait at a loop's header while its body runs, so its phis need no register from their last read to
// the latch.
static bool closes_loop(const wp_graph_edge *edge, uint32_t at) {
  const wp_loop *loop = edge->to->loop;
  return loop && loop->header == edge->to && loop->end == at;
}

static void note_edge(scan *self, const wp_graph_edge *edge, uint32_t at) {
  for (size_t i = 0; i < edge->moves.count; i++) {
    const wp_phi_move *move = edge->moves.items[i];
    note_read(self, move->source, edge->from, at);
    if (closes_loop(edge, at)) continue;
    const wp_loop *loop = loop_crossed(move->phi, edge->from);
    cover(self, move->phi, loop ? loop->start : at);
    cover(self, move->phi, at);
  }
}

static void find_ranges(scan *self) {
  uint32_t at = 0;
  for (size_t i = 0; i < self->graph->blocks.count; i++) {
    const wp_block *block = self->graph->blocks.items[i];
    for (size_t j = 0; j < block->nodes.count; j++, at++) {
      wp_node *node = block->nodes.items[j];
      for (size_t k = 0; k < wp_input_count(node); k++) note_read(self, node->operands[k], block, at);
      if (wp_has_result(node)) cover(self, node, at);
    }
    for (int edge = 0; edge < block->edge_count; edge++) note_edge(self, &block->edges[edge], at - 1);
  }
}

static void hold(scan *self, wp_node *value, uint16_t number) {
  value->number = number;
  value->has_number = true;
  self->holders[number] = value;
}

// The register freed last is the likeliest to be in the host's cache.
static void take_register(scan *self, wp_node *value) {
  if (value->has_number) return;
  if (self->free_count[value->type] > 0) {
    hold(self, value, self->free[value->type][--self->free_count[value->type]]);
    return;
  }
  if (self->count == WP_MAX_VARIABLES) {
    wp_arena_fail(self->graph->arena, WP_TOO_LARGE,
                  "the kernel keeps more than %d values in registers at once", WP_MAX_VARIABLES);
  }
  self->types[self->count] = value->type;
  hold(self, value, (uint16_t)self->count++);
}

static void free_registers(scan *self, uint32_t at) {
  for (size_t i = 0; i < self->ending[at].count; i++) {
    const wp_node *value = self->ending[at].items[i];
    if (!value->has_number || self->holders[value->number] != value) continue;
    self->holders[value->number] = NULL;
    self->free[value->type][self->free_count[value->type]++] = value->number;
  }
}

// A phi that starts where its source ends takes over that register, and needs no move. A fork's moves must
// stay.
static void inherit_registers(scan *self, const wp_block *block, uint32_t at) {
  if (wp_is_op(wp_terminator(block), WP_OP_FORK)) return;
  for (int edge = 0; edge < block->edge_count; edge++) {
    const wp_list *moves = &block->edges[edge].moves;
    for (size_t i = 0; i < moves->count; i++) {
      const wp_phi_move *move = moves->items[i];
      const wp_node *source = move->source;
      if (!wp_is_constant(source) && source->has_number && source->end == at &&
          source->type == move->phi->type && self->holders[source->number] == source &&
          !move->phi->has_number && !loop_crossed(move->phi, block))
        hold(self, move->phi, source->number);
    }
  }
}

// A result that replaces a phi takes over its register, so that a loop can update the value in place.
static void replace_phi(scan *self, wp_node *node, uint32_t at) {
  for (size_t i = 0; i < wp_input_count(node) && !node->has_number; i++) {
    const wp_node *phi = node->operands[i];
    if (phi->kind == WP_NODE_PHI && phi->end == at && phi->type == node->type &&
        self->holders[phi->number] == phi)
      hold(self, node, phi->number);
  }
}

// A result may share a register with an operand. A phi shares none with what its instruction reads.
static void scan_instruction(scan *self, const wp_block *block, wp_node *node, uint32_t at) {
  if (node == wp_terminator(block)) inherit_registers(self, block, at);
  for (size_t i = 0; i < self->starting[at].count; i++) {
    if (self->starting[at].items[i] != node) take_register(self, self->starting[at].items[i]);
  }
  if (wp_has_result(node)) replace_phi(self, node, at);
  free_registers(self, at);
  if (!wp_has_result(node)) return;
  take_register(self, node);
  if (node->end == at) free_registers(self, at);
}

const uint8_t *wp_assign_registers(wp_graph *graph, uint32_t *count) {
  scan *self = WP_NEW(graph->arena, scan, 1);
  self->graph = graph;
  uint32_t instruction_count = place_loops(graph), at = 0;
  self->starting = WP_NEW(graph->arena, wp_list, instruction_count);
  self->ending = WP_NEW(graph->arena, wp_list, instruction_count);
  find_ranges(self);
  for (size_t i = 0; i < self->values.count; i++) {
    wp_node *value = self->values.items[i];
    wp_list_add(graph->arena, &self->starting[value->start], value);
    wp_list_add(graph->arena, &self->ending[value->end], value);
  }
  for (size_t i = 0; i < graph->blocks.count; i++) {
    const wp_block *block = graph->blocks.items[i];
    for (size_t j = 0; j < block->nodes.count; j++)
      scan_instruction(self, block, block->nodes.items[j], at++);
  }
  *count = self->count;
  return self->types;
}
