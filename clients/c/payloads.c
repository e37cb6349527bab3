#include "clients/c/payloads.h"

enum { LEAST_KEPT_BYTES = 1 << 20, MOST_KEPT_BYTES = 64 << 20 };

static warpool_buffer *find_idle(const wp_payloads *payloads, int64_t bytes) {
  for (int i = 0; i < WP_KEPT_PAYLOADS; i++) {
    warpool_buffer *buffer = payloads->kept[i];
    if (buffer && wp_buffer_suits(buffer, bytes)) return buffer;
  }
  return NULL;
}

static warpool_buffer *replace_oldest(wp_payloads *payloads, int64_t bytes) {
  warpool_buffer **slot = &payloads->kept[payloads->oldest];
  payloads->oldest = (payloads->oldest + 1) % WP_KEPT_PAYLOADS;
  warpool_buffer_free(*slot);
  *slot = wp_heap_buffer(bytes);
  return *slot;
}

static warpool_buffer *lease(wp_payloads *payloads, int64_t bytes) {
  if (bytes < LEAST_KEPT_BYTES || bytes > MOST_KEPT_BYTES) return wp_heap_buffer(bytes);
  warpool_buffer *buffer = find_idle(payloads, bytes);
  if (!buffer) buffer = replace_oldest(payloads, bytes);
  if (buffer) buffer->holders++;
  return buffer;
}

static void *allocate(wp_allocator *allocator, int64_t bytes, void **data) {
  warpool_buffer *buffer = lease((wp_payloads *)allocator, bytes);
  if (buffer) *data = buffer->data;
  return buffer;
}

static void release(wp_allocator *allocator, void *handle) {
  (void)allocator;
  warpool_buffer_free(handle);
}

void wp_payloads_init(wp_payloads *payloads) { *payloads = (wp_payloads){.allocator = {allocate, release}}; }

void wp_payloads_destroy(wp_payloads *payloads) {
  for (int i = 0; i < WP_KEPT_PAYLOADS; i++) warpool_buffer_free(payloads->kept[i]);
}
