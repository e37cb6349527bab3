// A place in a text file that is in memory, and its line.
#pragma once

#include <stddef.h>

#include "emulator/base/error.h"

typedef struct {
  const char *at, *end;
  int line;
} wp_cursor;

// Refuses the kinds of file that people give in place of UTF-8 text, and says what to do instead.
bool wp_cursor_check_text(const wp_cursor *text, wp_error *error);

static inline size_t wp_cursor_left(const wp_cursor *text) { return (size_t)(text->end - text->at); }

bool wp_cursor_sees(const wp_cursor *text, const char *prefix);
bool wp_cursor_sees_utf16(const wp_cursor *text);  // by its byte-order mark
void wp_cursor_advance(wp_cursor *text, size_t bytes);

// Passes `prefix` if it comes next.
bool wp_cursor_accept(wp_cursor *text, const char *prefix);

// Passes any run of these characters and of byte-order marks, which joined files have in the middle too.
void wp_cursor_skip(wp_cursor *text, const char *characters);

// The bytes before the next line ending.
size_t wp_cursor_line_bytes(const wp_cursor *text);

// Passes the line ending that comes next, and returns it: "\r\n", "\n", "\r", or "" if there is none.
const char *wp_cursor_end_line(wp_cursor *text);
