// Lowers addresses, loads and stores. Every access that it makes is aligned to its size.
#include "emulator/base/numbers.h"
#include "emulator/compiler/lower/translator.h"

enum { MOST_PIECE_BYTES = 8, MOST_OFFSETS = 8 };

wp_node *wp_offset_pointer(wp_graph *graph, wp_node *pointer, wp_node *offset) {
  wp_node *sum = wp_binary(graph, WP_OP_ADD, pointer, offset);
  sum->is_pointer = true;
  return sum;
}

static wp_node *pointer_after(wp_graph *graph, wp_node *pointer, uint64_t bytes) {
  return wp_offset_pointer(graph, pointer, wp_constant_of(graph, WP_TYPE_LONG, bytes));
}

wp_pointee wp_pointee_after(wp_graph *graph, wp_pointee place, uint64_t bytes) {
  place.address = pointer_after(graph, place.address, bytes);
  place.alignment = wp_alignment_of(place.alignment | bytes);
  return place;
}

wp_lowered wp_lower_address(wp_translator *translator, const ir_instruction *instruction) {
  wp_graph *graph = translator->graph;
  wp_node *pointer = wp_scalar_operand(translator, instruction, 0);
  const ir_type *type = instruction->type;
  uint64_t fixed_bytes = 0;
  for (size_t i = 1; i < instruction->operands.count; i++) {
    wp_node *index = wp_long_operand(translator, instruction, i, true);
    if (i > 1 && type->kind == IR_STRUCT) {
      wp_require(graph, wp_is_constant(index) && index->ones < type->member_count);
      fixed_bytes += type->fields[index->ones].offset;
      type = type->fields[index->ones].type;
      continue;
    }
    if (i > 1) type = type->element;
    wp_require(graph, type != NULL);
    wp_node *offset = wp_with_constant(graph, WP_OP_MUL, index, type->bytes);
    if (wp_is_constant(offset)) {
      fixed_bytes += offset->ones;
    } else {
      pointer = wp_offset_pointer(graph, pointer, offset);
    }
  }
  return wp_scalar_value(translator, wp_ir_pointer_type(), pointer_after(graph, pointer, fixed_bytes));
}

wp_array *wp_array_under(const wp_graph *graph, const wp_node *address) {
  for (int i = 0; i < MOST_OFFSETS && wp_is_op(address, WP_OP_ADD); i++)
    address = address->operands[wp_array_at(graph, address->operands[1]) ? 1 : 0];
  return wp_array_at(graph, address);
}

// A local array is faster if all its accesses have its elements' size.
uint32_t wp_piece_bytes(const wp_graph *graph, wp_pointee place, uint64_t most) {
  const wp_array *array = wp_array_under(graph, place.address);
  if (array && array->leaf_bytes && array->leaf_bytes < most) most = array->leaf_bytes;
  uint32_t bytes = MOST_PIECE_BYTES;
  while (bytes > 1 && (bytes > most || bytes > place.alignment)) bytes /= 2;
  return bytes;
}

static wp_instruction access_form(wp_opcode opcode, wp_pointee place, uint32_t bytes) {
  return (wp_instruction){.opcode = opcode,
                          .type = wp_type_for(8 * bytes),
                          .mode = place.is_volatile,
                          .bytes = (uint8_t)bytes,
                          .alignment = (uint8_t)wp_min((int64_t)place.alignment, WP_MAX_ACCESS_ALIGNMENT)};
}

// A number or a short vector is aligned to its size, so what is longer than its alignment has members.
void wp_note_struct(wp_pointee *place, uint64_t bytes) {
  if (place->padding == WP_LOAD_PLAIN && bytes > place->alignment && place->alignment <= MOST_PIECE_BYTES)
    place->padding = WP_LOAD_PADDED;
}

wp_node *wp_load_piece(wp_translator *translator, wp_pointee place, uint32_t bytes) {
  wp_graph *graph = translator->graph;
  wp_instruction form = access_form(WP_OP_LOAD, place, bytes);
  if (!place.is_volatile) form.mode = place.padding;
  wp_array *array = wp_array_at(graph, place.address);
  if (array && array->initializer) {
    uint64_t offset = place.address->ones - array->address->ones, value = 0;
    if (offset < array->row.bytes && bytes <= array->row.bytes - offset) {
      memcpy(&value, wp_array_contents(translator, array) + offset, bytes);
      return wp_constant_of(graph, form.type, value);
    }
  }
  wp_node *piece = wp_append(graph, form, place.address, NULL, NULL);
  piece->ones = wp_low_bits(8 * (uint64_t)bytes);
  return piece;
}

