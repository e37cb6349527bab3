// From counters to an estimate of the device's time.
#pragma once

#include "emulator/model/pipes.h"

#define WP_ESTIMATE_NOTE "device time is an estimate from a model, not a measurement"

typedef struct {
  double time_us;
  double pipe_us[WP_PIPE_COUNT];  // busy, with the waits for shared memory
  const char *bound;
} wp_core_time;

// Of HBM and L2, for all cores.
typedef struct {
  double read_us, write_us;
  const char *bound;
} wp_memory_time;

typedef struct {
  double time_us;
  const char *bound;
  double launch_us;
  wp_memory_time memory;
  int64_t slowest_core;
  wp_core_time slowest;
  wp_l2_traffic traffic;
  wp_timing timing;
} wp_estimate;

// With each constant at its usual value, or the job's.
wp_estimate wp_estimate_of(const wp_profile *profile);
wp_core_time wp_estimate_core(const wp_profile *profile, const wp_estimate *estimate, int64_t core);

wp_demand wp_demand_of(const wp_profile *profile);

// The estimate under any constants.
double wp_time_with(const wp_demand *demand, const wp_timing *timing);
double wp_time_in(const wp_demand *demand, const wp_scenario *scenario);

static inline double wp_usual_time(const wp_demand *demand) { return wp_time_in(demand, &(wp_scenario){0}); }

// An estimate, and what it is with the uncertain constants at their favourable and their unfavourable ends.
typedef struct {
  double time_us, low_us, high_us;
} wp_time_range;

wp_time_range wp_time_range_of(const wp_demand *demand);

// Adds its three fields to the map that is open.
void wp_time_range_write(wp_time_range range, wp_writer *out);
