// A field's value as a CSV cell, and back from however a spreadsheet spelled it.
#pragma once

#include <stdio.h>

#include "clients/cli/sweep/row.h"

// The decimal mark that a number's text shows beyond doubt: '.', ',' or 0. That of 1,234 is in doubt.
char wp_csv_cell_decimal_mark(const char *text);

// Sets the field, unless the cell stands for no value. What is not of the field's kind stays text, for
// wp_row_check to refuse. `decimal_mark` is the file's, or 0 if that is in doubt.
bool wp_csv_cell_read(const json_t *cell, const wp_row_field *field, char decimal_mark, json_t *row,
                      wp_error *error);

// Writes nothing for NULL.
void wp_csv_cell_write(FILE *out, const json_t *value, char decimal_mark, bool always_quoted);
