// Splits clang's preprocessed output into tokens, follows its line markers, and pairs the brackets.
#include <ctype.h>
#include <stdlib.h>

#include "emulator/compiler/front/source.h"

typedef struct {
  wp_source *source;
  const char *language_folder, *stand_in_folder;
  int file, line;
} lexer;

// An unclosed literal ends with its line.
static const char *quoted_end(const char *at) {
  const char quote = *at++;
  for (; *at && *at != quote && *at != '\n'; at++) {
    if (at[0] == '\\' && at[1]) at++;
  }
  return *at == quote ? at + 1 : at;
}

static const char *raw_string_end(const char *quote) {
  const char *delimiter = quote + 1;
  const size_t length = strcspn(delimiter, "(");
  for (const char *at = strchr(delimiter + length, ')'); at; at = strchr(at + 1, ')')) {
    if (strncmp(at + 1, delimiter, length) == 0 && at[length + 1] == '"') return at + length + 2;
  }
  return quoted_end(quote);
}

static const char *number_end(const char *at) {
  while (wp_is_word_byte(*at) || *at == '.' || (*at == '\'' && wp_is_word_byte(at[1]))) at++;
  return at;
}

// `>>` stays two tokens, since it may close two lists of template arguments.
static const char *punctuator_end(const char *at) {
  static const char pairs[][3] = {"::", "->", "==", "!=", "<=", ">=", "<<"};
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
    if (at[0] == pairs[i][0] && at[1] == pairs[i][1]) return at + 2;
  }
  return at + 1;
}

static const char *token_end(const char *at, wp_token_kind *kind) {
  *kind = WP_TOKEN_LITERAL;
  if (isdigit((unsigned char)*at)) return number_end(at);
  if (*at == '"' || *at == '\'') return quoted_end(at);
  if (!wp_is_word_byte(*at)) {
    *kind = WP_TOKEN_PUNCTUATOR;
    return punctuator_end(at);
  }
  const char *end = at;
  while (wp_is_word_byte(*end)) end++;
  if (*end == '"' && end[-1] == 'R' && end - at <= 3) return raw_string_end(end);  // up to u8R"
  *kind = WP_TOKEN_WORD;
  return end;
}

static char escaped_by(char letter) {
  if (letter == 'n') return '\n';
  if (letter == 't') return '\t';
  return letter;
}

// The text of a line marker's string, in which clang escapes bytes in octal.
static char *unescape(wp_arena *arena, const char *at, const char *end) {
  char *name = WP_NEW(arena, char, end - at + 1), *to = name;
  while (at < end) {
    if (*at != '\\') {
      *to++ = *at++;
    } else if (isdigit((unsigned char)at[1]) && end - at >= 4) {
      *to++ = (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0'));
      at += 4;
    } else {
      *to++ = escaped_by(at[1]);
      at += 2;
    }
  }
  return name;
}

static bool take_folder(char *name, const char *folder) {
  return wp_drop_prefix(name, folder) && wp_drop_prefix(name, "/");
}

static void enter_file(lexer *in, char *name, bool is_read) {
  wp_source *source = in->source;
  wp_file_kind kind = is_read && name[0] != '<' ? WP_FILE_USER : WP_FILE_NAMED;
  if (take_folder(name, in->language_folder)) kind = WP_FILE_LANGUAGE;
  if (take_folder(name, in->stand_in_folder)) kind = WP_FILE_STAND_IN;
  for (in->file = 0; in->file < source->file_count; in->file++) {
    if (strcmp(source->files[in->file].name, name) == 0) return;
  }
  source->files = wp_arena_extend(source->arena, source->files, source->file_count * sizeof(wp_source_file),
                                  sizeof(wp_source_file));
  source->files[source->file_count++] = (wp_source_file){name, kind};
}

// As in `# 12 "pool.h" 1`, where the 1 says that an include starts.
static void read_marker(lexer *in, const char *at) {
  char *quote;
  in->line = (int)strtol(at + 1, &quote, 10) - 1;
  if (!wp_has_prefix(quote, " \"")) return;
  const char *end = quoted_end(quote + 1);
  if (end < quote + 3) return;
  char *name = unescape(in->source->arena, quote + 2, end - 1);
  enter_file(in, name, in->source->file_count == 0 || wp_has_prefix(end, " 1"));
}

static void add_token(lexer *in, const char *at, const char *end, wp_token_kind kind, bool follows_space) {
  wp_source *source = in->source;
  source->tokens[source->token_count] = (wp_token){.text = at,
                                                   .length = (int)(end - at),
                                                   .file = in->file,
                                                   .line = in->line,
                                                   .partner = source->token_count,
                                                   .kind = kind,
                                                   .follows_space = follows_space};
  source->token_count++;
}

static void read_tokens(lexer *in, const char *at) {
  bool starts_line = true, follows_space = true;
  while (*at) {
    const bool is_space = isspace((unsigned char)*at), is_directive = starts_line && *at == '#';
    const char *end = is_directive ? strchrnul(at, '\n') : at + 1;
    if (is_directive && at[1] == ' ') {
      read_marker(in, at);
    } else if (is_directive) {
      add_token(in, at, end, WP_TOKEN_PRAGMA, true);
    } else if (!is_space) {
      wp_token_kind kind;
      end = token_end(at, &kind);
      add_token(in, at, end, kind, follows_space);
    }
    starts_line = *at == '\n' || (starts_line && is_space);
    follows_space = is_space;
    for (; at < end; at++) in->line += *at == '\n';
  }
}

// While a bracket is open, its `partner` is the one around it. These two end that, and return the outer one.
static int pair_with(wp_source *source, int open, int partner) {
  const int outer = source->tokens[open].partner;
  source->tokens[open].partner = partner;
  return outer;
}

static int leave_unpaired(wp_source *source, int open, int partner) {
  source->tokens[open].is_unpaired = source->has_unpaired_bracket = true;
  return pair_with(source, open, partner);
}

// Braces win over the other kinds, so that a slip in one function does not spoil the next.
static void pair_brackets(wp_source *source) {
  static const char openers[] = "([{", closers[] = ")]}";
  wp_token *tokens = source->tokens;
  int open = 0;
  for (int at = 1; at < source->token_count - 1; at++) {
    if (tokens[at].kind != WP_TOKEN_PUNCTUATOR) continue;
    const char *closer = strchr(closers, tokens[at].text[0]);
    if (strchr(openers, tokens[at].text[0])) {
      tokens[at].partner = open;
      open = at;
    } else if (closer) {
      while (*closer == '}' && open && tokens[open].text[0] != '{') open = leave_unpaired(source, open, open);
      if (tokens[open].text[0] == openers[closer - closers]) {
        open = pair_with(source, open, at);
      } else {
        leave_unpaired(source, at, at);
      }
    }
  }
  while (open) open = leave_unpaired(source, open, source->token_count - 2);
}

wp_source wp_source_read(wp_arena *arena, const char *text, const char *language_folder,
                         const char *stand_in_folder) {
  static const char nothing[] = "";
  const size_t most_tokens = strlen(text) + 2;
  wp_source source = {arena, WP_NEW(arena, wp_token, most_tokens)};
  lexer in = {&source, language_folder, stand_in_folder};
  add_token(&in, nothing, nothing, WP_TOKEN_END, true);
  read_tokens(&in, text);
  add_token(&in, nothing, nothing, WP_TOKEN_END, true);
  pair_brackets(&source);
  return source;
}
