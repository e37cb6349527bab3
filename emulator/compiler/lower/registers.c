// A linear scan over the ordered blocks, by the rules at the top of bytecode.h.
#include "emulator/compiler/lower/passes.h"

typedef struct {
  wp_graph *graph;
  wp_items values;
  wp_items *starting, *ending;  // the values whose ranges do so at each instruction
  wp_node *holders[WP_MAX_VARIABLES];
  uint16_t free[WP_TYPE_COUNT][WP_MAX_VARIABLES];
  uint32_t free_count[WP_TYPE_COUNT];
} scan;

static bool has_result(const wp_node *instruction) {
  return instruction->type != WP_TYPE_COUNT && (instruction->is_used || !wp_is_op(instruction, WP_OP_ATOMIC));
}

static void place_loops(const wp_graph *graph) {
  uint32_t at = 0;
  WP_EACH(const wp_graph_block, block, graph->blocks) {
    if (block->loop && block->loop->header == block) block->loop->start = at;
    at += (uint32_t)block->nodes.count;
    if (block->loop) block->loop->end = at - 1;  // its latch comes last
  }
}

static void cover(scan *self, wp_node *value, uint32_t at) {
  if (!value->has_range) {
    value->has_range = true;
    value->start = value->end = at;
    wp_add_item(self->graph->arena, &self->values, value);
  }
  if (at < value->start) value->start = at;
  if (at > value->end) value->end = at;
}

// The outermost loop around `block` that the value is not defined in, or NULL.
static const wp_loop *loop_crossed(const wp_node *value, const wp_graph_block *block) {
  const wp_loop *crossed = NULL;
  for (const wp_loop *loop = block->loop; loop && !wp_loop_holds(loop, value->block); loop = loop->parent)
    crossed = loop;
  return crossed;
}

static void note_read(scan *self, wp_node *value, const wp_graph_block *block, uint32_t at) {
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
  WP_EACH(const wp_phi_move, move, edge->moves) {
    note_read(self, move->source, edge->from, at);
    if (closes_loop(edge, at)) continue;
    const wp_loop *loop = loop_crossed(move->phi, edge->from);
    cover(self, move->phi, loop ? loop->start : at);
    cover(self, move->phi, at);
  }
}

static void find_ranges(scan *self) {
  uint32_t at = 0;
  WP_EACH(const wp_graph_block, block, self->graph->blocks) {
    WP_EACH(wp_node, node, block->nodes) {
      for (size_t i = 0; i < wp_input_count(node); i++) note_read(self, node->operands[i], block, at);
      if (has_result(node)) cover(self, node, at);
      at++;
    }
    for (int edge = 0; edge < block->edge_count; edge++) note_edge(self, &block->edges[edge], at - 1);
  }
}

static void hold(scan *self, wp_node *value, uint16_t number) {
  value->number = number;
  value->has_number = true;
  self->holders[number] = value;
}

static bool holds_register(const scan *self, const wp_node *value) {
  return value->has_number && self->holders[value->number] == value;
}

// Lets `heir` take over the register of a value that is last read here.
static void pass_register(scan *self, const wp_node *value, wp_node *heir, uint32_t at) {
  if (holds_register(self, value) && value->end == at && value->type == heir->type && !heir->has_number)
    hold(self, heir, value->number);
}

// The register freed last is the likeliest to be in the host's cache.
static void take_register(scan *self, wp_node *value) {
  if (value->has_number) return;
  if (self->free_count[value->type] > 0) {
    hold(self, value, self->free[value->type][--self->free_count[value->type]]);
    return;
  }
  wp_graph *graph = self->graph;
  if (graph->variable_count == WP_MAX_VARIABLES) {
    wp_arena_fail(graph->arena, WP_TOO_LARGE, "the kernel keeps more than %d values in registers at once",
                  WP_MAX_VARIABLES);
  }
  graph->variable_types[graph->variable_count] = value->type;
  hold(self, value, (uint16_t)graph->variable_count++);
}

static void free_registers(scan *self, uint32_t at) {
  WP_EACH(const wp_node, value, self->ending[at]) {
    if (!holds_register(self, value)) continue;
    self->holders[value->number] = NULL;
    self->free[value->type][self->free_count[value->type]++] = value->number;
  }
}

// A phi that starts where its source ends takes over that register, and needs no move. A fork's moves must
// stay.
static void inherit_registers(scan *self, const wp_graph_block *block, uint32_t at) {
  if (wp_is_op(wp_terminator(block), WP_OP_FORK)) return;
  for (int edge = 0; edge < block->edge_count; edge++) {
    WP_EACH(const wp_phi_move, move, block->edges[edge].moves) {
      if (!loop_crossed(move->phi, block)) pass_register(self, move->source, move->phi, at);
    }
  }
}

// A result that replaces a phi takes over its register, so that a loop can update the value in place.
static void replace_phi(scan *self, wp_node *node, uint32_t at) {
  for (size_t i = 0; i < wp_input_count(node); i++) {
    if (node->operands[i]->kind == WP_NODE_PHI) pass_register(self, node->operands[i], node, at);
  }
}

// A result may share a register with an operand. A phi shares none with what its instruction reads.
static void scan_instruction(scan *self, const wp_graph_block *block, wp_node *node, uint32_t at) {
  if (node == wp_terminator(block)) inherit_registers(self, block, at);
  WP_EACH(wp_node, value, self->starting[at]) {
    if (value != node) take_register(self, value);
  }
  if (has_result(node)) replace_phi(self, node, at);
  free_registers(self, at);
  if (!has_result(node)) return;
  take_register(self, node);
  if (node->end == at) free_registers(self, at);
}

void wp_assign_registers(wp_graph *graph) {
  scan *self = WP_NEW(graph->arena, scan, 1);
  self->graph = graph;
  self->starting = WP_NEW(graph->arena, wp_items, graph->instruction_count);
  self->ending = WP_NEW(graph->arena, wp_items, graph->instruction_count);
  place_loops(graph);
  find_ranges(self);
  WP_EACH(wp_node, value, self->values) {
    wp_add_item(graph->arena, &self->starting[value->start], value);
    wp_add_item(graph->arena, &self->ending[value->end], value);
  }
  uint32_t at = 0;
  WP_EACH(const wp_graph_block, block, graph->blocks) {
    WP_EACH(wp_node, node, block->nodes) { scan_instruction(self, block, node, at++); }
  }
}
