// What the readers of both forms of a result file take and give.
#pragma once

#include "clients/c/workload/text_cursor.h"
#include "clients/cli/sweep/row.h"

typedef struct {
  json_t *row;     // lent, and has passed wp_row_check
  wp_cursor text;  // where it is written, with its line ending
  bool has_notes;  // the user has added a cell or a key to it
} wp_stored_row;

typedef bool wp_row_visitor(void *context, const wp_stored_row *stored, wp_error *error);

typedef struct {
  unsigned uses;  // wp_row_use
  wp_row_visitor *visit;
  void *context;
  // The reader sets these.
  int line;             // of the record at hand, for errors
  const char *cut_off;  // the start of a last record that was only partly written, or NULL
  const char *ending;   // of the file's lines
} wp_row_reading;

// For a file of JSON objects.
bool wp_json_rows_read(wp_cursor text, wp_row_reading *reading, wp_error *error);

// Checks the row and visits it.
bool wp_row_reading_take(const wp_row_reading *reading, const wp_stored_row *stored, wp_error *error);

// Whether the text starts with `opening`, or ends within it.
bool wp_opens_like(const wp_cursor *text, const char *opening);
