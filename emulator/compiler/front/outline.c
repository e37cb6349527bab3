#include "emulator/compiler/front/outline.h"

enum { DEEPEST_NESTING = 256 };  // clang's own limit

typedef struct {
  const wp_source *source;
  wp_outline *outline;
} reader;

// One declaration, while its tokens are walked.
typedef struct {
  wp_declaration found;
  int index;
  int word, owner;  // the last identifier, and its qualifier
  bool wants_name;  // the last identifier may be one that is declared
  bool has_class_key, is_enum;
  bool is_after_colon;  // among base classes or a constructor's initialisers
  bool is_in_initialiser;
} walk;

bool wp_is_device_qualifier(const wp_token *token) {
  static const char *const words[] = {
      "__global__",      "__aicore__", "__vector__",  "__device__",      "__simt_vf__",
      "__simt_callee__", "__callee__", "__simd_vf__", "__simd_callee__", NULL};
  return token->text[0] == '_' && wp_token_is_any(token, words);
}

static void add_name(reader *in, int token, int declaration) {
  wp_outline *outline = in->outline;
  const size_t each = sizeof *outline->names;
  outline->names = wp_arena_extend(in->source->arena, outline->names, outline->name_count * each, each);
  outline->names[outline->name_count++] = (wp_declared_name){token, declaration};
}

static void take_name(reader *in, walk *state) {
  if (state->wants_name && state->word) {
    add_name(in, state->word, state->index);
    if (!state->found.name) state->found.name = state->word;
  }
  state->wants_name = false;
  state->word = 0;
}

static void take_enumerators(reader *in, const walk *state, int brace) {
  const wp_token *tokens = in->source->tokens;
  for (int at = brace + 1; at < tokens[brace].partner; at = tokens[at].partner + 1) {
    if (at == brace + 1 || wp_token_is(&tokens[at - 1], ",")) add_name(in, at, state->index);
  }
}

static void take_parameters(reader *in, walk *state, int at) {
  if (state->found.kind == WP_DECLARATION_OTHER && !state->found.name) {
    state->found.kind = WP_DECLARATION_FUNCTION;
    state->found.parameters = at;
    state->found.owner = state->owner;
    if (state->owner) add_name(in, state->owner, state->index);
  }
  take_name(in, state);
}

// Each of these returns the last token that it took.

static int walk_operator(reader *in, walk *state, int at) {
  const wp_token *tokens = in->source->tokens;
  if (!wp_token_is(&tokens[at - 1], "::")) state->owner = 0;
  state->word = 0;
  int open = wp_token_is(&tokens[at + 1], "(") ? tokens[at + 1].partner + 1 : at + 1;
  while (tokens[open].kind != WP_TOKEN_END && !wp_token_is(&tokens[open], "(")) {
    if (wp_token_is(&tokens[open], ";")) return open - 1;
    open++;
  }
  if (tokens[open].kind == WP_TOKEN_END) return at;
  take_parameters(in, state, open);
  return tokens[open].partner;
}

static int walk_word(reader *in, walk *state, int at) {
  static const char *const class_keys[] = {"struct", "class", "union", "enum", NULL};
  const wp_token *token = &in->source->tokens[at];
  if (wp_token_is(token, "operator")) return walk_operator(in, state, at);
  const int angle = wp_token_is(token + 1, "<") ? wp_closing_angle(in->source, at + 1) : 0;
  if (wp_token_is(token, "template")) {
    if (angle) state->found.template_list = at + 1;
  } else if (wp_token_is_any(token, class_keys)) {
    state->has_class_key = true;
    state->is_enum |= wp_token_is(token, "enum");
  } else if (wp_token_is(token, "__global__")) {
    state->found.is_entry = true;
  } else if (!wp_token_is(token, "final")) {
    const wp_token *before = wp_token_is(token - 1, "~") ? token - 2 : token - 1;
    if (!wp_token_is(before, "::")) state->owner = 0;
    if (wp_token_is(&in->source->tokens[(angle ? angle : at) + 1], "::")) state->owner = at;
    state->word = at;
  }
  return angle ? angle : at;
}

static int walk_parenthesis(reader *in, walk *state, int at) {
  const wp_token *tokens = in->source->tokens;
  if (!state->wants_name) return tokens[at].partner;
  // As in `void (*name)(int)`.
  if (wp_token_is(&tokens[at + 1], "*") || wp_token_is(&tokens[at + 1], "&")) {
    state->word = tokens[at + 2].kind == WP_TOKEN_WORD ? at + 2 : 0;
    take_name(in, state);
  } else {
    take_parameters(in, state, at);
  }
  return tokens[at].partner;
}

