// The virtual device that a request names.
#pragma once

#include "emulator/base/job.h"

typedef struct wp_chip wp_chip;

// A chip as one job configures it.
typedef struct {
  const wp_chip *chip;
  int64_t cores;
  int64_t ub_bytes;
  wp_constants constants;
} wp_device;

// From the job's `chip`, `cores`, `ub_bytes` and `constants`.
bool wp_device_for(const wp_job *job, wp_device *device, wp_error *error);

const char *wp_device_name(const wp_device *device);
