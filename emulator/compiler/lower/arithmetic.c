// Lowers arithmetic, comparisons and selects, on scalars or on each element of a vector.
#include "emulator/base/numbers.h"
#include "emulator/compiler/lower/translator.h"

static const struct {
  const char *mnemonic;
  wp_opcode opcode;
} binary_operations[] = {
    {"add", WP_OP_ADD},   {"sub", WP_OP_SUB},   {"mul", WP_OP_MUL},   {"udiv", WP_OP_UDIV},
    {"sdiv", WP_OP_SDIV}, {"urem", WP_OP_UREM}, {"srem", WP_OP_SREM}, {"shl", WP_OP_SHL},
    {"lshr", WP_OP_LSHR}, {"ashr", WP_OP_ASHR}, {"and", WP_OP_AND},   {"or", WP_OP_OR},
    {"xor", WP_OP_XOR},   {"fadd", WP_OP_FADD}, {"fsub", WP_OP_FSUB}, {"fmul", WP_OP_FMUL},
    {"fdiv", WP_OP_FDIV}, {"frem", WP_OP_MATH},
};

typedef struct {
  const char *word;
  wp_opcode opcode;
  bool swaps, negates;
  bool either_way;  // it also holds if it does with the operands swapped
} predicate;

static const predicate integer_predicates[] = {
    {"eq", WP_OP_EQUAL},
    {"ne", WP_OP_EQUAL, .negates = true},
    {"slt", WP_OP_SLESS},
    {"sgt", WP_OP_SLESS, .swaps = true},
    {"sge", WP_OP_SLESS, .negates = true},
    {"sle", WP_OP_SLESS, .swaps = true, .negates = true},
    {"ult", WP_OP_ULESS},
    {"ugt", WP_OP_ULESS, .swaps = true},
    {"uge", WP_OP_ULESS, .negates = true},
    {"ule", WP_OP_ULESS, .swaps = true, .negates = true},
    {NULL},
};

static const predicate float_predicates[] = {
    {"oeq", WP_OP_FEQUAL},
    {"une", WP_OP_FEQUAL, .negates = true},
    {"olt", WP_OP_FLESS},
    {"ogt", WP_OP_FLESS, .swaps = true},
    {"uge", WP_OP_FLESS, .negates = true},
    {"ule", WP_OP_FLESS, .swaps = true, .negates = true},
    {"ole", WP_OP_FLESS_EQUAL},
    {"oge", WP_OP_FLESS_EQUAL, .swaps = true},
    {"ugt", WP_OP_FLESS_EQUAL, .negates = true},
    {"ult", WP_OP_FLESS_EQUAL, .swaps = true, .negates = true},
    {"uno", WP_OP_FUNORDERED},
    {"ord", WP_OP_FUNORDERED, .negates = true},
    {"one", WP_OP_FLESS, .either_way = true},
    {"ueq", WP_OP_FLESS, .negates = true, .either_way = true},
    {NULL},
};

// The type of each element of two operands.
static const ir_type *common_scalar(wp_graph *graph, wp_lowered a, wp_lowered b) {
  const ir_type *scalar = ir_scalar_of(a.type);
  wp_require(graph, a.type == b.type && scalar->bits > 0);
  return scalar;
}

static wp_opcode binary_opcode(const ir_instruction *instruction) {
  int row = 0;
  while (row + 1 < WP_COUNT(binary_operations) && !ir_is(instruction->word, binary_operations[row].mnemonic))
    row++;
  return binary_operations[row].opcode;
}

