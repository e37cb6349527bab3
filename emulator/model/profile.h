// A launch's counters, whether from a checked run or from tracing a few of its steps.
#pragma once

#include "emulator/device/counters.h"
#include "emulator/ops/plan.h"

typedef struct {
  const wp_plan *plan;
  const wp_counters *cores;  // one for each of the device's
  bool exact;
} wp_profile;

wp_counters wp_profile_total(const wp_profile *profile);

// Adds the integer counters and the ratios derived from them to the map that is open.
void wp_profile_write_counters(const wp_profile *profile, wp_writer *out);

// Adds the fields of a `profile` reply, but for the plan, to the map that is open.
void wp_profile_write(const wp_profile *profile, wp_profile_options options, wp_writer *out);
