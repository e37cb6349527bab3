// A launch's counters, whether from a checked run or from running a few of its steps.
#pragma once

#include "emulator/device/counters.h"
#include "emulator/device/kernel.h"
#include "emulator/emulator.h"

// What the estimate needs to know of a launch, beside what it counted.
typedef struct {
  wp_device device;
  int64_t blocks;
  wp_launch_kind kind;
  int64_t barriers;  // across all cores
  wp_overlap overlap;
  int64_t input_bytes;
  int64_t ub_bytes;  // up to the end of the last buffer
  const wp_ub_buffer *buffers;
  int buffer_count;
  int64_t cast_bytes;  // that a second kernel reads
} wp_launch_facts;

typedef struct {
  wp_launch_facts launch;
  const wp_counters *cores;  // one for each of the device's
  bool exact;
} wp_profile;

wp_launch_facts wp_facts_of_plan(const wp_plan *plan);

wp_counters wp_profile_total(const wp_profile *profile);

// Adds the integer counters and the ratios derived from them to the map that is open.
void wp_profile_write_counters(const wp_profile *profile, wp_writer *out);

// Adds the fields of a `profile` reply, but for the plan, to the map that is open.
void wp_profile_write(const wp_profile *profile, wp_profile_options options, wp_writer *out);

// The most that those take on the wire.
int64_t wp_profile_bytes(const wp_launch_facts *launch, wp_profile_options options);
