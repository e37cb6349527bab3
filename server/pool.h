// Memory for tensors. Big buffers are recycled, since fresh pages can cost more than a kernel.
// Only the loop's thread calls these; other threads touch nothing but a buffer's data.
#pragma once

#include "emulator/base/tensor.h"
#include "protocol/reader.h"

enum { WP_POOL_SLOTS = 64, WP_POOL_LEAST_BYTES = 64 << 10 };

typedef struct wp_pool wp_pool;

typedef struct {
  void *data;  // aligned and padded as a tensor must be; its first contents are arbitrary
  wp_tensor_type type;
  int64_t capacity;
  int references;
  wp_pool *pool;
} wp_buffer;

struct wp_pool {
  wp_allocator allocator;  // gives a reader wp_buffers for its payloads
  int64_t budget;          // for used and spare bytes together
  int64_t spare_limit;
  int64_t used_bytes, spare_bytes;
  int spare_count;
  wp_buffer *spares[WP_POOL_SLOTS];  // oldest first
};

void wp_pool_init(wp_pool *pool, int64_t budget);

// Gives every spare buffer back to the system.
void wp_pool_trim(wp_pool *pool);

// A buffer with one reference, or NULL. `field` names the tensor in errors.
wp_buffer *wp_pool_acquire(wp_pool *pool, const wp_tensor_type *type, const char *field, wp_error *error);

static inline wp_buffer *wp_buffer_retain(wp_buffer *buffer) {
  buffer->references++;
  return buffer;
}

void wp_buffer_release(wp_buffer *buffer);  // takes NULL
