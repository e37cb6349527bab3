// The words for a comparison and for an estimate's range. page/verdict.js and _verdict.py say the same.
#pragma once

#include <jansson.h>
#include <stdbool.h>

typedef struct {
  char text[192];
} wp_phrase;

// Of a map with `low_us` and `high_us`: "8.10 us to 19.20 us". Empty if it has none.
wp_phrase wp_format_range(const json_t *estimate);

// With its `time_us` too: "12.30 us (8.10 us to 19.20 us)".
wp_phrase wp_format_estimate(const json_t *estimate);

// Of a map with `verdict` and `speedup`: "better, 1.42 times as fast" or "worse, 1.20 times as slow". With
// `decided_by`, it goes on: ", but reversed if step_ns is 40 rather than 20".
wp_phrase wp_format_comparison(const json_t *comparison);

// Whether any of the map's `hazards` spoils memory or results.
bool wp_is_spoiled(const json_t *plan);
