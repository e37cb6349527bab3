#include "clients/cli/load/chip.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_HALVINGS = 20 };
static const double close_enough = 1.001;

double wp_chips_mean_us(const wp_chips *chips, const wp_traffic *traffic) {
  const double whole = traffic->cumulative_weights[traffic->job_count - 1];
  double mean_us = 0, before = 0;
  for (size_t job = 0; job < traffic->job_count; job++) {
    mean_us += (traffic->cumulative_weights[job] - before) / whole * chips->device_us[job];
    before = traffic->cumulative_weights[job];
  }
  return mean_us;
}

double wp_chips_max_rate(const wp_chips *chips, const wp_traffic *traffic) {
  return 1e6 * chips->count / wp_chips_mean_us(chips, traffic);
}

// `times` is a heap with the earliest first.
static void replace_earliest(double *times, int count, double time) {
  int at = 0;
  for (int child = 1; child < count; child = 2 * at + 1) {
    if (child + 1 < count) child += times[child + 1] < times[child];
    if (time <= times[child]) break;
    times[at] = times[child];
    at = child;
  }
  times[at] = time;
}

// `returns_ns` is a heap of the times at which a closed loop's requests in flight end; NULL in an open loop.
static void queue_arrivals(const wp_chips *chips, const wp_traffic *traffic, wp_stretch stretch,
                           double *returns_ns, wp_replay *replay) {
  double free_ns[WP_MAX_CHIPS] = {0};
  const double gap_ns = returns_ns ? 0 : 1e9 / traffic->rate;
  const double from_ns = (double)stretch.warmup_ns;
  const double to_ns = stretch.duration_ns == INT64_MAX ? INFINITY : from_ns + (double)stretch.duration_ns;
  for (wp_arrivals next = wp_arrivals_start(traffic); replay->latency.count < stretch.count;
       wp_arrivals_advance(&next)) {
    const double arrival_ns = returns_ns ? returns_ns[0] : next.gaps * gap_ns;
    if (arrival_ns >= to_ns && replay->latency.count > 0) break;
    const double start_ns = free_ns[0] > arrival_ns ? free_ns[0] : arrival_ns;
    const double wait_ns = start_ns - arrival_ns, run_ns = chips->device_us[next.job] * 1e3;
    replace_earliest(free_ns, chips->count, start_ns + run_ns);
    if (returns_ns) replace_earliest(returns_ns, traffic->in_flight, start_ns + run_ns);
    if (arrival_ns < from_ns) continue;
    wp_histogram_add(&replay->latency, wp_whole_ns(wait_ns + run_ns + 0.5));
    replay->waited_ns += wait_ns;
  }
}

bool wp_chips_replay(const wp_chips *chips, const wp_traffic *traffic, wp_stretch stretch,
                     wp_replay *replay) {
  *replay = (wp_replay){0};
  double *returns_ns = NULL;
  if (!wp_traffic_is_open(traffic)) {
    returns_ns = calloc((size_t)traffic->in_flight, sizeof *returns_ns);
    if (!returns_ns) return false;
  }
  queue_arrivals(chips, traffic, stretch, returns_ns, replay);
  free(returns_ns);
  return true;
}

// The same arrivals closer together never wait less, so halving finds the edge.
double wp_chips_rate_within(const wp_chips *chips, const wp_traffic *traffic, wp_stretch stretch,
                            double p99_us) {
  wp_traffic trial = *traffic;
  double passing = 0, failing = wp_chips_max_rate(chips, traffic);
  for (int i = 0; i < MOST_HALVINGS && failing > passing * close_enough; i++) {
    wp_replay replay;
    trial.rate = (passing + failing) / 2;
    wp_chips_replay(chips, &trial, stretch, &replay);
    if (wp_p99_us(&replay.latency) <= p99_us) {
      passing = trial.rate;
    } else {
      failing = trial.rate;
    }
  }
  return passing;
}
