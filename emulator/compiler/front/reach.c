// Finds what an entry needs. Names are matched by spelling alone, which keeps too much but never too little.
#include "emulator/compiler/front/outline.h"

// A spelling that something declares.
typedef struct {
  const wp_token *token;  // NULL in a free slot
  int last_name;          // its chain through `earlier_names`, or -1
  bool is_used;
} spelling;

typedef struct {
  wp_outline *outline;
  wp_source *source;
  spelling *spellings;  // a hash table
  uint32_t slot_mask;
  int *earlier_names;  // for each declared name, the one before it with the same spelling, or -1
  bool *is_named;      // for each declaration
  int *unread;         // kept declarations whose own uses are not yet followed
  int unread_count;
} search;

static spelling *find_spelling(const search *in, const wp_token *token) {
  uint32_t hash = 0;
  for (int i = 0; i < token->length; i++)
    hash = (hash ^ (unsigned char)token->text[i]) * 16777619U;  // FNV-1a
  for (;; hash++) {
    spelling *slot = &in->spellings[hash & in->slot_mask];
    if (!slot->token || wp_tokens_match(slot->token, token)) return slot;
  }
}

static bool is_used(const search *in, int token) {
  return !token || find_spelling(in, &in->source->tokens[token])->is_used;
}

static bool is_needed(const search *in, int index) {
  const wp_declaration *declaration = &in->outline->declarations[index];
  if (declaration->is_host_code) return false;
  if (declaration->parent != WP_NO_PARENT && !in->outline->declarations[declaration->parent].is_kept) {
    return false;
  }
  if (declaration->kind == WP_DECLARATION_FUNCTION) {
    if (declaration->owner) return is_used(in, declaration->owner) && is_used(in, declaration->name);
  } else if (wp_is_member(in->outline, declaration)) {
    return true;
  }
  return !declaration->name || in->is_named[index];
}

static void consider(search *in, int index) {
  wp_declaration *declaration = &in->outline->declarations[index];
  if (declaration->is_kept || !is_needed(in, index)) return;
  declaration->is_kept = true;
  in->unread[in->unread_count++] = index;
}

static void use(search *in, const wp_token *token) {
  spelling *slot = find_spelling(in, token);
  if (!slot->token || slot->is_used) return;
  slot->is_used = true;
  for (int name = slot->last_name; name >= 0; name = in->earlier_names[name]) {
    const int index = in->outline->names[name].declaration;
    in->is_named[index] = true;
    consider(in, index);
  }
}

static void use_words(search *in, const char *text) {
  while (*text) {
    wp_token word = {.text = text};
    while (wp_is_word_byte(text[word.length])) word.length++;
    if (word.length) use(in, &word);
    text += word.length ? word.length : 1;
  }
}

static void keep_tokens(search *in, int first, int last) {
  for (int at = first; at <= last; at++) {
    wp_token *token = &in->source->tokens[at];
    token->is_left_out = false;
    if (token->kind == WP_TOKEN_WORD) use(in, token);
    if (token->kind == WP_TOKEN_PRAGMA) {
      char line[256];
      snprintf(line, sizeof line, "%.*s", token->length, token->text);
      use_words(in, line);
    }
    if (token->replacement) use_words(in, token->replacement);
  }
}

// What lies inside a scope or a class is kept on its own merits.
static void follow(search *in, int index) {
  const wp_declaration *declarations = in->outline->declarations;
  int at = declarations[index].first;
  for (int inner = index + 1; inner < declarations[index].next; inner = declarations[inner].next) {
    keep_tokens(in, at, declarations[inner].first - 1);
    at = declarations[inner].last + 1;
    consider(in, inner);
  }
  keep_tokens(in, at,
              declarations[index].has_lost_body ? declarations[index].body : declarations[index].last);
}

static bool holds_unpaired_bracket(const wp_source *source, const wp_declaration *declaration) {
  for (int at = declaration->first; at <= declaration->last; at++) {
    if (source->tokens[at].is_unpaired) return true;
  }
  return false;
}

static void run_search(search *in, int root, const char *root_text) {
  wp_outline *outline = in->outline;
  for (int name = 0; name < outline->name_count; name++) {
    const wp_token *token = &in->source->tokens[outline->names[name].token];
    spelling *slot = find_spelling(in, token);
    in->earlier_names[name] = slot->token ? slot->last_name : -1;
    *slot = (spelling){token, name};
  }
  for (int at = 0; at < in->source->token_count; at++) in->source->tokens[at].is_left_out = true;
  for (int index = 0; index < outline->count; index++) {
    wp_declaration *declaration = &outline->declarations[index];
    declaration->is_kept = false;
    // It is kept so that clang reports it.
    const bool is_broken =
        in->source->has_unpaired_bracket && holds_unpaired_bracket(in->source, declaration);
    in->is_named[index] = index == root || is_broken;
    consider(in, index);
  }
  // The language calls these without naming them.
  use_words(in, "begin end get initializer_list tuple_size tuple_element");
  use_words(in, root_text);
  while (in->unread_count > 0) follow(in, in->unread[--in->unread_count]);
}

void wp_keep_reachable(wp_outline *outline, wp_source *source, int root, const char *root_text) {
  const size_t slot_count = wp_power_of_two_from(2 * (size_t)outline->name_count + 1);
  search in = {.outline = outline,
               .source = source,
               .spellings = WP_NEW(source->arena, spelling, slot_count),
               .slot_mask = (uint32_t)slot_count - 1,
               .earlier_names = WP_NEW(source->arena, int, outline->name_count),
               .is_named = WP_NEW(source->arena, bool, outline->count),
               .unread = WP_NEW(source->arena, int, outline->count)};
  run_search(&in, root, root_text);
}
