// Counts and latencies of answered requests, by strategy and by error.
#pragma once

#include "emulator/base/error.h"
#include "emulator/base/histogram.h"
#include "emulator/base/writer.h"

enum { WP_MOST_COUNTED_STRATEGIES = 32 };  // `chain` and `launch` among them

// Starts zeroed. It is large, but mostly never touched.
typedef struct {
  int64_t requests;
  const char *strategy_names[WP_MOST_COUNTED_STRATEGIES];
  wp_histogram strategies[WP_MOST_COUNTED_STRATEGIES];
  wp_histogram errors[WP_CODE_COUNT];
} wp_stats;

// `strategy` is a static string.
void wp_stats_add_run(wp_stats *stats, const char *strategy, int64_t ns);

// Adds `requests`, `strategies` and `errors` to the map that is open.
void wp_stats_write(const wp_stats *stats, wp_writer *out);
