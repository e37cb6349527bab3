// Transfers between global memory and the UB.
#pragma once

#include "emulator/device/core.h"

enum { WP_DMA_LOOPS = 3, WP_DMA_MAX_ROWS = 4095, WP_DMA_MAX_ROW_BYTES = (1 << 21) - 1 };

typedef struct {
  int64_t count;
  int64_t global_stride, ub_stride;  // bytes
} wp_dma_loop;

// One instruction. In the UB, rows ascend, and either start on blocks or are packed end to end.
typedef struct {
  int slot;
  int64_t global_offset;  // bytes
  wp_ub_buffer buffer;
  int64_t ub_offset;  // bytes into the buffer
  int64_t row_bytes;
  wp_dma_loop loops[WP_DMA_LOOPS];  // rows first
} wp_dma;

// Stands for the load `rows`, a vector fill of `box_bytes` of `box`, and a vector copy of each row into the
// box, `shift` bytes further on than where it landed.
typedef struct {
  wp_dma rows;
  wp_ub_buffer box;
  int64_t box_bytes;
  int64_t shift;
  int64_t value_bytes;
  uint32_t filler;  // two copies of a 16-bit value
} wp_padded_load;

extern const wp_vector_function wp_dma_load_function, wp_dma_store_function, wp_padded_load_function;
WP_DECLARE_BUILDS(wp_dma_load);
WP_DECLARE_BUILDS(wp_dma_store);
WP_DECLARE_BUILDS(wp_dma_load_padded);

// For vector functions that stand for a transfer and more. The descriptor is a wp_dma.
bool wp_trace_dma_load(wp_tracer *tracer, const void *descriptor);
bool wp_trace_dma_store(wp_tracer *tracer, const void *descriptor);

// Leaves the bytes between rows undefined.
static inline void wp_dma_load(wp_core *core, const wp_dma *dma) {
  wp_issue(core, &wp_dma_load_function, dma);
}
static inline void wp_dma_store(wp_core *core, const wp_dma *dma) {
  wp_issue(core, &wp_dma_store_function, dma);
}

static inline void wp_dma_load_padded(wp_core *core, const wp_padded_load *load) {
  wp_issue(core, &wp_padded_load_function, load);
}

// One row, at the start of its buffer.
static inline wp_dma wp_dma_row(int slot, int64_t global_offset, wp_ub_buffer buffer, int64_t bytes) {
  return (wp_dma){slot, global_offset, buffer, 0, bytes, {{.count = 1}, {.count = 1}, {.count = 1}}};
}

static inline int64_t wp_dma_rows(const wp_dma *dma) {
  return dma->loops[0].count * dma->loops[1].count * dma->loops[2].count;
}
