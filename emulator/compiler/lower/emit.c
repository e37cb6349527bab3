// Writes the graph as the tables of the bytecode.
#include "emulator/compiler/lower/passes.h"

typedef struct {
  wp_graph *graph;
  wp_bytecode_header *header;
  wp_list constants;  // of wp_node
  wp_map names, line_rows;
  char *strings;
  wp_source_line *lines;
  wp_move *moves;
} emitter;

static uint32_t add_bytes(emitter *out, const void *bytes, size_t size) {
  uint32_t start = out->header->string_bytes;
  wp_check_count(out->graph, "bytes of names and constant arrays", start + size + 1, WP_MAX_BYTECODE_BYTES);
  memcpy(out->strings + start, bytes, size);
  out->header->string_bytes += (uint32_t)size + 1;
  return start;
}

static uint32_t add_name(emitter *out, const char *name) {
  void **slot = wp_map_slot(out->graph->arena, &out->names, &name, sizeof name);
  if (!*slot) *slot = out->strings + add_bytes(out, name, strlen(name));
  return (uint32_t)((char *)*slot - out->strings);
}

static uint16_t add_line(emitter *out, const ir_line *line) {
  void **slot = wp_map_slot(out->graph->arena, &out->line_rows, &line, sizeof(ir_line *));
  if (!*slot) {
    wp_source_line *row = *slot = &out->lines[out->header->line_count++];
    *row = line ? (wp_source_line){add_name(out, line->file), line->number}
                : (wp_source_line){add_name(out, "")};
  }
  return (uint16_t)((wp_source_line *)*slot - out->lines);
}

static void number_constant(emitter *out, wp_node *node) {
  if (!wp_is_constant(node) || node->has_number) return;
  node->number = (uint16_t)out->constants.count;
  node->has_number = true;
  wp_list_add(out->graph->arena, &out->constants, node);
}

// Numbers the constants and counts the instructions, and returns how many moves there are at most.
static size_t survey(emitter *out) {
  size_t move_count = 0;
  for (size_t i = 0; i < out->graph->blocks.count; i++) {
    const wp_block *block = out->graph->blocks.items[i];
    out->header->instruction_count += (uint32_t)block->nodes.count;
    for (size_t j = 0; j < block->nodes.count; j++) {
      const wp_node *node = block->nodes.items[j];
      for (size_t k = 0; k < wp_input_count(node); k++) number_constant(out, node->operands[k]);
    }
    for (int edge = 0; edge < block->edge_count; edge++) {
      const wp_list *moves = &block->edges[edge].moves;
      for (size_t j = 0; j < moves->count; j++)
        number_constant(out, ((wp_phi_move *)moves->items[j])->source);
      move_count += moves->count;
    }
  }
  wp_check_count(out->graph, "constants", out->constants.count, WP_MAX_CONSTANTS);
  return move_count;
}

static uint16_t register_of(const emitter *out, const wp_node *node) {
  if (!node || !node->has_number) return WP_NO_REGISTER;
  return (uint16_t)(node->number + (wp_is_constant(node) ? 0 : out->constants.count));
}

static wp_edge emit_edge(emitter *out, const wp_graph_edge *edge) {
  wp_edge row = {.target = (uint16_t)edge->to->index, .first_move = out->header->move_count};
  for (size_t i = 0; i < edge->moves.count; i++) {
    const wp_phi_move *each = edge->moves.items[i];
    wp_move move = {register_of(out, each->phi), register_of(out, each->source)};
    if (move.to != move.from) out->moves[row.first_move + row.move_count++] = move;
  }
  out->header->move_count += row.move_count;
  return row;
}

// The generated entry's own instructions have no line, and take the user's first.
static const ir_line *first_line(const wp_graph *graph) {
  for (size_t i = 0; i < graph->blocks.count; i++) {
    const wp_list *nodes = &((const wp_block *)graph->blocks.items[i])->nodes;
    for (size_t j = 0; j < nodes->count; j++) {
      if (((const wp_node *)nodes->items[j])->line) return ((const wp_node *)nodes->items[j])->line;
    }
  }
  return NULL;
}

