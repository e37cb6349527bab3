#include "emulator/base/numbers.h"
#include "emulator/compiler/lower/translator.h"

// Gives the same bits other leaves.
static wp_lowered reinterpret(wp_translator *translator, wp_lowered from, const ir_type *type) {
  wp_graph *graph = translator->graph;
  wp_lowered result = wp_zero_value(translator, type);
  size_t source = 0;
  uint32_t taken = 0;
  for (size_t i = 0; i < type->leaf_count; i++) {
    uint32_t bits = wp_ir_leaf(type, i).type->bits;
    for (uint32_t filled = 0; filled < bits;) {
      wp_require(graph, source < from.type->leaf_count);
      uint32_t source_bits = wp_ir_leaf(from.type, source).type->bits;
      uint32_t count = (uint32_t)wp_min(bits - filled, source_bits - taken);
      wp_node *piece = from.leaves[source];
      if (taken > 0) piece = wp_with_constant(graph, WP_OP_LSHR, piece, taken);
      piece = wp_resize(graph, piece, source_bits, bits, false);
      if (filled > 0) piece = wp_narrow(graph, wp_with_constant(graph, WP_OP_SHL, piece, filled), bits);
      result.leaves[i] = wp_binary(graph, WP_OP_OR, result.leaves[i], piece);
      filled += count;
      taken = (taken + count) % source_bits;
      if (taken == 0) source++;
    }
  }
  return result;
}

static wp_node *convert(wp_graph *graph, ir_text word, wp_node *value, uint32_t from_bits, uint32_t to_bits) {
  if (ir_is(word, "sitofp"))
    return wp_unary(graph, WP_OP_SIGNED_TO_FLOAT, wp_widen(graph, value, from_bits, true));
  if (ir_is(word, "uitofp"))
    return wp_unary(graph, WP_OP_UNSIGNED_TO_FLOAT, wp_widen(graph, value, from_bits, false));
  if (!ir_starts_with(word, "fpto")) return wp_resize(graph, value, from_bits, to_bits, ir_is(word, "sext"));
  wp_instruction form = {.opcode = ir_is(word, "fptosi") ? WP_OP_FLOAT_TO_SIGNED : WP_OP_FLOAT_TO_UNSIGNED,
                         .type = to_bits > 32 ? WP_TYPE_LONG : WP_TYPE_WORD};
  return wp_narrow(graph, wp_build(graph, form, value, NULL, NULL), to_bits);
}

wp_lowered wp_lower_cast(wp_translator *translator, const ir_instruction *instruction) {
  wp_graph *graph = translator->graph;
  ir_text word = instruction->word;
  wp_lowered from = wp_lower_operand(translator, instruction, 0);
  wp_lowered result = wp_new_value(translator, instruction->type);
  if (from.type == result.type) return from;
  if (ir_is(word, "bitcast")) return reinterpret(translator, from, result.type);
  uint32_t from_bits = ir_scalar_of(from.type)->bits, to_bits = ir_scalar_of(result.type)->bits;
  wp_require(graph, from_bits > 0 && to_bits > 0);
  if (from_bits > 64 || to_bits > 64) {
    if (from.type->kind != IR_INTEGER || result.type->kind != IR_INTEGER)
      wp_refuse_here(graph, "an integer of more than 64 bits converts only to and from other integers");
    return wp_wide_resize(translator, from, result.type, ir_is(word, "sext"));
  }
  wp_require(graph, from.type->leaf_count == result.type->leaf_count);
  for (size_t i = 0; i < result.type->leaf_count; i++)
    result.leaves[i] = convert(graph, word, from.leaves[i], from_bits, to_bits);
  return result;
}
