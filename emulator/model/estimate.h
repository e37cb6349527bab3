// From counters to an estimate of the device's time.
#pragma once

#include "emulator/model/profile.h"

// In the order in which a step passes through them.
typedef enum {
  WP_PIPE_SCALAR,
  WP_PIPE_LOAD,
  WP_PIPE_VECTOR,
  WP_PIPE_SIMT,
  WP_PIPE_STORE,
  WP_PIPE_COUNT
} wp_pipe;

extern const struct wp_pipe_names {
  const char *name;
  const char *time_key;
} wp_pipes[WP_PIPE_COUNT];

typedef struct {
  double time_us;
  double pipe_us[WP_PIPE_COUNT];  // busy, with the waits for shared memory
  const char *bound;
} wp_core_time;

typedef struct {
  double time_us;
  const char *bound;
  double launch_us;
  double read_us, write_us;  // of HBM and L2, for all cores
  const char *memory_bound;
  double most_read_bytes, most_write_bytes;  // of any one core
  int64_t slowest_core;
  wp_core_time slowest;
} wp_estimate;

wp_estimate wp_estimate_of(const wp_profile *profile);
wp_core_time wp_estimate_core(const wp_profile *profile, const wp_estimate *estimate, int64_t core);

// Adds `timeline` to the map that is open.
void wp_timeline_write(const wp_profile *profile, const wp_estimate *estimate, wp_writer *out);
int64_t wp_timeline_entries(const wp_launch_facts *launch);  // at most
