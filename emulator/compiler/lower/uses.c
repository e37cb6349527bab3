// Each access marks its address, and the marks spread back to the parameters and arrays that it may come
// from.
#include "emulator/base/numbers.h"
#include "emulator/compiler/lower/passes.h"

enum {
  SIZES = 1 | 2 | 4 | 8,  // each bit stands for accesses of that many bytes
  WRITES_SHIFT = 4,       // the same for writes alone
  READ = 1 << 8,
  ESCAPES = 1 << 9,  // into memory or into arithmetic, from where any unknown pointer may hold it
};

typedef struct {
  wp_graph *graph;
  wp_items waiting;
  uint16_t parameters[WP_MAX_PARAMETERS], arrays[WP_MAX_ARRAYS], allocated, unknown;
} tracer;

static void mark(tracer *trace, wp_node *node, uint16_t marks) {
  if (!node || node->type != WP_TYPE_LONG || !(marks & ~node->reach)) return;
  node->reach |= marks;
  wp_add_item(trace->graph->arena, &trace->waiting, node);
}

// Whether the result points where an operand does.
static bool keeps_buffer(const wp_node *node) {
  return node->kind == WP_NODE_PHI || wp_is_op(node, WP_OP_SELECT) || wp_is_op(node, WP_OP_ADD) ||
         wp_is_op(node, WP_OP_SUB) || wp_is_op(node, WP_OP_AND) || wp_is_op(node, WP_OP_OR);
}

static bool is_pointer(const wp_graph *graph, const wp_node *node) {
  return wp_is_constant(node) ? wp_array_at(graph, node) != NULL : node->is_pointer;
}

static void mark_operands(tracer *trace, wp_node *node) {
  wp_opcode opcode = node->form.opcode;
  size_t first = 0;
  if (opcode == WP_OP_LOAD || opcode == WP_OP_STORE || opcode == WP_OP_ATOMIC) {
    uint16_t marks = node->form.bytes & SIZES;
    if (opcode != WP_OP_LOAD) marks |= marks << WRITES_SHIFT;
    if (opcode != WP_OP_STORE) marks |= READ;
    mark(trace, node->operands[first++], marks);
  }
  if (keeps_buffer(node) || node->type == WP_TYPE_MASK) return;
  for (size_t i = first; i < wp_input_count(node); i++) mark(trace, node->operands[i], ESCAPES);
}

static uint16_t *root_of(tracer *trace, const wp_node *node) {
  const wp_items *parameters = &trace->graph->parameters;
  if (wp_is_op(node, WP_OP_UB_ALLOCATE)) return &trace->allocated;
  bool is_parameter = wp_is_op(node, WP_OP_ARGUMENT) && node->form.mode < parameters->count &&
                      ((const wp_parameter *)parameters->items[node->form.mode])->row.is_pointer;
  return is_parameter ? &trace->parameters[node->form.mode] : &trace->unknown;
}

// Where only one side of a sum is a pointer, the other is an offset.
static void spread(tracer *trace, const wp_node *node) {
  const wp_graph *graph = trace->graph;
  if (wp_is_constant(node)) {
    if (wp_array_at(graph, node)) trace->arrays[(node->ones >> WP_BUFFER_SHIFT) - 1] |= node->reach;
    return;
  }
  if (!keeps_buffer(node)) {
    *root_of(trace, node) |= node->reach;
    return;
  }
  bool has_base = wp_input_count(node) == 2 && node->kind != WP_NODE_PHI &&
                  (is_pointer(graph, node->operands[0]) || is_pointer(graph, node->operands[1]));
  for (size_t i = 0; i < wp_input_count(node); i++) {
    if (!has_base || is_pointer(graph, wp_input(node, i))) mark(trace, wp_input(node, i), node->reach);
  }
}

static wp_bytecode_use use_of(uint16_t marks) {
  const uint64_t narrowest_write = wp_alignment_of((marks >> WRITES_SHIFT & SIZES) | 8);
  return (wp_bytecode_use){.grain = (uint8_t)narrowest_write, .is_read = (marks & READ) != 0};
}

static void describe_array(wp_bytecode_array *array, uint16_t marks) {
  array->use = use_of(marks);
  uint32_t size = marks & SIZES;
  if (array->space == WP_SPACE_PRIVATE && __builtin_popcount(size) == 1 && array->bytes % size == 0)
    array->element_bytes = (uint8_t)size;
}

static void count_allocation(wp_bytecode_header *header, const wp_node *allocation) {
  const wp_node *size = allocation->operands[0];
  int64_t bytes = wp_is_constant(size) && !allocation->block->loop
                      ? wp_round_up((uint32_t)size->ones, WP_UB_GRANULE)
                      : WP_MAX_SIMT_UB_BYTES;
  header->allocated_bytes = (uint32_t)wp_min(header->allocated_bytes + bytes, WP_MAX_SIMT_UB_BYTES);
}

void wp_trace_uses(wp_graph *graph) {
  tracer *trace = WP_NEW(graph->arena, tracer, 1);
  trace->graph = graph;
  WP_EACH(const wp_graph_block, block, graph->blocks) {
    WP_EACH(wp_node, node, block->nodes) {
      mark_operands(trace, node);
      if (wp_is_op(node, WP_OP_UB_ALLOCATE)) count_allocation(&graph->header, node);
    }
  }
  while (trace->waiting.count > 0) spread(trace, trace->waiting.items[--trace->waiting.count]);

  // A list of tensors holds pointers that never were in a register, so a parameter need not escape.
  for (size_t i = 0; i < graph->parameters.count; i++)
    ((wp_parameter *)graph->parameters.items[i])->row.use = use_of(trace->parameters[i] | trace->unknown);
  for (size_t i = 0; i < graph->arrays.count; i++) {
    wp_bytecode_array *array = &((wp_array *)graph->arrays.items[i])->row;
    if ((trace->arrays[i] & ESCAPES) || array->space == WP_SPACE_CONSTANT) trace->arrays[i] |= trace->unknown;
    describe_array(array, trace->arrays[i]);
  }
  if (trace->allocated & ESCAPES) trace->allocated |= trace->unknown;
  graph->header.allocated_grain = use_of(trace->allocated).grain;
}
