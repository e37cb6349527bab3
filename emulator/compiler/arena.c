#include "emulator/compiler/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A sanitizer sees overruns only if each object has a chunk of its own.
#ifdef WP_SANITIZED
enum { CHUNK_BYTES = 0 };
#else
enum { CHUNK_BYTES = 256 << 10 };
#endif

enum { MOST_BYTES = 512 << 20, ALIGNMENT = 8 };

struct wp_arena_chunk {
  wp_arena_chunk *older;
  size_t used, size;
  char bytes[];
};

static _Noreturn void refuse_size(wp_arena *arena) {
  wp_arena_fail(arena, WP_TOO_LARGE, "the kernel is too large: compiling it takes more than %d MiB",
                MOST_BYTES >> 20);
}

static void add_chunk(wp_arena *arena, size_t size) {
  arena->total_bytes += sizeof(wp_arena_chunk) + size;
  if (arena->total_bytes > MOST_BYTES) refuse_size(arena);
  wp_arena_chunk *chunk = calloc(1, sizeof *chunk + size);
  if (!chunk) wp_arena_fail(arena, WP_OVERLOADED, "memory ran out while compiling the kernel");
  chunk->older = arena->newest;
  chunk->size = size;
  arena->newest = chunk;
}

void *wp_arena_take(wp_arena *arena, size_t count, size_t size) {
  if (count > MOST_BYTES / size) refuse_size(arena);
  size_t bytes = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (!arena->newest || bytes > arena->newest->size - arena->newest->used)
    add_chunk(arena, bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES);
  wp_arena_chunk *chunk = arena->newest;
  chunk->used += bytes;
  return chunk->bytes + chunk->used - bytes;
}

void *wp_arena_extend(wp_arena *arena, void *old, size_t bytes, size_t more) {
  if (bytes > 0 && bytes + more <= wp_power_of_two_from(bytes)) return old;
  void *grown = wp_arena_take(arena, wp_power_of_two_from(bytes + more), 1);
  return bytes > 0 ? memcpy(grown, old, bytes) : grown;
}

char *wp_arena_print(wp_arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = WP_NEW(arena, char, size);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

void wp_arena_release(wp_arena *arena) {
  while (arena->newest) {
    wp_arena_chunk *chunk = arena->newest;
    arena->newest = chunk->older;
    free(chunk);
  }
}

void wp_add_item(wp_arena *arena, wp_items *list, void *item) {
  if (list->count == list->capacity) {
    list->capacity = list->capacity ? 2 * list->capacity : 2;
    void **items = WP_NEW(arena, void *, list->capacity);
    if (list->count > 0) memcpy(items, list->items, list->count * sizeof *items);
    list->items = items;
  }
  list->items[list->count++] = item;
}
