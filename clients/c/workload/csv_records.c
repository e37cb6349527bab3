#include "clients/c/workload/csv_records.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  json_t *cells;
  bool ended;
} gathering;

static void add_cell(void *text, size_t bytes, void *context) {
  json_array_append_new(((gathering *)context)->cells, json_stringn_nocheck(bytes ? text : "", bytes));
}

static void end_record(int terminator, void *context) {
  (void)terminator;
  ((gathering *)context)->ended = true;
}

bool wp_csv_next(wp_cursor *text, char delimiter, wp_csv_record *record) {
  json_decref(record->cells);
  wp_cursor_skip(text, "\r\n");
  *record = (wp_csv_record){.text = *text, .ending = ""};
  if (text->at == text->end) return false;
  struct csv_parser parser;
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(&parser, (unsigned char)delimiter);
  record->cells = json_array();
  gathering found = {record->cells};
  // Line by line, so that the parser stops where the record does.
  while (!found.ended && record->quoting == WP_CSV_WELL_QUOTED && text->at < text->end) {
    const char *line = text->at;
    text->at += wp_cursor_line_bytes(text);
    record->text.end = text->at;
    record->ending = wp_cursor_end_line(text);
    size_t bytes = (size_t)(text->at - line);
    if (csv_parse(&parser, line, bytes, add_cell, end_record, &found) != bytes)
      record->quoting = WP_CSV_STRAY_QUOTE;
  }
  if (record->quoting == WP_CSV_WELL_QUOTED && csv_fini(&parser, add_cell, end_record, &found) != 0)
    record->quoting = WP_CSV_OPEN_QUOTE;
  csv_free(&parser);
  return true;
}

const char *wp_csv_cell(const wp_csv_record *record, size_t column) {
  const char *text = json_string_value(json_array_get(record->cells, column));
  return text ? text : "";
}

// Of the white space that starts at `text`, or 0. Spreadsheets also leave no-break and zero-width spaces.
static size_t space_bytes(const char *text) {
  static const char *const spaces[] = {
      " ", "\t", "\r", "\n", "\xc2\xa0", "\xe2\x80\x8b", "\xe2\x80\xaf", "\xef\xbb\xbf", NULL};
  for (const char *const *space = spaces; *space; space++) {
    if (*text == **space && strncmp(text, *space, strlen(*space)) == 0) return strlen(*space);
  }
  return 0;
}

void wp_csv_trim(wp_csv_record *record) {
  for (size_t i = 0; i < json_array_size(record->cells); i++) {
    char *cell = strdup(wp_csv_cell(record, i));
    size_t length = 0, trimmed = 0;
    for (const char *at = cell; at && *at;) {
      const size_t space = space_bytes(at);
      if (!space || length > 0) cell[length++] = (char)(space ? ' ' : *at);
      if (!space) trimmed = length;
      at += space ? space : 1;
    }
    json_array_set_new(record->cells, i, json_stringn_nocheck(cell, trimmed));
    free(cell);
  }
}
