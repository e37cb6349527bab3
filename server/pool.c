#include "server/pool.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "emulator/base/numbers.h"

enum { HUGE_PAGE = 2 << 20, MOST_SPARE_BYTES = 1 << 30 };

static bool is_mapped(int64_t capacity) { return capacity >= WP_POOL_LEAST_BYTES; }

static int64_t capacity_for(int64_t bytes) {
  int64_t padded = bytes + WP_TENSOR_PADDING;
  if (!is_mapped(padded)) return padded;
  return wp_round_up(padded, padded >= HUGE_PAGE / 2 ? HUGE_PAGE : WP_POOL_LEAST_BYTES);
}

static void *map_pages(size_t bytes) {
  // A huge page needs an aligned address, so map more than is needed and cut both ends.
  size_t slack = bytes >= HUGE_PAGE ? HUGE_PAGE : 0;
  char *base = mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (base == MAP_FAILED) return NULL;
  if (slack == 0) return base;
  size_t head = -(uintptr_t)base % HUGE_PAGE;
  if (head > 0) munmap(base, head);
  munmap(base + head + bytes, slack - head);
  madvise(base + head, bytes, MADV_HUGEPAGE);
  return base + head;
}

// A small buffer's data follows its header in one allocation.
static wp_buffer *create(wp_pool *pool, int64_t capacity) {
  bool mapped = is_mapped(capacity);
  wp_buffer *buffer = malloc(sizeof *buffer + (mapped ? 0 : (size_t)capacity + WP_TENSOR_ALIGNMENT));
  if (!buffer) return NULL;
  char *tail = (char *)(buffer + 1);
  void *data = mapped ? map_pages((size_t)capacity) : tail + -(uintptr_t)tail % WP_TENSOR_ALIGNMENT;
  if (!data) {
    free(buffer);
    return NULL;
  }
  *buffer = (wp_buffer){.data = data, .capacity = capacity, .pool = pool};
  return buffer;
}

static void destroy(wp_buffer *buffer) {
  if (is_mapped(buffer->capacity)) munmap(buffer->data, (size_t)buffer->capacity);
  free(buffer);
}

static wp_buffer *remove_spare(wp_pool *pool, int slot) {
  wp_buffer *buffer = pool->spares[slot];
  pool->spare_count--;
  for (; slot < pool->spare_count; slot++) pool->spares[slot] = pool->spares[slot + 1];
  pool->spare_bytes -= buffer->capacity;
  return buffer;
}

static void shrink_spares(wp_pool *pool, int64_t bytes) {
  while (pool->spare_count > 0 && pool->spare_bytes > bytes) destroy(remove_spare(pool, 0));
}

// The tightest spare that wastes at most a quarter; of equals the newest, which may still be in cache.
static wp_buffer *reuse(wp_pool *pool, int64_t capacity) {
  int best = -1;
  int64_t most = wp_min(capacity + capacity / 4, pool->budget - pool->used_bytes);
  for (int slot = 0; slot < pool->spare_count; slot++) {
    int64_t size = pool->spares[slot]->capacity;
    if (size < capacity || size > most) continue;
    best = slot;
    most = size;
  }
  return best < 0 ? NULL : remove_spare(pool, best);
}

static wp_buffer *acquire(wp_pool *pool, int64_t bytes) {
  int64_t capacity = capacity_for(bytes);
  int64_t left = pool->budget - pool->used_bytes - capacity;
  if (left < 0) return NULL;
  wp_buffer *buffer = is_mapped(capacity) ? reuse(pool, capacity) : NULL;
  if (!buffer) {
    shrink_spares(pool, left);
    buffer = create(pool, capacity);
    if (!buffer) return NULL;
  }
  buffer->references = 1;
  pool->used_bytes += buffer->capacity;
  return buffer;
}

wp_buffer *wp_pool_acquire(wp_pool *pool, const wp_tensor_type *type, const char *field, wp_error *error) {
  int64_t bytes = wp_tensor_bytes(type);
  wp_buffer *buffer = acquire(pool, bytes);
  if (buffer) {
    buffer->type = *type;
    return buffer;
  }
  wp_error_set(error, capacity_for(bytes) > pool->budget ? WP_TOO_LARGE : WP_OVERLOADED,
               "%s needs %" PRId64 " bytes; the daemon has %" PRId64 " for tensors, of which %" PRId64
               " are in use",
               field, bytes, pool->budget, pool->used_bytes);
  return NULL;
}

void wp_buffer_release(wp_buffer *buffer) {
  if (!buffer || --buffer->references > 0) return;
  wp_pool *pool = buffer->pool;
  pool->used_bytes -= buffer->capacity;
  if (!is_mapped(buffer->capacity) || buffer->capacity > pool->spare_limit) {
    destroy(buffer);
    return;
  }
  shrink_spares(pool, pool->spare_limit - buffer->capacity);
  if (pool->spare_count == WP_POOL_SLOTS) destroy(remove_spare(pool, 0));
  pool->spares[pool->spare_count++] = buffer;
  pool->spare_bytes += buffer->capacity;
}

void wp_pool_trim(wp_pool *pool) { shrink_spares(pool, 0); }

static void *allocate_payload(wp_allocator *allocator, int64_t bytes, void **data) {
  wp_buffer *buffer = acquire((wp_pool *)allocator, bytes);
  if (buffer) *data = buffer->data;
  return buffer;
}

static void release_payload(wp_allocator *allocator, void *handle) {
  (void)allocator;
  wp_buffer_release(handle);
}

void wp_pool_init(wp_pool *pool, int64_t budget) {
  *pool = (wp_pool){.allocator = {allocate_payload, release_payload},
                    .budget = budget,
                    .spare_limit = wp_min(budget / 8, MOST_SPARE_BYTES)};
}
