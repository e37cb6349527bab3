// Inlines a function's body: its blocks, phis, branches and returns.
#include "emulator/compiler/lower/translator.h"

void wp_trap_if(wp_graph *graph, wp_node *condition, wp_trap trap) {
  if (!wp_is_value(condition, 0))
    wp_append(graph, (wp_instruction){.opcode = WP_OP_TRAP_IF, .mode = trap}, condition, NULL, NULL);
}

// The operand is clang's number for the check that failed.
static wp_trap sanitizer_trap(const ir_instruction *call) {
  enum { DIVISION_CHECK = 3, MISSING_RETURN_CHECK = 11 };
  const ir_value *check = call->operands.count > 0 ? call->operands.items[0] : NULL;
  if (!check || check->kind != IR_NUMBER) return WP_TRAP_OVERFLOW;
  if (check->halves[0] == DIVISION_CHECK) return WP_TRAP_DIVISION;
  return check->halves[0] == MISSING_RETURN_CHECK ? WP_TRAP_UNREACHABLE : WP_TRAP_OVERFLOW;
}

bool wp_find_trap(const ir_instruction *instruction, wp_trap *trap) {
  bool is_direct = instruction->opcode == IR_CALL && instruction->callee->kind == IR_GLOBAL;
  ir_text name = is_direct ? instruction->callee->global->name : instruction->word;
  if (ir_is(name, "llvm.ubsantrap")) {
    *trap = sanitizer_trap(instruction);
    return true;
  }
  const bool is_assertion = ir_is(name, "llvm.trap");
  *trap = is_assertion ? WP_TRAP_ASSERTION : WP_TRAP_UNREACHABLE;
  return is_assertion || instruction->opcode == IR_UNREACHABLE;
}

// Traps in place of going to a block that starts by trapping. clang merges those of overflows, so they take
// the current line.
static bool trap_instead(wp_graph *graph, wp_node *condition, const ir_block *block) {
  const ir_instruction *first = block->instructions.items[0];
  wp_trap trap;
  if (!wp_find_trap(first, &trap)) return false;
  const ir_line *line = graph->line;
  if (trap == WP_TRAP_ASSERTION && first->line) graph->line = first->line;
  wp_trap_if(graph, condition, trap);
  graph->line = line;
  return true;
}

static void add_leaves(wp_graph *graph, wp_items *nodes, wp_lowered value) {
  for (size_t i = 0; i < value.type->leaf_count; i++) {
    wp_count_step(graph);
    wp_add_item(graph->arena, nodes, value.leaves[i]);
  }
}

// Makes a value of the nodes at the list's start, and takes them off it.
static wp_lowered take_leaves(wp_translator *translator, wp_items *nodes, const ir_type *type) {
  wp_lowered value = wp_new_value(translator, type);
  wp_require(translator->graph, nodes->count >= type->leaf_count);
  for (size_t i = 0; i < type->leaf_count; i++) value.leaves[i] = *nodes->items++;
  nodes->count -= type->leaf_count;
  return value;
}

// A way from the current block to another.
typedef struct {
  wp_junction *junction;
  wp_items values;  // those of its phis, then the thread counts of any pending fork
} route;

static route route_to(wp_translator *translator, const ir_block *from, const ir_block *to) {
  wp_graph *graph = translator->graph;
  wp_frame *frame = translator->frame;
  route way = {&frame->junctions[to->index]};
  if (to->index <= from->index && !way.junction->loop_header) wp_refuse_irreducible(graph);
  const wp_items *incoming = wp_ir_incoming(frame->function, from, to);
  wp_require(graph, incoming->count == to->phis.count);
  WP_EACH(const ir_value, value, *incoming) {
    add_leaves(graph, &way.values, wp_lower_value(translator, value));
  }
  frame->has_fork[to->index] |= frame->fork.is_pending;
  for (int axis = 0; axis < WP_SIMT_AXES; axis++)
    wp_add_item(graph->arena, &way.values,
                frame->fork.is_pending ? frame->fork.threads[axis] : wp_constant_of(graph, WP_TYPE_WORD, 0));
  return way;
}

static void jump(wp_translator *translator, const ir_block *from, const ir_block *to) {
  route way = route_to(translator, from, to);
  wp_jump(translator->graph, way.junction, way.values);
}

// Sends the lanes where the condition holds to `to`. The others go to `otherwise`, or if that is NULL stay in
// the current block.
static void leave_if(wp_translator *translator, wp_node *condition, const ir_block *from, const ir_block *to,
                     const ir_block *otherwise) {
  wp_graph *graph = translator->graph;
  if (trap_instead(graph, condition, to) || wp_is_value(condition, 0)) {
    if (otherwise) jump(translator, from, otherwise);
    return;
  }
  if ((otherwise && trap_instead(graph, wp_not(graph, condition), otherwise)) || wp_is_value(condition, 1) ||
      to == otherwise) {
    jump(translator, from, to);
    return;
  }
  route way = route_to(translator, from, to), other = otherwise ? route_to(translator, from, otherwise) : way;
  wp_node *opposite = wp_negated(condition);
  wp_graph_edge *edges = wp_end_block(graph, WP_OP_BRANCH, opposite ? opposite : condition, NULL, NULL);
  wp_graph_edge *taken = &edges[opposite ? 1 : 0], *passed = &edges[opposite ? 0 : 1];
  wp_arrive(graph, way.junction, taken, way.values);
  if (otherwise) {
    wp_arrive(graph, other.junction, passed, other.values);
  } else {
    wp_follow(graph, passed);
  }
}

static const ir_block *target_of(wp_graph *graph, const ir_instruction *instruction, size_t index) {
  wp_require(graph, index < instruction->labels.count);
  return ((const ir_local *)instruction->labels.items[index])->block;
}

