// The host's stand-in for double buffering: computing on one tile overlaps with fetching the next.
#pragma once

#include "emulator/device/dma.h"
#include "emulator/host/lanes.h"

// Kernels mostly walk through a tensor, so guess that as much again follows this load.
WP_INLINE wp_lookahead wp_lookahead_after(const wp_core *core, const wp_dma *dma) {
  wp_region tensor = core->global[dma->slot];
  int64_t end = dma->global_offset + dma->row_bytes;
  for (int i = 0; i < WP_DMA_LOOPS; i++) end += (dma->loops[i].count - 1) * dma->loops[i].global_stride;
  int64_t bytes = wp_dma_rows(dma) * dma->row_bytes;
  bool compact = end - dma->global_offset <= bytes + bytes / 4;
  end += WP_PREFETCH_BYTES;
  return (wp_lookahead){tensor.data + wp_min(end, tensor.bytes),
                        tensor.data + wp_min(end + (compact ? bytes : 0), tensor.bytes)};
}

// How many cache lines each of `rounds` equal rounds should fetch.
WP_INLINE int wp_lookahead_pace(const wp_lookahead *ahead, int64_t rounds) {
  return (int)((ahead->end - ahead->next) / WP_CACHE_LINE / wp_max(rounds, 1)) + 1;
}

WP_INLINE void wp_lookahead_fetch(wp_lookahead *ahead, int lines) {
  for (; lines > 0 && ahead->next < ahead->end; lines--, ahead->next += WP_CACHE_LINE) {
    __builtin_prefetch(ahead->next, 0, 2);
  }
}
