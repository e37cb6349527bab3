#include "emulator/device/vector/conflicts.h"

#include <string.h>

enum { MOST_LANES = WP_REGISTER_BYTES / 2 };

// The lanes' distinct words go into slots by address, and the fullest slot sets the time.
static int passes_for(int slots, const wp_vreg *offsets, int value_bytes, int first, int end) {
  uint32_t words[WP_MAX_BANKS][MOST_LANES / 2];
  int depths[WP_MAX_BANKS] = {0};
  int passes = 1;
  for (int lane = first; lane < end; lane++) {
    const uint32_t word =
        wp_offset_in(offsets, value_bytes, lane) * (uint32_t)value_bytes / WP_BANK_WORD_BYTES;
    uint32_t *slot = words[word % (uint32_t)slots];
    int *depth = &depths[word % (uint32_t)slots];
    int at = *depth - 1;
    while (at >= 0 && slot[at] != word) at--;
    if (at < 0) slot[(*depth)++] = word;
    passes = (int)wp_max(passes, *depth);
  }
  return passes;
}

static bool is_same(const wp_gather_shape *a, const wp_gather_shape *b) {
  return a->count == b->count && a->value_bytes == b->value_bytes && a->first == b->first &&
         memcmp(&a->distances, &b->distances, sizeof a->distances) == 0;
}

int wp_gather_conflicts(wp_conflict_memory *memory, int slots, const wp_gather_shape *shape,
                        const wp_vreg *offsets) {
  const int bytes = shape->value_bytes;
  const uint32_t hash = (uint32_t)shape->count * 0x9e3779b1U >> 24;  // Fibonacci hashing
  const uint32_t entry = (hash + shape->first) % WP_REMEMBERED_GATHERS;
  if (!is_same(&memory->shapes[entry], shape)) {
    const int half = WP_REGISTER_BYTES / bytes / 2;
    memory->shapes[entry] = *shape;
    memory->conflicts[entry] = passes_for(slots, offsets, bytes, 0, (int)wp_min(shape->count, half)) +
                               passes_for(slots, offsets, bytes, half, shape->count) - 2;
  }
  return memory->conflicts[entry];
}
