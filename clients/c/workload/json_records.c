#include "clients/c/workload/json_records.h"

bool wp_json_next(wp_json_reader *reader, json_t **record, wp_cursor *place, wp_error *error) {
  wp_cursor *text = &reader->text;
  *record = NULL;
  wp_cursor_skip(text, " \t\r\n,");
  while (wp_cursor_accept(text, reader->in_list ? "]" : "[")) {
    reader->in_list = !reader->in_list;
    wp_cursor_skip(text, " \t\r\n,");
  }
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

bool wp_json_visit(wp_cursor *place, wp_record_visitor *visit, void *context, wp_error *error) {
  wp_json_reader reader = {*place};
  json_t *record = NULL;
  while (wp_json_next(&reader, &record, place, error)) {
    if (!record) return true;
    const bool ok = visit(context, record, place->line, error);
    json_decref(record);
    if (!ok) return false;
  }
  return false;
}

typedef struct {
  wp_record_visitor *visit;
  void *context;
} visitor;

static bool visit_text(void *context, wp_cursor *text, wp_error *error) {
  const visitor *given = context;
  return wp_json_visit(text, given->visit, given->context, error);
}

bool wp_records_read(const char *path, wp_record_visitor *visit, void *context, wp_error *error) {
  return wp_text_file_read(path, visit_text, &(visitor){visit, context}, error);
}
