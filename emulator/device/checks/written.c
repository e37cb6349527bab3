// The checks of what has been written.
#include <string.h>

#include "emulator/device/checks/checks.h"

// Shadows keep their bits in words of 64.
static int64_t word_of(int64_t bit) { return bit >> 6; }
static int64_t start_of_next_word(int64_t bit) { return (word_of(bit) + 1) * 64; }
static int64_t lowest_in(int64_t word, uint64_t bits) { return word * 64 + __builtin_ctzll(bits); }

void wp_mark_ub_written(wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset, int64_t bytes) {
  int64_t first = buffer->offset + offset;
  const int64_t end = first + bytes;
  monitor->wrote_odd_bytes |= (first | end) & 1;
  monitor->ub_written_end = wp_max(monitor->ub_written_end, end);
  for (; first < end; first = start_of_next_word(first))
    monitor->ub_written[word_of(first)] |= wp_word_bits(first, end);
}

// Records no fault.
bool wp_is_ub_written(const wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset, int64_t bytes) {
  if (bytes <= 0) return true;
  const int64_t first = buffer->offset + offset;
  const int64_t end = first + bytes;
  const int64_t last_word = word_of(end - 1);
  uint64_t missing = wp_word_bits(first, end) & ~monitor->ub_written[word_of(first)];
  missing |= wp_word_bits(wp_max(first, last_word * 64), end) & ~monitor->ub_written[last_word];
  for (int64_t word = word_of(first) + 1; word < last_word; word++) missing |= ~monitor->ub_written[word];
  return !missing;
}

// UB bytes are written before they are read.
bool wp_check_ub_written(wp_monitor *monitor, const wp_ub_buffer *buffer, int64_t offset, int64_t bytes) {
  const int64_t end = buffer->offset + offset + bytes;
  for (int64_t first = buffer->offset + offset; first < end; first = start_of_next_word(first)) {
    uint64_t missing = wp_word_bits(first, end) & ~monitor->ub_written[word_of(first)];
    if (missing) {
      return wp_fault(monitor, "uninitialized_read", buffer->name,
                      lowest_in(word_of(first), missing) - buffer->offset,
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

// Each output element is written exactly once.
bool wp_check_first_write(wp_monitor *monitor, int slot, int64_t offset, int64_t bytes) {
  const wp_output_shadow *shadow = &monitor->outputs[slot];
  const int log2_bytes =
      __builtin_ctzll((uint64_t)shadow->element_bytes);  // a row may cost less than a division
  int64_t end = (offset + bytes) >> log2_bytes;
  monitor->written_elements[slot] += end - (offset >> log2_bytes);
  for (int64_t first = offset >> log2_bytes; first < end; first = start_of_next_word(first)) {
    uint64_t bits = wp_word_bits(first, end);
    uint64_t again =
        atomic_fetch_or_explicit(&shadow->bits[word_of(first)], bits, memory_order_relaxed) & bits;
    if (again) {
      int64_t element = lowest_in(word_of(first), again);
      return wp_fault(monitor, "output_overlap", wp_slot_names[slot], element << log2_bytes,
                      "element %ld has already been written, by another core or this one", element);
    }
  }
  return true;
}

// There must be one.
int64_t wp_first_unwritten(const wp_output_shadow *shadow) {
  for (int64_t word = 0;; word++) {
    uint64_t missing = ~atomic_load_explicit(&shadow->bits[word], memory_order_relaxed);
    if (missing) return lowest_in(word, missing);
  }
}
