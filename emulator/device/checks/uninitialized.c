// UB bytes are written before they are read.
#include <string.h>

#include "emulator/device/checks/checks.h"

bool wp_mark_ub_written(wp_tracer *tracer, const void *buffer, int64_t offset, int64_t bytes) {
  int64_t first = ((const wp_ub_buffer *)buffer)->offset + offset;
  int64_t end = first + bytes;
  for (; first < end; first = (first | 63) + 1) tracer->ub_written[first >> 6] |= wp_word_bits(first, end);
  tracer->ub_written_end = wp_max(tracer->ub_written_end, end);
  return true;
}

bool wp_check_ub_written(wp_tracer *tracer, const void *buffer, int64_t offset, int64_t bytes) {
  const wp_ub_buffer *read = buffer;
  int64_t end = read->offset + offset + bytes;
  for (int64_t first = read->offset + offset; first < end; first = (first | 63) + 1) {
    uint64_t missing = wp_word_bits(first, end) & ~tracer->ub_written[first >> 6];
    if (missing) {
      return wp_fault(tracer, "uninitialized_read", read->name,
                      (first & ~63) + __builtin_ctzll(missing) - read->offset,
                      "it is read, but was never written");
    }
  }
  return true;
}

void wp_forget_ub(wp_tracer *tracer) {
  memset(tracer->ub_written, 0,
         (size_t)wp_ceil_div(tracer->ub_written_end, 64) * sizeof tracer->ub_written[0]);
  tracer->ub_written_end = 0;
}
