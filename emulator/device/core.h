// A virtual vector core. Kernels name memory by buffer and by tensor slot; only vector functions touch it.
#pragma once

#include "emulator/api/isa.h"
#include "emulator/base/job.h"
#include "emulator/chips/chip.h"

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

enum { WP_SCRATCH_BYTES = 384 * 1024 };

// Global memory that the next load will probably read; vector functions fetch it while they compute.
typedef struct {
  const char *next;
  const char *end;
} wp_lookahead;

// An output element that has no value, because of the data. The launch goes on, and then fails with the
// first.
typedef struct {
  int64_t element;  // INT64_MAX if there is none
  const char *cause;
} wp_data_failure;

typedef struct wp_tracer wp_tracer;

// One host thread plays many virtual cores in turn on the same wp_core.
typedef struct {
  wp_isa isa;
  wp_tracer *tracer;  // NULL in a fast run
  wp_region global[WP_SLOT_COUNT];
  bool stream_outputs;  // past the host's caches, where they would only push the input out
  wp_data_failure failure;
  wp_lookahead lookahead;
  bool met_nan;  // a hint only: data that had a NaN probably has more
  // Host memory in which a vector function may keep tables between calls. `scratch_owner` says whose they
  // are.
  const void *scratch_owner;
  _Alignas(64) char scratch[WP_SCRATCH_BYTES];
  _Alignas(64) char ub[WP_MAX_UB_BYTES + WP_TENSOR_PADDING];
} wp_core;

static inline void wp_core_fail(wp_core *core, int64_t element, const char *cause) {
  if (element < core->failure.element) core->failure = (wp_data_failure){element, cause};
}

// Cores are recycled, since fresh pages cost more than a small job. NULL if memory ran out.
wp_core *wp_core_acquire(void);
void wp_core_release(wp_core *core);

// A vector function stands for a run of chip instructions, which its descriptor describes in full.
typedef struct {
  const char *name;
  // Tells the tracer what the chip would do. False after a fault.
  bool (*trace)(wp_tracer *tracer, const void *descriptor);
  void (*run[WP_ISA_COUNT])(wp_core *core, const void *descriptor);
} wp_vector_function;

// Declares the builds of a function that a *.vec.c file defines as WP_FOR_HOST(name); WP_BUILDS lists them.
#define WP_DECLARE_BUILDS(name)                                \
  void name##_portable(wp_core *core, const void *descriptor); \
  void name##_avx2(wp_core *core, const void *descriptor);     \
  void name##_avx512(wp_core *core, const void *descriptor)

#ifdef __x86_64__
#define WP_BUILDS(name) \
  { [WP_ISA_PORTABLE] = name##_portable, [WP_ISA_AVX2] = name##_avx2, [WP_ISA_AVX512] = name##_avx512 }
#else
#define WP_BUILDS(name) \
  { [WP_ISA_PORTABLE] = name##_portable }
#endif

// Traces the call, and returns whether it is also to be run.
bool wp_tracer_admits(wp_tracer *tracer, const wp_vector_function *function, const void *descriptor);

// The one door from a kernel to the device.
static inline void wp_issue(wp_core *core, const wp_vector_function *function, const void *descriptor) {
  if (!core->tracer || wp_tracer_admits(core->tracer, function, descriptor)) {
    function->run[core->isa](core, descriptor);
  }
}
