// The kernel as one function of the machine's instructions, with a node for each value in place of registers.
#pragma once

#include "emulator/base/bytecode.h"
#include "emulator/compiler/ir/ir.h"

enum { WP_UB_GRANULE = 32 };

typedef struct wp_graph_block wp_graph_block;
typedef struct wp_node wp_node;

typedef enum { WP_NODE_CONSTANT, WP_NODE_PHI, WP_NODE_INSTRUCTION } wp_node_kind;

struct wp_node {
  wp_node_kind kind;
  wp_register_type type;  // of its value; WP_TYPE_COUNT if it has none
  uint64_t ones;          // the bits that may be set, which for a constant are its value
  wp_instruction form;    // all but its line and registers
  wp_node *operands[3];   // NULL where the opcode has none
  wp_items sources;       // of a phi: what its moves copy, as wp_node
  wp_graph_block *block;
  const ir_line *line;
  bool is_pointer;

  // What the passes find.
  bool is_live, is_used;
  uint16_t reach;       // see uses.c
  uint32_t start, end;  // of its live range, in instructions
  uint16_t number;      // of its register, among the constants or the variables
  bool has_range, has_number;
  bool varies;  // perhaps, from one thread to the next
};

typedef struct {
  wp_node *phi, *source;
} wp_phi_move;

typedef struct {
  wp_graph_block *from, *to;
  wp_items moves;  // of wp_phi_move
} wp_graph_edge;

typedef struct wp_loop {
  struct wp_loop *parent;
  wp_graph_block *header;
  uint32_t block_count, placed_count;
  uint32_t first_block, depth;
  uint32_t start, end;  // its first and last instructions
} wp_loop;

struct wp_graph_block {
  wp_items nodes;  // its instructions, the terminator last
  wp_graph_edge edges[2];
  int edge_count;

  // What ordering finds.
  wp_items arrivals;  // of wp_graph_edge
  uint32_t index;
  wp_loop *loop;  // the innermost around it
};

typedef struct {
  wp_bytecode_array row;  // all but its name and contents
  const char *name;
  wp_node *address;
  uint64_t leaf_bytes;  // as in ir_type
  bool is_later_slice;  // as wp_ir_is_later_slice says
  const ir_line *line;  // of its first use
  const ir_value *initializer;
  uint8_t *contents;  // once they are worked out from that
} wp_array;

typedef struct {
  wp_bytecode_parameter row;  // all but its name
  const char *name;
} wp_parameter;

typedef struct {
  wp_arena *arena;
  wp_bytecode_header header;  // all but its name and counts
  const char *name;
  wp_items parameters, arrays;
  wp_graph_block *first_block;
  wp_items blocks;             // once they are ordered
  uint32_t instruction_count;  // once dead code is dropped
  uint32_t variable_count;     // once registers are assigned
  uint8_t variable_types[WP_MAX_VARIABLES];

  // Where instructions are being added. The block is NULL where no thread can be.
  wp_graph_block *block;
  const ir_line *line;
  ir_map constants, pure_nodes;
  uint64_t steps;
} wp_graph;

// Fails, and names the current line.
_Noreturn void wp_refuse_here(wp_graph *graph, const char *format, ...) __attribute__((format(printf, 2, 3)));

_Noreturn void wp_refuse_irreducible(wp_graph *graph);
void wp_check_count(wp_graph *graph, const char *what, size_t count, size_t limit);

// Fails unless the IR keeps a rule that clang always keeps.
static inline void wp_require(wp_graph *graph, bool holds) {
  if (!holds) wp_refuse_here(graph, "clang's output here is of a form that warpool does not know");
}

// Counts a step of work, and fails after more than any kernel within the limits can need.
void wp_count_step(wp_graph *graph);

wp_node *wp_constant_of(wp_graph *graph, wp_register_type type, uint64_t value);

wp_register_type wp_result_type(wp_instruction form);

// Adds the instruction as it is. Operands that it lacks are NULL.
wp_node *wp_append(wp_graph *graph, wp_instruction form, wp_node *a, wp_node *b, wp_node *c);

// Ends the current block, and returns its edges, which lead nowhere yet.
wp_graph_edge *wp_end_block(wp_graph *graph, wp_opcode opcode, wp_node *a, wp_node *b, wp_node *c);

// Makes a new block, which only this edge leads to, the current one.
void wp_follow(wp_graph *graph, wp_graph_edge *edge);

wp_node *wp_new_phi(wp_graph *graph, wp_graph_block *block, wp_register_type type);
wp_phi_move *wp_add_move(wp_graph *graph, wp_graph_edge *edge, wp_node *phi, wp_node *source);

// The array that a constant points into, or NULL.
wp_array *wp_array_at(const wp_graph *graph, const wp_node *node);

static inline bool wp_is_constant(const wp_node *node) { return node->kind == WP_NODE_CONSTANT; }

static inline bool wp_is_value(const wp_node *node, uint64_t value) {
  return wp_is_constant(node) && node->ones == value;
}

static inline bool wp_is_op(const wp_node *node, wp_opcode opcode) {
  return node->kind == WP_NODE_INSTRUCTION && node->form.opcode == opcode;
}

// Its value depends on its operands alone.
static inline bool wp_is_pure(wp_opcode opcode) { return opcode <= WP_OP_TILING_KEY; }

// An instruction's inputs are its operands, and a phi's are its sources.
static inline size_t wp_input_count(const wp_node *node) {
  if (node->kind == WP_NODE_PHI) return node->sources.count;
  size_t count = 0;
  while (count < 3 && node->operands[count]) count++;
  return count;
}

static inline wp_node *wp_input(const wp_node *node, size_t index) {
  return node->kind == WP_NODE_PHI ? node->sources.items[index] : node->operands[index];
}

static inline wp_node *wp_terminator(const wp_graph_block *block) {
  return block->nodes.items[block->nodes.count - 1];
}

static inline bool wp_loop_holds(const wp_loop *loop, const wp_graph_block *block) {
  return block->index >= loop->first_block && block->index < loop->first_block + loop->block_count;
}

static inline uint32_t wp_width(wp_register_type type) {
  if (type == WP_TYPE_MASK) return 1;
  return type == WP_TYPE_WORD ? 32 : 64;
}

static inline uint64_t wp_low_bits(uint64_t count) {
  return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

// The greatest power of two that divides the number; 0 for 0.
static inline uint64_t wp_alignment_of(uint64_t number) { return number & -number; }
