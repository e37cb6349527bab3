// The tokens of LLVM's text IR.
#pragma once

#include "emulator/compiler/ir/ir.h"

// Any other token is one character, which is its kind.
enum {
  IR_TOKEN_END = 256,
  IR_TOKEN_WORD,  // a keyword, a type or a number
  IR_TOKEN_STRING,
  IR_TOKEN_LOCAL,
  IR_TOKEN_GLOBAL,
  IR_TOKEN_METADATA
};

// A copy of it is a place to go back to.
typedef struct {
  ir_module *module;
  int kind;
  ir_text token;  // without its sigil and quotes
  const char *rest;
} ir_lexer;

ir_lexer wp_ir_lexer_at(ir_module *module, const char *start);
void wp_ir_advance(ir_lexer *lexer);
_Noreturn void wp_ir_expected(const ir_lexer *lexer, const char *what);

// These step over the token if it matches.
bool wp_ir_accept(ir_lexer *lexer, int kind);
bool wp_ir_accept_word(ir_lexer *lexer, const char *word);
ir_text wp_ir_expect(ir_lexer *lexer, int kind);
uint64_t wp_ir_expect_count(ir_lexer *lexer);

// Steps over one token, or all the way past the bracket that closes it.
void wp_ir_skip(ir_lexer *lexer);

// The bytes that a string token stands for, with a NUL after them.
ir_text wp_ir_unescape(wp_arena *arena, ir_text string);

static inline bool ir_at_word(const ir_lexer *lexer, const char *word) {
  return lexer->kind == IR_TOKEN_WORD && ir_is(lexer->token, word);
}

static inline bool ir_at_line_end(const ir_lexer *lexer) {
  return lexer->kind == '\n' || lexer->kind == IR_TOKEN_END;
}

static inline bool ir_is_digit(char letter) { return letter >= '0' && letter <= '9'; }
