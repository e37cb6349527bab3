// Finds source lines in the debug metadata.
#include "emulator/compiler/ir/parser.h"

static void read_field(ir_metadata *node, ir_text name, ir_lexer *lexer) {
  if (ir_is(name, "line")) node->line = (uint32_t)wp_ir_expect_count(lexer);
  if (ir_is(name, "name")) node->is_entry = ir_is(lexer->token, IR_ENTRY_NAME);
  if (ir_is(name, "scope")) node->scope = lexer->token;
  if (ir_is(name, "inlinedAt")) node->inlined_at = lexer->token;
  if (ir_is(name, "file")) node->file = lexer->token;
  if (ir_is(name, "filename")) node->filename = lexer->token;
  if (ir_is(name, "directory")) node->directory = lexer->token;
}

static ir_metadata *find_node(ir_module *module, ir_text name) {
  ir_metadata *node = name.size > 0 ? wp_ir_get(&module->metadata, name.start, name.size) : NULL;
  if (!node || node->is_parsed) return node;
  node->is_parsed = true;
  for (ir_lexer lexer = wp_ir_lexer_at(module, node->definition); !ir_at_line_end(&lexer);) {
    ir_text word = lexer.token;
    wp_ir_advance(&lexer);
    if (wp_ir_accept(&lexer, ':')) read_field(node, word, &lexer);
  }
  return node;
}

// clang splits a path in two.
static const char *join_path(wp_arena *arena, const ir_metadata *file) {
  const char *name = wp_ir_unescape(arena, file->filename).start;
  if (name[0] == '/' || name[0] == '<' || file->directory.size == 0 || ir_is(file->directory, "."))
    return name;
  return wp_arena_print(arena, "%s/%s", wp_ir_unescape(arena, file->directory).start, name);
}

// Equal paths are one object. NULL if the node has none.
static const char *path_of(ir_module *module, const ir_metadata *node) {
  const ir_metadata *scope = node->file.size > 0 ? node : find_node(module, node->scope);
  ir_metadata *file = scope ? find_node(module, scope->file) : NULL;
  if (!file) return NULL;
  if (file->path) return file->path;
  const char *path = join_path(module->arena, file);
  void **slot = wp_ir_slot(module->arena, &module->files, path, strlen(path));
  if (!*slot) *slot = (void *)path;
  file->path = *slot;
  return file->path;
}

static const ir_line *line_in(ir_module *module, const char *path, uint32_t number) {
  const uint64_t key[] = {(uintptr_t)path, number};
  void **slot = wp_ir_slot(module->arena, &module->lines, key, sizeof key);
  if (*slot) return *slot;
  ir_line *line = *slot = WP_NEW(module->arena, ir_line, 1);
  *line = (ir_line){path, number};
  return line;
}

// A file whose name starts with "<" is warpool's. The generated entry has a line of the user's, but clang
// gives that to every instruction that lost its own.
static bool is_users(ir_module *module, const ir_metadata *node, const char *path) {
  const ir_metadata *scope = find_node(module, node->scope);
  return path && path[0] != '<' && !(scope && scope->is_entry);
}

const ir_line *wp_ir_line(ir_module *module, ir_text metadata) {
  const ir_metadata *node = find_node(module, metadata);
  for (int depth = 0; node && depth < IR_MAX_DEPTH; depth++) {
    const char *path = path_of(module, node);
    if (is_users(module, node, path)) return node->line > 0 ? line_in(module, path, node->line) : NULL;
    node = find_node(module, node->inlined_at);
  }
  return NULL;
}
