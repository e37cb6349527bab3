// A sweep's stored rows. A new file is CSV if its name ends in .csv, and JSON Lines otherwise.
#pragma once

#include "clients/cli/sweep/csv.h"

typedef struct {
  FILE *stream;  // NULL where rows are not stored
  const char *path;
  bool is_csv;
  wp_csv_layout layout;
  const char *ending;    // of its lines
  size_t earlier_bytes;  // what it held when it was opened
} wp_result_file;

// Visits each row. A last one that was cut off is skipped. Errors start with the file and the line.
bool wp_results_read(const char *path, wp_row_reading *reading, wp_error *error);

// Locks the file and visits its rows. Only if all are accepted does it drop a cut-off last one, ready to
// append. Close the file even on failure.
bool wp_result_file_open(wp_result_file *file, const char *path, wp_row_reading *reading, wp_error *error);
bool wp_result_file_append(const wp_result_file *file, const json_t *row, wp_error *error);

// Takes out those rows from before it was opened that `is_stale` picks, unless the user has added notes to
// them. The file is replaced whole or not at all, and nothing may be appended afterwards.
bool wp_result_file_prune(const wp_result_file *file, bool (*is_stale)(void *context, const json_t *row),
                          void *context, wp_error *error);

void wp_result_file_close(wp_result_file *file);
