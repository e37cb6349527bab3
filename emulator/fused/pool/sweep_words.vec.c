// The sweeps of float32 values.
#include <stdint.h>

typedef uint32_t cell;
#define SWEEP_ROUTINE WP_FOR_HOST(wp_sweep_words)
#include "emulator/fused/pool/block_sweep.h"
