#include "emulator/compiler/front/dialect.h"

// REGISTER_TILING_DEFAULT declares this alias, and GET_TILING_DATA uses it.
static const char alias[] = "type_named_by_REGISTER_TILING_DEFAULT";

static int find_registration(const wp_source *source, int first, int last) {
  for (int at = first; at <= last; at++) {
    if (wp_token_is(&source->tokens[at], alias) && wp_token_is(&source->tokens[at + 1], "=")) return at;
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
      if (!wp_token_is(&tokens[at], alias)) continue;
      wp_source_erase(source, at, at);
      wp_source_append_spelling(source, at, registration + 2, end - 1);
    }
  }
}
