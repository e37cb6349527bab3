// global_bounds, ub_bounds and private_bounds. access.c finds the lane that leaves its buffer.
#include "emulator/device/simt/checks/checks.h"

void wp_fault_bounds(wp_batch *batch, const wp_instruction *instruction, int lane,
                     const wp_simt_buffer *buffer, int64_t offset, int64_t buffer_bytes) {
  static const char *const checks[] = {[WP_IN_NOTHING] = "global_bounds",
                                       [WP_IN_GLOBAL] = "global_bounds",
                                       [WP_IN_UB] = "ub_bounds",
                                       [WP_IN_ALLOCATED_UB] = "ub_bounds",
                                       [WP_IN_SCALAR_STACK] = "private_bounds",
                                       [WP_IN_PRIVATE] = "private_bounds"};
  const char *check = checks[buffer->residence];
  const int bytes = instruction->bytes;
  if (buffer->residence == WP_IN_NOTHING) {
    wp_fault_access(batch, instruction, lane, check, buffer, offset,
                    " through a pointer that is null, or leads to no argument or array");
  } else if (wp_counts_elements(buffer, bytes) && offset % bytes == 0 && buffer_bytes > 0) {
    wp_fault_access(batch, instruction, lane, check, buffer, offset, ", which has %ld", buffer_bytes / bytes);
  } else {
    wp_fault_access(batch, instruction, lane, check, buffer, offset, ", which has %ld bytes%s", buffer_bytes,
                    buffer->residence == WP_IN_UB && buffer_bytes == 0 ? "; dynamic_ub_bytes sizes it" : "");
  }
}
