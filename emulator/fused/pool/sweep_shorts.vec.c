// The sweeps of 16-bit values, twice as many to a vector.
#include <stdint.h>

typedef uint16_t cell;
#include "emulator/fused/pool/block_sweep.h"

int64_t WP_FOR_HOST(wp_sweep_shorts)(const wp_fused_job *job, wp_fused_thread *thread,
                                     const wp_fused_step *step) {
  sweep_block(job, thread, &step->outputs);
  return 1;
}
