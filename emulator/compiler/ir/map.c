#include "emulator/compiler/ir/map.h"

#include <string.h>

struct ir_map_entry {
  ir_map_entry *next;
  void *value;
  uint64_t hash;
  size_t size;
  char key[];
};

static uint64_t hash_of(const char *key, size_t size) {
  const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, key + at, size - at < sizeof word ? size - at : sizeof word);
    hash = (hash ^ word) * golden_ratio;
    hash ^= hash >> 32;
  }
  return hash * golden_ratio >> 32;
}

static ir_map_entry *find(const ir_map *map, const void *key, size_t size, uint64_t hash) {
  ir_map_entry *entry = map->count > 0 ? map->buckets[hash & (map->bucket_count - 1)] : NULL;
  while (entry && (entry->hash != hash || entry->size != size || memcmp(entry->key, key, size) != 0))
    entry = entry->next;
  return entry;
}

void *wp_ir_get(const ir_map *map, const void *key, size_t size) {
  ir_map_entry *entry = find(map, key, size, hash_of(key, size));
  return entry ? entry->value : NULL;
}

static void insert(ir_map *map, ir_map_entry *entry) {
  ir_map_entry **bucket = &map->buckets[entry->hash & (map->bucket_count - 1)];
  entry->next = *bucket;
  *bucket = entry;
}

static void grow(wp_arena *arena, ir_map *map) {
  ir_map old = *map;
  map->bucket_count = old.bucket_count ? 4 * old.bucket_count : 8;
  map->buckets = WP_NEW(arena, ir_map_entry *, map->bucket_count);
  for (size_t i = 0; i < old.bucket_count; i++) {
    for (ir_map_entry *entry = old.buckets[i], *next; entry; entry = next) {
      next = entry->next;
      insert(map, entry);
    }
  }
}

void **wp_ir_slot(wp_arena *arena, ir_map *map, const void *key, size_t size) {
  uint64_t hash = hash_of(key, size);
  ir_map_entry *entry = find(map, key, size, hash);
  if (entry) return &entry->value;
  if (map->count == map->bucket_count) grow(arena, map);
  entry = wp_arena_take(arena, 1, sizeof *entry + size);
  entry->hash = hash;
  entry->size = size;
  memcpy(entry->key, key, size);
  insert(map, entry);
  map->count++;
  return &entry->value;
}
