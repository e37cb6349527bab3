// Tasks on whole tensors. Each start returns NULL if memory ran out.
#pragma once

#include "emulator/base/names.h"
#include "emulator/base/task.h"
#include "emulator/base/tensor.h"

typedef struct wp_plan wp_plan;

typedef struct {
  int pattern;  // a row of wp_fill_patterns
  uint64_t seed;
  bool has_range;
  double low, high;
  bool is_gradient;
  const wp_plan *indices_of;  // or NULL
} wp_fill;

extern const wp_names wp_fill_patterns;

// Refuses a pattern or range that the type cannot hold.
bool wp_fill_check(const wp_fill *fill, wp_dtype dtype, wp_error *error);

// Suits a random fill to that input of the plan, which must outlive it. A gradient gets values whose sums are
// exact in any order, and indices without a range lie in their windows.
void wp_fill_suit(wp_fill *fill, const wp_plan *plan, int input);

// Generates the same bytes on every host, for any number of threads.
wp_task *wp_fill_start(const wp_fill *fill, const wp_tensor_type *type, void *data);

// The tensors must not overlap. Writes zeros if `from` is NULL.
wp_task *wp_copy_start(void *to, const void *from, int64_t bytes);

// Reports `digest`, as hexadecimal text. It covers type, shape and data, with every NaN hashed as one value.
wp_task *wp_digest_start(const wp_tensor_type *type, const void *data);
