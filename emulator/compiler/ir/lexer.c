#include "emulator/compiler/ir/lexer.h"

#include <stdlib.h>

static bool is_one_of(int letter, const char *letters) {
  return letter > 0 && letter < IR_TOKEN_END && strchr(letters, letter);
}

static bool is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || ir_is_digit(letter) ||
         is_one_of(letter, "_.$+-#");
}

bool wp_ir_is_among(ir_text text, const char *words) {
  while (*words) {
    const size_t size = strcspn(words, " ");
    if (size == text.size && memcmp(words, text.start, size) == 0) return true;
    words += words[size] ? size + 1 : size;
  }
  return false;
}

static const char *skip_blanks(const char *at, const char *end) {
  while (at < end && (*at == ' ' || *at == '\t' || *at == '\r')) at++;
  if (at < end && *at == ';') {
    while (at < end && *at != '\n') at++;
  }
  return at;
}

// A word, or anything in quotes.
static void read_name(ir_lexer *lexer, int kind, const char *at, const char *end) {
  const bool is_quoted = at < end && *at == '"';
  if (is_quoted) at++;
  const char *start = at;
  while (at < end && (is_quoted ? *at != '"' && *at != '\n' : is_word_letter(*at))) at++;
  const bool is_closed = is_quoted && at < end && *at == '"';
  *lexer = (ir_lexer){lexer->module, kind, {start, (size_t)(at - start)}, is_closed ? at + 1 : at};
}

void wp_ir_advance(ir_lexer *lexer) {
  const char *end = lexer->module->text.start + lexer->module->text.size;
  const char *at = skip_blanks(lexer->rest, end);
  if (at == end) {
    *lexer = (ir_lexer){lexer->module, IR_TOKEN_END, {at, 0}, at};
    return;
  }
  switch (*at) {
    case '%': read_name(lexer, IR_TOKEN_LOCAL, at + 1, end); break;
    case '@': read_name(lexer, IR_TOKEN_GLOBAL, at + 1, end); break;
    case '!': read_name(lexer, IR_TOKEN_METADATA, at + 1, end); break;
    case '"': read_name(lexer, IR_TOKEN_STRING, at, end); break;
    default:
      if (is_word_letter(*at)) {
        read_name(lexer, IR_TOKEN_WORD, at, end);
      } else {
        *lexer = (ir_lexer){lexer->module, (unsigned char)*at, {at, 1}, at + 1};
      }
  }
}

ir_lexer wp_ir_lexer_at(ir_module *module, const char *start) {
  ir_lexer lexer = {.module = module, .rest = start};
  wp_ir_advance(&lexer);
  return lexer;
}

void wp_ir_expected(const ir_lexer *lexer, const char *what) {
  size_t line = 1;
  for (const char *at = lexer->module->text.start; at < lexer->token.start; at++) line += *at == '\n';
  wp_arena_fail(lexer->module->arena, WP_INVALID_ARGUMENT,
                "warpool cannot read this clang's output: line %zu of the IR lacks %s", line, what);
}

bool wp_ir_accept(ir_lexer *lexer, int kind) {
  if (lexer->kind != kind) return false;
  wp_ir_advance(lexer);
  return true;
}

bool wp_ir_accept_word(ir_lexer *lexer, const char *word) {
  return ir_at_word(lexer, word) && wp_ir_accept(lexer, IR_TOKEN_WORD);
}

ir_text wp_ir_expect(ir_lexer *lexer, int kind) {
  ir_text token = lexer->token;
  if (wp_ir_accept(lexer, kind)) return token;
  const char quoted[] = {'"', (char)kind, '"', 0};
  wp_ir_expected(lexer, kind < IR_TOKEN_END ? quoted : "a name");
}

uint64_t wp_ir_expect_count(ir_lexer *lexer) {
  enum { MOST_DIGITS = 18 };
  if (lexer->kind != IR_TOKEN_WORD || lexer->token.size > MOST_DIGITS) wp_ir_expected(lexer, "a count");
  uint64_t count = 0;
  for (size_t i = 0; i < lexer->token.size; i++) {
    if (!ir_is_digit(lexer->token.start[i])) wp_ir_expected(lexer, "a count");
    count = count * 10 + (uint64_t)(lexer->token.start[i] - '0');
  }
  wp_ir_advance(lexer);
  return count;
}

void wp_ir_skip(ir_lexer *lexer) {
  ptrdiff_t depth = 0;
  do {
    if (ir_at_line_end(lexer)) wp_ir_expected(lexer, "its end");
    if (is_one_of(lexer->kind, "([{<")) depth++;
    if (is_one_of(lexer->kind, ")]}>")) depth--;
    wp_ir_advance(lexer);
  } while (depth > 0);
}

ir_text wp_ir_unescape(wp_arena *arena, ir_text string) {
  char *bytes = WP_NEW(arena, char, string.size + 1);
  size_t size = 0;
  for (size_t i = 0; i < string.size; i++) {
    char letter = string.start[i];
    if (letter == '\\' && i + 1 < string.size && string.start[i + 1] == '\\') {
      i++;
    } else if (letter == '\\' && i + 2 < string.size) {
      letter = (char)strtol((char[]){string.start[i + 1], string.start[i + 2], 0}, NULL, 16);
      i += 2;
    }
    bytes[size++] = letter;
  }
  return (ir_text){bytes, size};
}
