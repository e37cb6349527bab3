#include "emulator/compiler/front/outline.h"

// A data member counts as its class, which would change without it.
static wp_declaration *declaration_around(wp_outline *outline, int at) {
  wp_declaration *around = NULL;
  for (int index = 0; index < outline->count; index++) {
    wp_declaration *declaration = &outline->declarations[index];
    if (at < declaration->first || at > declaration->last) continue;
    if (declaration->kind == WP_DECLARATION_SCOPE) continue;
    if (declaration->parameters || !wp_is_member(outline, declaration)) around = declaration;
  }
  return around;
}

// Without a specialisation, a constructor or an operator, the program might still compile, but mean something
// else.
static bool may_be_host_code(const wp_outline *outline, const wp_token *tokens,
                             const wp_declaration *around) {
  if (around->is_for_device || around->template_list) return false;
  if (wp_token_is(&tokens[around->first], "static_assert")) return false;
  if (!wp_is_member(outline, around)) return true;
  return around->name &&
         !wp_tokens_match(&tokens[around->name], &tokens[outline->declarations[around->parent].name]);
}

bool wp_set_aside(wp_outline *outline, wp_source *source, int at) {
  wp_declaration *around = declaration_around(outline, at);
  if (!around || around->is_entry || source->files[source->tokens[at].file].kind == WP_FILE_LANGUAGE)
    return false;
  if (around->parameters && around->body && at >= around->body) {
    if (around->has_lost_body) return false;
    wp_source_replace(source, around->body, "{ " WP_UNCOMPILED "(); }");
    around->has_lost_body = true;
    return true;
  }
  around->is_host_code = may_be_host_code(outline, source->tokens, around);
  return around->is_host_code;
}
