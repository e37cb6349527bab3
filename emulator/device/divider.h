// Division by a multiplication and a shift, as SIMT threads do it, in 32-bit or 64-bit words.
#pragma once

#include <stdint.h>

typedef struct {
  uint64_t divisor;
  uint64_t magic;
  int shift;
  int bits;
} wp_divider;

// For a divisor from 1 to 2^(bits-1).
static inline wp_divider wp_divider_for(uint64_t divisor, int bits) {
  int shift = divisor > 1 ? 64 - __builtin_clzll(divisor - 1) : 0;
  unsigned __int128 excess = ((unsigned __int128)1 << shift) - divisor;
  return (wp_divider){divisor, (uint64_t)((excess << bits) / divisor) + 1, shift, bits};
}
