// A preprocessed source as tokens, which can be edited and written out again on their own lines.
#pragma once

#include <stdio.h>
#include <string.h>

#include "emulator/compiler/arena.h"

typedef enum {
  WP_TOKEN_END,
  WP_TOKEN_WORD,
  WP_TOKEN_LITERAL,
  WP_TOKEN_PUNCTUATOR,
  WP_TOKEN_PRAGMA  // its whole line
} wp_token_kind;

typedef struct {
  const char *text;
  char *replacement;  // NULL while it is unedited
  int length;
  int file, line;
  int partner;     // the bracket that closes this one; for every other token, itself
  int written_at;  // its offset in what wp_source_print last wrote
  wp_token_kind kind;
  bool follows_space;
  bool is_unpaired;  // of a bracket
  bool is_left_out;
} wp_token;

typedef enum {
  WP_FILE_USER,
  WP_FILE_LANGUAGE,  // one of warpool's headers
  WP_FILE_STAND_IN,  // for a header of the host's
  WP_FILE_NAMED,     // only by a #line, or by clang
} wp_file_kind;

typedef struct {
  char *name;
  wp_file_kind kind;
} wp_source_file;

// The first and last tokens are WP_TOKEN_END, so that every other has two neighbours and index 0 means none.
typedef struct {
  wp_arena *arena;  // that holds all of this, and its outline
  wp_token *tokens;
  int token_count;
  wp_source_file *files;
  int file_count;
  bool has_unpaired_bracket;
} wp_source;

// `text` is clang's output, and must outlive the source. warpool's own files, which lie under the two
// folders, are named from there on.
wp_source wp_source_read(wp_arena *arena, const char *text, const char *language_folder,
                         const char *stand_in_folder);

void wp_source_replace(wp_source *source, int at, const char *text);
void wp_source_append_text(wp_source *source, int at, const char *text);
#define wp_source_append(source, at, ...) \
  wp_source_append_text(source, at, wp_arena_print((source)->arena, __VA_ARGS__))
void wp_source_erase(wp_source *source, int first, int last);

void wp_source_print(wp_source *source, FILE *out);
// Starts a line that clang takes for the token's own.
void wp_source_write_place(const wp_source *source, int at, FILE *out);
// The tokens as they were read, on one line.
void wp_source_spell(const wp_source *source, int first, int last, FILE *out);
// Appends that to the token at `at`.
void wp_source_append_spelling(wp_source *source, int at, int first, int last);

// The `>` that closes the `<` at `at`; 0 if the statement ends first.
int wp_closing_angle(const wp_source *source, int at);
// The last token of an attribute, `alignas(...)` or the like that starts at `at`; 0 if none does.
int wp_attribute_end(const wp_source *source, int at);

static inline bool wp_token_is(const wp_token *token, const char *text) {
  return token->text[0] == text[0] && strncmp(token->text, text, token->length) == 0 && !text[token->length];
}

// `texts` ends with NULL.
static inline bool wp_token_is_any(const wp_token *token, const char *const *texts) {
  while (*texts && !wp_token_is(token, *texts)) texts++;
  return *texts != NULL;
}

static inline bool wp_tokens_match(const wp_token *a, const wp_token *b) {
  return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

static inline bool wp_is_word_byte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
         (unsigned char)c >= 0x80;
}

static inline bool wp_has_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

// False if the text does not start with it.
static inline bool wp_drop_prefix(char *text, const char *prefix) {
  if (!wp_has_prefix(text, prefix)) return false;
  const char *rest = text + strlen(prefix);
  memmove(text, rest, strlen(rest) + 1);
  return true;
}
