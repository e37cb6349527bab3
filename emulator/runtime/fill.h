// Generated tensors: the same bytes on every host, for any number of threads.
#pragma once

#include "emulator/base/names.h"
#include "emulator/base/task.h"
#include "emulator/base/tensor.h"

typedef struct {
  int pattern;  // a row of wp_fill_patterns
  uint64_t seed;
  bool has_range;
  double low, high;
} wp_fill;

extern const wp_names wp_fill_patterns;

// Refuses a pattern or range that the type cannot hold.
bool wp_fill_check(const wp_fill *fill, wp_dtype dtype, wp_error *error);

// NULL if memory ran out.
wp_task *wp_fill_start(const wp_fill *fill, const wp_tensor_type *type, void *data);
