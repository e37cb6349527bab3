// The sweeps of float32 values.
#include <stdint.h>

typedef uint32_t cell;
#include "emulator/fused/pool/block_sweep.h"

int64_t WP_FOR_HOST(wp_sweep_words)(const wp_fused_job *job, wp_fused_thread *thread,
                                    const wp_fused_step *step) {
  sweep_block(job, thread, &step->outputs);
  return 1;
}
