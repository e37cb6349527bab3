#include "clients/cli/load/summary.h"

#include <inttypes.h>

#include "clients/cli/load/chip.h"
#include "emulator/base/numbers.h"

enum { MOST_REPLAYED = 10000000 };

static const char *const ending_names[] = {[WP_FINISHED] = "finished",
                                           [WP_INTERRUPTED] = "interrupted",
                                           [WP_TIMED_OUT] = "timed_out",
                                           [WP_DISCONNECTED] = "disconnected"};

static double p99_us(const wp_histogram *histogram) {
  return (double)wp_histogram_quantile(histogram, 0.99) / 1e3;
}

static double cpu_share(const wp_measurement *measured) {
  return (double)measured->cpu_ns / (double)measured->elapsed_ns;
}

double wp_achieved_rate(const wp_measurement *measured) {
  return (double)measured->completed * 1e9 / (double)measured->elapsed_ns;
}

// Either it hardly slept, or its own lateness is noticeable and makes up most of the tail.
static bool is_generator_limited(const wp_measurement *measured) {
  double lag_us = p99_us(&measured->lag);
  return (measured->sent > 100 && cpu_share(measured) > 0.9) ||
         (lag_us > 1000 && lag_us > p99_us(&measured->latency) / 2);
}

static const char *pattern_name(const wp_traffic *traffic) {
  if (!wp_traffic_is_open(traffic)) return "closed";
  return traffic->poisson ? "poisson" : "fixed";
}

json_t *wp_load_summary(const wp_phase *phase, const wp_measurement *measured) {
  const wp_traffic *traffic = &phase->traffic;
  json_t *summary =
      json_pack("{ss si si ss sf so sf}", "arrivals", pattern_name(traffic), "connections", phase->lane_count,
                "in_flight", traffic->in_flight, "ended", ending_names[measured->ending], "duration_s",
                (double)measured->elapsed_ns / 1e9, "planned_rate",
                wp_traffic_is_open(traffic) ? json_real(traffic->rate) : json_null(), "achieved_rate",
                wp_achieved_rate(measured));
  json_object_update_new(
      summary, json_pack("{sI sI sI sI sO sO}", "sent", (json_int_t)measured->sent, "completed",
                         (json_int_t)measured->completed, "failed", (json_int_t)measured->failed, "unsent",
                         (json_int_t)measured->unsent, "errors", measured->errors, "error_messages",
                         measured->messages));
  json_object_set_new(summary, "latency_us", wp_histogram_summary(&measured->latency));
  json_object_set_new(summary, "queue_us", wp_histogram_summary(&measured->queue));
  json_object_set_new(summary, "run_us", wp_histogram_summary(&measured->run));
  json_object_set_new(summary, "generator_limited", json_boolean(is_generator_limited(measured)));
  json_object_set_new(
      summary, "generator",
      json_pack("{sf so}", "cpu_share", cpu_share(measured), "lag_us", wp_histogram_summary(&measured->lag)));
  return summary;
}

json_t *wp_chip_summary(const wp_load_settings *settings, const wp_traffic *traffic, const double *device_us,
                        const wp_measurement *measured) {
  wp_histogram latency = {0};
  int64_t count = wp_clamp(measured->sent + measured->unsent, 1, MOST_REPLAYED);
  if (!wp_chip_replay(traffic, device_us, count, &latency)) return json_null();
  double max_rate = wp_chip_max_rate(traffic, device_us);
  json_t *chip =
      json_pack("{sb ss sf sf sf sf so}", "estimate", true, "note",
                "An estimate: the same arrivals, queued on one chip for their estimated device times",
                "max_rate", max_rate, "mean_job_us", 1e6 / max_rate, "utilization",
                wp_traffic_is_open(traffic) ? traffic->rate / max_rate : 1.0, "p99_us", p99_us(&latency),
                "latency_us", wp_histogram_summary(&latency));
  if (settings->max_p99_us > 0) {
    json_object_set_new(chip, "rate_within_p99",
                        json_real(wp_chip_rate_within(traffic, device_us, settings->max_p99_us)));
  }
  return chip;
}

json_t *wp_load_violations(const wp_load_settings *settings, const wp_measurement *measured) {
  json_t *violations = json_array();
  if (measured->completed == 0) json_array_append_new(violations, json_string("no request completed"));
  if (measured->unsent > 0) {
    json_array_append_new(violations,
                          json_sprintf("%" PRId64 " of %" PRId64
                                       " requests were never sent, so the true latencies are higher still",
                                       measured->unsent, measured->sent + measured->unsent));
  }
  double p99 = p99_us(&measured->latency);
  if (settings->max_p99_us > 0 && p99 > settings->max_p99_us) {
    json_array_append_new(
        violations, json_sprintf("p99 is %.1f us; --max-p99 allows %.10g us", p99, settings->max_p99_us));
  }
  double allowed = settings->max_errors * (settings->errors_in_percent ? (double)measured->sent / 100 : 1);
  if ((double)measured->failed > allowed) {
    json_array_append_new(
        violations,
        json_sprintf("%" PRId64 " of %" PRId64 " requests failed; --max-errors allows %g%s", measured->failed,
                     measured->sent, settings->max_errors, settings->errors_in_percent ? "%" : ""));
  }
  return violations;
}
