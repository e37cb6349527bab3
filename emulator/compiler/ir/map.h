// A hash map from bytes to pointers, in an arena. It starts as zeros.
#pragma once

#include "emulator/compiler/arena.h"

typedef struct ir_map_entry ir_map_entry;

typedef struct {
  ir_map_entry **buckets;
  size_t count, bucket_count;
} ir_map;

// NULL if the key is absent.
void *wp_ir_get(const ir_map *map, const void *key, size_t size);

// Where the key's value is kept, which holds NULL for a new key and never moves. The key is copied.
void **wp_ir_slot(wp_arena *arena, ir_map *map, const void *key, size_t size);
