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

// For x below 2^(bits-1).
static inline int64_t wp_divide(int64_t x, const wp_divider *by) {
  uint64_t word = (uint64_t)x;
  uint64_t high =
      by->bits == 32 ? word * by->magic >> 32 : (uint64_t)((unsigned __int128)word * by->magic >> 64);
  return (int64_t)((high + word) >> by->shift);
}

// Returns the remainder, and leaves the quotient in *x.
static inline int64_t wp_peel(int64_t *x, const wp_divider *by) {
  int64_t whole = *x;
  *x = wp_divide(whole, by);
  return whole - *x * (int64_t)by->divisor;
}
