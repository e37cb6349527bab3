// Tensors for in-process tests, and a driver for the tasks that work on them.
#pragma once

#include "emulator/api/tensors.h"

// One thread and no deadline.
extern const wp_slice one_long_slice;

// The ways to run a plan.
typedef enum { RUN_FUSED, RUN_EXECUTED, RUN_CHECKED, RUN_MODES } run_mode;
extern const char *const run_mode_names[RUN_MODES];

// Advances a task to its end and counts the slices that took. Fails the test if the task fails.
int64_t finish_task(wp_task *task, wp_slice slice);

typedef struct {
  wp_tensor_type type;
  void *data;
  int64_t lead_bytes;  // allocated before `data`
} test_tensor;

// All zeros, and `lead` elements off malloc's alignment. The allocation ends with the padding, so that ASan
// sees any access past it. The bytes around the data are NaNs, which win any window that strays there.
test_tensor tensor_create(const wp_tensor_type *type, int lead);

// Fails the test if the bytes around the data have changed.
void tensor_destroy(test_tensor *tensor);

wp_fill fill_named(const char *pattern, uint64_t seed);

// Returns the number of slices.
int64_t tensor_fill(test_tensor *tensor, wp_fill fill, wp_slice slice);

// Any bits, with many of the floats' special values, and no zero among the integers.
void tensor_scramble(test_tensor *tensor, uint64_t *random);
