#include "clients/c/workload/text_cursor.h"

#include <string.h>

#include "clients/c/text.h"
#include "emulator/base/numbers.h"

bool wp_cursor_check_text(const wp_cursor *text, wp_error *error) {
  const char *problem = NULL;
  if (wp_cursor_sees_utf16(text)) {
    problem = "the file is UTF-16; save it as UTF-8";
  } else if (wp_cursor_sees(text, "\x93NUMPY")) {
    problem = "this is a .npy tensor, where a text file was expected";
  } else if (wp_cursor_sees(text, "PK\x03\x04")) {
    problem = "this is a workbook or a zip archive, where a text file was expected";
  }
  return !problem || wp_fail(error, WP_INVALID_ARGUMENT, "%s", problem);
}

bool wp_cursor_sees_utf16(const wp_cursor *text) {
  return wp_cursor_sees(text, "\xff\xfe") || wp_cursor_sees(text, "\xfe\xff");
}

bool wp_cursor_sees(const wp_cursor *text, const char *prefix) {
  return wp_cursor_left(text) >= strlen(prefix) && memcmp(text->at, prefix, strlen(prefix)) == 0;
}

void wp_cursor_advance(wp_cursor *text, size_t bytes) {
  for (; bytes > 0; bytes--) {
    if (*text->at == '\n' || (*text->at == '\r' && !wp_cursor_sees(text, "\r\n"))) text->line++;
    text->at++;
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
    } else if (!wp_cursor_accept(text, WP_BYTE_ORDER_MARK)) {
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
