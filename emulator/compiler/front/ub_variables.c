// `__ubuf__ T a[N];` becomes `static T __wp_ub_a[N];`, which is never accessed: it gives the array its type,
// alignment and identity. Then `auto &a = ...;` refers to the array itself. That follows a local declaration,
// and opens each function that names a global one.
#include "emulator/compiler/front/dialect.h"

enum { MOST_DECLARATORS = 64 };

typedef struct {
  int first, semicolon;
  int names[MOST_DECLARATORS];
  int name_count;
  bool is_dynamic;
  const char *problem;
} ub_declaration;

// The end of the declarator that starts at `at`: the token after its name.
static int after_name(const wp_source *source, int at, int *name, bool *is_pointer, bool *is_in_ub) {
  const wp_token *tokens = source->tokens;
  for (;; at++) {
    const wp_token *token = &tokens[at];
    const int attribute_end = wp_attribute_end(source, at);
    if (attribute_end) {
      at = attribute_end;
    } else if (wp_token_is(token, "__ubuf__")) {
      *is_in_ub = true;
      *is_pointer = false;
    } else if (wp_token_is(token, "*") || wp_token_is(token, "&")) {
      *is_pointer = true;
    } else if (token->kind == WP_TOKEN_WORD) {
      *name = at;
    } else if (wp_token_is(token, "<") && wp_closing_angle(source, at)) {
      at = wp_closing_angle(source, at);
    } else if (!wp_token_is(token, "::")) {
      return at;
    }
  }
}

// Whether the statement at `first` declares variables in the UB, rather than pointers to it.
static bool read_ub_declaration(const wp_source *source, int first, ub_declaration *found) {
  static const char *const other_statements[] = {"typedef", "using", "return", "template", NULL};
  static const char *const after_variables[] = {"[", ",", ";", "=", "{", NULL};
  const wp_token *tokens = source->tokens;
  if (wp_token_is_any(&tokens[first], other_statements)) return false;
  *found = (ub_declaration){.first = first};
  bool is_in_ub = false, has_pointer = false;
  for (int at = first; !found->semicolon; at++) {
    int name = 0;
    bool is_pointer = false;
    at = after_name(source, at, &name, &is_pointer, &is_in_ub);
    if (!is_in_ub || !name || !wp_token_is_any(&tokens[at], after_variables)) return false;
    has_pointer |= is_pointer;
    for (; !wp_token_is(&tokens[at], ",") && !wp_token_is(&tokens[at], ";"); at = tokens[at].partner + 1) {
      if (tokens[at].kind == WP_TOKEN_END) return false;
      if (!is_pointer && (wp_token_is(&tokens[at], "=") || wp_token_is(&tokens[at], "{"))) {
        found->problem = "a __ubuf__ variable cannot have an initial value";
      }
    }
    if (found->name_count == MOST_DECLARATORS) {
      found->problem = "one statement may declare at most 64 __ubuf__ variables";
    } else if (!is_pointer) {
      found->names[found->name_count++] = name;
    }
    if (wp_token_is(&tokens[at], ";")) found->semicolon = at;
  }
  if (has_pointer) found->problem = "declare __ubuf__ variables and pointers in separate statements";
  return found->name_count > 0;
}

static void declare_placeholders(wp_source *source, ub_declaration *found) {
  const wp_token *tokens = source->tokens;
  int storage_at = found->first;
  for (int at = found->first; at < found->names[0]; at++) {
    found->is_dynamic |= wp_token_is(&tokens[at], "extern");
    if (wp_token_is(&tokens[at], "extern") || wp_token_is(&tokens[at], "static")) {
      wp_source_erase(source, at, at);
    }
  }
  // `alignas` may stand only before every specifier.
  while (wp_token_is(&tokens[storage_at], "__ubuf__") || tokens[storage_at].replacement ||
         wp_token_is(&tokens[storage_at], "alignas") || wp_token_is(&tokens[storage_at], "[")) {
    const int attribute_end = wp_attribute_end(source, storage_at);
    storage_at = (attribute_end ? attribute_end : storage_at) + 1;
  }
  wp_source_append(source, storage_at - 1, " static ");
  for (int i = 0; i < found->name_count; i++) {
    const wp_token *name = &tokens[found->names[i]];
    wp_source_replace(source, found->names[i],
                      wp_arena_print(source->arena, "__wp_ub_%.*s", name->length, name->text));
    const bool is_unsized = wp_token_is(name + 1, "[") && wp_token_is(name + 2, "]");
    if (is_unsized) wp_source_append(source, found->names[i] + 1, "1");
    if (is_unsized != found->is_dynamic) {
      found->problem = "an array in the UB is either extern and has no size, or has a size and is not extern";
    }
  }
  if (found->problem)
    wp_source_append(source, found->semicolon, "static_assert(false, \"%s\");", found->problem);
}

// The variable itself. Any qualifier of its name starts at `first`.
static void append_variable(wp_source *source, int at, const ub_declaration *found, int first, int name) {
  const wp_token *word = &source->tokens[name];
  wp_source_append(source, at, "(*__wp::%s(&", found->is_dynamic ? "dynamic_ub" : "static_ub");
  wp_source_append_spelling(source, at, first, name - 1);
  wp_source_append(source, at, "__wp_ub_%.*s, \"%.*s\", __alignof__(", word->length, word->text, word->length,
                   word->text);
  wp_source_append_spelling(source, at, first, name - 1);
  wp_source_append(source, at, "__wp_ub_%.*s)))", word->length, word->text);
}

