// Slots of one size. The last one freed is the first reused, so the few in use stay in the host's cache.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  char *memory;
  size_t slot_bytes, capacity, touched;
  void *free;  // each free slot starts with a pointer to the next
} wp_slab;

// `slot_bytes` is a multiple of 64. False if memory ran out.
static inline bool wp_slab_init(wp_slab *slab, size_t slot_bytes, size_t capacity) {
  *slab = (wp_slab){aligned_alloc(64, slot_bytes * capacity), slot_bytes, capacity};
  return slab->memory != NULL;
}

// A slot holds zeros or what this slab's own users left, never anything else of the process.
static inline void *wp_slab_take(wp_slab *slab) {
  void *slot = slab->free;
  if (slot) {
    slab->free = *(void **)slot;
    return slot;
  }
  assert(slab->touched < slab->capacity);
  return memset(slab->memory + slab->touched++ * slab->slot_bytes, 0, slab->slot_bytes);
}

static inline void wp_slab_give(wp_slab *slab, void *slot) {
  *(void **)slot = slab->free;
  slab->free = slot;
}
