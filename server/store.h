// One connection's resident tensors. Their data never changes once they have an id.
#pragma once

#include "server/pool.h"

enum { WP_MAX_RESIDENT = 1 << 16 };

typedef struct {
  int64_t id;
  wp_buffer *buffer;
} wp_resident;

// Zeroed, it is empty.
typedef struct {
  wp_resident *tensors;  // by rising id
  int count, capacity;
} wp_store;

// Makes room, so that the next `count` calls of wp_store_add cannot fail.
bool wp_store_reserve(wp_store *store, int count, wp_error *error);

// Takes a reference of its own. Each id must be greater than the last.
void wp_store_add(wp_store *store, int64_t id, wp_buffer *buffer);

// Borrowed. `field` names the id in errors.
wp_buffer *wp_store_find(const wp_store *store, int64_t id, const char *field, wp_error *error);
bool wp_store_remove(wp_store *store, int64_t id, wp_error *error);
void wp_store_clear(wp_store *store);
