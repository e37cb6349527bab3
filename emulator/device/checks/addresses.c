// The checks that need no data, which a profile makes too.
#include "emulator/device/checks/checks.h"

// Accesses stay inside their own tensor or buffer. Padding and neighbouring buffers are out of bounds.
static bool check_bounds(wp_monitor *monitor, const char *check, wp_direction direction, const char *place,
                         int64_t size, int64_t offset, int64_t end) {
  const char *verb = direction == WP_READS ? "read" : "write";
  if (offset < 0) return wp_fault(monitor, check, place, offset, "a %s starts before its first byte", verb);
  return end <= size ||
         wp_fault(monitor, check, place, end - 1, "a %s passes the end of its %ld bytes", verb, size);
}

bool wp_check_ub_bounds(wp_monitor *monitor, wp_direction direction, const wp_ub_buffer *buffer,
                        int64_t offset, int64_t end) {
  int64_t room = monitor->device.ub_bytes - buffer->offset;
  if (buffer->bytes > room) {
    monitor->lanes.bytes = 0;
    return wp_fault(monitor, "ub_bounds", buffer->name, wp_max(room, 0),
                    "this buffer of %ld bytes starts at %ld, and passes the end of the UB's %ld",
                    buffer->bytes, buffer->offset, monitor->device.ub_bytes);
  }
  return check_bounds(monitor, "ub_bounds", direction, buffer->name, buffer->bytes, offset, end);
}

bool wp_check_global_bounds(wp_monitor *monitor, wp_direction direction, int slot, int64_t offset,
                            int64_t end) {
  if (direction == WP_WRITES && slot < WP_OUTPUT)
    return wp_fault(monitor, "global_bounds", wp_slot_names[slot], offset, "an input is written");
  return check_bounds(monitor, "global_bounds", direction, wp_slot_names[slot],
                      monitor->core->global[slot].bytes, offset, end);
}

// DMA and vector operands start on a 32-byte block of the UB.
bool wp_check_aligned(wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset) {
  return (buffer->offset + offset) % WP_BLOCK_BYTES == 0 ||
         wp_fault(monitor, "alignment", buffer->name, offset, "UB address %ld is no multiple of %d",
                  buffer->offset + offset, WP_BLOCK_BYTES);
}

// So does each later row, unless it follows straight on from the one before.
static bool check_rows_aligned(wp_monitor *monitor, const wp_dma *dma) {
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

// A DMA's fields fit the instruction.
static bool check_field(wp_monitor *monitor, const wp_dma *dma, const char *field, int64_t value, int64_t low,
                        int64_t high) {
  return (value >= low && value <= high) ||
         wp_fault(monitor, "dma_limits", dma->buffer.name, dma->ub_offset,
                  "%s is %ld; it must be from %ld to %ld", field, value, low, high);
}

// The chips without vector registers also lack the outer loops, and rows that are packed in the UB.
static bool check_one_loop(wp_monitor *monitor, const wp_dma *dma) {
  const wp_dma_loop *rows = dma->loops;
  const int64_t outer_turns = wp_mul_sat(dma->loops[1].count, dma->loops[2].count);
  if (!check_field(monitor, dma, "the outer loops' count", outer_turns, 1, 1)) return false;
  if (rows->count <= 1) return true;
  const int64_t gap = rows->global_stride - dma->row_bytes;
  return check_field(monitor, dma, "the gap between rows", gap, 0, WP_DMA_MAX_GAP) &&
         wp_check_aligned(monitor, &dma->buffer, dma->ub_offset + rows->ub_stride);
}

bool wp_check_dma(wp_monitor *monitor, const wp_dma *dma) {
  if (!check_field(monitor, dma, "a row's length in bytes", dma->row_bytes, 0, WP_DMA_MAX_ROW_BYTES) ||
      !check_field(monitor, dma, "the number of rows", dma->loops[0].count, 0, WP_DMA_MAX_ROWS) ||
      !check_field(monitor, dma, "the left padding", dma->left_padding, 0, WP_BLOCK_BYTES - 1)) {
    return false;
  }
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
  const bool has_outer_loops = monitor->device.chip->units & WP_UNIT_VECTOR_REGISTERS;
  return (has_outer_loops || check_one_loop(monitor, dma)) && check_rows_aligned(monitor, dma);
}

// A gather's offsets stay inside their buffer, and inside the 16 bits that 2-byte values are gathered by.
bool wp_check_gather_offset(wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset,
                            int64_t value_bytes, int64_t limit) {
  const int64_t values = buffer->bytes / value_bytes;
  if (offset >= values) {
    return wp_fault(monitor, "gather_bounds", buffer->name, offset * value_bytes,
                    "offset %ld is past the buffer's %ld values", offset, values);
  }
  return (offset >= 0 && offset < limit) ||
         wp_fault(monitor, "gather_range", buffer->name, offset * value_bytes,
                  "offset %ld does not fit the lane; it must be from 0 to %ld", offset, limit - 1);
}