static int walk_brace(reader *in, walk *state, int at) {
  const wp_token *token = &in->source->tokens[at];
  wp_declaration *found = &state->found;
  if (found->kind == WP_DECLARATION_FUNCTION) {
    const bool initialises =
        state->is_after_colon && (token[-1].kind == WP_TOKEN_WORD || wp_token_is(token - 1, ">"));
    if (!initialises) found->body = at;
    return token->partner;
  }
  take_name(in, state);
  if (state->has_class_key) {
    if (state->is_enum) {
      take_enumerators(in, state, at);
    } else {
      found->kind = WP_DECLARATION_CLASS;
    }
    found->body = at;
    state->has_class_key = state->is_after_colon = false;
    state->wants_name = true;
  }
  return token->partner;
}

static int walk_token(reader *in, walk *state, int at) {
  const wp_token *token = &in->source->tokens[at];
  if (wp_token_is(token, ",") && !state->is_after_colon) {
    take_name(in, state);
    state->wants_name = true;
    state->is_in_initialiser = false;
  }
  if (state->is_in_initialiser) return token->partner;
  const int attribute_end = wp_attribute_end(in->source, at);
  if (attribute_end) {
    if (wp_token_is(token, "__launch_bounds__")) state->found.launch_bound = at;
    return attribute_end;
  }
  if (token->kind == WP_TOKEN_WORD) return walk_word(in, state, at);
  if (wp_token_is(token, "(")) return walk_parenthesis(in, state, at);
  if (wp_token_is(token, "{")) return walk_brace(in, state, at);
  state->is_in_initialiser = wp_token_is(token, "=");
  state->is_after_colon |= wp_token_is(token, ":");
  if (state->is_in_initialiser || state->is_after_colon || wp_token_is(token, "[")) take_name(in, state);
  return token->partner;
}

static void walk_declaration(reader *in, walk *state, int end) {
  const wp_token *tokens = in->source->tokens;
  wp_declaration *found = &state->found;
  // These declare nothing, so they are always kept.
  state->wants_name = !wp_token_is(&tokens[found->first], "static_assert") &&
                      !wp_token_is(&tokens[found->first + 1], "namespace");
  for (int at = found->first; at < end; at = found->last + 1) {
    // A missing semicolon must not hide the entry.
    if ((state->is_in_initialiser || found->body) && wp_token_is(&tokens[at], "__global__")) return;
    found->last = walk_token(in, state, at);
    if (found->kind == WP_DECLARATION_FUNCTION && found->body) return;
    if (wp_token_is(&tokens[at], ";")) break;
  }
  take_name(in, state);
}

// The brace that opens a namespace or a linkage block at `at`; 0 if there is none.
static int scope_brace(const wp_token *tokens, int at) {
  if (wp_token_is(&tokens[at], "extern") && tokens[at + 1].kind == WP_TOKEN_LITERAL) {
    at += 2;
  } else {
    if (wp_token_is(&tokens[at], "inline")) at++;
    if (!wp_token_is(&tokens[at], "namespace")) return 0;
    while (tokens[at].kind == WP_TOKEN_WORD || wp_token_is(&tokens[at], "::")) at++;
  }
  return wp_token_is(&tokens[at], "{") ? at : 0;
}

static wp_declaration read_declaration(reader *in, int at, int end) {
  static const char *const accesses[] = {"public", "protected", "private", NULL};
  const wp_token *tokens = in->source->tokens;
  walk state = {.found = {.kind = WP_DECLARATION_OTHER, .first = at, .last = at},
                .index = in->outline->count};
  wp_declaration *found = &state.found;
  found->body = scope_brace(tokens, at);
  if (found->body) {
    found->kind = WP_DECLARATION_SCOPE;
    found->last = tokens[found->body].partner;
    return *found;
  }
  if (wp_token_is_any(&tokens[at], accesses) && wp_token_is(&tokens[at + 1], ":")) {
    found->last++;
  } else if (tokens[at].kind != WP_TOKEN_PRAGMA) {
    walk_declaration(in, &state, end);
  }
  for (int i = at; i <= found->last && !found->is_for_device; i++) {
    const bool is_in_head = !found->body || i < found->body;
    found->is_for_device = wp_is_device_qualifier(&tokens[i]) ||
                           (found->parameters && is_in_head && wp_token_is(&tokens[i], "constexpr"));
  }
  return *found;
}

static void read_declarations(reader *in, int at, int end, int parent, int depth) {
  wp_outline *outline = in->outline;
  const size_t each = sizeof *outline->declarations;
  while (at < end) {
    outline->declarations =
        wp_arena_extend(in->source->arena, outline->declarations, outline->count * each, each);
    wp_declaration found = read_declaration(in, at, end);
    const int index = outline->count++;
    found.parent = parent;
    if ((found.kind == WP_DECLARATION_SCOPE || found.kind == WP_DECLARATION_CLASS) &&
        depth < DEEPEST_NESTING) {
      read_declarations(in, found.body + 1, in->source->tokens[found.body].partner, index, depth + 1);
    }
    found.next = outline->count;
    outline->declarations[index] = found;
    at = found.last + 1;
  }
}

wp_outline wp_outline_read(const wp_source *source) {
  wp_outline outline = {0};
  read_declarations(&(reader){source, &outline}, 1, source->token_count - 1, WP_NO_PARENT, 0);
  return outline;
}
