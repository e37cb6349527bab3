// The words for a comparison and for an estimate's range. page/verdict.js and _verdict.py say the same.
#pragma once

#include <jansson.h>

typedef struct {
  char text[192];
} wp_phrase;

// Of a map with `low_us` and `high_us`: "8.10 us to 19.20 us". Empty if it has none.
wp_phrase wp_format_range(const json_t *estimate);

// With its `time_us` too: "12.30 us (8.10 us to 19.20 us)".
wp_phrase wp_format_estimate(const json_t *estimate);

// Of a map with `verdict` and `speedup`: "better, 1.42 times as fast" or "worse, 1.20 times as slow".
wp_phrase wp_format_verdict(const json_t *comparison);

// Of its `decided_by`: "reversed if step_ns is 40 rather than 20". Empty if it has none.
wp_phrase wp_format_reversal(const json_t *comparison);

// Both: "undecided, 1.42 times as fast, but reversed if ...".
wp_phrase wp_format_comparison(const json_t *comparison);
