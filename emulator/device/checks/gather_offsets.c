// A gather's offsets stay inside their buffer, and inside the 16 bits that 2-byte values are gathered by.
#include "emulator/device/checks/checks.h"

bool wp_check_gather_offset(wp_tracer *tracer, wp_ub_buffer buffer, int64_t offset, int64_t value_bytes,
                            int64_t limit) {
  int64_t address = wp_mul_sat(offset, value_bytes);
  if (offset >= buffer.bytes / value_bytes) {
    return wp_fault(tracer, "gather_bounds", buffer.name, address,
                    "offset %ld is past the buffer's %ld values", offset, buffer.bytes / value_bytes);
  }
  return offset < limit || wp_fault(tracer, "gather_range", buffer.name, address,
                                    "offset %ld does not fit the lane; it must be below %ld", offset, limit);
}
