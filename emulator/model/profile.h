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

static inline wp_counters wp_profile_total(const wp_profile *profile) {
  wp_counters total = {0};
  for (int64_t core = 0; core < profile->launch.device.cores; core++)
    wp_counters_add(&total, &profile->cores[core], 1);
  return total;
}
