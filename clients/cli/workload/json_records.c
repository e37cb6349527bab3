#include "clients/cli/workload/json_records.h"

#include <string.h>

#include "clients/cli/files/contents.h"

bool wp_fail_at(const char *path, int line, wp_error *error) {
  wp_error cause = *error;
  wp_error_set(error, WP_INVALID_ARGUMENT, "%.200s", path);
  if (line > 0) wp_error_append(error, ":%d", line);
  wp_error_append(error, ": %s", cause.message);
  return false;
}

bool wp_json_next(wp_json_reader *reader, json_t **record, wp_cursor *place, wp_error *error) {
  wp_cursor *text = &reader->text;
  *record = NULL;
  for (wp_cursor_skip(text, " \t\r\n,"); wp_cursor_accept(text, reader->in_list ? "]" : "[");
       wp_cursor_skip(text, " \t\r\n,"))
    reader->in_list = !reader->in_list;
  *place = *text;
  if (text->at == text->end)
    return !reader->in_list ||
           wp_fail(error, WP_INVALID_ARGUMENT, "the file ends before its list's closing ]");
  if (!wp_cursor_sees(text, "{")) return wp_fail(error, WP_INVALID_ARGUMENT, "expected a JSON object, {...}");
  json_error_t problem;
  *record =
      json_loadb(text->at, wp_cursor_left(text), JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &problem);
  if (!*record) {
    reader->ran_out = (size_t)problem.position >= wp_cursor_left(text);
    wp_error_set(error, WP_INVALID_ARGUMENT, "not valid JSON: %s", problem.text);
    if (problem.line > 1) wp_error_append(error, ", on line %d", text->line + problem.line - 1);
    if (json_error_code(&problem) == json_error_invalid_utf8)
      wp_error_append(error, "; save the file as UTF-8");
    return false;
  }
  wp_cursor_advance(text, (size_t)problem.position);
  place->end = text->at;
  return true;
}

// Leaves `place` at the failure.
static bool read_records(wp_cursor *place, wp_record_visitor *visit, void *context, wp_error *error) {
  wp_json_reader reader = {*place};
  json_t *record = NULL;
  bool ok = wp_cursor_check_text(place, error);
  while (ok && (ok = wp_json_next(&reader, &record, place, error)) && record) {
    ok = visit(context, record, place->line, error);
    json_decref(record);
  }
  return ok;
}

bool wp_records_read(const char *path, wp_record_visitor *visit, void *context, wp_error *error) {
  wp_contents file;
  if (!wp_contents_read(path, WP_RECORDS_MAX_BYTES + 1, &file, error)) return wp_fail_at(path, 0, error);
  bool fits = file.bytes <= WP_RECORDS_MAX_BYTES;
  wp_cursor text = {file.data, file.data + file.bytes, fits ? 1 : 0};
  bool ok = fits ? read_records(&text, visit, context, error)
                 : wp_fail(error, WP_INVALID_ARGUMENT, "the file is over %d MiB", WP_RECORDS_MAX_BYTES >> 20);
  wp_contents_free(&file);
  return ok || wp_fail_at(path, text.line, error);
}
