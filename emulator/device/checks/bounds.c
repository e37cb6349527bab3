// Accesses stay inside their own tensor or buffer. Padding and neighbouring buffers are out of bounds.
#include "emulator/device/checks/checks.h"

static bool check_bounds(wp_tracer *tracer, const char *check, const char *place, int64_t size,
                         const wp_rows *rows, const char *verb) {
  if (rows->offset < 0)
    return wp_fault(tracer, check, place, rows->offset, "a %s starts before its first byte", verb);
  int64_t end = wp_add_sat(rows->offset, rows->row_bytes);
  for (int i = 0; i < WP_ACCESS_LOOPS; i++)
    end = wp_add_sat(end, wp_mul_sat(rows->count[i] - 1, rows->stride[i]));
  return end <= size ||
         wp_fault(tracer, check, place, end - 1, "a %s passes the end of its %ld bytes", verb, size);
}

bool wp_check_ub_bounds(wp_tracer *tracer, wp_ub_buffer buffer, const wp_rows *rows, const char *verb) {
  int64_t room = tracer->device.ub_bytes - buffer.offset;
  if (buffer.bytes > room) {
    return wp_fault(tracer, "ub_bounds", buffer.name, wp_max(room, 0),
                    "this buffer of %ld bytes starts at %ld, and passes the end of the UB's %ld",
                    buffer.bytes, buffer.offset, tracer->device.ub_bytes);
  }
  return check_bounds(tracer, "ub_bounds", buffer.name, buffer.bytes, rows, verb);
}

bool wp_check_global_bounds(wp_tracer *tracer, int slot, const wp_rows *rows, const char *verb) {
  return check_bounds(tracer, "global_bounds", wp_slot_names[slot], tracer->core->global[slot].bytes, rows,
                      verb);
}
