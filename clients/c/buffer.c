#include "clients/c/buffer.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clients/c/client.h"
#include "clients/c/failure.h"

enum { HUGE_PAGE = 2 << 20, STAGE_GRACE_NS = 500 * 1000 * 1000 };

static void unmap(char *data, int64_t bytes, wp_mapping *mapping) {
  if (mapping) wp_mapping_close(mapping);
  if (!mapping) munmap(data, (size_t)bytes);
}

// Takes over the data, or the mapping that holds it.
static warpool_buffer *wrap(char *data, int64_t bytes, wp_mapping *mapping) {
  warpool_buffer *buffer = malloc(sizeof *buffer);
  if (buffer) *buffer = (warpool_buffer){.holders = 1, .mapping = mapping, .bytes = bytes, .data = data};
  if (!buffer) unmap(data, bytes, mapping);
  return buffer;
}

static void drop_hold(warpool_buffer *buffer) {
  if (--buffer->holders > 0) return;
  if (buffer->mapping || buffer->bytes >= HUGE_PAGE) unmap(buffer->data, buffer->bytes, buffer->mapping);
  free(buffer);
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
  if (data == MAP_FAILED) return NULL;
  madvise(data, (size_t)bytes, MADV_HUGEPAGE);
  return wrap(data, bytes, NULL);
}

static void return_segment(warpool_client *client, int64_t segment) {
  wp_client_ask(client, "free", json_pack("{sI}", "segment", (json_int_t)segment), NULL, NULL);
}

// `kind` is the flag to set. Returns 0 if it is refused.
static int64_t ask_for_segment(warpool_client *client, int64_t bytes, const char *kind) {
  warpool_reply *reply = NULL;
  wp_client_ask(client, "segment", json_pack("{sI sb}", "bytes", (json_int_t)bytes, kind, true), &reply,
                NULL);
  int64_t segment = reply ? warpool_reply_integer(reply, "segment", 0) : 0;
  warpool_reply_free(reply);
  return segment;
}

int64_t wp_segment_of_file(warpool_client *client, int fd, int64_t bytes) {
  if (!client->transport.daemon) return 0;
  client->transport.passed_fd = fd;
  int64_t segment = ask_for_segment(client, bytes, "file");
  client->transport.passed_fd = -1;
  return segment;
}

static warpool_buffer *add_segment(warpool_client *client, int64_t bytes) {
  int64_t segment = ask_for_segment(client, wp_mapping_segment_bytes(bytes), "leased");
  if (!segment) return NULL;
  int fd = client->transport.received_fd;
  client->transport.received_fd = -1;
  wp_mapping *mapping = wp_mapping_open(fd, bytes);
  if (fd >= 0) close(fd);
  warpool_buffer *buffer = mapping ? wrap(wp_mapping_data(mapping), bytes, mapping) : NULL;
  if (!buffer) {
    return_segment(client, segment);
    return NULL;
  }
  buffer->segment = segment;
  LIST_INSERT_HEAD(&client->segments, buffer, link);
  return buffer;
}

static void give_up(warpool_client *client, warpool_buffer *buffer) {
  LIST_REMOVE(buffer, link);
  if (client->stage == buffer) client->stage = NULL;
  if (wp_mapping_pin(buffer->mapping)) return_segment(client, buffer->segment);
  drop_hold(buffer);
}

void wp_segments_disown(warpool_client *client, int kept) {
  int held = 0;
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments), *next; buffer; buffer = next) {
    next = LIST_NEXT(buffer, link);
    bool is_result = buffer->in_reply && !wp_buffer_is_idle(buffer);
    if (!wp_mapping_is_shared(buffer->mapping) || (is_result && ++held > kept)) give_up(client, buffer);
  }
}

bool wp_segments_yield(warpool_client *client) {
  const bool any = !LIST_EMPTY(&client->segments);
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments), *next; buffer; buffer = next) {
    next = LIST_NEXT(buffer, link);
    give_up(client, buffer);
  }
  return any;
}

