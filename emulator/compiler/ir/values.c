// Parses operands and constants, and the attributes that stand before them.
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "emulator/base/half.h"
#include "emulator/compiler/ir/parser.h"

// IR_EXPRESSION for any other word, whether or not it starts one.
static ir_value_kind kind_of_word(ir_text word) {
  if (ir_is_digit(word.start[0]) || word.start[0] == '-' || ir_is(word, "true")) return IR_NUMBER;
  if (wp_ir_is_among(word, "false null undef poison none zeroinitializer")) return IR_ZERO;
  if (wp_ir_is_among(word, "asm blockaddress")) return IR_UNKNOWN;
  if (ir_is(word, "splat")) return IR_SPLAT;
  return ir_is(word, "c") ? IR_STRING : IR_EXPRESSION;
}

static bool starts_value(ir_text word) {
  return kind_of_word(word) != IR_EXPRESSION || wp_ir_opcode(word) != IR_UNSUPPORTED;
}

ir_attributes wp_ir_parse_attributes(ir_lexer *lexer) {
  ir_attributes attributes = {0};
  while (lexer->kind == IR_TOKEN_WORD && !wp_ir_at_type(lexer) && !starts_value(lexer->token)) {
    ir_text word = wp_ir_expect(lexer, IR_TOKEN_WORD);
    attributes.is_read_only |= wp_ir_is_among(word, "readonly readnone constant");
    if (ir_is(word, "align")) {
      attributes.alignment = wp_ir_expect_count(lexer);
    } else if (ir_is(word, "byval") && wp_ir_accept(lexer, '(')) {
      attributes.copied = wp_ir_parse_type(lexer);
      wp_ir_expect(lexer, ')');
    } else if (lexer->kind == '(') {
      wp_ir_skip(lexer);
    }
  }
  return attributes;
}

// The text is that of a double, in decimal or as its bits.
static uint32_t float_bits(const char *text) {
  double wide;
  uint64_t wide_bits = 0;
  if (text[0] == '0' && text[1] == 'x') {
    wide_bits = strtoull(text, NULL, 16);
    memcpy(&wide, &wide_bits, sizeof wide);
  } else {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    wide = strtod_l(text, NULL, plain);
    freelocale(plain);
  }
  if (!isnan(wide)) return wp_float_bits((float)wide);
  // A cast would change a signalling NaN.
  const uint32_t sign = (uint32_t)(wide_bits >> 63), payload = wide_bits >> (52 - 23) & 0x7fffff;
  return sign << 31 | wp_float_bits(INFINITY) | payload;
}

static void read_number(wp_arena *arena, ir_text word, ir_value *value) {
  if (value->type->kind == IR_FLOAT) {
    value->halves[0] = float_bits(wp_ir_unescape(arena, word).start);
    return;
  }
  unsigned __int128 number = ir_is(word, "true") ? 1 : 0;
  const bool is_negative = ir_strip_prefix(&word, "-");
  for (size_t i = 0; i < word.size && ir_is_digit(word.start[i]); i++)
    number = number * 10 + (unsigned)(word.start[i] - '0');
  if (is_negative) number = -number;
  value->halves[0] = (uint64_t)number;
  value->halves[1] = (uint64_t)(number >> 64);
}

static int closer_of(int opener) {
  if (opener == '(') return ')';
  if (opener == '[') return ']';
  return opener == '{' ? '}' : '>';
}

static void parse_members(ir_lexer *lexer, ir_value *value, int depth) {
  const int closer = closer_of(lexer->kind);
  wp_ir_advance(lexer);
  if (closer == '>' && lexer->kind == '{') {
    parse_members(lexer, value, depth);
    wp_ir_expect(lexer, '>');
    return;
  }
  while (!wp_ir_accept(lexer, closer)) {
    if (value->members.count > 0) wp_ir_expect(lexer, ',');
    const ir_type *type = wp_ir_parse_type(lexer);
    wp_add_item(lexer->module->arena, &value->members, wp_ir_parse_value(lexer, NULL, type, depth + 1));
  }
}

static void parse_word_value(ir_lexer *lexer, ir_value *value, int depth) {
  ir_text word = lexer->token;
  if (!starts_value(word)) wp_ir_expected(lexer, "a value");
  value->kind = kind_of_word(word);
  if (value->kind == IR_EXPRESSION) {
    value->expression = wp_ir_parse_expression(lexer, depth + 1);
    return;
  }
  wp_ir_advance(lexer);
  wp_arena *arena = lexer->module->arena;
  if (value->kind == IR_NUMBER) read_number(arena, word, value);
  if (value->kind == IR_STRING) value->string = wp_ir_unescape(arena, wp_ir_expect(lexer, IR_TOKEN_STRING));
  if (value->kind == IR_SPLAT) parse_members(lexer, value, depth);
  if (ir_is(word, "blockaddress")) wp_ir_skip(lexer);
}

ir_local *wp_ir_local(ir_lexer *lexer, ir_scope *scope, ir_text name) {
  if (!scope) wp_ir_expected(lexer, "a constant");
  void **slot = wp_ir_slot(lexer->module->arena, scope, name.start, name.size);
  if (*slot) return *slot;
  ir_local *local = *slot = WP_NEW(lexer->module->arena, ir_local, 1);
  *local = (ir_local){.name = name, .index = scope->count - 1};
  return local;
}

ir_value *wp_ir_parse_value(ir_lexer *lexer, ir_scope *scope, const ir_type *type, int depth) {
  if (depth > IR_MAX_DEPTH) wp_ir_expected(lexer, "a simpler constant");
  ir_value *value = WP_NEW(lexer->module->arena, ir_value, 1);
  value->type = type;
  switch (lexer->kind) {
    case IR_TOKEN_WORD: parse_word_value(lexer, value, depth); break;
    case IR_TOKEN_LOCAL:
      value->kind = IR_LOCAL;
      value->local = wp_ir_local(lexer, scope, wp_ir_expect(lexer, IR_TOKEN_LOCAL));
      break;
    case IR_TOKEN_GLOBAL:
      value->kind = IR_GLOBAL;
      value->global = wp_ir_global(lexer->module, wp_ir_expect(lexer, IR_TOKEN_GLOBAL));
      break;
    case '[':
    case '{':
    case '<':
      value->kind = IR_MEMBERS;
      parse_members(lexer, value, depth);
      break;
    default: wp_ir_expected(lexer, "a value");
  }
  return value;
}
