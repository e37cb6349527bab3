#include "clients/cli/sweep/stored_rows.h"

#include <string.h>

#include "clients/c/workload/json_records.h"
#include "emulator/base/names.h"

bool wp_row_reading_take(const wp_row_reading *reading, const wp_stored_row *stored, wp_error *error) {
  return wp_row_check(stored->row, reading->uses, error) && reading->visit(reading->context, stored, error);
}

bool wp_opens_like(const wp_cursor *text, const char *opening) {
  size_t left = wp_cursor_left(text);
  return wp_cursor_sees(text, opening) || (left < strlen(opening) && memcmp(text->at, opening, left) == 0);
}

static bool has_other_keys(json_t *row) {
  const char *key;
  json_t *value;
  json_object_foreach(row, key, value) {
    if (strcmp(key, "error") != 0 && wp_name_find(WP_NAMES(wp_row_fields), key) < 0) return true;
  }
  return false;
}

static bool was_cut_off(const wp_json_reader *reader) {
  return reader->ran_out && !reader->in_list &&
         wp_cursor_line_bytes(&reader->text) == wp_cursor_left(&reader->text) &&
         wp_opens_like(&reader->text, "{\"format\":1,\"id\":\"r");
}

bool wp_json_rows_read(wp_cursor text, wp_row_reading *reading, wp_error *error) {
  wp_json_reader reader = {text};
  for (;;) {
    wp_stored_row stored = {0};
    bool ok = wp_json_next(&reader, &stored.row, &stored.text, error);
    reading->line = stored.text.line;
    if (!ok && was_cut_off(&reader)) reading->cut_off = reader.text.at;
    if (!stored.row) return ok || reading->cut_off;
    const char *ending = wp_cursor_end_line(&reader.text);
    if (*ending) reading->ending = ending;
    stored.text.end = reader.text.at;
    stored.has_notes = has_other_keys(stored.row);
    if (!json_object_get(stored.row, "job_id") && !json_object_get(stored.row, "format")) {
      ok = wp_fail(error, WP_INVALID_ARGUMENT, "this is no row of a sweep's --out: it has no job_id");
    } else if (reader.in_list && (reading->uses & WP_USE_RESUME)) {
      ok =
          wp_fail(error, WP_INVALID_ARGUMENT, "the rows are in a JSON list; a sweep adds only to JSON Lines");
    } else {
      ok = wp_row_reading_take(reading, &stored, error);
    }
    json_decref(stored.row);
    if (!ok) return false;
  }
}
