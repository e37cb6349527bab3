#include "emulator/device/lookahead.h"
#include "emulator/device/rows.h"

enum { STREAMED_ROW_BYTES = 512 };

WP_INLINE char *load_rows(wp_core *core, const wp_dma *whole, char *ub, bool padded, char *filled,
                          wp_words filler) {
  const wp_dma dma = wp_join_rows(whole);
  core->lookahead = wp_lookahead_after(core, &dma);
  return wp_copy_rows(&dma, core->global[dma.slot].data + dma.global_offset, ub, padded, filled, filler);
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
  wp_fill_over(filled, end, filler);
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
  const wp_dma dma = wp_join_rows(descriptor);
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
