// The checks of DMA, scalar and vector instructions. Each is false after it has recorded a fault.
#pragma once

#include "emulator/device/dma.h"
#include "emulator/device/monitor.h"

typedef enum { WP_READS, WP_WRITES } wp_direction;

// For the bytes from `offset` to below `end`.
bool wp_check_ub_bounds(wp_monitor *monitor, wp_direction direction, const wp_ub_buffer *buffer,
                        int64_t offset, int64_t end);
bool wp_check_global_bounds(wp_monitor *monitor, wp_direction direction, int slot, int64_t offset,
                            int64_t end);

bool wp_check_aligned(wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset);
// Its fields, and where its rows start in the UB.
bool wp_check_dma(wp_monitor *monitor, const wp_dma *dma);

// `offset` counts values of `value_bytes`, and must be from 0 to below `limit`.
bool wp_check_gather_offset(wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset,
                            int64_t value_bytes, int64_t limit);

// What one batch wrote, the next may not rely on. Unwritten memory holds this value, so a gather
// need look up only the lanes that have it.
enum { WP_UNWRITTEN_HALF = 0xfdfd };
void wp_mark_ub_written(wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset, int64_t bytes);
bool wp_check_ub_written(wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset, int64_t bytes);
bool wp_is_ub_written(const wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset, int64_t bytes);
void wp_forget_ub(wp_monitor *monitor);

bool wp_check_first_write(wp_monitor *monitor, int slot, int64_t offset, int64_t bytes);
int64_t wp_first_unwritten(const wp_output_shadow *shadow);

// Checks a read, or marks a write.
static inline bool wp_check_ub_contents(wp_monitor *monitor, wp_direction direction,
                                        const wp_ub_buffer *buffer, int64_t offset, int64_t bytes) {
  if (direction == WP_READS) return wp_check_ub_written(monitor, buffer, offset, bytes);
  wp_mark_ub_written(monitor, buffer, offset, bytes);
  return true;
}

// Every check of an access to neighbouring bytes of the UB. A profile runs only some steps, so it knows
// nothing of what has been written.
static inline bool wp_check_ub_access(wp_monitor *monitor, wp_direction direction, const wp_ub_buffer *buffer,
                                      int64_t offset, int64_t bytes) {
  return wp_check_ub_bounds(monitor, direction, buffer, offset, offset + bytes) &&
         (!monitor->has_data || wp_check_ub_contents(monitor, direction, buffer, offset, bytes));
}

// The bits from `first` to below `end` that lie in the same word as `first`.
static inline uint64_t wp_word_bits(int64_t first, int64_t end) {
  uint64_t from_first = ~UINT64_C(0) << (first & 63);
  return end > (first | 63) ? from_first : from_first & ~(~UINT64_C(0) << (end & 63));
}
