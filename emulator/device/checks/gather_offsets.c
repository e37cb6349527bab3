// A gather's offsets stay inside their buffer, and inside the 16 bits that 2-byte values are gathered by.
#include "emulator/device/checks/checks.h"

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
