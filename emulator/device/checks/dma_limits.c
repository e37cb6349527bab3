// A DMA's fields fit the instruction.
#include "emulator/device/checks/checks.h"

static bool check_field(wp_monitor *monitor, const wp_dma *dma, const char *field, int64_t value, int64_t low,
                        int64_t high) {
  return (value >= low && value <= high) ||
         wp_fault(monitor, "dma_limits", dma->buffer.name, dma->ub_offset,
                  "%s is %ld; it must be from %ld to %ld", field, value, low, high);
}

// The chips without vector registers also lack the outer loops, and rows that are packed in the UB.
static bool check_one_loop(wp_monitor *monitor, const wp_dma *dma) {
  const wp_dma_loop *rows = dma->loops;
  return check_field(monitor, dma, "the outer loops' count", wp_mul_sat(rows[1].count, rows[2].count), 1,
                     1) &&
         (rows->count <= 1 || (check_field(monitor, dma, "the gap between rows",
                                           rows->global_stride - dma->row_bytes, 0, WP_DMA_MAX_GAP) &&
                               wp_check_aligned(monitor, &dma->buffer, dma->ub_offset + rows->ub_stride)));
}

bool wp_check_dma_limits(wp_monitor *monitor, const wp_dma *dma) {
  if (!check_field(monitor, dma, "a row's length in bytes", dma->row_bytes, 0, WP_DMA_MAX_ROW_BYTES) ||
      !check_field(monitor, dma, "the number of rows", dma->loops[0].count, 0, WP_DMA_MAX_ROWS)) {
    return false;
  }
  if (!check_field(monitor, dma, "the left padding", dma->left_padding, 0, WP_BLOCK_BYTES - 1)) return false;
  // Rows may not overlap in the UB.
  int64_t covered = dma->left_padding + dma->row_bytes;
  for (const wp_dma_loop *loop = dma->loops; loop < dma->loops + WP_DMA_LOOPS; loop++) {
    if (!check_field(monitor, dma, "a loop's count", loop->count, 0, WP_DMA_MAX_ROW_BYTES)) return false;
    if (loop->count <= 1) continue;
    if (!check_field(monitor, dma, "a UB stride", loop->ub_stride, covered, WP_DMA_MAX_ROW_BYTES) ||
        !check_field(monitor, dma, "a global stride", loop->global_stride, 0, INT64_MAX)) {
      return false;
    }
    covered += (loop->count - 1) * loop->ub_stride;
  }
  return monitor->device.chip->units & WP_UNIT_VECTOR_REGISTERS || check_one_loop(monitor, dma);
}
