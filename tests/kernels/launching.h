// Compiles a kernel's source and runs it on the SIMT machine, in this process.
#pragma once

#include "emulator/emulator.h"
#include "tests/kernels/compiling.h"
#include "tests/support/recorder.h"
#include "tests/support/suite.h"

// A tensor if it has data, and else a number's bits or a null pointer.
typedef struct {
  void *data;
  size_t bytes, element_bytes;
  wp_tensor_use use;
  uint64_t bits;
} test_argument;

// Each takes an array. Writable ones get their results back, unless the launch fails.
#define TENSOR(array, how) ((test_argument){(void *)(array), sizeof(array), sizeof((array)[0]), how})
#define IN(array) TENSOR(array, WP_USE_READ)
#define OUT(array) TENSOR(array, WP_USE_OUT)
#define INOUT(array) TENSOR(array, WP_USE_IN_OUT)
#define WORD(number) ((test_argument){.bits = (uint32_t)(number)})
#define LONG(number) ((test_argument){.bits = (uint64_t)(number)})

// An extent of 0 counts as 1. There are as many arguments as the kernel has parameters.
typedef struct {
  int64_t grid[3], block[3];
  test_argument arguments[WP_MAX_PARAMETERS];
  int64_t dynamic_ub_bytes;
  uint64_t tiling_key;
  int threads;  // of the host; 0 for two
} test_launch;

// The error's code is WP_OK if it ran, and its texts last as long as `kernel`. A checked launch's profile
// goes to `*profile`, for the caller to release, unless that is NULL.
wp_error launch_on(const wp_compiled *kernel, const test_launch *launch, wp_isa isa, bool checked,
                   json_t **profile);

// Runs it fast and checked on each of the host's instruction sets, each time from the same contents. Fails
// the test on a fault, or if any two runs' results differ.
void launch_everywhere(const wp_compiled *kernel, const test_launch *launch);

// The same for a source text.
void run_text(const char *source, const test_launch *launch);
