// UB bytes are written before they are read.
#include <string.h>

#include "emulator/device/checks/checks.h"

void wp_mark_ub_written(wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset, int64_t bytes) {
  int64_t first = buffer->offset + offset;
  const int64_t end = first + bytes;
  monitor->wrote_odd_bytes |= (first | end) & 1;
  monitor->ub_written_end = wp_max(monitor->ub_written_end, end);
  for (; first < end; first = (first | 63) + 1) monitor->ub_written[first >> 6] |= wp_word_bits(first, end);
}

// Records no fault.
bool wp_is_ub_written(const wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset, int64_t bytes) {
  if (bytes <= 0) return true;
  const int64_t first = buffer->offset + offset;
  const int64_t end = first + bytes;
  const int64_t last_word = (end - 1) >> 6;
  uint64_t missing = wp_word_bits(first, end) & ~monitor->ub_written[first >> 6];
  missing |= wp_word_bits(wp_max(first, last_word * 64), end) & ~monitor->ub_written[last_word];
  for (int64_t word = (first >> 6) + 1; word < last_word; word++) missing |= ~monitor->ub_written[word];
  return !missing;
}

bool wp_check_ub_written(wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset, int64_t bytes) {
  const int64_t end = buffer->offset + offset + bytes;
  for (int64_t first = buffer->offset + offset; first < end; first = (first | 63) + 1) {
    uint64_t missing = wp_word_bits(first, end) & ~monitor->ub_written[first >> 6];
    if (missing) {
      return wp_fault(monitor, "uninitialized_read", buffer->name,
                      (first & ~63) + __builtin_ctzll(missing) - buffer->offset,
                      "it is read, but was never written");
    }
  }
  return true;
}

void wp_forget_ub(wp_monitor *monitor) {
  memset(monitor->core->ub, WP_UNWRITTEN_HALF & UINT8_MAX, (size_t)monitor->ub_written_end);
  memset(monitor->ub_written, 0,
         (size_t)wp_ceil_div(monitor->ub_written_end, 64) * sizeof monitor->ub_written[0]);
  monitor->ub_written_end = 0;
  monitor->wrote_odd_bytes = false;
}
