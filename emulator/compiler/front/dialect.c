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

// REGISTER_TILING_DEFAULT declares this alias, and GET_TILING_DATA uses it.
static const char tiling_alias[] = "type_named_by_REGISTER_TILING_DEFAULT";

static int find_registration(const wp_source *source, int first, int last) {
  for (int at = first; at <= last; at++) {
    if (wp_token_is(&source->tokens[at], tiling_alias) && wp_token_is(&source->tokens[at + 1], "="))
      return at;
  }
  return 0;
}

void wp_spread_default_tiling(wp_source *source, const wp_outline *outline) {
  const wp_token *tokens = source->tokens;
  const int registration = find_registration(source, 1, source->token_count - 2);
  if (!registration) return;
  int end = registration + 2;
  while (tokens[end].kind != WP_TOKEN_END && !wp_token_is(&tokens[end], ";")) end++;
  for (int index = 0; index < outline->count; index++) {
    const wp_declaration *function = &outline->declarations[index];
    if (!function->parameters || find_registration(source, function->first, function->last)) continue;
    for (int at = function->first; at <= function->last; at++) {
      if (!wp_token_is(&tokens[at], tiling_alias)) continue;
      wp_source_erase(source, at, at);
      wp_source_append_spelling(source, at, registration + 2, end - 1);
    }
  }
}

// An assignment takes in the whole operand that follows it, so the operands' ends need no finding.
bool wp_widen_conditional(wp_source *source, int question) {
  const wp_token *tokens = source->tokens;
  if (!wp_token_is(&tokens[question], "?") || tokens[question].replacement) return false;
  for (int at = question, depth = 0; tokens[at].kind != WP_TOKEN_END; at = tokens[at].partner + 1) {
    if (wp_token_is(&tokens[at], "?")) depth++;
    if (wp_token_is(&tokens[at], ":")) depth--;
    if (depth > 0) continue;
    wp_source_append(source, question, " __wp::widened() = ");
    wp_source_append(source, at, " __wp::widened() = ");
    return true;
  }
  return false;
}
