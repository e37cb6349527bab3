// The chips that can be emulated.
#pragma once

#include "emulator/base/job.h"

enum {
  WP_BLOCK_BYTES = 32,  // the UB is addressed in blocks
  WP_REGISTER_BYTES = 256,
  WP_WARP_LANES = 32,
  WP_MAX_CORES = 1024,
  WP_MIN_UB_BYTES = 16384,
  WP_MAX_UB_BYTES = 262144,
};

typedef struct {
  const char *name;
  int64_t cores;
  int64_t ub_bytes;  // usable by a kernel
} wp_chip;

extern const wp_names wp_chips;

// A chip as one job configures it.
typedef struct {
  const wp_chip *chip;
  int64_t cores;
  int64_t ub_bytes;
} wp_device;

bool wp_device_for(const wp_job *job, wp_device *device, wp_error *error);
