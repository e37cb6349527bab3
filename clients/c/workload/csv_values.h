// A spreadsheet's cells as the values of job keys.
#pragma once

#include <jansson.h>

#include "emulator/base/error.h"

typedef enum {
  WP_CSV_TEXT,
  WP_CSV_WORD,
  WP_CSV_INTEGER,
  WP_CSV_REAL,
  WP_CSV_FLAG,
  WP_CSV_INTEGERS,
  WP_CSV_REALS,
  WP_CSV_SHAPES,
  WP_CSV_JSON
} wp_csv_kind;

// How a file writes numbers. It decides whether 1,024 is one thousand, and whether 1,0 is a list.
typedef struct {
  char delimiter;
  bool decimal_points, decimal_commas;  // some number can only be read with that mark
  bool bare_lists;                      // some list has commas and no brackets
} wp_notation;

// Every cell is to be observed before any is read.
void wp_notation_observe(wp_notation *notation, wp_csv_kind kind, const char *cell);

// `cell` is trimmed UTF-8. Gives JSON's null for one that holds nothing. On failure, the message continues a
// sentence about the cell.
json_t *wp_csv_value(const wp_notation *notation, wp_csv_kind kind, const char *cell, wp_error *error);
