// Tasks on whole tensors. Each start returns NULL if memory ran out.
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

// Generates the same bytes on every host, for any number of threads.
wp_task *wp_fill_start(const wp_fill *fill, const wp_tensor_type *type, void *data);

// The tensors must not overlap. Writes zeros if `from` is NULL.
wp_task *wp_copy_start(void *to, const void *from, int64_t bytes);

// Reports `digest`, as hexadecimal text. It covers type, shape and data, with every NaN hashed as one value.
wp_task *wp_digest_start(const wp_tensor_type *type, const void *data);
