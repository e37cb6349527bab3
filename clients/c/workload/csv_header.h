// The header of a CSV job file: where it is, and what its columns hold.
#pragma once

#include "clients/c/workload/csv_records.h"
#include "clients/c/workload/csv_values.h"

enum { WP_CSV_MAX_COLUMNS = 256 };

typedef struct {
  enum { WP_COLUMN_UNTITLED, WP_COLUMN_REMARK, WP_COLUMN_KEY, WP_COLUMN_GRID } role;
  char key[64];  // as wp_job_set takes it
  int axis;      // of the key's list, if the column has only one; or -1
  wp_csv_kind kind;
} wp_csv_column;

// Puts `text` at the header, which may follow a title, and gives its delimiter. 0 if there is none.
char wp_csv_find_header(wp_cursor *text);

// "Kernel size" is kernel_size. The title is trimmed.
bool wp_csv_read_title(const char *title, wp_csv_column *column, wp_error *error);
