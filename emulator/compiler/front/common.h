// What the C library lacks for arrays and texts.
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Makes room for one more item in `*array`, whose capacity is its count rounded up to a power of two.
static inline bool wp_make_room(void *array, int count, size_t item_bytes) {
  const bool is_full = (count & (count - 1)) == 0;
  if (!is_full) return true;
  void **items = array;
  void *grown = reallocarray(*items, count ? 2 * (size_t)count : 1, item_bytes);
  if (grown) *items = grown;
  return grown != NULL;
}

static inline bool wp_has_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

// False if the text does not start with it.
static inline bool wp_drop_prefix(char *text, const char *prefix) {
  if (!wp_has_prefix(text, prefix)) return false;
  const char *rest = text + strlen(prefix);
  memmove(text, rest, strlen(rest) + 1);
  return true;
}
