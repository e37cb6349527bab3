#include "clients/c/workload/text_cursor.h"

#include <string.h>

#include "emulator/base/numbers.h"

bool wp_cursor_check_text(const wp_cursor *text, wp_error *error) {
  static const struct {
    const char *opening, *message;
  } others[] = {
      {"\xff\xfe", "the file is UTF-16; save it as UTF-8"},
      {"\xfe\xff", "the file is UTF-16; save it as UTF-8"},
      {"\x93NUMPY", "this is a .npy tensor, where a text file was expected"},
      {"PK\x03\x04", "this is a workbook or a zip archive, where a text file was expected"},
  };
  for (int i = 0; i < WP_COUNT(others); i++) {
    if (wp_cursor_sees(text, others[i].opening))
      return wp_fail(error, WP_INVALID_ARGUMENT, "%s", others[i].message);
  }
  return true;
}

bool wp_cursor_sees(const wp_cursor *text, const char *prefix) {
  return wp_cursor_left(text) >= strlen(prefix) && memcmp(text->at, prefix, strlen(prefix)) == 0;
}

void wp_cursor_advance(wp_cursor *text, size_t bytes) {
  for (; bytes > 0; bytes--) {
    bool lone_return = *text->at == '\r' && !wp_cursor_sees(text, "\r\n");
    text->line += *text->at++ == '\n' || lone_return;
  }
}

bool wp_cursor_accept(wp_cursor *text, const char *prefix) {
  if (!wp_cursor_sees(text, prefix)) return false;
  wp_cursor_advance(text, strlen(prefix));
  return true;
}

void wp_cursor_skip(wp_cursor *text, const char *characters) {
  while (text->at < text->end) {
    if (*text->at && strchr(characters, *text->at)) {
      wp_cursor_advance(text, 1);
    } else if (!wp_cursor_accept(text, "\xef\xbb\xbf")) {
      return;
    }
  }
}

size_t wp_cursor_line_bytes(const wp_cursor *text) {
  const char *at = text->at;
  while (at < text->end && *at != '\r' && *at != '\n') at++;
  return (size_t)(at - text->at);
}

const char *wp_cursor_end_line(wp_cursor *text) {
  static const char *const endings[] = {"\r\n", "\n", "\r"};
  for (int i = 0; i < WP_COUNT(endings); i++) {
    if (wp_cursor_accept(text, endings[i])) return endings[i];
  }
  return "";
}
