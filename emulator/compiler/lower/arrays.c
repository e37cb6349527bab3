// The kernel's own buffers: its local variables, its UB arrays, and its constant tables.
#include "emulator/base/numbers.h"
#include "emulator/compiler/lower/translator.h"

wp_array *wp_find_array(wp_translator *translator, const void *identity, wp_space_kind space,
                        const char *name, uint64_t bytes, uint64_t alignment) {
  wp_graph *graph = translator->graph;
  const uintptr_t key[] = {(uintptr_t)identity, space};
  void **slot = wp_ir_slot(graph->arena, &translator->arrays, key, sizeof key);
  if (*slot) return *slot;
  if (graph->arrays.count == WP_MAX_ARRAYS)
    wp_refuse_here(graph, "the kernel has more than %d arrays", WP_MAX_ARRAYS);
  if (bytes > WP_MAX_BYTECODE_BYTES) wp_refuse_here(graph, "%s is too large: it has %lu bytes", name, bytes);
  wp_array *array = *slot = WP_NEW(graph->arena, wp_array, 1);
  wp_add_item(graph->arena, &graph->arrays, array);
  array->row =
      (wp_bytecode_array){.bytes = (uint32_t)bytes,
                          .alignment = (uint32_t)wp_clamp((int64_t)alignment, 1, WP_MAX_ARRAY_ALIGNMENT),
                          .space = space};
  array->name = name;
  array->line = graph->line;
  array->address = wp_constant_of(graph, WP_TYPE_LONG, wp_pointer_to((uint32_t)graph->arrays.count));
  return array;
}

// Without recursion, all calls of a function can share its variables. Those outside SIMT functions become
// private once the kernel proves to be pure.
wp_array *wp_local_array(wp_translator *translator, const ir_local *local, const ir_type *type,
                         uint64_t alignment) {
  wp_space_kind space = translator->is_in_fork ? WP_SPACE_PRIVATE : WP_SPACE_SCALAR_STACK;
  wp_array *array = wp_find_array(translator, local, space, wp_ir_local_name(translator->graph->arena, local),
                                  type->bytes, alignment ? alignment : type->alignment);
  array->leaf_bytes = type->leaf_bytes;
  array->is_later_slice = wp_ir_is_later_slice(local);
  return array;
}

wp_lowered wp_lower_alloca(wp_translator *translator, const ir_instruction *instruction) {
  const ir_type *type = instruction->type;
  if (instruction->operands.count > 0) {
    const wp_node *count = wp_scalar_operand(translator, instruction, 0);
    if (!wp_is_constant(count) || count->ones > UINT32_MAX)
      wp_refuse_here(translator->graph, "a local array's size must be a constant");
    type = wp_ir_sequence_type(translator->module, IR_ARRAY, type, count->ones);
  }
  wp_array *array = wp_local_array(translator, instruction->result, type, instruction->alignment);
  return wp_scalar_value(translator, wp_ir_pointer_type(), array->address);
}

static wp_array *constant_array(wp_translator *translator, const ir_value *contents, const char *name,
                                uint64_t alignment) {
  wp_array *array = wp_find_array(translator, contents, WP_SPACE_CONSTANT, name, contents->type->bytes,
                                  alignment ? alignment : contents->type->alignment);
  array->initializer = contents;
  return array;
}

// Whether code would run before the program, to set the variables that clang could not work out.
static bool has_constructors(ir_module *module) {
  const ir_variable *list = wp_ir_variable(module, wp_ir_global(module, ir_text_of("llvm.global_ctors")));
  return list && list->type->member_count > 0;
}

wp_array *wp_global_array(wp_translator *translator, ir_global *global) {
  const ir_variable *variable = wp_ir_variable(translator->module, global);
  const char *name = wp_ir_global_name(translator->graph->arena, global);
  if (!variable) {
    wp_refuse_here(translator->graph,
                   "this takes the address of %s, but calls through pointers are not supported", name);
  }
  if (!variable->contents)
    wp_refuse_here(translator->graph, "the variable %s is declared, but not defined", name);
  if (!variable->is_constant && has_constructors(translator->module))
    wp_refuse_here(translator->graph, "the value of %s is not known when compiling; make it constexpr", name);
  return constant_array(translator, variable->contents, name, variable->alignment);
}

