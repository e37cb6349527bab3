// How long each of a core's pipes is busy, as if the core had the memory to itself.
#pragma once

#include "emulator/model/demand.h"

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

// `cold_share` of what the cores read comes from HBM, and the rest from L2.
void wp_time_pipes(const wp_core_demand *core, const wp_timing *timing, double cold_share,
                   double pipe_us[WP_PIPE_COUNT]);
