// Parses types, and lays them out as nvptx64 does.
#include "emulator/base/numbers.h"
#include "emulator/compiler/ir/parser.h"

static const uint64_t most_bytes = UINT64_C(1) << 40;

#define SCALAR(its_kind, size)                                                                   \
  .kind = (its_kind), .bits = 8 * (size), .bytes = (size), .alignment = (size), .leaf_count = 1, \
  .leaf_bytes = (size)

static const struct {
  const char *words;
  ir_type type;
} named_types[] = {
    {"ptr", {SCALAR(IR_POINTER, 8)}},
    {"float", {SCALAR(IR_FLOAT, 4)}},
    {"void label metadata token opaque", {.kind = IR_VOID, .alignment = 1}},
    {"double", {SCALAR(IR_FOREIGN, 8), .foreign = "double"}},
    {"fp128", {SCALAR(IR_FOREIGN, 16), .foreign = "long double"}},
    {"half bfloat", {SCALAR(IR_FOREIGN, 2), .foreign = "clang's own 16-bit float"}},
};

const ir_type *wp_ir_pointer_type(void) { return &named_types[0].type; }

ir_member wp_ir_member(const ir_type *type, uint64_t index) {
  if (type->fields) return type->fields[index];
  return (ir_member){type->element, index * type->element->bytes, index * type->element->leaf_count};
}

