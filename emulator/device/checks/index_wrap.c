// Index arithmetic in 32 bits does not wrap.
#include "emulator/device/checks/checks.h"

bool wp_check_index_fits(wp_tracer *tracer, const char *what, int64_t value, int64_t bits, int slot,
                         int64_t value_bytes) {
  if (bits == 64 || value <= INT32_MAX) return true;
  int32_t wrapped = (int32_t)(uint32_t)value;
  return wp_fault(tracer, "index_wrap", wp_slot_names[slot], wrapped * value_bytes,
                  "%s %ld wraps to %d in 32-bit arithmetic", what, value, wrapped);
}
