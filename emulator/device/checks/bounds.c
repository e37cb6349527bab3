// Accesses stay inside their own tensor or buffer. Padding and neighbouring buffers are out of bounds.
#include "emulator/device/checks/checks.h"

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
