// A text file that people write or save, read whole.
#pragma once

#include "clients/c/workload/text_cursor.h"

enum { WP_RECORDS_MAX_BYTES = 64 << 20 };

// On failure it leaves `text` on the line at fault, or on line 0.
typedef bool wp_text_reader(void *context, wp_cursor *text, wp_error *error);

// Has `read` read the text as UTF-8, given the name that iconv has for its encoding.
bool wp_text_read_as(const char *encoding, wp_cursor *text, wp_text_reader *read, void *context,
                     wp_error *error);

// UTF-16 that has a byte-order mark is read as UTF-8. Errors, the reader's included, start with the file and
// the line.
bool wp_text_file_read(const char *path, wp_text_reader *read, void *context, wp_error *error);

// Puts "PATH:LINE: " before the message, or "PATH: " for line 0. Returns false.
bool wp_fail_at(const char *path, int line, wp_error *error);
