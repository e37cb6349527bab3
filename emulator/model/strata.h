// Samples that are spread evenly over a run of things.
#pragma once

#include "emulator/base/numbers.h"

// One of so many nearly equal parts of `count` things.
static inline wp_range wp_stratum(int64_t number, int64_t strata, int64_t count) {
  const int64_t first = (int64_t)((__int128)count * number / strata);
  return (wp_range){first, (int64_t)((__int128)count * (number + 1) / strata) - first};
}

// Below `count`. Successive draws lie the golden ratio apart, so that they miss any period in the work.
static inline int64_t wp_irrational_offset(int64_t draw, int64_t count) {
  const uint64_t fraction = (uint64_t)draw * UINT64_C(0x9e3779b97f4a7c15);
  return (int64_t)((unsigned __int128)fraction * (uint64_t)count >> 64);
}
