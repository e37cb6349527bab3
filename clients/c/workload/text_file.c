#include "clients/c/workload/text_file.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>

#include "clients/c/files/contents.h"

bool wp_fail_at(const char *path, int line, wp_error *error) {
  wp_error cause = *error;
  wp_error_set(error, WP_INVALID_ARGUMENT, "%.200s", path);
  if (line > 0) wp_error_append(error, ":%d", line);
  wp_error_append(error, ": %s", cause.message);
  return false;
}

bool wp_text_read_as(const char *encoding, wp_cursor *text, wp_text_reader *read, void *context,
                     wp_error *error) {
  size_t left = wp_cursor_left(text);
  size_t room = 3 * left + 1;  // no byte becomes more than three
  char *converted = malloc(room);
  if (!converted) return wp_fail(error, WP_TOO_LARGE, "no memory for the text");
  char *from = (char *)text->at;
  char *to = converted;
  iconv_t converter = iconv_open("UTF-8", encoding);
  const bool opened = (intptr_t)converter != -1;
  bool ok = opened && iconv(converter, &from, &left, &to, &room) != (size_t)-1;
  if (opened) iconv_close(converter);
  wp_cursor decoded = {converted, to, 1};
  if (ok) {
    ok = read(context, &decoded, error);
  } else {
    wp_cursor_advance(&decoded, wp_cursor_left(&decoded));
    wp_error_set(error, WP_INVALID_ARGUMENT, "the text cannot be read as UTF-8 or %s; save it as UTF-8",
                 encoding);
  }
  text->line = decoded.line;
  free(converted);
  return ok;
}

static bool read_unicode(wp_cursor *text, wp_text_reader *read, void *context, wp_error *error) {
  if (wp_cursor_sees_utf16(text)) return wp_text_read_as("UTF-16", text, read, context, error);
  return wp_cursor_check_text(text, error) && read(context, text, error);
}

bool wp_text_file_read(const char *path, wp_text_reader *read, void *context, wp_error *error) {
  wp_contents file;
  if (!wp_contents_read(path, WP_RECORDS_MAX_BYTES + 1, &file, error)) return wp_fail_at(path, 0, error);
  bool fits = file.bytes <= WP_RECORDS_MAX_BYTES;
  wp_cursor text = {file.data, file.data + file.bytes, fits ? 1 : 0};
  bool ok = fits ? read_unicode(&text, read, context, error)
                 : wp_fail(error, WP_INVALID_ARGUMENT, "the file is over %d MiB", WP_RECORDS_MAX_BYTES >> 20);
  wp_contents_free(&file);
  return ok || wp_fail_at(path, text.line, error);
}
