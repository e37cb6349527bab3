// Takes struct, array and vector values apart, and puts them together. Only an index that varies costs
// anything.
#include "emulator/compiler/lower/translator.h"

static wp_lowered copy_of(wp_translator *translator, const ir_type *type, wp_node *const *leaves) {
  wp_lowered copy = wp_new_value(translator, type);
  memcpy(copy.leaves, leaves, type->leaf_count * sizeof(wp_node *));
  return copy;
}

wp_lowered wp_lower_member(wp_translator *translator, const ir_instruction *instruction) {
  bool inserts = instruction->opcode == IR_INSERT_VALUE;
  wp_lowered whole = wp_lower_operand(translator, instruction, 0);
  if (inserts) whole = copy_of(translator, whole.type, whole.leaves);
  wp_lowered part = whole;
  for (size_t i = inserts ? 2 : 1; i < instruction->operands.count; i++) {
    uint64_t index = wp_constant_operand(translator, instruction, i);
    wp_require(translator->graph, index < part.type->member_count);
    ir_member member = wp_ir_member(part.type, index);
    part = (wp_lowered){member.type, part.leaves + member.first_leaf};
  }
  if (!inserts) return part;
  wp_lowered inserted = wp_lower_operand(translator, instruction, 1);
  wp_require(translator->graph, inserted.type == part.type);
  memcpy(part.leaves, inserted.leaves, part.type->leaf_count * sizeof(wp_node *));
  return whole;
}

wp_lowered wp_lower_element(wp_translator *translator, const ir_instruction *instruction) {
  wp_graph *graph = translator->graph;
  bool inserts = instruction->opcode == IR_INSERT_ELEMENT;
  wp_lowered vector = wp_lower_operand(translator, instruction, 0);
  wp_require(graph, vector.type->kind == IR_VECTOR);
  vector = copy_of(translator, vector.type, vector.leaves);
  wp_node *element = inserts ? wp_scalar_operand(translator, instruction, 1) : vector.leaves[0];
  wp_node *index = wp_scalar_operand(translator, instruction, inserts ? 2 : 1);
  if (index->type == WP_TYPE_MASK) index = wp_widen(graph, index, 1, false);
  wp_require(graph, element->type == vector.leaves[0]->type);
  for (size_t i = 0; i < vector.type->leaf_count; i++) {
    wp_node *is_here = wp_with_constant(graph, WP_OP_EQUAL, index, i);
    if (inserts) {
      vector.leaves[i] = wp_build_select(graph, is_here, element, vector.leaves[i]);
    } else {
      element = wp_build_select(graph, is_here, vector.leaves[i], element);
    }
  }
  return inserts ? vector : wp_scalar_value(translator, vector.type->element, element);
}

wp_lowered wp_lower_shuffle(wp_translator *translator, const ir_instruction *instruction) {
  wp_lowered a = wp_lower_operand(translator, instruction, 0),
             b = wp_lower_operand(translator, instruction, 1);
  wp_lowered picks = wp_lower_operand(translator, instruction, 2);
  wp_require(translator->graph,
             a.type == b.type && a.type->kind == IR_VECTOR && picks.type->kind == IR_VECTOR);
  size_t count = a.type->leaf_count;
  wp_lowered result = wp_new_value(translator, wp_ir_sequence_type(translator->module, IR_VECTOR,
                                                                   a.type->element, picks.type->leaf_count));
  for (size_t i = 0; i < result.type->leaf_count; i++) {
    uint64_t pick = picks.leaves[i]->ones;
    wp_require(translator->graph, pick < 2 * count);
    result.leaves[i] = pick < count ? a.leaves[pick] : b.leaves[pick - count];
  }
  return result;
}
