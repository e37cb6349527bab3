// A hash map from bytes to pointers, in an arena. It starts as zeros.
#pragma once

#include "emulator/compiler/ir/arena.h"

typedef struct wp_map_entry wp_map_entry;

typedef struct {
  wp_map_entry **buckets;
  size_t count, bucket_count;
} wp_map;

// NULL if the key is absent.
void *wp_map_get(const wp_map *map, const void *key, size_t size);

// Where the key's value is kept, which holds NULL for a new key and never moves. The key is copied.
void **wp_map_slot(wp_arena *arena, wp_map *map, const void *key, size_t size);
