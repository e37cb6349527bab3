#include "clients/cli/load/histogram.h"

json_t *wp_histogram_summary(const wp_histogram *histogram) {
  wp_latency figures[WP_LATENCY_FIGURES];
  wp_histogram_summarize(histogram, figures);
  json_t *summary = json_object();
  for (int i = 0; i < WP_LATENCY_FIGURES; i++) {
    json_object_set_new(summary, figures[i].name,
                        histogram->count > 0 ? json_real(figures[i].us) : json_null());
  }
  return summary;
}
