// All the memory of a compilation or a lowering, freed at once. So a failure can jump straight out, and no
// caller checks.
#pragma once

#include <setjmp.h>
#include <stddef.h>

#include "emulator/base/error.h"

typedef struct wp_arena_chunk wp_arena_chunk;

typedef struct {
  wp_arena_chunk *newest;
  size_t total_bytes;
  wp_error *error;
  jmp_buf escape;  // where a failure goes, once it has set the error
} wp_arena;

// Zeroed.
void *wp_arena_take(wp_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define WP_NEW(arena, type, count) ((type *)wp_arena_take(arena, count, sizeof(type)))

// Returns the same `bytes` with room for `more` after them. They must have come from here, unless there are
// none.
void *wp_arena_extend(wp_arena *arena, void *old, size_t bytes, size_t more) __attribute__((returns_nonnull));

char *wp_arena_print(wp_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void wp_arena_release(wp_arena *arena);

#define wp_arena_fail(arena, ...) (wp_error_set((arena)->error, __VA_ARGS__), longjmp((arena)->escape, 1))

static inline size_t wp_power_of_two_from(size_t least) {
  size_t power = 1;
  while (power < least) power *= 2;
  return power;
}

typedef struct {
  void **items;
  size_t count, capacity;
} wp_items;

void wp_add_item(wp_arena *arena, wp_items *list, void *item);

// Runs a block for each item, none of which may be NULL. The list may grow meanwhile. Leave it by `return`,
// since `break` only ends the item.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument
#define WP_EACH(type, item, list)                                            \
  for (size_t item##_index = 0; item##_index < (list).count; item##_index++) \
    for (type *item = (list).items[item##_index]; item; item = NULL)
// NOLINTEND(bugprone-macro-parentheses)
