// Finds where each thing in a module is defined, so that it can be parsed on demand.
#include "emulator/compiler/ir/parser.h"

ir_global *wp_ir_global(ir_module *module, ir_text name) {
  void **slot = wp_ir_slot(module->arena, &module->globals, name.start, name.size);
  if (*slot) return *slot;
  ir_global *global = *slot = WP_NEW(module->arena, ir_global, 1);
  global->name = name;
  return global;
}

static void note_function(ir_lexer *lexer) {
  const char *definition = lexer->token.start;
  while (lexer->kind != IR_TOKEN_GLOBAL && !ir_at_line_end(lexer)) wp_ir_advance(lexer);
  ir_global *global = wp_ir_global(lexer->module, wp_ir_expect(lexer, IR_TOKEN_GLOBAL));
  global->definition = definition;
  global->is_variable = false;
}

static void note_definition(ir_module *module, const char *line) {
  ir_lexer lexer = wp_ir_lexer_at(module, line);
  if (wp_ir_accept_word(&lexer, "define")) {
    note_function(&lexer);
    return;
  }
  int kind = lexer.kind;
  ir_text name = lexer.token;
  wp_ir_advance(&lexer);
  if (lexer.kind != '=') return;
  if (kind == IR_TOKEN_GLOBAL) {
    ir_global *global = wp_ir_global(module, name);
    global->definition = lexer.rest;
    global->is_variable = true;
  } else if (kind == IR_TOKEN_METADATA) {
    ir_metadata *node = WP_NEW(module->arena, ir_metadata, 1);
    node->definition = lexer.rest;
    *wp_ir_slot(module->arena, &module->metadata, name.start, name.size) = node;
  } else if (kind == IR_TOKEN_LOCAL) {
    wp_ir_advance(&lexer);  // to the word `type`
    ir_type_name *type = WP_NEW(module->arena, ir_type_name, 1);
    type->definition = lexer.rest;
    *wp_ir_slot(module->arena, &module->type_names, name.start, name.size) = type;
  }
}

ir_module *wp_ir_open(wp_arena *arena, ir_text text) {
  ir_module *module = WP_NEW(arena, ir_module, 1);
  module->arena = arena;
  module->text = text;
  const char *end = text.start + text.size;
  for (const char *line = text.start; line < end;) {
    if (*line != ' ' && *line != '\n') note_definition(module, line);
    const char *newline = memchr(line, '\n', (size_t)(end - line));
    line = newline ? newline + 1 : end;
  }
  return module;
}

const ir_function *wp_ir_function(ir_module *module, ir_global *global) {
  if (!global->function && global->definition && !global->is_variable) {
    ir_lexer lexer = wp_ir_lexer_at(module, global->definition);
    global->function = wp_ir_parse_function(&lexer);
  }
  return global->function;
}

const ir_variable *wp_ir_variable(ir_module *module, ir_global *global) {
  if (global->variable || !global->is_variable) return global->variable;
  ir_lexer lexer = wp_ir_lexer_at(module, global->definition);
  ir_variable *variable = global->variable = WP_NEW(module->arena, ir_variable, 1);
  variable->is_constant = wp_ir_parse_attributes(&lexer).is_read_only;
  variable->type = wp_ir_parse_type(&lexer);
  if (lexer.kind != ',' && !ir_at_line_end(&lexer))
    variable->contents = wp_ir_parse_value(&lexer, NULL, variable->type, 0);
  wp_ir_parse_line_end(&lexer, &variable->alignment, &(const ir_line *){NULL});
  return variable;
}
