// A virtual vector core. Kernels name memory by buffer and by tensor slot; only instructions touch it.
#pragma once

#include "emulator/base/job.h"
#include "emulator/chips/chip.h"
#include "emulator/device/vector/loops.h"

// Tensor slots in global memory.
enum {
  WP_INPUT = 0,
  WP_OUTPUT = WP_MAX_INPUTS,
  WP_WORKSPACE = WP_MAX_INPUTS + WP_MAX_OUTPUTS,
  WP_SLOT_COUNT
};

extern const char *const wp_slot_names[WP_SLOT_COUNT];

typedef struct {
  char *data;
  int64_t bytes;
} wp_region;

// A named stretch of the UB.
typedef struct {
  const char *name;
  int64_t offset;
  int64_t bytes;
} wp_ub_buffer;

// An output element that has no value, because of the data. The launch goes on, and then fails with the
// first.
typedef struct {
  int64_t element;  // INT64_MAX if there is none
  const char *cause;
} wp_data_failure;

typedef struct wp_monitor wp_monitor;

// One host thread plays many virtual cores in turn on the same wp_core.
typedef struct {
  const wp_vector_loops *loops;
  wp_monitor *monitor;  // NULL in a fast run
  wp_region global[WP_SLOT_COUNT];
  wp_data_failure failure;
  _Alignas(64) char ub[WP_MAX_UB_BYTES + WP_REGISTER_BYTES];  // a load reads its inactive lanes too
} wp_core;

static inline void wp_core_fail(wp_core *core, int64_t element, const char *cause) {
  if (element < core->failure.element) core->failure = (wp_data_failure){element, cause};
}

// Cores are recycled, since fresh pages cost more than a small job. NULL if memory ran out.
wp_core *wp_core_acquire(void);
void wp_core_release(wp_core *core);