static void write_constant(wp_translator *translator, const ir_value *constant, uint8_t *bytes) {
  const ir_type *type = constant->type;
  if (constant->kind == IR_ZERO) return;
  if (constant->kind == IR_STRING) {
    wp_require(translator->graph, constant->string.size == type->bytes);
    memcpy(bytes, constant->string.start, type->bytes);
  } else if (constant->kind == IR_MEMBERS) {
    wp_require(translator->graph, constant->members.count == type->member_count);
    for (size_t i = 0; i < type->member_count; i++) {
      const ir_value *part = constant->members.items[i];
      ir_member member = wp_ir_member(type, i);
      wp_require(translator->graph, part->type == member.type);
      write_constant(translator, part, bytes + member.offset);
    }
  } else {
    wp_lowered value = wp_lower_value(translator, constant);
    for (size_t i = 0; i < type->leaf_count; i++) {
      ir_member leaf = wp_ir_leaf(type, i);
      wp_require(translator->graph, wp_is_constant(value.leaves[i]));
      memcpy(bytes + leaf.offset, &value.leaves[i]->ones, leaf.type->bytes);
    }
  }
}

const uint8_t *wp_array_contents(wp_translator *translator, wp_array *array) {
  if (array->initializer && !array->contents) {
    array->contents = WP_NEW(translator->graph->arena, uint8_t, array->row.bytes);
    write_constant(translator, array->initializer, array->contents);
  }
  return array->contents;
}

// The operand that a constant expression starts from; NULL for any other value.
static ir_value *first_operand(const ir_value *value) {
  bool has_one = value->kind == IR_EXPRESSION && value->expression->operands.count > 0;
  return has_one ? value->expression->operands.items[0] : NULL;
}

ir_global *wp_global_under(const ir_value *pointer) {
  while (first_operand(pointer)) pointer = first_operand(pointer);
  return pointer->kind == IR_GLOBAL ? pointer->global : NULL;
}

// The pointers that a table of 32-bit distances was made from, as integers. Each entry is
// trunc(sub(pointer, table)).
static const ir_value *absolute_table(wp_translator *translator, const ir_value *relative) {
  wp_graph *graph = translator->graph;
  void **slot = wp_ir_slot(graph->arena, &translator->absolute_tables, &relative, sizeof(ir_value *));
  if (*slot) return *slot;
  ir_value *table = *slot = WP_NEW(graph->arena, ir_value, 1);
  table->kind = IR_MEMBERS;
  table->type = wp_ir_sequence_type(translator->module, IR_ARRAY, wp_ir_integer_type(translator->module, 64),
                                    relative->members.count);
  WP_EACH(const ir_value, entry, relative->members) {
    const ir_value *distance = first_operand(entry);
    wp_require(graph, distance && first_operand(distance));
    wp_add_item(graph->arena, &table->members, first_operand(distance));
  }
  return table;
}

// clang shrinks a table of pointers to their distances from it, but buffers lie too far apart for that.
wp_node *wp_load_relative(wp_translator *translator, const ir_instruction *call) {
  wp_graph *graph = translator->graph;
  ir_global *global = wp_global_under(wp_ir_operand(translator, call, 0));
  const ir_variable *variable = global ? wp_ir_variable(translator->module, global) : NULL;
  wp_require(graph, variable && variable->contents && variable->contents->kind == IR_MEMBERS);
  wp_array *table = constant_array(translator, absolute_table(translator, variable->contents), "constant", 0);
  // Its entries are twice as long as those that the offset was meant for.
  wp_node *offset = wp_with_constant(graph, WP_OP_MUL, wp_long_operand(translator, call, 1, true), 2);
  return wp_load_piece(translator, (wp_pointee){wp_offset_pointer(graph, table->address, offset), 8}, 8);
}
