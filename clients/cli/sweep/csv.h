// A sweep's rows as RFC 4180 records.
#pragma once

#include <jansson.h>
#include <stdio.h>

void wp_csv_write_header(FILE *out);
void wp_csv_write_row(FILE *out, const json_t *row);

// A record's cells as a list of texts, or NULL if it is malformed. `text` has no line ending.
json_t *wp_csv_split(const char *text, size_t bytes);

// Columns are found by the header's names, and unknown ones are skipped. NULL unless the counts agree.
json_t *wp_csv_to_row(const json_t *header, const json_t *cells);
