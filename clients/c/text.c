#include "clients/c/text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

// These print nothing, but reverse the text that follows them.
static bool changes_direction(wchar_t c) {
  return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

int wp_print_escaped(FILE *out, const char *text, size_t bytes) {
  int columns = 0;
  for (const char *end = text + bytes; text < end;) {
    wchar_t c = 0;
    mbstate_t state = {0};
    size_t length = mbrtowc(&c, text, (size_t)(end - text), &state);
    bool decoded = length > 0 && length <= (size_t)(end - text);
    if (decoded && wcwidth(c) >= 0 && !changes_direction(c)) {
      if (out) fwrite(text, 1, length, out);
      columns += wcwidth(c);
      text += length;
    } else {
      if (out) fprintf(out, "\\x%02x", (unsigned char)*text);
      columns += 4;
      text++;
    }
  }
  return columns;
}

int wp_print_text(FILE *out, const char *text) { return wp_print_escaped(out, text, strlen(text)); }

void wp_print_lines(FILE *out, const char *text) {
  for (const char *end = strchr(text, '\n'); end; end = strchr(text, '\n')) {
    wp_print_escaped(out, text, (size_t)(end - text));
    fputc('\n', out);
    text = end + 1;
  }
  wp_print_text(out, text);
}

static json_t *json_of(const char *text, bool keeps_lines) {
  json_t *value = json_string(text);
  if (value) return value;
  char *escaped = NULL;
  size_t bytes = 0;
  FILE *out = open_memstream(&escaped, &bytes);
  if (!out) return NULL;
  if (keeps_lines) {
    wp_print_lines(out, text);
  } else {
    wp_print_text(out, text);
  }
  fclose(out);
  value = json_stringn(escaped, bytes);
  free(escaped);
  return value;
}

json_t *wp_json_text(const char *text) { return json_of(text, false); }

json_t *wp_json_lines(const char *text) { return json_of(text, true); }
