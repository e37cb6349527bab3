// Transfers between global memory and the UB. Each function executes one instruction, checks each of its
// rows, and counts itself.
#pragma once

#include "emulator/device/core.h"

enum { WP_DMA_LOOPS = 3, WP_DMA_MAX_ROWS = 4095, WP_DMA_MAX_ROW_BYTES = (1 << 21) - 1, WP_NDDMA_AXES = 5 };
#define WP_DMA_MAX_GAP INT64_C(0xffffffff)  // between rows in global memory, on a chip whose DMA has one loop

typedef struct {
  int64_t count;
  int64_t global_stride, ub_stride;  // bytes
} wp_dma_loop;

// In the UB, rows ascend, and either start on blocks or are packed end to end.
typedef struct {
  int slot;
  int64_t global_offset;  // bytes
  wp_ub_buffer buffer;
  int64_t ub_offset;  // bytes into the buffer
  int64_t row_bytes;
  wp_dma_loop loops[WP_DMA_LOOPS];  // rows first
  int64_t left_padding;             // bytes before each row of a filled load; less than a block
} wp_dma;

// Leaves the bytes between rows undefined.
void wp_dma_load(wp_core *core, const wp_dma *dma);

// Fills each row, or each run of packed rows, to the ends of its blocks. A 16-bit filler is given twice.
void wp_dma_load_filled(wp_core *core, const wp_dma *dma, uint32_t filler);

void wp_dma_store(wp_core *core, const wp_dma *dma);

// One row, at the start of its buffer.
static inline wp_dma wp_dma_row(int slot, int64_t global_offset, wp_ub_buffer buffer, int64_t bytes) {
  return (wp_dma){slot, global_offset, buffer, 0, bytes, {{.count = 1}, {.count = 1}, {.count = 1}}};
}

// A load of elements along several axes, packed in the UB. A stride of 0 repeats what lies inside it.
typedef struct {
  int slot;
  int64_t global_at, ub_at;  // in elements, as the strides are
  wp_ub_buffer buffer;
  int64_t element_bytes;
  int axis_count;
  struct {
    int64_t count, stride;
  } axes[WP_NDDMA_AXES];  // the outermost first; the last has a stride of 0 or 1
} wp_nddma;

void wp_nddma_load(wp_core *core, const wp_nddma *load);
