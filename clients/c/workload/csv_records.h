// The records of a CSV file, one at a time.
#pragma once

#include <jansson.h>

#include "clients/c/workload/text_cursor.h"

typedef struct {
  json_t *cells;       // texts, whose encoding is not checked
  wp_cursor text;      // the record as it is written, without its line ending
  const char *ending;  // "" where the file ends without one
  enum { WP_CSV_WELL_QUOTED, WP_CSV_STRAY_QUOTE, WP_CSV_OPEN_QUOTE } quoting;
} wp_csv_record;

// Replaces `record`, which starts zeroed, with the next one that is not a blank line. False at the end. A
// caller that stops before then releases `cells`.
bool wp_csv_next(wp_cursor *text, char delimiter, wp_csv_record *record);

// "" past the record's end.
const char *wp_csv_cell(const wp_csv_record *record, size_t column);

// Makes line breaks, no-break spaces and the like plain spaces, and takes them off the ends of each cell.
void wp_csv_trim(wp_csv_record *record);
