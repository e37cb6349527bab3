#include "clients/c/workload/text_file.h"

#include "clients/c/files/contents.h"

bool wp_fail_at(const char *path, int line, wp_error *error) {
  wp_error cause = *error;
  wp_error_set(error, WP_INVALID_ARGUMENT, "%.200s", path);
  if (line > 0) wp_error_append(error, ":%d", line);
  wp_error_append(error, ": %s", cause.message);
  return false;
}

bool wp_text_file_read(const char *path, wp_text_reader *read, void *context, wp_error *error) {
  wp_contents file;
  if (!wp_contents_read(path, WP_RECORDS_MAX_BYTES + 1, &file, error)) return wp_fail_at(path, 0, error);
  bool fits = file.bytes <= WP_RECORDS_MAX_BYTES;
  wp_cursor text = {file.data, file.data + file.bytes, fits ? 1 : 0};
  bool ok = fits ? wp_cursor_check_text(&text, error) && read(context, &text, error)
                 : wp_fail(error, WP_INVALID_ARGUMENT, "the file is over %d MiB", WP_RECORDS_MAX_BYTES >> 20);
  wp_contents_free(&file);
  return ok || wp_fail_at(path, text.line, error);
}
