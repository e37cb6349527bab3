#include "emulator/compiler/front/diagnostics.h"

#include <stdlib.h>

#include "emulator/compiler/front/dialect.h"

typedef struct {
  int token;
  int offset;         // within it, or just past it
  const char *words;  // the rest of the message, as in ": error: ..."
  bool is_generated;
} place;

static const char *after_line(const char *text) {
  const char *end = strchrnul(text, '\n');
  return *end ? end + 1 : end;
}

// Reads the `path:line:column` that starts a message.
static bool read_place(const wp_written_program *program, const char *message, place *found) {
  const size_t path_length = strlen(program->path);
  if (!wp_has_prefix(message, program->path) || message[path_length] != ':') return false;
  char *rest;
  long line = strtol(message + path_length + 1, &rest, 10);
  if (*rest != ':') return false;
  const long column = strtol(rest + 1, &rest, 10);
  const char *start = program->text;
  for (; line > 1 && strchr(start, '\n'); line--) start = after_line(start);
  const long offset = start - program->text + column - 1;

  *found = (place){.token = program->entry_token, .words = rest};
  found->is_generated = offset >= (long)program->entry_offset && found->token;
  if (found->is_generated) return true;
  for (int at = 1; at < program->source->token_count - 1; at++) {
    const wp_token *token = &program->source->tokens[at];
    if (token->is_left_out) continue;
    if (token->written_at > offset) break;
    found->token = at;
    found->offset = token->replacement ? 0 : (int)(offset - token->written_at);
    if (found->offset > token->length) found->offset = token->length;
  }
  return found->token != 0;
}

// The caller frees it; NULL if it cannot be read.
static char *read_line(const char *path, int number) {
  FILE *file = fopen(path, "re");
  if (!file) return NULL;
  char *line = NULL;
  size_t capacity = 0;
  int count = 0;
  while (count < number && getline(&line, &capacity, file) >= 0) count++;
  fclose(file);
  if (count < number || !line) {
    free(line);
    return NULL;
  }
  line[strcspn(line, "\r\n")] = '\0';
  wp_drop_prefix(line, "\xef\xbb\xbf");  // a byte order mark
  return line;
}

static bool is_on_same_line(const wp_token *a, const wp_token *b) {
  return a->kind != WP_TOKEN_END && a->file == b->file && a->line == b->line;
}

// Where a word or literal stands in the user's line, going by how many like it come first; NULL if a macro
// made it.
static const char *find_word(const char *line, const wp_token *word) {
  int earlier = 0;
  for (const wp_token *token = word - 1; is_on_same_line(token, word); token--) {
    earlier += wp_tokens_match(token, word);
  }
  for (const char *at = line; *at; at++) {
    if (strncmp(at, word->text, word->length) != 0) continue;
    const bool is_whole = (at == line || !wp_is_word_byte(at[-1])) && !wp_is_word_byte(at[word->length]);
    if (is_whole && earlier-- == 0) return at;
  }
  return NULL;
}

// Preprocessing keeps lines but not columns. So this goes back to a word that the user's line has, and then
// forward for as long as the two agree, which stops at a macro's name.
static int find_column(const char *line, const wp_token *target, int offset) {
  const wp_token *token = target;
  const char *at = NULL;
  for (;; token--) {
    if (token->kind != WP_TOKEN_PUNCTUATOR) at = find_word(line, token);
    if (at || !is_on_same_line(token - 1, target)) break;
  }
  if (!at) at = line;
  for (;; token++) {
    at += strspn(at, " \t");
    if (strncmp(at, token->text, token->length) != 0) return (int)(at - line);
    if (token == target) return (int)(at - line) + offset;
    at += token->length;
  }
}

static void write_caret(const char *line, int column, FILE *out) {
  enum { LONGEST_SHOWN = 400 };
  if (strlen(line) > LONGEST_SHOWN) return;
  fprintf(out, "%s\n", line);
  for (int i = 0; i < column; i++) fputc(line[i] == '\t' ? '\t' : ' ', out);
  fputs("^\n", out);
}

static void write_message(const wp_source *source, const place *found, const char *end, FILE *out) {
  const wp_token *token = &source->tokens[found->token];
  const wp_source_file *file = &source->files[token->file];
  char *line = file->kind == WP_FILE_USER ? read_line(file->name, token->line) : NULL;
  const int column = line ? find_column(line, token, found->offset) : 0;
  fprintf(out, "%s:%d", file->name, token->line);
  if (line) fprintf(out, ":%d", column + 1);
  fprintf(out, "%.*s\n", (int)(end - found->words), found->words);
  if (line) write_caret(line, column, out);
  free(line);
}

static bool is_error(const place *found) { return wp_has_prefix(found->words, ": error:"); }

bool wp_translate_diagnostics(const wp_written_program *program, const char *messages, FILE *out) {
  bool is_entry_wrong = false;
  for (; *messages; messages = after_line(messages)) {
    const char *end = strchrnul(messages, '\n');
    place found;
    if (read_place(program, messages, &found) && found.words <= end) {
      write_message(program->source, &found, end, out);
      is_entry_wrong |= found.is_generated && is_error(&found);
    } else {
      fprintf(out, "%.*s\n", (int)(end - messages), messages);
    }
  }
  return is_entry_wrong;
}

// Moves `*messages` past the next error that has a place. False if there is none.
static bool next_error(const wp_written_program *program, const char **messages, place *found) {
  while (**messages) {
    const char *message = *messages;
    *messages = after_line(message);
    if (read_place(program, message, found) && is_error(found)) return true;
  }
  return false;
}

bool wp_set_errors_aside(const wp_written_program *program, const char *messages, wp_outline *outline) {
  bool is_changed = false;
  for (place found; next_error(program, &messages, &found);) {
    is_changed |= wp_set_aside(outline, program->source, found.token);
  }
  return is_changed;
}

bool wp_mend_conditionals(const wp_written_program *program, const char *messages) {
  bool is_changed = false;
  for (place found; next_error(program, &messages, &found);) {
    if (wp_has_prefix(found.words, ": error: conditional expression is ambiguous"))
      is_changed |= wp_widen_conditional(program->source, found.token);
  }
  return is_changed;
}
