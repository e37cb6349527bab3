// A file of JSON objects: one, a list of them, or JSON Lines.
#pragma once

#include <jansson.h>

#include "clients/c/workload/text_file.h"

typedef struct {
  wp_cursor text;
  bool in_list;
  bool ran_out;  // the record that failed was sound until the text ended
} wp_json_reader;

// Gives the next record, which is NULL at the end, and where it is written or the failure lies.
bool wp_json_next(wp_json_reader *reader, json_t **record, wp_cursor *place, wp_error *error);

// `record` is lent, and may be changed.
typedef bool wp_record_visitor(void *context, json_t *record, int line, wp_error *error);

// Visits the records that are left. Leaves `place` at the failure.
bool wp_json_visit(wp_cursor *place, wp_record_visitor *visit, void *context, wp_error *error);

// Errors, the visitor's included, start with the file and the line.
bool wp_records_read(const char *path, wp_record_visitor *visit, void *context, wp_error *error);
