// Each output element is written exactly once.
#include "emulator/device/checks/checks.h"

bool wp_check_first_write(wp_monitor *monitor, int slot, int64_t offset, int64_t bytes) {
  const wp_output_shadow *shadow = &monitor->outputs[slot];
  int shift = __builtin_ctzll((uint64_t)shadow->element_bytes);
  int64_t end = (offset + bytes) >> shift;
  monitor->written_elements[slot] += end - (offset >> shift);
  for (int64_t first = offset >> shift; first < end; first = (first | 63) + 1) {
    uint64_t bits = wp_word_bits(first, end);
    uint64_t again = atomic_fetch_or_explicit(&shadow->bits[first >> 6], bits, memory_order_relaxed) & bits;
    if (again) {
      int64_t element = (first & ~63) + __builtin_ctzll(again);
      return wp_fault(monitor, "output_overlap", wp_slot_names[slot], element << shift,
                      "element %ld has already been written, by another core or this one", element);
    }
  }
  return true;
}

// There must be one.
int64_t wp_first_unwritten(const wp_output_shadow *shadow) {
  for (int64_t word = 0;; word++) {
    uint64_t missing = ~atomic_load_explicit(&shadow->bits[word], memory_order_relaxed);
    if (missing) return word * 64 + __builtin_ctzll(missing);
  }
}