static uint64_t member_with_leaf(const ir_type *type, uint64_t leaf) {
  if (!type->fields) return leaf / type->element->leaf_count;
  uint64_t low = 0, high = type->member_count;
  while (high - low > 1) {
    const uint64_t middle = (low + high) / 2;
    if (type->fields[middle].first_leaf <= leaf) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

ir_member wp_ir_leaf(const ir_type *type, uint64_t index) {
  ir_member leaf = {.type = type};
  while (leaf.type->member_count > 0) {
    ir_member member = wp_ir_member(leaf.type, member_with_leaf(leaf.type, index - leaf.first_leaf));
    leaf = (ir_member){member.type, leaf.offset + member.offset, leaf.first_leaf + member.first_leaf};
  }
  return leaf;
}

// The one object for the type that `key` stands for.
static const ir_type *intern(ir_module *module, const void *key, size_t key_bytes, ir_type type) {
  void **slot = wp_ir_slot(module->arena, &module->types, key, key_bytes);
  if (*slot) return *slot;
  if (type.bytes > most_bytes || type.depth > IR_MAX_DEPTH)
    wp_arena_fail(module->arena, WP_TOO_LARGE,
                  "the kernel has a type that is too large or too deeply nested");
  ir_type *kept = *slot = WP_NEW(module->arena, ir_type, 1);
  *kept = type;
  return kept;
}

const ir_type *wp_ir_integer_type(ir_module *module, uint32_t bits) {
  uint64_t bytes = wp_power_of_two_from((bits + 7) / 8);
  ir_type type = {IR_INTEGER, bits, bytes, bytes, .leaf_count = 1, .leaf_bytes = bytes};
  const ir_type *known = wp_ir_get(&module->types, &bits, sizeof bits);
  if (known) return known;
  if (bits > 128) {
    type.foreign = "an integer of more than 128 bits";
  } else if (bits > 64) {
    type.member_count = type.leaf_count = 2;
    type.leaf_bytes = 0;
    type.fields = WP_NEW(module->arena, ir_member, 2);
    type.fields[0] = (ir_member){wp_ir_integer_type(module, 64), 0, 0};
    type.fields[1] = (ir_member){wp_ir_integer_type(module, bits - 64), 8, 1};
  }
  return intern(module, &bits, sizeof bits, type);
}

const ir_type *wp_ir_sequence_type(ir_module *module, ir_type_kind kind, const ir_type *element,
                                   uint64_t count) {
  ir_type type = {.kind = kind,
                  .bytes = (uint64_t)wp_mul_sat((int64_t)count, (int64_t)element->bytes),
                  .alignment = element->alignment,
                  .member_count = count,
                  .leaf_count = count * element->leaf_count,
                  .leaf_bytes = element->leaf_bytes,
                  .element = element,
                  .foreign = element->foreign,
                  .depth = element->depth + 1};
  if (kind == IR_VECTOR) type.bytes = type.alignment = wp_power_of_two_from(type.bytes);
  const uint64_t key[] = {kind, (uintptr_t)element, count};
  return intern(module, key, sizeof key, type);
}

static const ir_type *struct_type(ir_module *module, wp_items fields, bool is_packed) {
  ir_type type = {.kind = IR_STRUCT, .alignment = 1, .member_count = fields.count};
  type.fields = WP_NEW(module->arena, ir_member, fields.count);
  uint64_t *key = WP_NEW(module->arena, uint64_t, fields.count + 2);
  key[0] = IR_STRUCT;
  key[1] = is_packed;
  for (size_t i = 0; i < fields.count && type.bytes <= most_bytes; i++) {
    const ir_type *field = fields.items[i];
    uint64_t alignment = is_packed ? 1 : field->alignment;
    key[i + 2] = (uintptr_t)field;
    type.fields[i] = (ir_member){field, wp_round_up(type.bytes, alignment), type.leaf_count};
    type.bytes = type.fields[i].offset + field->bytes;
    type.alignment = wp_max(type.alignment, alignment);
    type.leaf_count += field->leaf_count;
    type.leaf_bytes = i == 0 || type.leaf_bytes == field->leaf_bytes ? field->leaf_bytes : 0;
    if (field->foreign) type.foreign = field->foreign;
    if (field->depth >= type.depth) type.depth = field->depth + 1;
  }
  type.bytes = wp_round_up(type.bytes, type.alignment);
  return intern(module, key, (fields.count + 2) * sizeof *key, type);
}

// Its bits, or 0 if it is some other word.
static uint32_t integer_bits(ir_text word) {
  if (word.size > 8 || word.start[0] != 'i') return 0;
  uint32_t bits = 0;
  for (size_t i = 1; i < word.size; i++) {
    if (!ir_is_digit(word.start[i])) return 0;
    bits = bits * 10 + (uint32_t)(word.start[i] - '0');
  }
  return bits;
}

static const ir_type *type_of_word(const ir_lexer *lexer) {
  uint32_t bits = integer_bits(lexer->token);
  if (bits > 0) return wp_ir_integer_type(lexer->module, bits);
  for (int i = 0; i < WP_COUNT(named_types); i++) {
    if (wp_ir_is_among(lexer->token, named_types[i].words)) return &named_types[i].type;
  }
  return NULL;
}

bool wp_ir_at_type(const ir_lexer *lexer) {
  int kind = lexer->kind;
  return kind == IR_TOKEN_WORD ? type_of_word(lexer) != NULL
                               : kind == IR_TOKEN_LOCAL || kind == '[' || kind == '{' || kind == '<';
}

static const ir_type *parse_type(ir_lexer *lexer, int depth);

static const ir_type *parse_struct(ir_lexer *lexer, bool is_packed, int depth) {
  wp_items fields = {0};
  while (!wp_ir_accept(lexer, '}')) {
    if (fields.count > 0) wp_ir_expect(lexer, ',');
    wp_add_item(lexer->module->arena, &fields, (void *)parse_type(lexer, depth + 1));
  }
  return struct_type(lexer->module, fields, is_packed);
}

static const ir_type *parse_sequence(ir_lexer *lexer, ir_type_kind kind, int depth) {
  uint64_t count = wp_ir_expect_count(lexer);
  wp_ir_expect(lexer, IR_TOKEN_WORD);  // x
  const ir_type *element = parse_type(lexer, depth + 1);
  if (kind == IR_VECTOR && (element->bits == 0 || element->leaf_count != 1 || count == 0))
    wp_ir_expected(lexer, "a vector of scalars");
  return wp_ir_sequence_type(lexer->module, kind, element, count);
}

static const ir_type *type_of_name(const ir_lexer *lexer, int depth) {
  ir_type_name *name = wp_ir_get(&lexer->module->type_names, lexer->token.start, lexer->token.size);
  if (!name) wp_ir_expected(lexer, "a known type");
  if (!name->type) {
    ir_lexer definition = wp_ir_lexer_at(lexer->module, name->definition);
    name->type = parse_type(&definition, depth + 1);
  }
  return name->type;
}

// Steps over the stars, address spaces and parameter lists after a type, and says if they make it a pointer.
static bool skip_suffixes(ir_lexer *lexer) {
  bool is_pointer = false;
  while (lexer->kind == '*' || lexer->kind == '(' || ir_at_word(lexer, "addrspace")) {
    is_pointer |= lexer->kind == '*';
    wp_ir_skip(lexer);
  }
  return is_pointer;
}

// What a pointer points to is never parsed, since it may be the type that holds the pointer. A function's
// type stands for its result's.
static const ir_type *parse_type(ir_lexer *lexer, int depth) {
  if (!wp_ir_at_type(lexer) || depth > IR_MAX_DEPTH) wp_ir_expected(lexer, "a type");
  ir_lexer inside = *lexer;
  wp_ir_skip(lexer);
  if (skip_suffixes(lexer)) return wp_ir_pointer_type();
  if (inside.kind == IR_TOKEN_WORD) return type_of_word(&inside);
  if (inside.kind == IR_TOKEN_LOCAL) return type_of_name(&inside, depth);
  if (wp_ir_accept(&inside, '[')) return parse_sequence(&inside, IR_ARRAY, depth);
  bool is_angled = wp_ir_accept(&inside, '<');
  if (wp_ir_accept(&inside, '{')) return parse_struct(&inside, is_angled, depth);
  return parse_sequence(&inside, IR_VECTOR, depth);
}

const ir_type *wp_ir_parse_type(ir_lexer *lexer) { return parse_type(lexer, 0); }
