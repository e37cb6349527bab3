#include "clients/cli/load/chip.h"

#include <math.h>
#include <stdlib.h>

enum { SEARCH_ARRIVALS = 100000, SEARCH_HALVINGS = 12 };

double wp_chip_max_rate(const wp_traffic *traffic, const double *device_us) {
  double weighted_us = 0, weight = 0;
  for (size_t job = 0; job < traffic->job_count; job++) {
    weighted_us += (traffic->cumulative_weights[job] - weight) * device_us[job];
    weight = traffic->cumulative_weights[job];
  }
  return 1e6 * weight / weighted_us;
}

static void add_latency(wp_histogram *latency, double ns) {
  wp_histogram_add(latency, llround(fmin(ns, 0x1p62)));
}

static void replay_open(const wp_traffic *traffic, const double *device_us, int64_t count,
                        wp_histogram *latency) {
  double free_ns = 0;
  for (wp_arrivals next = wp_arrivals_start(traffic); next.number < count; wp_arrivals_advance(&next)) {
    free_ns = fmax(free_ns, (double)next.time_ns) + device_us[next.job] * 1e3;
    add_latency(latency, free_ns - (double)next.time_ns);
  }
}

// A request arrives when the one `in_flight` places before it ends.
static bool replay_closed(const wp_traffic *traffic, const double *device_us, int64_t count,
                          wp_histogram *latency) {
  double *ended_ns = calloc((size_t)traffic->in_flight, sizeof *ended_ns);
  if (!ended_ns) return false;
  double free_ns = 0;
  for (wp_arrivals next = wp_arrivals_start(traffic); next.number < count; wp_arrivals_advance(&next)) {
    double *place = &ended_ns[next.number % traffic->in_flight];
    free_ns += device_us[next.job] * 1e3;
    add_latency(latency, free_ns - *place);
    *place = free_ns;
  }
  free(ended_ns);
  return true;
}

bool wp_chip_replay(const wp_traffic *traffic, const double *device_us, int64_t count,
                    wp_histogram *latency) {
  if (!wp_traffic_is_open(traffic)) return replay_closed(traffic, device_us, count, latency);
  replay_open(traffic, device_us, count, latency);
  return true;
}

double wp_chip_rate_within(const wp_traffic *traffic, const double *device_us, double p99_us) {
  wp_traffic trial = *traffic;
  double passing = 0, failing = wp_chip_max_rate(traffic, device_us);
  for (int i = 0; i < SEARCH_HALVINGS; i++) {
    wp_histogram latency = {0};
    trial.rate = (passing + failing) / 2;
    replay_open(&trial, device_us, SEARCH_ARRIVALS, &latency);
    bool within = (double)wp_histogram_quantile(&latency, 0.99) <= p99_us * 1e3;
    *(within ? &passing : &failing) = trial.rate;
  }
  return passing;
}
