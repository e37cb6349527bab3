// Which job comes when. The same traffic always gives the same arrivals, so that they can be replayed.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Rounds down, and caps a time that a very low rate would put past the range of the type.
static inline int64_t wp_whole_ns(double ns) { return (int64_t)(ns < 0x1p62 ? ns : 0x1p62); }

typedef struct {
  size_t job;
  double gaps;  // its time, in mean gaps
} wp_draw;

typedef struct {
  double rate;  // requests a second; 0 is a closed loop, where each reply brings on the next request
  bool poisson;
  int in_flight;  // always in a closed loop, and at most in an open one
  uint64_t seed;
  size_t job_count;
  const double *cumulative_weights;  // for each job, its weight and those before it
  const wp_draw *recorded;           // optional: the first arrivals, which then need not be drawn again
  int64_t recorded_count;
} wp_traffic;

static inline bool wp_traffic_is_open(const wp_traffic *traffic) { return traffic->rate > 0; }

typedef struct {
  const wp_traffic *traffic;
  int64_t number;   // of the current arrival, from 0
  int64_t time_ns;  // from the start; always 0 in a closed loop
  size_t job;
  double gaps;  // the time, in mean gaps
} wp_arrivals;

wp_arrivals wp_arrivals_start(const wp_traffic *traffic);
void wp_arrivals_advance(wp_arrivals *arrivals);

// Fills `draws` and makes them the traffic's `recorded`. They hold at every rate.
void wp_traffic_record(wp_traffic *traffic, wp_draw *draws, int64_t count);
