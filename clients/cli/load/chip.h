// One chip as a queue: it runs one job at a time, in order of arrival, each for its estimated device time.
#pragma once

#include "clients/cli/load/arrivals.h"
#include "clients/cli/load/histogram.h"

// `device_us` has a time for each job of the traffic.

// The rate at which the chip is never idle.
double wp_chip_max_rate(const wp_traffic *traffic, const double *device_us);

// Adds the latencies of the first `count` arrivals. False if memory ran out.
bool wp_chip_replay(const wp_traffic *traffic, const double *device_us, int64_t count, wp_histogram *latency);

// The highest open-loop rate whose p99 is within the target; 0 if the jobs alone take longer.
double wp_chip_rate_within(const wp_traffic *traffic, const double *device_us, double p99_us);