// One test for each run of cases that share their target.
static void lower_switch(wp_translator *translator, const ir_block *block,
                         const ir_instruction *instruction) {
  wp_graph *graph = translator->graph;
  const ir_block *fallback = target_of(graph, instruction, 0);
  wp_lowered subject = wp_lower_operand(translator, instruction, 0);
  wp_node *none = wp_constant_of(graph, WP_TYPE_MASK, 0), *matches = none;
  size_t count = instruction->labels.count;
  for (size_t i = 1; i < count && graph->block; i++) {
    wp_lowered each = wp_lower_operand(translator, instruction, i);
    wp_require(graph, each.type == subject.type && each.type->kind == IR_INTEGER);
    uint32_t bits = each.type->bits;
    wp_node *equal =
        bits > 64 ? wp_wide_compare(graph, WP_OP_EQUAL, subject, each)
                  : wp_integer_compare(graph, WP_OP_EQUAL, false, subject.leaves[0], each.leaves[0], bits);
    matches = wp_binary(graph, WP_OP_OR, matches, equal);
    const ir_block *target = target_of(graph, instruction, i);
    if (i + 1 < count && target_of(graph, instruction, i + 1) == target) continue;
    leave_if(translator, matches, block, target, i + 1 == count ? fallback : NULL);
    matches = none;
  }
  if (graph->block) jump(translator, block, fallback);
}

// Code that is unreachable traps and then returns, so that every path of a SIMT function ends at its join.
static void lower_return(wp_translator *translator, const ir_instruction *instruction) {
  wp_graph *graph = translator->graph;
  wp_frame *frame = translator->frame;
  if (instruction->opcode == IR_UNREACHABLE)
    wp_trap_if(graph, wp_constant_of(graph, WP_TYPE_MASK, 1), WP_TRAP_UNREACHABLE);
  wp_lowered result = instruction->operands.count > 0 ? wp_lower_operand(translator, instruction, 0)
                                                      : wp_zero_value(translator, frame->function->result);
  wp_require(graph, result.type == frame->function->result);
  wp_items values = {0};
  add_leaves(graph, &values, result);
  wp_jump(graph, &frame->end, values);
}

static void lower_terminator(wp_translator *translator, const ir_block *block,
                             const ir_instruction *instruction) {
  wp_graph *graph = translator->graph;
  if (instruction->opcode == IR_SWITCH) {
    lower_switch(translator, block, instruction);
  } else if (instruction->opcode != IR_BRANCH) {
    lower_return(translator, instruction);
  } else if (instruction->operands.count == 0) {
    jump(translator, block, target_of(graph, instruction, 0));
  } else {
    wp_node *condition = wp_scalar_operand(translator, instruction, 0);
    wp_require(graph, condition->type == WP_TYPE_MASK);
    leave_if(translator, condition, block, target_of(graph, instruction, 0),
             target_of(graph, instruction, 1));
  }
}

static void enter_block(wp_translator *translator, const ir_block *block) {
  wp_frame *frame = translator->frame;
  wp_items values = wp_enter(translator->graph, &frame->junctions[block->index], block->is_loop_header);
  WP_EACH(const ir_instruction, phi, block->phis) {
    wp_define(translator, phi->result, take_leaves(translator, &values, phi->type));
  }
  wp_require(translator->graph, values.count == WP_SIMT_AXES);
  frame->fork.is_pending = frame->has_fork[block->index];
  for (int axis = 0; axis < WP_SIMT_AXES; axis++) frame->fork.threads[axis] = values.items[axis];
}

static const ir_line *first_line(const ir_block *block, const ir_line *fallback) {
  WP_EACH(const ir_instruction, instruction, block->instructions) {
    if (instruction->line) return instruction->line;
  }
  return fallback;
}

// An instruction without a line takes the one before it.
static void lower_block(wp_translator *translator, const ir_block *block) {
  wp_graph *graph = translator->graph;
  graph->line = first_line(block, graph->line);
  if (block->index > 0) enter_block(translator, block);
  WP_EACH(const ir_instruction, instruction, block->instructions) {
    if (!graph->block) return;
    wp_count_step(graph);
    if (instruction->line) graph->line = instruction->line;
    if (instruction->opcode >= IR_BRANCH) {
      lower_terminator(translator, block, instruction);
    } else {
      wp_define(translator, instruction->result, wp_lower_instruction(translator, instruction));
    }
  }
}

wp_lowered wp_inline(wp_translator *translator, const ir_function *function, const wp_lowered *arguments) {
  wp_graph *graph = translator->graph;
  wp_frame *frame = WP_NEW(graph->arena, wp_frame, 1);
  *frame = (wp_frame){.caller = translator->frame,
                      .function = function,
                      .locals = WP_NEW(graph->arena, wp_lowered, function->local_count),
                      .junctions = WP_NEW(graph->arena, wp_junction, function->blocks.count),
                      .has_fork = WP_NEW(graph->arena, bool, function->blocks.count)};
  translator->frame = frame;
  WP_EACH(const ir_parameter, parameter, function->parameters) {
    wp_define(translator, parameter->local, *arguments++);
  }
  const ir_line *call_line = graph->line;
  if (function->line) graph->line = function->line;
  for (size_t i = 0; i < function->blocks.count; i++) {
    if (i == 0 || frame->junctions[i].arrivals.count > 0) lower_block(translator, function->blocks.items[i]);
  }
  translator->frame = frame->caller;
  if (call_line) graph->line = call_line;
  if (frame->end.arrivals.count == 0) return (wp_lowered){0};
  wp_items values = wp_enter(graph, &frame->end, false);
  return take_leaves(translator, &values, function->result);
}
