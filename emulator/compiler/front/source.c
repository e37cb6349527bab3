#include "emulator/compiler/front/source.h"

void wp_source_replace(wp_source *source, int at, const char *text) {
  const size_t bytes = strlen(text) + 1;
  source->tokens[at].replacement = memcpy(wp_arena_extend(source->arena, NULL, 0, bytes), text, bytes);
}

void wp_source_append_text(wp_source *source, int at, const char *text) {
  wp_token *token = &source->tokens[at];
  if (!token->replacement)
    wp_source_replace(source, at, wp_arena_print(source->arena, "%.*s", token->length, token->text));
  const size_t length = strlen(token->replacement), more = strlen(text);
  token->replacement = wp_arena_extend(source->arena, token->replacement, length + 1, more);
  memcpy(token->replacement + length, text, more + 1);
}

void wp_source_erase(wp_source *source, int first, int last) {
  for (int at = first; at <= last; at++) wp_source_replace(source, at, " ");
}

void wp_source_write_place(const wp_source *source, int at, FILE *out) {
  const wp_token *token = &source->tokens[at];
  // The lowering takes a name that starts with "<" for none of the user's.
  fprintf(out, "\n# %d \"%s", token->line, source->files[token->file].kind == WP_FILE_LANGUAGE ? "<>" : "");
  for (const char *name = source->files[token->file].name; *name; name++) {
    if (*name >= ' ' && *name <= '~' && *name != '"' && *name != '\\') {
      fputc(*name, out);
    } else {
      fprintf(out, "\\%03o", (unsigned char)*name);
    }
  }
  fputs("\"\n", out);
}

void wp_source_print(wp_source *source, FILE *out) {
  enum { MOST_BLANK_LINES = 8 };
  int file = -1, line = 0;
  for (int at = 1; at < source->token_count - 1; at++) {
    wp_token *token = &source->tokens[at];
    if (token->is_left_out) continue;
    const bool is_pragma = token->kind == WP_TOKEN_PRAGMA;
    if (token->file != file || token->line < line || token->line > line + MOST_BLANK_LINES || is_pragma) {
      wp_source_write_place(source, at, out);
      file = token->file;
      line = token->line;
    }
    for (; line < token->line; line++) fputc('\n', out);
    if (token->follows_space) fputc(' ', out);
    token->written_at = (int)ftell(out);
    if (token->replacement) {
      fputs(token->replacement, out);
    } else {
      fwrite(token->text, 1, token->length, out);
    }
    if (is_pragma || memchr(token->text, '\n', token->length)) file = -1;
  }
  fputc('\n', out);
}

void wp_source_spell(const wp_source *source, int first, int last, FILE *out) {
  for (int at = first; at <= last; at++) {
    const wp_token *token = &source->tokens[at];
    fprintf(out, "%s%.*s", at > first && token->follows_space ? " " : "", token->length, token->text);
  }
}

void wp_source_append_spelling(wp_source *source, int at, int first, int last) {
  for (const wp_token *token = &source->tokens[first]; token <= &source->tokens[last]; token++) {
    wp_source_append(source, at, "%s%.*s", token->follows_space ? " " : "", token->length, token->text);
  }
}

int wp_closing_angle(const wp_source *source, int at) {
  enum { LONGEST_LIST = 4096 };
  const wp_token *tokens = source->tokens;
  for (int i = at, depth = 0; tokens[i].kind != WP_TOKEN_END && i < at + LONGEST_LIST;
       i = tokens[i].partner + 1) {
    if (tokens[i].kind != WP_TOKEN_PUNCTUATOR) continue;
    if (strchr(";})]", tokens[i].text[0])) break;
    if (wp_token_is(&tokens[i], "<") && tokens[i - 1].kind == WP_TOKEN_WORD) depth++;
    if (wp_token_is(&tokens[i], ">") && --depth == 0) return i;
  }
  return 0;
}

int wp_attribute_end(const wp_source *source, int at) {
  static const char *const words[] = {"__attribute__", "__declspec", "__launch_bounds__", "alignas",
                                      "decltype",      "noexcept",   "__typeof__",        NULL};
  const wp_token *token = &source->tokens[at];
  if (wp_token_is(token, "[") && wp_token_is(token + 1, "[")) return token->partner;
  return wp_token_is_any(token, words) && wp_token_is(token + 1, "(") ? token[1].partner : 0;
}
