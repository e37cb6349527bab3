// Valid pooling jobs, drawn from a family of shapes.
#pragma once

#include "emulator/base/job.h"

typedef struct {
  int64_t low, high;
} interval;

typedef struct {
  const char *name;
  interval channels;
  // For D, H and W. Inputs are sized to give about this many outputs.
  interval outputs[3], kernel[3], stride[3];
  int64_t ub_bytes;  // 0 for any
} job_family;

// Also draws the types, layout, rank, padding, dilation, ceil_mode and cores.
wp_job random_job(const job_family *family, uint64_t *random);
