#include "clients/cli/load/summary.h"

#include <inttypes.h>

static const char *const ending_names[] = {[WP_FINISHED] = "finished",
                                           [WP_INTERRUPTED] = "interrupted",
                                           [WP_TIMED_OUT] = "timed_out",
                                           [WP_DISCONNECTED] = "disconnected"};

static double cpu_share(const wp_measurement *measured) {
  return (double)measured->cpu_ns / (double)measured->elapsed_ns;
}

double wp_achieved_rate(const wp_measurement *measured) {
  return (double)measured->completed * 1e9 / (double)measured->elapsed_ns;
}

static bool is_generator_limited(const wp_measurement *measured) {
  const double lag_us = wp_p99_us(&measured->lag);
  const bool hardly_slept = measured->sent > 100 && cpu_share(measured) > 0.9;
  const bool made_the_tail = lag_us > 1000 && lag_us > wp_p99_us(&measured->latency) / 2;
  return hardly_slept || made_the_tail;
}

static const char *pattern_name(const wp_traffic *traffic) {
  if (!wp_traffic_is_open(traffic)) return "closed";
  return traffic->poisson ? "poisson" : "fixed";
}

json_t *wp_traffic_summary(const wp_traffic *traffic) {
  return json_pack("{ss si so}", "arrivals", pattern_name(traffic), "in_flight", traffic->in_flight,
                   "planned_rate", wp_traffic_is_open(traffic) ? json_real(traffic->rate) : json_null());
}

static json_t *host_figures(const wp_measurement *measured) {
  json_t *summary = json_pack("{sf sf}", "duration_s", (double)measured->elapsed_ns / 1e9, "achieved_rate",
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

// The figures also stand in the run itself, where older scripts read them.
json_t *wp_load_summary(const wp_phase *phase, const wp_measurement *measured) {
  json_t *run = wp_traffic_summary(&phase->traffic), *host = host_figures(measured);
  json_object_update(run, host);
  json_object_set_new(host, "note",
                      json_string("Measured: the emulator on this host, which says nothing of a chip"));
  json_object_update_new(run, json_pack("{si ss so}", "connections", phase->lane_count, "ended",
                                        ending_names[measured->ending], "host", host));
  return run;
}

void wp_judge_p99(const wp_load_settings *settings, double p99_us, json_t *violations) {
  if (settings->max_p99_us == 0 || p99_us <= settings->max_p99_us) return;
  json_array_append_new(
      violations, json_sprintf("p99 is %.1f us; --max-p99 allows %.10g us", p99_us, settings->max_p99_us));
}

void wp_judge_rate(const wp_load_settings *settings, double rate, json_t *violations) {
  if (rate >= settings->min_rate) return;
  json_array_append_new(violations, json_sprintf("the rate is %.1f a second; --min-rate asks for %.10g", rate,
                                                 settings->min_rate));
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
  wp_judge_p99(settings, wp_p99_us(&measured->latency), violations);
  double allowed = settings->max_errors * (settings->errors_in_percent ? (double)measured->sent / 100 : 1);
  if ((double)measured->failed > allowed) {
    json_array_append_new(
        violations,
        json_sprintf("%" PRId64 " of %" PRId64 " requests failed; --max-errors allows %g%s", measured->failed,
                     measured->sent, settings->max_errors, settings->errors_in_percent ? "%" : ""));
  }
  return violations;
}
