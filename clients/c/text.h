// Text that is safe to show in a terminal. It takes UTF-8, given an LC_CTYPE that does.
#pragma once

#include <jansson.h>
#include <stdio.h>

#define WP_BYTE_ORDER_MARK "\xef\xbb\xbf"

// A flag for Jansson, with which 2.598 is not written as 2.5979999999999999.
#define WP_AS_TYPED JSON_REAL_PRECISION(15)

// Prints `bytes` of text with control characters and broken UTF-8 as \xNN, and returns the columns that it
// takes. With no `out`, it only measures.
int wp_print_escaped(FILE *out, const char *text, size_t bytes);
int wp_print_text(FILE *out, const char *text);    // the same, up to a NUL
void wp_print_lines(FILE *out, const char *text);  // the same, but it keeps line feeds

// A JSON string for any bytes, such as a file's name: escaped if they are not UTF-8.
json_t *wp_json_text(const char *text);
json_t *wp_json_lines(const char *text);  // the same, but it keeps line feeds
