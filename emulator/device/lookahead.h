// The host's stand-in for double buffering: computing on one tile overlaps with fetching the next.
#pragma once

#include "emulator/device/core.h"
#include "emulator/host/lanes.h"

// How many cache lines each of `rounds` equal rounds should fetch.
WP_INLINE int wp_lookahead_pace(const wp_lookahead *ahead, int64_t rounds) {
  return (int)((ahead->end - ahead->next) / WP_CACHE_LINE / wp_max(rounds, 1)) + 1;
}

WP_INLINE void wp_lookahead_fetch(wp_lookahead *ahead, int lines) {
  for (; lines > 0 && ahead->next < ahead->end; lines--, ahead->next += WP_CACHE_LINE) {
    __builtin_prefetch(ahead->next, 0, 2);
  }
}
