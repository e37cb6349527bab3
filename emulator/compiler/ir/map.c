#include "emulator/compiler/ir/map.h"

#include <string.h>

struct wp_map_entry {
  wp_map_entry *next;
  void *value;
  uint64_t hash;
  size_t size;
  char key[];
};

static uint64_t hash_of(const char *key, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, key + at, size - at < sizeof word ? size - at : sizeof word);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return hash * 0x9e3779b97f4a7c15 >> 32;
}

static wp_map_entry *find(const wp_map *map, const void *key, size_t size, uint64_t hash) {
  wp_map_entry *entry = map->count > 0 ? map->buckets[hash & (map->bucket_count - 1)] : NULL;
  while (entry && (entry->hash != hash || entry->size != size || memcmp(entry->key, key, size) != 0))
    entry = entry->next;
  return entry;
}

void *wp_map_get(const wp_map *map, const void *key, size_t size) {
  wp_map_entry *entry = find(map, key, size, hash_of(key, size));
  return entry ? entry->value : NULL;
}

static void insert(wp_map *map, wp_map_entry *entry) {
  wp_map_entry **bucket = &map->buckets[entry->hash & (map->bucket_count - 1)];
  entry->next = *bucket;
  *bucket = entry;
}

static void grow(wp_arena *arena, wp_map *map) {
  wp_map old = *map;
  map->bucket_count = old.bucket_count ? 4 * old.bucket_count : 8;
  map->buckets = WP_NEW(arena, wp_map_entry *, map->bucket_count);
  for (size_t i = 0; i < old.bucket_count; i++) {
    for (wp_map_entry *entry = old.buckets[i], *next; entry; entry = next) {
      next = entry->next;
      insert(map, entry);
    }
  }
}

void **wp_map_slot(wp_arena *arena, wp_map *map, const void *key, size_t size) {
  uint64_t hash = hash_of(key, size);
  wp_map_entry *entry = find(map, key, size, hash);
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
