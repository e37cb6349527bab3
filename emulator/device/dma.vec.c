#include "emulator/device/dma.h"
#include "emulator/host/lanes.h"

enum { STREAMED_ROW_BYTES = 512 };

// Loads work in whole vectors and in ascending order, so each row's overrun is overwritten by what follows.
WP_INLINE void copy_over(char *to, const char *from, int64_t bytes) {
  int64_t done = 0;
  do {
    __builtin_prefetch(from + done + WP_PREFETCH_BYTES, 0, 2);
    wp_store(to + done, wp_load(from + done));
    done += WP_VECTOR_BYTES;
  } while (done < bytes);
}

WP_INLINE void fill_over(char *to, const char *end, wp_words filler) {
  do {
    wp_store(to, filler);
    to += WP_VECTOR_BYTES;
  } while (to < end);
}

// Rows that are adjacent on both sides become one longer row.
WP_INLINE wp_dma join_rows(const wp_dma *dma) {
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

// Kernels mostly walk through a tensor, so guess that as much again follows this load.
WP_INLINE void look_ahead(wp_core *core, const wp_dma *dma) {
  wp_region tensor = core->global[dma->slot];
  int64_t end = dma->global_offset + dma->row_bytes;
  for (int i = 0; i < WP_DMA_LOOPS; i++) end += (dma->loops[i].count - 1) * dma->loops[i].global_stride;
  int64_t bytes = wp_dma_rows(dma) * dma->row_bytes;
  bool compact = end - dma->global_offset <= bytes + bytes / 4;
  end += WP_PREFETCH_BYTES;
  core->lookahead = (wp_lookahead){tensor.data + wp_min(end, tensor.bytes),
                                   tensor.data + wp_min(end + (compact ? bytes : 0), tensor.bytes)};
}

// Returns the end of the last row. With `padded`, fills from `filled` up to each row.
WP_INLINE char *load_rows(wp_core *core, const wp_dma *whole, char *ub, bool padded, char *filled,
                          wp_words filler) {
  const wp_dma dma = join_rows(whole);
  const char *global = core->global[dma.slot].data + dma.global_offset;
  for (int64_t plane = 0; plane < dma.loops[2].count; plane++) {
    for (int64_t slice = 0; slice < dma.loops[1].count; slice++) {
      int64_t from = plane * dma.loops[2].global_stride + slice * dma.loops[1].global_stride;
      int64_t to = plane * dma.loops[2].ub_stride + slice * dma.loops[1].ub_stride;
      for (int64_t row = 0; row < dma.loops[0].count; row++) {
        if (padded) fill_over(filled, ub + to, filler);
        copy_over(ub + to, global + from, dma.row_bytes);
        filled = ub + to + dma.row_bytes;
        from += dma.loops[0].global_stride;
        to += dma.loops[0].ub_stride;
      }
    }
  }
  look_ahead(core, &dma);
  return filled;
}

void WP_FOR_HOST(wp_dma_load)(wp_core *core, const void *descriptor) {
  const wp_dma *dma = descriptor;
  if (dma->row_bytes == 0 || wp_dma_rows(dma) == 0) return;
  char *start = core->ub + dma->buffer.offset + dma->ub_offset;
  char *end = start + dma->row_bytes;
  for (int i = 0; i < WP_DMA_LOOPS; i++) end += (dma->loops[i].count - 1) * dma->loops[i].ub_stride;
  wp_words overrun = wp_load(end);
  load_rows(core, dma, start, false, start, overrun);
  wp_store(end, overrun);
}

// The rows go straight to their place in the box.
void WP_FOR_HOST(wp_dma_load_padded)(wp_core *core, const void *descriptor) {
  const wp_padded_load *load = descriptor;
  char *box = core->ub + load->box.offset;
  char *end = box + load->box_bytes;
  wp_words overrun = wp_load(end);
  wp_words filler = wp_splat(load->filler);
  char *filled = box;
  if (load->rows.row_bytes > 0 && wp_dma_rows(&load->rows) > 0) {
    filled = load_rows(core, &load->rows, box + load->rows.ub_offset + load->shift, true, box, filler);
  }
  fill_over(filled, end, filler);
  wp_store(end, overrun);
}

static void stream_row(char *to, const char *from, int64_t bytes) {
  int64_t done = (int64_t)(-(uintptr_t)to % WP_CACHE_LINE);
  memcpy(to, from, (size_t)done);
  for (int64_t end = bytes - (bytes - done) % WP_CACHE_LINE; done < end; done += WP_VECTOR_BYTES) {
    wp_stream(to + done, wp_load(from + done));
  }
  memcpy(to + done, from + done, (size_t)(bytes - done));
}

void WP_FOR_HOST(wp_dma_store)(wp_core *core, const void *descriptor) {
  const wp_dma dma = join_rows(descriptor);
  wp_region tensor = core->global[dma.slot];
  const char *ub = core->ub + dma.buffer.offset + dma.ub_offset;
  bool streamed = core->stream_outputs && dma.row_bytes >= STREAMED_ROW_BYTES;
  for (int64_t plane = 0; plane < dma.loops[2].count; plane++) {
    for (int64_t slice = 0; slice < dma.loops[1].count; slice++) {
      for (int64_t row = 0; row < dma.loops[0].count; row++) {
        char *to = tensor.data + dma.global_offset + plane * dma.loops[2].global_stride +
                   slice * dma.loops[1].global_stride + row * dma.loops[0].global_stride;
        const char *from = ub + plane * dma.loops[2].ub_stride + slice * dma.loops[1].ub_stride +
                           row * dma.loops[0].ub_stride;
        if (streamed) {
          stream_row(to, from, dma.row_bytes);
        } else {
          memcpy(to, from, (size_t)dma.row_bytes);
        }
      }
    }
  }
}
