#include "emulator/device/scalar.h"

#include <string.h>

#include "emulator/device/checks/checks.h"

// NULL after a fault.
static char *reach(wp_core *core, wp_direction direction, const wp_ub_buffer *buffer, int64_t at,
                   int64_t bytes) {
  enum { ACCESS_EFFORT = 10 };
  wp_monitor *monitor = core->monitor;
  if (monitor) {
    monitor->operation = direction == WP_READS ? "scalar_load" : "scalar_store";
    monitor->effort += ACCESS_EFFORT;
    wp_count(monitor, WP_SCALAR_INSTRUCTIONS, 1);
    if (!wp_check_ub_access(monitor, direction, buffer, at * bytes, bytes)) return NULL;
  }
  return core->ub + buffer->offset + at * bytes;
}

uint64_t wp_scalar_load(wp_core *core, const wp_ub_buffer *buffer, int64_t at, int64_t bytes) {
  const char *from = reach(core, WP_READS, buffer, at, bytes);
  uint64_t bits = 0;
  if (from) memcpy(&bits, from, (size_t)bytes);
  return bits;
}

void wp_scalar_store(wp_core *core, const wp_ub_buffer *buffer, int64_t at, int64_t bytes, uint64_t bits) {
  char *to = reach(core, WP_WRITES, buffer, at, bytes);
  if (to) memcpy(to, &bits, (size_t)bytes);
}

void wp_scalar_compute(wp_core *core, int64_t instructions) {
  if (core->monitor) wp_count(core->monitor, WP_SCALAR_INSTRUCTIONS, instructions);
}
