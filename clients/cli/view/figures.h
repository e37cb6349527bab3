// A reply's numbers, as people read them.
#pragma once

#include "clients/c/json.h"

typedef struct {
  char text[32];
} wp_figure;

wp_figure wp_format_time(double us);               // 1.25 ms
wp_figure wp_format_count(json_int_t count);       // 1,234,567
wp_figure wp_format_counter(const json_t *value);  // a count or a ratio

// A new list of the `most` entries with the largest sizes, the largest first. Equal ones keep their order.
json_t *wp_largest_entries(json_t *list, size_t most, double (*size_of)(const json_t *entry));
