#include "server/stats.h"

#include <string.h>

void wp_stats_add_run(wp_stats *stats, const char *strategy, int64_t ns) {
  for (int row = 0; row < WP_MOST_COUNTED_STRATEGIES; row++) {
    if (!stats->strategy_names[row]) stats->strategy_names[row] = strategy;
    if (strcmp(stats->strategy_names[row], strategy) != 0) continue;
    wp_histogram_add(&stats->strategies[row], ns);
    return;
  }
}

static void write_group(const char *key, const char *const *names, const wp_histogram *histograms, int count,
                        wp_writer *out) {
  out->begin_map(out, key);
  for (int row = 0; row < count; row++) {
    if (histograms[row].count == 0) continue;
    out->begin_map(out, names[row]);
    out->integer(out, "count", histograms[row].count);
    out->begin_map(out, "latency_us");
    wp_latency summary[WP_LATENCY_FIGURES];
    wp_histogram_summarize(&histograms[row], summary);
    for (int i = 0; i < WP_LATENCY_FIGURES; i++) out->real(out, summary[i].name, summary[i].us);
    out->end(out);
    out->end(out);
  }
  out->end(out);
}

void wp_stats_write(const wp_stats *stats, wp_writer *out) {
  out->integer(out, "requests", stats->requests);
  write_group("strategies", stats->strategy_names, stats->strategies, WP_MOST_COUNTED_STRATEGIES, out);
  write_group("errors", wp_code_names, stats->errors, WP_CODE_COUNT, out);
}
