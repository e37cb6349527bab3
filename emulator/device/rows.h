// Copying rows into the UB, for *.vec.c files. Copies work in whole vectors and in ascending order, so each
// row's overrun is overwritten by what follows; callers put back what the last one overran.
#pragma once

#include "emulator/device/dma.h"
#include "emulator/host/lanes.h"

WP_INLINE void wp_copy_over(char *to, const char *from, int64_t bytes) {
  int64_t done = 0;
  do {
    __builtin_prefetch(from + done + WP_PREFETCH_BYTES);
    wp_store(to + done, wp_load(from + done));
    done += WP_VECTOR_BYTES;
  } while (done < bytes);
}

WP_INLINE void wp_fill_over(char *to, const char *end, wp_words filler) {
  do {
    wp_store(to, filler);
    to += WP_VECTOR_BYTES;
  } while (to < end);
}

// Rows that are adjacent on both sides become one longer row.
WP_INLINE wp_dma wp_join_rows(const wp_dma *dma) {
  wp_dma joined = *dma;
  for (int i = 0; i < WP_DMA_LOOPS; i++) {
    wp_dma_loop *loop = &joined.loops[i];
    if (loop->count > 1 && (loop->global_stride != joined.row_bytes || loop->ub_stride != joined.row_bytes))
      break;
    joined.row_bytes *= loop->count;
    loop->count = 1;
  }
  return joined;
}

// Returns the end of the last row. With `padded`, fills from `filled` up to each row.
WP_INLINE char *wp_copy_rows(const wp_dma *dma, const char *global, char *ub, bool padded, char *filled,
                             wp_words filler) {
  for (int64_t plane = 0; plane < dma->loops[2].count; plane++) {
    for (int64_t slice = 0; slice < dma->loops[1].count; slice++) {
      int64_t from = plane * dma->loops[2].global_stride + slice * dma->loops[1].global_stride;
      int64_t to = plane * dma->loops[2].ub_stride + slice * dma->loops[1].ub_stride;
      for (int64_t row = 0; row < dma->loops[0].count; row++) {
        if (padded) wp_fill_over(filled, ub + to, filler);
        wp_copy_over(ub + to, global + from, dma->row_bytes);
        filled = ub + to + dma->row_bytes;
        from += dma->loops[0].global_stride;
        to += dma->loops[0].ub_stride;
      }
    }
  }
  return filled;
}
