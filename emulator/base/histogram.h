// Durations in fixed memory. A percentile is never too low, and less than 1% too high.
#pragma once

#include <stdint.h>

// Each power of two is cut into 2^7 buckets.
enum { WP_HISTOGRAM_BITS = 7, WP_HISTOGRAM_BUCKETS = (64 - WP_HISTOGRAM_BITS) << WP_HISTOGRAM_BITS };

// Empty when zeroed.
typedef struct {
  int64_t count, max_ns;
  double sum_ns;
  int64_t buckets[WP_HISTOGRAM_BUCKETS];
} wp_histogram;

// A negative duration counts as 0.
void wp_histogram_add(wp_histogram *histogram, int64_t ns);

// The duration that this share of the samples do not exceed; 0 if there are none.
int64_t wp_histogram_quantile(const wp_histogram *histogram, double share);

enum { WP_LATENCY_FIGURES = 6 };

typedef struct {
  const char *name;
  double us;
} wp_latency;

// p50, p90, p99, p999, max and mean.
void wp_histogram_summarize(const wp_histogram *histogram, wp_latency summary[WP_LATENCY_FIGURES]);
