// The sweeps of 16-bit values, twice as many to a vector.
#include <stdint.h>

typedef uint16_t cell;
#define SWEEP_ROUTINE WP_FOR_HOST(wp_sweep_shorts)
#include "emulator/fused/pool/block_sweep.h"
