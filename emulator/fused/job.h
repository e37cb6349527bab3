// Work for a fused routine: some of a problem's outputs, computed by the host straight from the inputs.
//
// The routine cuts the whole output into blocks that suit the host. A piece is what one block has of the
// wanted outputs, or one share of that. Pieces run in any order on any thread, each in steps of bounded work.
#pragma once

#include "emulator/api/isa.h"
#include "emulator/base/job.h"
#include "emulator/fused/boxes.h"

enum { WP_FUSED_SCRATCH_BYTES = 576 * 1024, WP_FUSED_CONSTANT_BYTES = 512 };

// What a host thread keeps for the length of a job.
typedef struct {
  int64_t failed_element;  // the first with the job's `failure` or a stray index, or INT64_MAX
  // `scratch` is as this job left it, though perhaps in a run on other tensors. A routine that cares sets
  // this.
  bool warm;
  _Alignas(64) char scratch[WP_FUSED_SCRATCH_BYTES];
} wp_fused_thread;

typedef struct {
  wp_box outputs;
  int64_t block, share;
  int64_t part;  // steps of this piece already taken, all by this thread
} wp_fused_step;

typedef struct wp_fused_job wp_fused_job;

// Returns how many steps the piece takes.
typedef int64_t wp_fused_routine(const wp_fused_job *job, wp_fused_thread *thread, const wp_fused_step *step);

struct wp_fused_job {
  // The launch sets these first.
  wp_isa isa;
  int threads;
  bool streams;  // outputs pass the host's caches by, where they would only push the input out
  const char *inputs[WP_MAX_INPUTS];
  char *outputs[WP_MAX_OUTPUTS];
  // The routine's own set-up sets these.
  wp_fused_routine *routine;
  const char *failure;  // what bad values do to the job, if any can
  wp_boxes wanted;
  wp_grid blocks;
  int64_t shares;        // of each block
  int64_t piece_work;    // in taps; only sets the grain of scheduling
  int64_t shared_bytes;  // in which the shares of a block meet; at most a thread's scratch
  _Alignas(8) char constants[WP_FUSED_CONSTANT_BYTES];
  char *shared;  // zeroed by the launch
};

// Declares the builds of a routine that a *.vec.c file defines as WP_FOR_HOST(name), and picks one.
#define WP_DECLARE_ROUTINE(name) wp_fused_routine name##_portable, name##_avx2, name##_avx512

#ifdef __x86_64__
#define WP_ROUTINE_FOR(isa, name) \
  ((wp_fused_routine *const[WP_ISA_COUNT]){name##_portable, name##_avx2, name##_avx512}[isa])
#else
#define WP_ROUTINE_FOR(isa, name) name##_portable
#endif
