// What the daemon and its clients agree on when they compare workloads.
#pragma once

enum { WP_MAX_WORKLOAD_PLANS = 4096 };  // in one request

// A ratio of times within this is no gain.
#define WP_LEAST_GAIN 1.03
