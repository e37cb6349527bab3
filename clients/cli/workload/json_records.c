#include "clients/cli/workload/json_records.h"

#include <string.h>

#include "clients/cli/files/contents.h"

typedef struct {
  const char *at, *end;
  int line;
} cursor;

bool wp_fail_at(const char *path, int line, wp_error *error) {
  wp_error cause = *error;
  wp_error_set(error, WP_INVALID_ARGUMENT, "%.200s", path);
  if (line > 0) wp_error_append(error, ":%d", line);
  wp_error_append(error, ": %s", cause.message);
  return false;
}

static bool starts_with(const cursor *text, const char *prefix) {
  return (size_t)(text->end - text->at) >= strlen(prefix) && memcmp(text->at, prefix, strlen(prefix)) == 0;
}

static void advance(cursor *text, size_t bytes) {
  for (; bytes > 0; bytes--) {
    bool lone_return = *text->at == '\r' && !starts_with(text, "\r\n");
    text->line += *text->at++ == '\n' || lone_return;
  }
}

static bool accept(cursor *text, const char *prefix) {
  if (!starts_with(text, prefix)) return false;
  advance(text, strlen(prefix));
  return true;
}

// Files that were joined have byte-order marks in the middle too.
static void skip_any(cursor *text, const char *characters) {
  while (text->at < text->end) {
    if (*text->at && strchr(characters, *text->at)) {
      advance(text, 1);
    } else if (!accept(text, "\xef\xbb\xbf")) {
      return;
    }
  }
}

static bool read_record(cursor *text, wp_record_visitor *visit, void *context, wp_error *error) {
  if (!starts_with(text, "{")) return wp_fail(error, WP_INVALID_ARGUMENT, "expected a JSON object, {...}");
  json_error_t problem;
  json_t *record = json_loadb(text->at, (size_t)(text->end - text->at),
                              JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &problem);
  if (!record) {
    wp_error_set(error, WP_INVALID_ARGUMENT, "not valid JSON: %s", problem.text);
    if (problem.line > 1) wp_error_append(error, ", on line %d", text->line + problem.line - 1);
    return false;
  }
  bool ok = visit(context, record, text->line, error);
  json_decref(record);
  if (ok) advance(text, (size_t)problem.position);
  return ok;
}

static bool read_records(cursor *text, wp_record_visitor *visit, void *context, wp_error *error) {
  if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
    return wp_fail(error, WP_INVALID_ARGUMENT, "the file is UTF-16; save it as UTF-8");
  if (starts_with(text, "\x93NUMPY"))
    return wp_fail(error, WP_INVALID_ARGUMENT, "this is a .npy tensor, where a JSON file was expected");
  bool in_list = false;
  for (skip_any(text, " \t\r\n"); text->at < text->end; skip_any(text, " \t\r\n,")) {
    if (accept(text, in_list ? "]" : "[")) {
      in_list = !in_list;
    } else if (!read_record(text, visit, context, error)) {
      return false;
    }
  }
  return !in_list || wp_fail(error, WP_INVALID_ARGUMENT, "the file ends before its list's closing ]");
}

bool wp_records_read(const char *path, wp_record_visitor *visit, void *context, wp_error *error) {
  wp_contents file;
  if (!wp_contents_read(path, WP_RECORDS_MAX_BYTES + 1, &file, error)) return wp_fail_at(path, 0, error);
  bool fits = file.bytes <= WP_RECORDS_MAX_BYTES;
  cursor text = {file.data, file.data + file.bytes, fits ? 1 : 0};
  bool ok = fits ? read_records(&text, visit, context, error)
                 : wp_fail(error, WP_INVALID_ARGUMENT, "the file is over %d MiB", WP_RECORDS_MAX_BYTES >> 20);
  wp_contents_free(&file);
  return ok || wp_fail_at(path, text.line, error);
}
