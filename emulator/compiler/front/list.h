// Arrays that grow, and need only their count.
#pragma once

#include <stdbool.h>
#include <stdlib.h>

// Makes room for one more item in `*list`, whose capacity is its count rounded up to a power of two.
static inline bool wp_list_reserve(void *list, int count, size_t item_bytes) {
  if (count & (count - 1)) return true;
  void **items = list;
  void *grown = reallocarray(*items, count ? 2 * (size_t)count : 1, item_bytes);
  if (grown) *items = grown;
  return grown != NULL;
}
