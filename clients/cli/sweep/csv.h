// A sweep's rows as CSV, in the layout that the file has: a spreadsheet may have changed it.
#pragma once

#include <stdio.h>

#include "clients/cli/sweep/stored_rows.h"

typedef struct {
  char delimiter;
  char decimal_mark;  // 0 where the file's numbers leave it in doubt
  size_t column_count;
  const wp_row_field **fields;  // of each column; NULL for one of the user's
} wp_csv_layout;

// Finds the layout, and visits the rows. A file that has no header yet leaves the layout without columns.
// Free its `fields` even on failure.
bool wp_csv_rows_read(wp_cursor text, wp_csv_layout *layout, wp_row_reading *reading, wp_error *error);

// Gives the layout every field, and writes their names. Neither of these ends the line.
bool wp_csv_write_header(FILE *out, wp_csv_layout *layout);
void wp_csv_write_row(FILE *out, const wp_csv_layout *layout, const json_t *row);
