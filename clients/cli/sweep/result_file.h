// A sweep's stored rows: CSV if the name ends in .csv, and JSON Lines otherwise.
#pragma once

#include <stdio.h>

#include "clients/cli/workload/json_records.h"

// Fields may be added within a format. Every earlier format stays readable.
enum { WP_RESULT_FORMAT = 1 };

typedef struct {
  FILE *stream;  // NULL where rows are not stored
  const char *path;
  bool is_csv;
} wp_result_file;

// Visits each row. A last one that was cut off is skipped.
bool wp_results_read(const char *path, wp_record_visitor *visit, void *context, wp_error *error);

// Locks the file and visits its rows. Only if all are accepted does it drop a cut-off last one, ready to
// append. Close the file even on failure.
bool wp_result_file_open(wp_result_file *file, const char *path, wp_record_visitor *visit, void *context,
                         wp_error *error);
bool wp_result_file_append(const wp_result_file *file, const json_t *row, wp_error *error);
void wp_result_file_close(wp_result_file *file);

// "" where there is no such text.
static inline const char *wp_row_text(const json_t *row, const char *key) {
  const char *text = json_string_value(json_object_get(row, key));
  return text ? text : "";
}

static inline const char *wp_row_error(const json_t *row) {
  return wp_row_text(json_object_get(row, "error"), "code");
}

// 0 where there is none.
static inline double wp_row_estimate(const json_t *row) {
  return json_object_get(row, "error") ? 0 : json_number_value(json_object_get(row, "estimate_us"));
}
