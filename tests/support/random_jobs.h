// Valid jobs, and ways to run them, drawn from a seed.
#pragma once

#include "emulator/emulator.h"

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

// A pooling job. Also draws the types, layout, rank, padding, dilation, ceil_mode and cores.
wp_job random_job(const job_family *family, uint64_t *random);

// The same, of max_pool2d, and without dilation.
wp_job random_2d_job(const job_family *family, bool channels_last, bool padded, uint64_t *random);

// A kind is an operator and a type. Draws the shapes, cores and overrides.
extern const int elementwise_kind_count;
wp_job random_elementwise_job(int kind, uint64_t *random);

// One that this host has.
wp_isa random_isa(uint64_t *random);

// A few threads, with slices that are either as short as can be or endless.
wp_slice random_slice(uint64_t *random);
