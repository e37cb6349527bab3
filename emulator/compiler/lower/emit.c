// Writes the graph as the tables of the bytecode.
#include "emulator/compiler/lower/passes.h"

typedef struct {
  wp_graph *graph;
  wp_bytecode_header *header;
  wp_items constants;  // of wp_node
  ir_map names, line_rows;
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
  void **slot = wp_ir_slot(out->graph->arena, &out->names, &name, sizeof name);
  if (!*slot) *slot = out->strings + add_bytes(out, name, strlen(name));
  return (uint32_t)((char *)*slot - out->strings);
}

static uint16_t add_line(emitter *out, const ir_line *line) {
  void **slot = wp_ir_slot(out->graph->arena, &out->line_rows, &line, sizeof(ir_line *));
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
  wp_add_item(out->graph->arena, &out->constants, node);
}

// Returns how many moves there are at most.
static size_t number_constants(emitter *out) {
  size_t move_count = 0;
  WP_EACH(const wp_graph_block, block, out->graph->blocks) {
    WP_EACH(const wp_node, node, block->nodes) {
      for (size_t i = 0; i < wp_input_count(node); i++) number_constant(out, node->operands[i]);
    }
    for (int edge = 0; edge < block->edge_count; edge++) {
      WP_EACH(const wp_phi_move, move, block->edges[edge].moves) { number_constant(out, move->source); }
      move_count += block->edges[edge].moves.count;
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
  WP_EACH(const wp_phi_move, each, edge->moves) {
    wp_move move = {register_of(out, each->phi), register_of(out, each->source)};
    if (move.to != move.from) out->moves[row.first_move + row.move_count++] = move;
  }
  out->header->move_count += row.move_count;
  return row;
}

// The generated entry's own instructions have no line, and take the user's first.
static const ir_line *first_line(const wp_graph *graph) {
  WP_EACH(const wp_graph_block, block, graph->blocks) {
    WP_EACH(const wp_node, node, block->nodes) {
      if (node->line) return node->line;
    }
  }
  return NULL;
}

static void emit_code(emitter *out, wp_bytecode *code) {
  wp_graph *graph = out->graph;
  wp_instruction *instructions = WP_NEW(graph->arena, wp_instruction, graph->instruction_count);
  wp_basic_block *blocks = WP_NEW(graph->arena, wp_basic_block, graph->blocks.count);
  const ir_line *line = first_line(graph);
  uint32_t at = 0;
  WP_EACH(const wp_graph_block, block, graph->blocks) {
    WP_EACH(const wp_node, node, block->nodes) {
      if (node->line) line = node->line;
      wp_instruction *row = &instructions[at++];
      *row = node->form;
      row->line = add_line(out, line);
      row->result = register_of(out, node);
      for (int i = 0; i < 3; i++) row->operands[i] = register_of(out, node->operands[i]);
    }
    blocks[block->index].end = at;
    for (int edge = 0; edge < block->edge_count; edge++)
      blocks[block->index].edges[edge] = emit_edge(out, &block->edges[edge]);
  }
  out->header->instruction_count = graph->instruction_count;
  out->header->block_count = (uint32_t)graph->blocks.count;
  code->instructions = instructions;
  code->blocks = blocks;
}

static void emit_registers(emitter *out, wp_bytecode *code) {
  uint32_t constant_count = out->header->constant_count = (uint32_t)out->constants.count;
  out->header->register_count = constant_count + out->graph->variable_count;
  uint64_t *constants = WP_NEW(out->graph->arena, uint64_t, constant_count);
  uint8_t *types = WP_NEW(out->graph->arena, uint8_t, out->header->register_count);
  for (size_t i = 0; i < constant_count; i++) {
    const wp_node *node = out->constants.items[i];
    constants[i] = node->ones;
    types[i] = node->type;
  }
  memcpy(types + constant_count, out->graph->variable_types, out->graph->variable_count);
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

wp_bytecode wp_emit(wp_graph *graph) {
  emitter out = {graph, &graph->header, .strings = WP_NEW(graph->arena, char, WP_MAX_BYTECODE_BYTES)};
  out.header->magic = WP_BYTECODE_MAGIC;
  out.header->version = WP_BYTECODE_VERSION;
  out.header->name = add_name(&out, graph->name ? graph->name : "");
  out.moves = WP_NEW(graph->arena, wp_move, number_constants(&out));
  out.lines = WP_NEW(graph->arena, wp_source_line, graph->instruction_count);
  wp_bytecode code = {.header = out.header, .moves = out.moves, .lines = out.lines, .strings = out.strings};
  emit_code(&out, &code);
  emit_registers(&out, &code);
  emit_buffers(&out, &code);
  return code;
}
