// One connection's resident tensors, or its segments. A complete tensor never changes.
#pragma once

#include "server/budget.h"

enum { WP_MAX_RESIDENT = 1 << 16 };

typedef struct {
  int64_t id;
  wp_buffer *buffer;
  int64_t missing_bytes;  // of an upload in chunks
  int64_t expires_ms;     // while any are missing; of a leased segment, the next look at it
} wp_resident;

// Zeroed, it is empty.
typedef struct {
  wp_resident *entries;  // by rising id
  int count, capacity;
} wp_store;

// Makes room, so that the next `count` calls of wp_store_add cannot fail.
bool wp_store_reserve(wp_store *store, int count, wp_error *error);

// Takes a reference of its own. Each id must be greater than the last.
wp_resident *wp_store_add(wp_store *store, int64_t id, wp_buffer *buffer);

// Borrowed, until the store next changes. `field` names the id in errors.
wp_resident *wp_store_find(const wp_store *store, int64_t id, const char *field, wp_error *error);
wp_buffer *wp_store_find_complete(const wp_store *store, int64_t id, wp_error *error);
bool wp_store_remove(wp_store *store, int64_t id, const char *field, wp_error *error);

// Drops the uploads that are overdue. Returns when the next one will be, or 0.
int64_t wp_store_expire(wp_store *store, int64_t now_ms);
void wp_store_clear(wp_store *store);
