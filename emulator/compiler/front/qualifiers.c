#include "emulator/compiler/front/dialect.h"

// The definition that a function's declaration belongs to; NULL if there is none.
static const wp_declaration *definition_of(const wp_source *source, const wp_outline *outline, int index) {
  const wp_token *name = &source->tokens[outline->declarations[index].name];
  if (outline->declarations[index].body) return &outline->declarations[index];
  for (int later = index + 1; later < outline->count; later++) {
    const wp_declaration *other = &outline->declarations[later];
    if (other->parameters && other->body && wp_tokens_match(&source->tokens[other->name], name)) {
      return other->launch_bound ? NULL : other;
    }
  }
  return NULL;
}

static void move_launch_bound(wp_source *source, const wp_outline *outline, int index) {
  const int word = outline->declarations[index].launch_bound, close = source->tokens[word + 1].partner;
  wp_source_erase(source, word, close);
  const wp_declaration *definition = definition_of(source, outline, index);
  if (!definition) return;
  wp_source_append(source, definition->body, "__wp_launch_bound(__wp::launch_bound<__wp::first");
  wp_source_append_spelling(source, definition->body, word + 1, close);
  wp_source_append(source, definition->body, ">::value);");
}

void wp_rewrite_qualifiers(wp_source *source, const wp_outline *outline) {
  for (int at = 1; at < source->token_count; at++) {
    if (wp_is_device_qualifier(&source->tokens[at])) wp_source_erase(source, at, at);
  }
  for (int index = 0; index < outline->count; index++) {
    const wp_declaration *declaration = &outline->declarations[index];
    if (declaration->parameters && declaration->launch_bound) move_launch_bound(source, outline, index);
  }
}
