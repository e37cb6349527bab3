// What a launch asks of the chip, apart from any timing constant: all that the estimate needs of a profile.
#pragma once

#include "emulator/model/profile.h"

typedef struct {
  double of[WP_COUNTER_COUNT];
  double blocks;
} wp_core_demand;

// Between the cores and L2, in bytes.
typedef struct {
  double read, written;
  double stored;                   // of those written, what the kernel asked for
  double most_read, most_written;  // by any one core
} wp_l2_traffic;

enum { WP_KEPT_CORES = WP_PARTS + 1 };

// It stands on its own, so that a profile can be dropped and the launch timed again under other constants.
typedef struct {
  wp_launch_facts launch;  // without its buffers
  wp_l2_traffic traffic;
  int core_count;
  wp_core_demand cores[WP_KEPT_CORES];  // those that are the slowest when one part of the chip or another is
} wp_demand;
