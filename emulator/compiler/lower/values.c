// Turns operands into nodes, and sends each instruction to the file that lowers it.
#include "emulator/compiler/lower/translator.h"

enum { MOST_LEAVES = 4096 };

wp_lowered wp_new_value(wp_translator *translator, const ir_type *type) {
  wp_graph *graph = translator->graph;
  if (type->foreign && strcmp(type->foreign, "double") == 0) {
    wp_refuse_here(graph, "double is not supported; use float, and write a constant such as 0.1 as 0.1f");
  }
  if (type->foreign) wp_refuse_here(graph, "%s is not supported", type->foreign);
  if (type->leaf_count > MOST_LEAVES) {
    wp_refuse_here(graph, "a value of %lu bytes is too large to return; pass a reference to it", type->bytes);
  }
  for (size_t i = 0; i <= type->leaf_count; i++) wp_count_step(graph);
  return (wp_lowered){type, WP_NEW(graph->arena, wp_node *, type->leaf_count)};
}

wp_lowered wp_scalar_value(wp_translator *translator, const ir_type *type, wp_node *leaf) {
  wp_lowered value = wp_new_value(translator, type);
  wp_require(translator->graph,
             type->bits > 0 && type->leaf_count == 1 && wp_type_for(type->bits) == leaf->type);
  value.leaves[0] = leaf;
  return value;
}

static wp_lowered from_halves(wp_translator *translator, const ir_type *type, const uint64_t halves[2]) {
  wp_lowered value = wp_new_value(translator, type);
  for (size_t i = 0; i < type->leaf_count; i++) {
    uint32_t bits = wp_ir_leaf(type, i).type->bits;
    value.leaves[i] = wp_constant_of(translator->graph, wp_type_for(bits), halves[i % 2] & wp_low_bits(bits));
  }
  return value;
}

wp_lowered wp_zero_value(wp_translator *translator, const ir_type *type) {
  return from_halves(translator, type, (uint64_t[2]){0});
}

static wp_lowered from_members(wp_translator *translator, const ir_value *constant) {
  const ir_type *type = constant->type;
  wp_lowered whole = wp_new_value(translator, type);
  bool is_splat = constant->kind == IR_SPLAT;
  wp_require(translator->graph, is_splat ? type->kind == IR_VECTOR && constant->members.count == 1
                                         : type->bits == 0 && constant->members.count == type->member_count);
  for (size_t i = 0; i < type->member_count; i++) {
    ir_member member = wp_ir_member(type, i);
    wp_lowered part = wp_lower_value(translator, constant->members.items[is_splat ? 0 : i]);
    wp_require(translator->graph, part.type == member.type);
    memcpy(whole.leaves + member.first_leaf, part.leaves, part.type->leaf_count * sizeof(wp_node *));
  }
  return whole;
}

static wp_lowered from_string(wp_translator *translator, const ir_value *constant) {
  wp_lowered value = wp_new_value(translator, constant->type);
  wp_require(translator->graph, value.type->element && value.type->element->bits == 8 &&
                                    value.type->leaf_count == constant->string.size);
  for (size_t i = 0; i < constant->string.size; i++)
    value.leaves[i] = wp_constant_of(translator->graph, WP_TYPE_WORD, (uint8_t)constant->string.start[i]);
  return value;
}

static wp_lowered unchecked_value_of(wp_translator *translator, const ir_value *value) {
  switch (value->kind) {
    case IR_ZERO: return wp_zero_value(translator, value->type);
    case IR_NUMBER: return from_halves(translator, value->type, value->halves);
    case IR_LOCAL: return translator->frame->locals[value->local->index];
    case IR_GLOBAL:
      return wp_scalar_value(translator, value->type, wp_global_array(translator, value->global)->address);
    case IR_MEMBERS:
    case IR_SPLAT: return from_members(translator, value);
    case IR_STRING: return from_string(translator, value);
    case IR_EXPRESSION: return wp_lower_instruction(translator, value->expression);
    default: wp_refuse_here(translator->graph, "the address of a label is not supported");
  }
}

