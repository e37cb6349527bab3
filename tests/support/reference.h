// Pooling by PyTorch's rules, one window at a time. It shares no logic with the emulator.
#pragma once

#include "emulator/base/job.h"

typedef struct {
  int64_t input, output, kernel, stride, padding, dilation;
} reference_axis;

typedef struct {
  wp_dtype dtype, index_dtype;
  bool is_average, is_adaptive, is_backward;
  bool channels_last, count_include_pad;
  int64_t divisor_override;
  int64_t channels;
  reference_axis axes[3];        // D, H, W
  wp_shape in_shape, out_shape;  // of the forward, in a backward too
} reference_pool;

typedef struct {
  double value;
  int64_t index;
} reference_result;

// Below 1 if no window fits.
int64_t reference_extent(reference_axis axis, bool ceil_mode);

// The job must be valid and state its shape.
reference_pool reference_from_job(const wp_job *job);

// Of the forward. `element` counts the outputs row-major, in their own layout. An average adds in float32, in
// scan order, and has index 0.
reference_result reference_output(const reference_pool *pool, const void *input, int64_t element);

// Writes all of x's gradient, in the pool's type. Each element's terms are added in float32, in the order of
// their windows. An average has no `indices`.
void reference_backward(const reference_pool *pool, const void *grad, const void *indices, void *result);

// Rounds to nearest even. The type is a real floating-point one, int32 or int64.
void set_element(wp_dtype dtype, void *data, int64_t element, double value);

// An element of a real floating-point or integer tensor.
double element_at(wp_dtype dtype, const void *data, int64_t element);
