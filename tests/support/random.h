// Seeded choices for property tests. The state starts as the seed.
#pragma once

#include "emulator/base/numbers.h"

// From low to high, inclusive.
static inline int64_t random_between(uint64_t *state, int64_t low, int64_t high) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  uint64_t mixed = (*state ^ (*state >> 32)) * 0xd6e8feb86659fd93;
  return low + (int64_t)((mixed >> 24) % (uint64_t)(high - low + 1));
}

static inline bool random_one_in(uint64_t *state, int64_t n) { return random_between(state, 1, n) == 1; }

#define RANDOM_ROW(state, table) ((table)[random_between(state, 0, WP_COUNT(table) - 1)])