wp_lowered wp_lower_binary(wp_translator *translator, const ir_instruction *instruction) {
  wp_graph *graph = translator->graph;
  wp_lowered a = wp_lower_operand(translator, instruction, 0),
             b = wp_lower_operand(translator, instruction, 1);
  uint32_t bits = common_scalar(graph, a, b)->bits;
  wp_opcode opcode = binary_opcode(instruction);
  if (bits > 64) return wp_wide_binary(translator, opcode, a, b);
  if (instruction->is_disjoint && bits >= 32) opcode = WP_OP_ADD;
  wp_lowered result = wp_new_value(translator, a.type);
  for (size_t i = 0; i < a.type->leaf_count; i++) {
    wp_instruction remainder = {.opcode = WP_OP_MATH, .type = WP_TYPE_WORD, .mode = WP_MATH_fmodf};
    result.leaves[i] = opcode == WP_OP_MATH
                           ? wp_build(graph, remainder, a.leaves[i], b.leaves[i], NULL)
                           : wp_integer_binary(graph, opcode, a.leaves[i], b.leaves[i], bits);
  }
  return result;
}

wp_lowered wp_lower_negate(wp_translator *translator, const ir_instruction *instruction) {
  wp_lowered a = wp_lower_operand(translator, instruction, 0), result = wp_new_value(translator, a.type);
  for (size_t i = 0; i < a.type->leaf_count; i++)
    result.leaves[i] = wp_with_constant(translator->graph, WP_OP_XOR, a.leaves[i], WP_FLOAT_SIGN);
  return result;
}

static bool is_constant_number(const wp_node *node) {
  return wp_is_constant(node) && (node->ones & ~WP_FLOAT_SIGN) <= WP_FLOAT_INFINITY;
}

static wp_node *compare(wp_graph *graph, const predicate *test, wp_node *a, wp_node *b, uint32_t bits) {
  if (test->opcode == WP_OP_FUNORDERED && is_constant_number(b)) b = a;
  wp_node *holds = wp_integer_compare(graph, test->opcode, test->negates, a, b, bits);
  if (!test->either_way) return holds;
  return wp_binary(graph, test->negates ? WP_OP_AND : WP_OP_OR, holds,
                   wp_build_compare(graph, test->opcode, test->negates, b, a));
}

wp_lowered wp_lower_compare(wp_translator *translator, const ir_instruction *instruction) {
  wp_graph *graph = translator->graph;
  const predicate *test = instruction->opcode == IR_COMPARE_FLOATS ? float_predicates : integer_predicates;
  while (test->word && !ir_is(instruction->word, test->word)) test++;
  wp_require(graph, test->word != NULL);
  wp_lowered a = wp_lower_operand(translator, instruction, test->swaps ? 1 : 0);
  wp_lowered b = wp_lower_operand(translator, instruction, test->swaps ? 0 : 1);
  uint32_t bits = common_scalar(graph, a, b)->bits;
  const ir_type *type = wp_ir_integer_type(translator->module, 1);
  if (bits > 64) {
    wp_node *holds = wp_wide_compare(graph, test->opcode, a, b);
    return wp_scalar_value(translator, type, test->negates ? wp_not(graph, holds) : holds);
  }
  if (a.type->kind == IR_VECTOR)
    type = wp_ir_sequence_type(translator->module, IR_VECTOR, type, a.type->member_count);
  wp_lowered result = wp_new_value(translator, type);
  for (size_t i = 0; i < type->leaf_count; i++)
    result.leaves[i] = compare(graph, test, a.leaves[i], b.leaves[i], bits);
  return result;
}

wp_lowered wp_lower_select(wp_translator *translator, const ir_instruction *instruction) {
  wp_lowered condition = wp_lower_operand(translator, instruction, 0);
  wp_lowered a = wp_lower_operand(translator, instruction, 1),
             b = wp_lower_operand(translator, instruction, 2);
  size_t count = a.type->leaf_count, conditions = condition.type->leaf_count;
  wp_require(translator->graph, a.type == b.type && ir_scalar_of(condition.type)->bits == 1 &&
                                    (conditions == 1 || conditions == count));
  wp_lowered result = wp_new_value(translator, a.type);
  for (size_t i = 0; i < count; i++)
    result.leaves[i] = wp_build_select(translator->graph, condition.leaves[conditions == 1 ? 0 : i],
                                       a.leaves[i], b.leaves[i]);
  return result;
}
