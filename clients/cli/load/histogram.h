// The figures of a histogram of times.
#pragma once

#include <jansson.h>

#include "emulator/base/histogram.h"

// {p50, p90, p99, p999, max, mean} in microseconds, each null if there are no samples.
json_t *wp_histogram_summary(const wp_histogram *histogram);

static inline double wp_p99_us(const wp_histogram *histogram) {
  return (double)wp_histogram_quantile(histogram, 0.99) / 1e3;
}
