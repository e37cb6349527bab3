#include "server/store.h"

#include <stdlib.h>
#include <string.h>

bool wp_store_reserve(wp_store *store, int count, wp_error *error) {
  int needed = store->count + count;
  if (needed > WP_MAX_RESIDENT) {
    return wp_fail(error, WP_OVERLOADED,
                   "this connection has %d resident tensors; the limit is %d, so free some", store->count,
                   WP_MAX_RESIDENT);
  }
  if (needed <= store->capacity) return true;
  wp_resident *grown = reallocarray(store->entries, 2 * (size_t)needed, sizeof *grown);
  if (!grown) return wp_fail_for_memory(error);
  store->entries = grown;
  store->capacity = 2 * needed;
  return true;
}

wp_resident *wp_store_add(wp_store *store, int64_t id, wp_buffer *buffer) {
  store->entries[store->count] = (wp_resident){id, wp_buffer_retain(buffer)};
  return &store->entries[store->count++];
}

static int compare_ids(const void *key, const void *tensor) {
  int64_t wanted = *(const int64_t *)key;
  int64_t id = ((const wp_resident *)tensor)->id;
  return (wanted > id) - (wanted < id);
}

wp_resident *wp_store_find(const wp_store *store, int64_t id, const char *field, wp_error *error) {
  wp_resident *found =
      store->count ? bsearch(&id, store->entries, (size_t)store->count, sizeof *found, compare_ids) : NULL;
  if (!found) {
    wp_error_set(error, WP_NOT_FOUND,
                 "%s is %ld; it must name one that this connection made and has not freed or let expire",
                 field, id);
  }
  return found;
}

wp_buffer *wp_store_find_complete(const wp_store *store, int64_t id, wp_error *error) {
  const wp_resident *found = wp_store_find(store, id, "id", error);
  if (!found) return NULL;
  if (found->missing_bytes == 0) return found->buffer;
  wp_error_set(error, WP_INVALID_ARGUMENT,
               "id is %ld, whose upload still lacks %ld bytes; it must be complete", id,
               found->missing_bytes);
  return NULL;
}

int64_t wp_store_expire(wp_store *store, int64_t now_ms) {
  int64_t next_ms = 0;
  int kept = 0;
  for (int i = 0; i < store->count; i++) {
    const wp_resident *tensor = &store->entries[i];
    if (tensor->missing_bytes && tensor->expires_ms <= now_ms) {
      wp_buffer_release(tensor->buffer);
      continue;
    }
    if (tensor->missing_bytes && (!next_ms || tensor->expires_ms < next_ms)) next_ms = tensor->expires_ms;
    store->entries[kept++] = *tensor;
  }
  store->count = kept;
  return next_ms;
}

bool wp_store_remove(wp_store *store, int64_t id, const char *field, wp_error *error) {
  wp_resident *found = wp_store_find(store, id, field, error);
  if (!found) return false;
  wp_buffer_release(found->buffer);
  store->count--;
  memmove(found, found + 1, (size_t)(store->entries + store->count - found) * sizeof *found);
  return true;
}

void wp_store_clear(wp_store *store) {
  for (int i = 0; i < store->count; i++) wp_buffer_release(store->entries[i].buffer);
  free(store->entries);
  *store = (wp_store){0};
}
