// The UB bank conflicts of gathers.
#pragma once

#include "emulator/device/vector/loops.h"

// Where a gather's lanes lie. Moving them all by whole words changes no conflict.
typedef struct {
  wp_vreg distances;  // from the first lane's offset; 0 in inactive lanes
  int count, value_bytes;
  uint32_t first;  // that offset, as far as it matters
} wp_gather_shape;

enum { WP_BANK_WORD_BYTES = 8, WP_REMEMBERED_GATHERS = 32 };

// A loop's gathers have few shapes, and working one out costs far more than the gather. Starts as zeros.
typedef struct {
  wp_gather_shape shapes[WP_REMEMBERED_GATHERS];
  int conflicts[WP_REMEMBERED_GATHERS];
} wp_conflict_memory;

// The passes that a gather takes beyond its usual two. `shape` is that of `offsets`.
int wp_gather_conflicts(wp_conflict_memory *memory, int slots, const wp_gather_shape *shape,
                        const wp_vreg *offsets);

static inline uint32_t wp_offset_in(const wp_vreg *offsets, int value_bytes, int lane) {
  return value_bytes == 2 ? ((const uint16_t *)offsets)[lane] : ((const uint32_t *)offsets)[lane];
}
