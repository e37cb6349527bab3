// How a plan launches a SIMT kernel: its strategy's built-in one, or a user's in its place.
#pragma once

#include "emulator/ops/plan.h"

// A built-in source file, compiled for these types. cmake/BuiltInKernels.cmake makes a table of them, which
// ends with a row of zeros. A file without indices has its rows under int32.
typedef struct {
  wp_dtype values, indices;
  wp_kernel_code code;
} wp_kernel_build;

// The entry takes the inputs, the outputs, `workspace` and `tiling`. The request points into this struct, so
// it must not move.
typedef struct {
  wp_simt_request request;
  wp_simt_tensor tensors[WP_MAX_INPUTS + WP_MAX_OUTPUTS + 2];
  int64_t tiling[WP_MAX_FIELDS + WP_TENSOR_PADDING / sizeof(int64_t)];
} wp_simt_call;

struct wp_simt_kernel {
  const wp_kernel_build *builds;
  bool is_oblivious;  // no branch or address depends on the tensors' values
  // Changes the key or the tiling data where the vendor's do not say what the plan runs. Optional.
  void (*adjust)(const wp_plan *plan, wp_simt_call *call);
};

// `run` has the data and says which program runs; with NULL data, the call can only be sized or profiled.
void wp_simt_call_init(wp_simt_call *call, const wp_plan *plan, const wp_run_request *run, void *workspace);