// Returns the idle segments of `least` to `most` bytes to the daemon.
static void trim_between(warpool_client *client, int64_t least, int64_t most) {
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments), *next; buffer; buffer = next) {
    next = LIST_NEXT(buffer, link);
    if (wp_buffer_is_idle(buffer) && buffer->bytes >= least && buffer->bytes <= most) give_up(client, buffer);
  }
}

static warpool_buffer *tightest_idle(const warpool_client *client, int64_t bytes) {
  warpool_buffer *best = NULL;
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments); buffer; buffer = LIST_NEXT(buffer, link)) {
    if (!wp_buffer_suits(buffer, bytes) || !wp_mapping_is_shared(buffer->mapping)) continue;
    if (!best || buffer->bytes < best->bytes) best = buffer;
  }
  return best;
}

// False if a fork or the daemon has ended the sharing.
static bool pin_shared(const warpool_buffer *buffer) {
  return wp_mapping_is_shared(buffer->mapping) && wp_mapping_pin(buffer->mapping);
}

warpool_buffer *wp_segment_lease(warpool_client *client, int64_t bytes) {
  warpool_buffer *best = tightest_idle(client, bytes);
  if (!best || !pin_shared(best)) {
    // The new one stands in for these. Smaller ones serve sizes that it is too big for.
    trim_between(client, bytes - bytes / 4, bytes);
    best = add_segment(client, bytes);
  }
  if (!best) return NULL;
  best->holders++;
  best->in_reply = false;
  return best;
}

warpool_buffer *wp_segment_stage(warpool_client *client, int64_t bytes) {
  if (bytes < client->shared_bytes) return NULL;
  const int64_t now = wp_client_now_ns();
  warpool_buffer *buffer = client->stage;
  if (buffer && wp_buffer_is_idle(buffer) && !buffer->in_reply && buffer->bytes >= bytes &&
      now - client->stage_filled_ns < STAGE_GRACE_NS && pin_shared(buffer)) {
    if (wp_buffer_suits(buffer, bytes)) client->stage_filled_ns = now;
    buffer->holders++;
    return buffer;
  }
  client->stage_filled_ns = now;
  return client->stage = wp_segment_lease(client, bytes);
}

void wp_buffer_lend(warpool_buffer *buffer) {
  if (buffer->mapping) wp_mapping_lend(buffer->mapping);
}

const warpool_buffer *wp_segment_holding(const warpool_client *client, const void *data, int64_t bytes) {
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments); buffer; buffer = LIST_NEXT(buffer, link)) {
    uintptr_t offset = (uintptr_t)data - (uintptr_t)buffer->data;
    if (bytes <= buffer->bytes && offset <= (uintptr_t)(buffer->bytes - bytes))
      return offset % WP_TENSOR_ALIGNMENT == 0 && pin_shared(buffer) ? buffer : NULL;
  }
  return NULL;
}

void wp_segments_unpin(warpool_client *client) {
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments); buffer; buffer = LIST_NEXT(buffer, link)) {
    if (buffer->in_reply) wp_mapping_unpin(buffer->mapping);
  }
}

void wp_segments_abandon(warpool_client *client) {
  for (warpool_buffer *buffer = LIST_FIRST(&client->segments), *next; buffer; buffer = next) {
    next = LIST_NEXT(buffer, link);
    drop_hold(buffer);
  }
}

warpool_buffer *warpool_buffer_new(warpool_client *client, size_t bytes, warpool_error *error) {
  warpool_buffer *buffer = NULL;
  if (bytes <= WP_MAX_TENSOR_BYTES) {
    if ((int64_t)bytes >= client->shared_bytes) buffer = wp_segment_lease(client, (int64_t)bytes);
    if (!buffer) buffer = wp_heap_buffer((int64_t)bytes);
  }
  if (buffer) wp_buffer_lend(buffer);
  if (!buffer) wp_client_fail(error, WARPOOL_NO_MEMORY, "no memory for a buffer of %zu bytes", bytes);
  return buffer;
}

void *warpool_buffer_data(const warpool_buffer *buffer) { return buffer->data; }

void warpool_buffer_free(warpool_buffer *buffer) {
  if (!buffer) return;
  if (buffer->mapping) wp_mapping_vacate(buffer->mapping);
  drop_hold(buffer);
}