static void emit_code(emitter *out, wp_bytecode *code) {
  wp_graph *graph = out->graph;
  wp_instruction *instructions = WP_NEW(graph->arena, wp_instruction, out->header->instruction_count);
  wp_basic_block *blocks = WP_NEW(graph->arena, wp_basic_block, graph->blocks.count);
  const ir_line *line = first_line(graph);
  uint32_t at = 0;
  for (size_t i = 0; i < graph->blocks.count; i++) {
    const wp_block *block = graph->blocks.items[i];
    for (size_t j = 0; j < block->nodes.count; j++, at++) {
      const wp_node *node = block->nodes.items[j];
      if (node->line) line = node->line;
      instructions[at] = node->form;
      instructions[at].line = add_line(out, line);
      instructions[at].result = register_of(out, node);
      for (int k = 0; k < 3; k++) instructions[at].operands[k] = register_of(out, node->operands[k]);
    }
    blocks[i].end = at;
    for (int edge = 0; edge < block->edge_count; edge++)
      blocks[i].edges[edge] = emit_edge(out, &block->edges[edge]);
  }
  out->header->block_count = (uint32_t)graph->blocks.count;
  code->instructions = instructions;
  code->blocks = blocks;
}

static void emit_registers(emitter *out, wp_bytecode *code, const uint8_t *variable_types,
                           uint32_t variable_count) {
  uint32_t constant_count = out->header->constant_count = (uint32_t)out->constants.count;
  out->header->register_count = constant_count + variable_count;
  uint64_t *constants = WP_NEW(out->graph->arena, uint64_t, constant_count);
  uint8_t *types = WP_NEW(out->graph->arena, uint8_t, out->header->register_count);
  for (size_t i = 0; i < constant_count; i++) {
    const wp_node *node = out->constants.items[i];
    constants[i] = node->ones;
    types[i] = node->type;
  }
  memcpy(types + constant_count, variable_types, variable_count);
  code->constants = constants;
  code->register_types = types;
}

static void emit_buffers(emitter *out, wp_bytecode *code) {
  wp_graph *graph = out->graph;
  wp_bytecode_parameter *parameters = WP_NEW(graph->arena, wp_bytecode_parameter, graph->parameters.count);
  for (size_t i = 0; i < graph->parameters.count; i++) {
    const wp_parameter *parameter = graph->parameters.items[i];
    parameters[i] = parameter->row;
    parameters[i].name = add_name(out, parameter->name);
  }
  wp_bytecode_array *arrays = WP_NEW(graph->arena, wp_bytecode_array, graph->arrays.count);
  for (size_t i = 0; i < graph->arrays.count; i++) {
    const wp_array *array = graph->arrays.items[i];
    arrays[i] = array->row;
    arrays[i].name = add_name(out, array->name);
    if (array->contents) arrays[i].contents = add_bytes(out, array->contents, array->row.bytes);
  }
  out->header->parameter_count = (uint32_t)graph->parameters.count;
  out->header->array_count = (uint32_t)graph->arrays.count;
  code->parameters = parameters;
  code->arrays = arrays;
}

wp_bytecode wp_emit(wp_graph *graph, const uint8_t *variable_types, uint32_t variable_count) {
  emitter out = {graph, &graph->header, .strings = WP_NEW(graph->arena, char, WP_MAX_BYTECODE_BYTES)};
  out.header->magic = WP_BYTECODE_MAGIC;
  out.header->version = WP_BYTECODE_VERSION;
  out.header->name = add_name(&out, graph->name ? graph->name : "");
  out.moves = WP_NEW(graph->arena, wp_move, survey(&out));
  out.lines = WP_NEW(graph->arena, wp_source_line, out.header->instruction_count);
  wp_bytecode code = {.header = out.header, .moves = out.moves, .lines = out.lines, .strings = out.strings};
  emit_code(&out, &code);
  emit_registers(&out, &code, variable_types, variable_count);
  emit_buffers(&out, &code);
  return code;
}