wp_lowered wp_lower_value(wp_translator *translator, const ir_value *value) {
  wp_count_step(translator->graph);
  wp_lowered found = unchecked_value_of(translator, value);
  wp_require(translator->graph, found.type == value->type);
  return found;
}

const ir_value *wp_ir_operand(wp_translator *translator, const ir_instruction *instruction, size_t index) {
  wp_require(translator->graph, index < instruction->operands.count);
  return instruction->operands.items[index];
}

wp_lowered wp_lower_operand(wp_translator *translator, const ir_instruction *instruction, size_t index) {
  return wp_lower_value(translator, wp_ir_operand(translator, instruction, index));
}

wp_node *wp_scalar_operand(wp_translator *translator, const ir_instruction *instruction, size_t index) {
  wp_lowered value = wp_lower_operand(translator, instruction, index);
  wp_require(translator->graph, value.type->bits > 0 && value.type->leaf_count == 1);
  return value.leaves[0];
}

wp_node *wp_long_operand(wp_translator *translator, const ir_instruction *instruction, size_t index,
                         bool is_signed) {
  wp_node *integer = wp_scalar_operand(translator, instruction, index);
  return wp_resize(translator->graph, integer, wp_ir_operand(translator, instruction, index)->type->bits, 64,
                   is_signed);
}

uint64_t wp_constant_operand(wp_translator *translator, const ir_instruction *instruction, size_t index) {
  const wp_node *node = wp_scalar_operand(translator, instruction, index);
  wp_require(translator->graph, wp_is_constant(node));
  return node->ones;
}

void wp_define(wp_translator *translator, const ir_local *local, wp_lowered value) {
  if (!local || !value.type) return;
  translator->frame->locals[local->index] = value;
  for (size_t i = 0; i < value.type->leaf_count; i++) {
    const ir_type *type = wp_ir_leaf(value.type, i).type;
    wp_node *leaf = value.leaves[i];
    wp_count_step(translator->graph);
    wp_require(translator->graph, leaf->type == wp_type_for(type->bits));
    leaf->is_pointer |= type->kind == IR_POINTER;
    if (leaf->kind == WP_NODE_PHI) leaf->ones &= wp_low_bits(type->bits);
  }
}

static _Noreturn void refuse_instruction(wp_graph *graph, ir_text word) {
  if (wp_ir_is_among(word, "atomicrmw cmpxchg fence"))
    wp_refuse_here(
        graph, "clang's own atomics are not supported; use asc_atomic_add and its like, or asc_threadfence");
  if (ir_is(word, "va_arg")) wp_refuse_here(graph, "a function with variable arguments is not supported");
  wp_refuse_here(graph, "this needs LLVM's instruction \"%.*s\", which is not supported", (int)word.size,
                 word.start);
}

wp_lowered wp_lower_instruction(wp_translator *translator, const ir_instruction *instruction) {
  switch (instruction->opcode) {
    case IR_BINARY: return wp_lower_binary(translator, instruction);
    case IR_NEGATE: return wp_lower_negate(translator, instruction);
    case IR_COMPARE_INTEGERS:
    case IR_COMPARE_FLOATS: return wp_lower_compare(translator, instruction);
    case IR_CAST: return wp_lower_cast(translator, instruction);
    case IR_SELECT: return wp_lower_select(translator, instruction);
    case IR_FREEZE: return wp_lower_operand(translator, instruction, 0);
    case IR_ADDRESS: return wp_lower_address(translator, instruction);
    case IR_ALLOCA: return wp_lower_alloca(translator, instruction);
    case IR_LOAD: return wp_lower_load(translator, instruction);
    case IR_STORE: return wp_lower_store(translator, instruction);
    case IR_EXTRACT_VALUE:
    case IR_INSERT_VALUE: return wp_lower_member(translator, instruction);
    case IR_EXTRACT_ELEMENT:
    case IR_INSERT_ELEMENT: return wp_lower_element(translator, instruction);
    case IR_SHUFFLE: return wp_lower_shuffle(translator, instruction);
    case IR_CALL: return wp_lower_call(translator, instruction);
    default: refuse_instruction(translator->graph, instruction->word);
  }
}
