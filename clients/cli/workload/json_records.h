// A file of JSON objects: one, a list of them, or JSON Lines.
#pragma once

#include <jansson.h>

#include "emulator/base/error.h"

enum { WP_RECORDS_MAX_BYTES = 64 << 20 };

// `record` is lent, and may be changed.
typedef bool wp_record_visitor(void *context, json_t *record, int line, wp_error *error);

// Errors, the visitor's included, start with the file and the line.
bool wp_records_read(const char *path, wp_record_visitor *visit, void *context, wp_error *error);

// Puts "PATH:LINE: " before the message, or "PATH: " for line 0. Returns false.
bool wp_fail_at(const char *path, int line, wp_error *error);
