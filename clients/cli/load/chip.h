// Chips behind one queue. In order of arrival, each job takes the first free chip for its estimated device
// time.
#pragma once

#include "clients/cli/load/arrivals.h"
#include "clients/cli/load/histogram.h"

enum { WP_MAX_CHIPS = 1024 };

typedef struct {
  int count;
  const double *device_us;  // for each job of the traffic
} wp_chips;

// The arrivals that count: those after the warm-up, up to the duration or the count, whichever comes first.
typedef struct {
  int64_t warmup_ns;
  int64_t duration_ns, count;  // INT64_MAX for no limit
} wp_stretch;

typedef struct {
  wp_histogram latency;  // waiting and running together
  double waited_ns;      // by all of them
} wp_replay;

double wp_chips_mean_us(const wp_chips *chips, const wp_traffic *traffic);

// The rate at which no chip is ever idle.
double wp_chips_max_rate(const wp_chips *chips, const wp_traffic *traffic);

// Starts with idle chips, and counts one arrival at least. False if memory ran out, as only a closed loop's
// can.
bool wp_chips_replay(const wp_chips *chips, const wp_traffic *traffic, wp_stretch stretch, wp_replay *replay);

// The highest open-loop rate below the max_rate whose p99 is within the target; 0 if the jobs alone take
// longer.
double wp_chips_rate_within(const wp_chips *chips, const wp_traffic *traffic, wp_stretch stretch,
                            double p99_us);
