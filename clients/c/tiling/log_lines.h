// A saved log, line by line: who wrote each, and the names and numbers in it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WP_LOG_LINE_BYTES = 16 << 10, WP_LOG_NAME_BYTES = 256, WP_PAIR_NAME_BYTES = 32, WP_PAIR_NUMBERS = 3 };

typedef struct {
  const char *at, *end;
  char counted_end;  // the line ending that editors count; a lone CR is more often a progress bar's
  int number, next_number;
  char text[WP_LOG_LINE_BYTES];  // without colour codes; the line's end, if it is longer
  const char *message;           // in `text`, after the operator's name
  // A line with no prefix continues a message, and keeps these. They are empty where the log has none.
  char process[32], thread[24], op_name[WP_LOG_NAME_BYTES];
} wp_log_line;

void wp_log_lines_begin(wp_log_line *line, const char *text, size_t bytes);
bool wp_log_lines_next(wp_log_line *line);

// Such as "name:1", "group.name: 1", "name=1", "name[1/2/3]" or "name: [1, 2, 3]".
typedef struct {
  const char *start;       // in the line, with any group
  size_t qualifier_bytes;  // of the group and its dot
  char name[WP_PAIR_NAME_BYTES];
  int count;
  int64_t numbers[WP_PAIR_NUMBERS];
} wp_log_pair;

// Finds the next pair of a line from `*at` on, and moves past its name.
bool wp_log_pairs_next(const char **at, wp_log_pair *pair);
