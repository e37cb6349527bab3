// DMA and vector operands start on a 32-byte block of the UB.
#include "emulator/device/checks/checks.h"

bool wp_check_aligned(wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset) {
  return (buffer->offset + offset) % WP_BLOCK_BYTES == 0 ||
         wp_fault(monitor, "alignment", buffer->name, offset, "UB address %ld is no multiple of %d",
                  buffer->offset + offset, WP_BLOCK_BYTES);
}

// So does each later row, unless it follows straight on from the one before.
bool wp_check_dma_aligned(wp_monitor *monitor, const wp_dma *dma) {
  if (!wp_check_aligned(monitor, &dma->buffer, dma->ub_offset)) return false;
  int64_t packed = dma->row_bytes;
  for (const wp_dma_loop *loop = dma->loops; loop < dma->loops + WP_DMA_LOOPS; loop++) {
    if (loop->count > 1 && loop->ub_stride != packed &&
        !wp_check_aligned(monitor, &dma->buffer, dma->ub_offset + loop->ub_stride)) {
      return false;
    }
    packed = wp_mul_sat(packed, loop->count);
  }
  return true;
}