static void append_reference(wp_source *source, int at, const ub_declaration *found, int name) {
  wp_source_append(source, at, "auto &%.*s = ", source->tokens[name].length, source->tokens[name].text);
  append_variable(source, at, found, name, name);
  wp_source_append(source, at, ";");
}

static void rewrite_locals(wp_source *source, const wp_declaration *function) {
  const wp_token *tokens = source->tokens;
  int statement = function->body + 1;
  for (int at = statement; at < function->last; at++) {
    ub_declaration found;
    if (wp_token_is(&tokens[at], "__ubuf__") && read_ub_declaration(source, statement, &found)) {
      declare_placeholders(source, &found);
      for (int i = 0; i < found.name_count; i++) {
        append_reference(source, found.semicolon, &found, found.names[i]);
      }
      at = found.semicolon;
    }
    if (tokens[at].kind == WP_TOKEN_PRAGMA ||
        (tokens[at].length == 1 && strchr(";{}:", tokens[at].text[0]))) {
      statement = at + 1;
    }
  }
}

// Whether the name stands between two tokens other than as a member.
static bool mentions(const wp_source *source, int first, int last, const wp_token *name) {
  static const char *const selectors[] = {".", "->", "::", NULL};
  for (const wp_token *token = &source->tokens[first]; token <= &source->tokens[last]; token++) {
    if (wp_tokens_match(token, name) && !wp_token_is_any(token - 1, selectors)) return true;
  }
  return false;
}

static bool class_has_member(const wp_source *source, const wp_outline *outline,
                             const wp_declaration *function, const wp_token *name) {
  for (int i = 0; i < outline->name_count; i++) {
    const wp_declaration *member = &outline->declarations[outline->names[i].declaration];
    if (!wp_is_member(outline, member) || !wp_tokens_match(&source->tokens[outline->names[i].token], name)) {
      continue;
    }
    const wp_token *class_name = &source->tokens[outline->declarations[member->parent].name];
    if (member->parent == function->parent || wp_tokens_match(class_name, &source->tokens[function->owner])) {
      return true;
    }
  }
  return false;
}

// For the token before a `::`.
static bool is_scope_name(const wp_token *token) {
  return token->kind == WP_TOKEN_WORD && !wp_token_is(token, "return") && !wp_token_is(token, "else");
}

// As in `::name` or `scope::name`, where `scope` is the last word before the namespace's brace.
static void rewrite_qualified_uses(wp_source *source, const ub_declaration *found, const wp_token *name,
                                   const wp_token *scope) {
  const wp_token *tokens = source->tokens;
  for (int at = found->semicolon + 2; at < source->token_count; at++) {
    if (!wp_tokens_match(&tokens[at], name) || !wp_token_is(&tokens[at - 1], "::")) continue;
    const wp_token *before = &tokens[at - 2];
    const bool names_scope =
        is_scope_name(before) ? wp_tokens_match(before, scope) : scope->kind != WP_TOKEN_WORD;
    if (!names_scope) continue;
    int first = at;
    while (wp_token_is(&tokens[first - 1], "::")) first -= is_scope_name(&tokens[first - 2]) ? 2 : 1;
    wp_source_erase(source, first, at);
    append_variable(source, at, found, first, at);
  }
}

// The function's own statements go in a block, where they may hide the name.
static void rewrite_global(wp_source *source, const wp_outline *outline, int index) {
  ub_declaration found;
  if (!read_ub_declaration(source, outline->declarations[index].first, &found)) return;
  declare_placeholders(source, &found);
  const int parent = outline->declarations[index].parent;
  const wp_token *scope =
      &source->tokens[parent == WP_NO_PARENT ? 0 : outline->declarations[parent].body - 1];
  for (int i = 0; i < found.name_count; i++)
    rewrite_qualified_uses(source, &found, &source->tokens[found.names[i]], scope);
  for (int later = index + 1; later < outline->count; later++) {
    const wp_declaration *function = &outline->declarations[later];
    if (!function->parameters || !function->body) continue;
    for (int i = 0; i < found.name_count; i++) {
      const wp_token *name = &source->tokens[found.names[i]];
      if (!mentions(source, function->body, function->last, name) ||
          mentions(source, function->parameters, function->body, name) ||
          class_has_member(source, outline, function, name)) {
        continue;
      }
      append_reference(source, function->body, &found, found.names[i]);
      wp_source_append(source, function->body, "{");
      wp_source_append(source, function->last, "}");
    }
  }
}

void wp_rewrite_ub_variables(wp_source *source, const wp_outline *outline) {
  for (int at = 1; at < source->token_count; at++) {
    if (wp_token_is(&source->tokens[at], "__ubuf__")) wp_source_erase(source, at, at);
  }
  for (int index = 0; index < outline->count; index++) {
    const wp_declaration *declaration = &outline->declarations[index];
    if (declaration->kind == WP_DECLARATION_OTHER && !wp_is_member(outline, declaration)) {
      rewrite_global(source, outline, index);
    } else if (declaration->parameters && declaration->body) {
      rewrite_locals(source, declaration);
    }
  }
}
