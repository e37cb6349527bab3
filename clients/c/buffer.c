#include "clients/c/buffer.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "emulator/base/tensor.h"

enum { HUGE_PAGE = 2 << 20 };

// A small buffer's data follows it in one allocation, and goes with it.
static void release_data(const warpool_buffer *buffer) {
  if (buffer->mapping) {
    wp_mapping_close(buffer->mapping);
  } else if (buffer->bytes >= HUGE_PAGE) {
    munmap(buffer->data, (size_t)buffer->bytes);
  }
}

// Takes the data.
static warpool_buffer *wrap(char *data, int64_t bytes, wp_mapping *mapping) {
  const warpool_buffer contents = {.holders = 1, .bytes = bytes, .data = data, .mapping = mapping};
  warpool_buffer *buffer = malloc(sizeof *buffer);
  if (!buffer) {
    release_data(&contents);
    return NULL;
  }
  *buffer = contents;
  return buffer;
}

static warpool_buffer *small_buffer(int64_t bytes) {
  warpool_buffer *buffer = malloc(sizeof *buffer + WP_TENSOR_ALIGNMENT + (size_t)bytes);
  if (!buffer) return NULL;
  char *tail = (char *)(buffer + 1);
  const size_t padding = -(uintptr_t)tail % WP_TENSOR_ALIGNMENT;
  *buffer = (warpool_buffer){.holders = 1, .bytes = bytes, .data = tail + padding};
  return buffer;
}

warpool_buffer *wp_heap_buffer(int64_t bytes) {
  if (bytes < HUGE_PAGE) return small_buffer(bytes);
  char *data = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) return NULL;
  madvise(data, (size_t)bytes, MADV_HUGEPAGE);
  return wrap(data, bytes, NULL);
}

warpool_buffer *wp_mapped_buffer(wp_mapping *mapping, int64_t bytes) {
  return wrap(wp_mapping_data(mapping), bytes, mapping);
}

void wp_buffer_drop_hold(warpool_buffer *buffer) {
  if (--buffer->holders > 0) return;
  release_data(buffer);
  free(buffer);
}

void wp_buffer_lend(warpool_buffer *buffer) {
  if (buffer->mapping) wp_mapping_lend(buffer->mapping);
}

void *warpool_buffer_data(const warpool_buffer *buffer) { return buffer->data; }

void warpool_buffer_free(warpool_buffer *buffer) {
  if (!buffer) return;
  if (buffer->mapping) wp_mapping_vacate(buffer->mapping);
  wp_buffer_drop_hold(buffer);
}
