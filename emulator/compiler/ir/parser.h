// What the parser's files share. Each function reads from the lexer's token onward.
#pragma once

#include "emulator/compiler/ir/lexer.h"

enum { IR_MAX_DEPTH = 100 };  // of types and constants

typedef ir_map ir_scope;  // from the names within one function to their ir_local

// What the words before a type or a value say. All other flags and attributes are skipped.
typedef struct {
  const ir_type *copied;
  uint64_t alignment;
  bool is_read_only;
} ir_attributes;

typedef struct {
  const char *definition;
  const ir_type *type;
} ir_type_name;

typedef struct {
  const char *definition;
  bool is_parsed, is_entry;
  uint32_t line;
  ir_text scope, inlined_at, file, filename, directory;
  const char *path;
} ir_metadata;

bool wp_ir_at_type(const ir_lexer *lexer);
const ir_type *wp_ir_parse_type(ir_lexer *lexer);

// Stops at anything that is no word, or that starts a type or a value.
ir_attributes wp_ir_parse_attributes(ir_lexer *lexer);

// `scope` is NULL outside functions.
ir_local *wp_ir_local(ir_lexer *lexer, ir_scope *scope, ir_text name);
ir_value *wp_ir_parse_value(ir_lexer *lexer, ir_scope *scope, const ir_type *type, int depth);

ir_opcode wp_ir_opcode(ir_text mnemonic);
ir_instruction *wp_ir_parse_instruction(ir_lexer *lexer, ir_scope *scope);
ir_instruction *wp_ir_parse_expression(ir_lexer *lexer, int depth);

// Reads to the end of the line, for the alignment and the source line that may stand there.
void wp_ir_parse_line_end(ir_lexer *lexer, uint64_t *alignment, const ir_line **line);

ir_function *wp_ir_parse_function(ir_lexer *lexer);

// The innermost line of the user's that this metadata names; NULL if there is none.
const ir_line *wp_ir_line(ir_module *module, ir_text metadata);