void wp_require_writable(wp_graph *graph, const wp_node *address) {
  const wp_array *array = wp_array_under(graph, address);
  if (array && array->initializer) {
    wp_refuse_here(
        graph, "this writes to %s, but a global or static variable can only be read; pass a tensor instead",
        array->name);
  }
}

void wp_store_piece(wp_graph *graph, wp_pointee place, uint32_t bytes, wp_node *piece) {
  wp_require_writable(graph, place.address);
  wp_append(graph, access_form(WP_OP_STORE, place, bytes), place.address, piece, NULL);
}

static wp_node *load_leaf(wp_translator *translator, wp_pointee place, uint32_t bits) {
  wp_graph *graph = translator->graph;
  uint32_t bytes = (bits + 7) / 8;
  wp_note_struct(&place, bytes);
  wp_node *whole = wp_constant_of(graph, wp_type_for(8 * bytes), 0);
  for (uint32_t done = 0, size; done < bytes; done += size) {
    wp_pointee rest = wp_pointee_after(graph, place, done);
    size = wp_piece_bytes(graph, rest, bytes - done);
    wp_node *piece = wp_resize(graph, wp_load_piece(translator, rest, size), 8 * size, 8 * bytes, false);
    whole = wp_binary(graph, WP_OP_OR, whole, wp_with_constant(graph, WP_OP_SHL, piece, 8 * (uint64_t)done));
  }
  return wp_narrow(graph, whole, bits);
}

static void store_leaf(wp_graph *graph, wp_pointee place, uint32_t bits, wp_node *leaf) {
  uint32_t bytes = (bits + 7) / 8;
  wp_node *whole = wp_widen(graph, leaf, bits, false);
  for (uint32_t done = 0, size; done < bytes; done += size) {
    wp_pointee rest = wp_pointee_after(graph, place, done);
    size = wp_piece_bytes(graph, rest, bytes - done);
    wp_node *piece = wp_with_constant(graph, WP_OP_LSHR, whole, 8 * (uint64_t)done);
    wp_store_piece(graph, rest, size, wp_narrow(graph, piece, 8 * size));
  }
}

static wp_pointee place_of(wp_translator *translator, const ir_instruction *access, size_t operand,
                           const ir_type *type) {
  if (type->kind == IR_VECTOR && type->element->bits != 8 * type->element->bytes)
    wp_refuse_here(translator->graph, "a vector of bits cannot be kept in memory");
  return (wp_pointee){wp_long_operand(translator, access, operand, false),
                      access->alignment ? access->alignment : type->alignment, access->is_volatile};
}

wp_lowered wp_lower_load(wp_translator *translator, const ir_instruction *instruction) {
  wp_lowered value = wp_new_value(translator, instruction->type);
  wp_pointee place = place_of(translator, instruction, 0, value.type);
  if (value.type->kind == IR_INTEGER && wp_ir_is_later_slice(instruction->result))
    place.padding = WP_LOAD_SLICE;
  for (size_t i = 0; i < value.type->leaf_count; i++) {
    ir_member leaf = wp_ir_leaf(value.type, i);
    value.leaves[i] =
        load_leaf(translator, wp_pointee_after(translator->graph, place, leaf.offset), leaf.type->bits);
  }
  return value;
}

wp_lowered wp_lower_store(wp_translator *translator, const ir_instruction *instruction) {
  wp_graph *graph = translator->graph;
  wp_lowered value = wp_lower_operand(translator, instruction, 0);
  wp_pointee place = place_of(translator, instruction, 1, value.type);
  for (size_t i = 0; i < value.type->leaf_count; i++) {
    ir_member leaf = wp_ir_leaf(value.type, i);
    store_leaf(graph, wp_pointee_after(graph, place, leaf.offset), leaf.type->bits, value.leaves[i]);
  }
  return (wp_lowered){0};
}
