// Lines and aligned columns for people to read.
#pragma once

#include <stdio.h>

#include "clients/c/json.h"

// Ends the line. Control characters in it are escaped, so it may hold anyone's text.
void wp_print_line(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Takes `rows`, a list of lists of any JSON values. The last column wraps at the edge of a terminal.
void wp_print_table(FILE *out, int indent, json_t *rows);

// Prints a reply whose fields need not be known: first its plain values, then a section for each map and a
// table for each list of maps.
void wp_print_fields(FILE *out, json_t *map);

// The same, indented under a title.
void wp_print_section(FILE *out, const char *title, json_t *map);

// 0 unless `out` is a terminal.
int wp_terminal_width(FILE *out);
