// Max pooling by PyTorch's rule, one output at a time. It shares no logic with the emulator.
#pragma once

#include "emulator/base/job.h"

typedef struct {
  int64_t input, output, kernel, stride, padding, dilation;
} reference_axis;

typedef struct {
  wp_dtype dtype, index_dtype;
  bool channels_last;
  int64_t channels;
  reference_axis axes[3];  // D, H, W
  wp_shape out_shape;
} reference_pool;

typedef struct {
  double value;
  int64_t index;
} reference_result;

// Below 1 if no window fits.
int64_t reference_extent(reference_axis axis, bool ceil_mode);

// The job must be valid and state its shape.
reference_pool reference_from_job(const wp_job *job);

// `element` counts the outputs row-major, in their own layout.
reference_result reference_output(const reference_pool *pool, const void *input, int64_t element);

// An element of a real floating-point or integer tensor.
double element_at(wp_dtype dtype, const void *data, int64_t element);
