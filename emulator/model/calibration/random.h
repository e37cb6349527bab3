// Choices that are the same on every run, so that a calibration can be repeated.
#pragma once

#include <stdint.h>

// From 0 up to 1. The state starts as any number.
static inline double wp_random_share(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (double)(*state >> 11) * 0x1p-53;
}

static inline int wp_random_below(uint64_t *state, int count) {
  return (int)(wp_random_share(state) * count);
}
