#include "emulator/base/histogram.h"

#include <math.h>

#include "emulator/base/numbers.h"

// A duration keeps its highest set bit and the WP_HISTOGRAM_BITS after it. The rest are shifted out.
static int bucket_of(int64_t ns) {
  const int highest_bit = 63 - __builtin_clzll((uint64_t)ns | 1);
  const int shift = (int)wp_max(highest_bit - WP_HISTOGRAM_BITS, 0);
  return (shift << WP_HISTOGRAM_BITS) + (int)(ns >> shift);
}

static int64_t highest_in(int bucket) {
  int shift = (int)wp_max((bucket >> WP_HISTOGRAM_BITS) - 1, 0);
  uint64_t leading = (uint64_t)(bucket - (shift << WP_HISTOGRAM_BITS));
  return (int64_t)(((leading + 1) << shift) - 1);
}

void wp_histogram_add(wp_histogram *histogram, int64_t ns) {
  ns = wp_max(ns, 0);
  histogram->buckets[bucket_of(ns)]++;
  histogram->count++;
  histogram->sum_ns += (double)ns;
  histogram->max_ns = wp_max(histogram->max_ns, ns);
}

int64_t wp_histogram_quantile(const wp_histogram *histogram, double share) {
  int64_t rank = (int64_t)ceil(share * (double)histogram->count);
  for (int bucket = 0; bucket < WP_HISTOGRAM_BUCKETS; bucket++) {
    rank -= histogram->buckets[bucket];
    if (rank <= 0) return wp_min(highest_in(bucket), histogram->max_ns);
  }
  return histogram->max_ns;
}

void wp_histogram_summarize(const wp_histogram *histogram, wp_latency summary[WP_LATENCY_FIGURES]) {
  static const struct {
    const char *name;
    double share;
  } quantiles[] = {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p999", 0.999}, {"max", 1}};
  for (int i = 0; i < WP_COUNT(quantiles); i++) {
    summary[i] =
        (wp_latency){quantiles[i].name, (double)wp_histogram_quantile(histogram, quantiles[i].share) / 1e3};
  }
  summary[WP_COUNT(quantiles)] =
      (wp_latency){"mean", round(histogram->sum_ns / (double)wp_max(histogram->count, 1)) / 1e3};
}
