#include "clients/c/buffer.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clients/c/client.h"
#include "clients/c/failure.h"

enum { HUGE_PAGE = 2 << 20 };

static warpool_buffer *wrap(char *data, int64_t bytes, int64_t segment) {
  warpool_buffer *buffer = data != MAP_FAILED ? malloc(sizeof *buffer) : NULL;
  if (buffer) *buffer = (warpool_buffer){.holders = 1, .segment = segment, .bytes = bytes, .data = data};
  if (!buffer && data != MAP_FAILED) munmap(data, (size_t)bytes);
  return buffer;
}

// Its data follows it in one allocation.
static warpool_buffer *small_buffer(int64_t bytes) {
  warpool_buffer *buffer = malloc(sizeof *buffer + WP_TENSOR_ALIGNMENT + (size_t)bytes);
  if (!buffer) return NULL;
  char *tail = (char *)(buffer + 1);
  *buffer =
      (warpool_buffer){.holders = 1, .bytes = bytes, .data = tail + -(uintptr_t)tail % WP_TENSOR_ALIGNMENT};
  return buffer;
}

warpool_buffer *wp_heap_buffer(int64_t bytes) {
  if (bytes < HUGE_PAGE) return small_buffer(bytes);
  char *data = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data != MAP_FAILED) madvise(data, (size_t)bytes, MADV_HUGEPAGE);
  return wrap(data, bytes, 0);
}

static void return_segment(warpool_client *client, int64_t segment) {
  wp_client_ask(client, "free", json_pack("{sI}", "segment", (json_int_t)segment), NULL, NULL);
}

static warpool_buffer *add_segment(warpool_client *client, int64_t bytes) {
  warpool_reply *reply = NULL;
  wp_client_ask(client, "segment", json_pack("{sI}", "bytes", (json_int_t)bytes), &reply, NULL);
  int64_t segment = reply ? warpool_reply_integer(reply, "segment", 0) : 0;
  warpool_reply_free(reply);
  if (!segment) return NULL;
  int fd = client->transport.received_fd;
  client->transport.received_fd = -1;
  // Mapping every page at once costs far less than a fault for each.
  warpool_buffer *buffer = wrap(
      mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0), bytes, segment);
  if (fd >= 0) close(fd);
  if (buffer) LIST_INSERT_HEAD(&client->segments, buffer, link);
  if (!buffer) return_segment(client, segment);
  return buffer;
}

static void give_up(warpool_client *client, warpool_buffer *buffer) {
  LIST_REMOVE(buffer, link);
  return_segment(client, buffer->segment);
  warpool_buffer_free(buffer);
}

bool wp_segments_disown(warpool_client *client, int kept) {
  int held = 0;
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments), *next; buffer; buffer = next) {
    next = LIST_NEXT(buffer, link);
    if (buffer->in_reply && !wp_buffer_is_idle(buffer) && ++held > kept) give_up(client, buffer);
  }
  return held > kept;
}

bool wp_segments_trim(warpool_client *client) {
  bool trimmed = false;
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments), *next; buffer; buffer = next) {
    next = LIST_NEXT(buffer, link);
    if (!wp_buffer_is_idle(buffer)) continue;
    give_up(client, buffer);
    trimmed = true;
  }
  return trimmed;
}

warpool_buffer *wp_segment_lease(warpool_client *client, int64_t bytes) {
  if (bytes < client->shared_bytes) return NULL;
  warpool_buffer *best = NULL;
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments); buffer; buffer = LIST_NEXT(buffer, link)) {
    if (wp_buffer_is_idle(buffer) && buffer->bytes >= bytes && (!best || buffer->bytes < best->bytes))
      best = buffer;
  }
  if (!best) {
    wp_segments_trim(client);  // all are too small, and the new one can stand in for them
    best = add_segment(client, bytes);
  }
  if (!best) return NULL;
  best->holders++;
  best->in_reply = false;
  return best;
}

const warpool_buffer *wp_segment_holding(const warpool_client *client, const void *data, int64_t bytes) {
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments); buffer; buffer = LIST_NEXT(buffer, link)) {
    uintptr_t offset = (uintptr_t)data - (uintptr_t)buffer->data;
    if (bytes <= buffer->bytes && offset <= (uintptr_t)(buffer->bytes - bytes))
      return offset % WP_TENSOR_ALIGNMENT == 0 ? buffer : NULL;
  }
  return NULL;
}

void wp_segments_abandon(warpool_client *client) {
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments), *next; buffer; buffer = next) {
    next = LIST_NEXT(buffer, link);
    warpool_buffer_free(buffer);
  }
}

warpool_buffer *warpool_buffer_new(warpool_client *client, size_t bytes, warpool_error *error) {
  warpool_buffer *buffer = NULL;
  if (bytes <= WP_MAX_TENSOR_BYTES) {
    buffer = wp_segment_lease(client, (int64_t)bytes);
    if (!buffer) buffer = wp_heap_buffer((int64_t)bytes);
  }
  if (!buffer) wp_client_fail(error, WARPOOL_NO_MEMORY, "no memory for a buffer of %zu bytes", bytes);
  return buffer;
}

void *warpool_buffer_data(const warpool_buffer *buffer) { return buffer->data; }

void warpool_buffer_free(warpool_buffer *buffer) {
  if (!buffer || --buffer->holders > 0) return;
  if (buffer->segment || buffer->bytes >= HUGE_PAGE) munmap(buffer->data, (size_t)buffer->bytes);
  free(buffer);
}
