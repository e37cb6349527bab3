#include "protocol/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/base/numbers.h"
#include "protocol/unpack.h"

enum { FIRST_CAPACITY = 32 << 10, LEAST_SPACE = 4 << 10, ZONE_BYTES = 8 << 10 };

static void *heap_allocate(wp_allocator *allocator, int64_t bytes, void **data) {
  (void)allocator;
  *data = malloc((size_t)bytes);
  return *data;
}

static void heap_release(wp_allocator *allocator, void *handle) {
  (void)allocator;
  free(handle);
}

void wp_reader_init(wp_reader *reader, wp_limits limits, wp_allocator *allocator) {
  static wp_allocator heap = {heap_allocate, heap_release};
  *reader = (wp_reader){.limits = limits, .allocator = allocator ? allocator : &heap};
}

static void release_payloads(wp_reader *reader) {
  for (int i = 0; i < reader->payload_count; i++) {
    wp_payload *payload = &reader->payloads[i];
    if (payload->handle) reader->allocator->release(reader->allocator, payload->handle);
    payload->handle = payload->data = NULL;
  }
}

void wp_reader_destroy(wp_reader *reader) {
  release_payloads(reader);
  msgpack_zone_free(reader->zone);
  free(reader->buffer);
  wp_reader_init(reader, reader->limits, reader->allocator);
}

static void drop_delivered(wp_reader *reader) {
  if (!reader->delivered) return;
  release_payloads(reader);
  reader->payload_count = 0;
  msgpack_zone_clear(reader->zone);
  reader->start += reader->scanner.offset;
  bool empty = reader->start == reader->end;
  if (empty) reader->start = reader->end = 0;
  if (empty && reader->capacity > FIRST_CAPACITY) {
    free(reader->buffer);
    reader->buffer = NULL;
    reader->capacity = 0;
  }
  reader->skipped_payload = false;
  reader->scanner = (wp_scanner){0};
  reader->delivered = false;
}

static wp_payload *unfinished_payload(wp_reader *reader) {
  if (reader->payload_count == 0) return NULL;
  wp_payload *last = &reader->payloads[reader->payload_count - 1];
  return last->filled < last->bytes ? last : NULL;
}

static bool make_space(wp_reader *reader) {
  if (reader->start > 0) {
    reader->end -= reader->start;
    memmove(reader->buffer, reader->buffer + reader->start, (size_t)reader->end);
    reader->start = 0;
  }
  if (reader->capacity - reader->end >= LEAST_SPACE) return true;
  int64_t capacity = wp_max(2 * reader->capacity, FIRST_CAPACITY);
  uint8_t *grown = realloc(reader->buffer, (size_t)capacity);
  if (!grown) return false;
  reader->buffer = grown;
  reader->capacity = capacity;
  return true;
}

struct iovec wp_reader_space(wp_reader *reader) {
  drop_delivered(reader);
  wp_payload *payload = unfinished_payload(reader);
  if (payload && payload->data) {
    return (struct iovec){payload->data + payload->filled, (size_t)(payload->bytes - payload->filled)};
  }
  if (!make_space(reader)) return (struct iovec){0};
  // A skipped payload lands in the free space, and is never counted in.
  int64_t room =
      wp_min(reader->capacity - reader->end, payload ? payload->bytes - payload->filled : INT64_MAX);
  return (struct iovec){reader->buffer + reader->end, (size_t)room};
}

void wp_reader_commit(wp_reader *reader, size_t bytes) {
  wp_payload *payload = unfinished_payload(reader);
  if (payload) {
    payload->filled += (int64_t)bytes;
  } else {
    reader->end += (int64_t)bytes;
  }
}

// Moves what has arrived of a payload to its own buffer, and leaves an empty bin in the envelope.
static bool divert_payload(wp_reader *reader, wp_error *error) {
  int64_t bytes = reader->starved_bytes;
  void *data = NULL;
  void *handle = NULL;
  if (!reader->skipped_payload) {
    handle = reader->allocator->allocate(reader->allocator, bytes, &data);
    if (!handle)
      return wp_fail(error, WP_TOO_LARGE, "the message declares %" PRId64 " bytes of data; memory ran out",
                     bytes);
  }
  reader->starved_bytes = 0;
  uint8_t *body = reader->buffer + reader->start + reader->scanner.offset;
  int64_t arrived = reader->buffer + reader->end - body;
  int64_t filled = wp_min(arrived, bytes);
  memset(body - reader->scanner.count_bytes, 0, (size_t)reader->scanner.count_bytes);
  if (data) memcpy(data, body, (size_t)filled);
  memmove(body, body + filled, (size_t)(arrived - filled));
  reader->end -= filled;
  reader->payloads[reader->payload_count++] =
      (wp_payload){handle, data, bytes, filled, .bin = reader->scanner.bin_count - 1};
  return true;
}

// Points the emptied bins at their payloads. `bin` counts the bins met so far, in the order of the wire.
// NOLINTNEXTLINE(misc-no-recursion): the scanner has bounded the depth
static void attach_payloads(const wp_reader *reader, msgpack_object *value, int *bin) {
  if (value->type == MSGPACK_OBJECT_ARRAY) {
    for (uint32_t i = 0; i < value->via.array.size; i++)
      attach_payloads(reader, &value->via.array.ptr[i], bin);
  } else if (value->type == MSGPACK_OBJECT_MAP) {
    for (uint32_t i = 0; i < value->via.map.size; i++) {
      attach_payloads(reader, &value->via.map.ptr[i].key, bin);
      attach_payloads(reader, &value->via.map.ptr[i].val, bin);
    }
  } else if (value->type == MSGPACK_OBJECT_BIN) {
    for (int i = 0; i < reader->payload_count; i++) {
      const wp_payload *payload = &reader->payloads[i];
      if (payload->bin == *bin)
        value->via.bin = (msgpack_object_bin){(uint32_t)payload->bytes, payload->data};
    }
    ++*bin;
  }
}

static bool deliver(wp_reader *reader, msgpack_object *message, wp_error *error) {
  if (!reader->zone) reader->zone = msgpack_zone_new(ZONE_BYTES);
  const size_t bytes = (size_t)reader->scanner.items * sizeof(msgpack_object);
  msgpack_object *room = reader->zone ? msgpack_zone_malloc_no_align(reader->zone, bytes) : NULL;
  if (!room) {
    return wp_fail(error, WP_TOO_LARGE, "the message has %" PRId64 " items; memory ran out unpacking them",
                   reader->scanner.items);
  }
  *message = wp_unpack(reader->buffer + reader->start, room);
  int bin = 0;
  if (reader->payload_count > 0 && !reader->skipped_payload) attach_payloads(reader, message, &bin);
  reader->delivered = true;
  return true;
}

wp_read_state wp_reader_next(wp_reader *reader, msgpack_object *message, wp_error *error) {
  if (reader->starved_bytes && !divert_payload(reader, error)) return WP_READ_STARVED;
  drop_delivered(reader);
  while (reader->end > reader->start && !unfinished_payload(reader)) {
    wp_scanner *scanner = &reader->scanner;
    int64_t before = scanner->payload_bytes;
    switch (wp_scan(scanner, &reader->limits, reader->buffer + reader->start, reader->end - reader->start,
                    error)) {
      case WP_SCAN_MORE: return WP_READ_MORE;
      case WP_SCAN_BROKEN: return WP_READ_BROKEN;
      case WP_SCAN_DONE: return deliver(reader, message, error) ? WP_READ_MESSAGE : WP_READ_BROKEN;
      case WP_SCAN_PAYLOAD:
        reader->starved_bytes = scanner->payload_bytes - before;
        if (!divert_payload(reader, error)) return WP_READ_STARVED;
    }
  }
  return WP_READ_MORE;
}

void wp_reader_skip_payloads(wp_reader *reader) {
  release_payloads(reader);
  reader->skipped_payload = true;
}

static int find_payload(const wp_reader *reader, const void *data) {
  int found = reader->payload_count - 1;
  while (found >= 0 && reader->payloads[found].data != data) found--;
  return found;
}

void *wp_reader_handle(const wp_reader *reader, const void *data) {
  int found = find_payload(reader, data);
  return found < 0 ? NULL : reader->payloads[found].handle;
}

void *wp_reader_take(wp_reader *reader, const void *data) {
  void *handle = wp_reader_handle(reader, data);
  if (handle) reader->payloads[find_payload(reader, data)].handle = NULL;
  return handle;
}

struct iovec wp_reader_pending(const wp_reader *reader) {
  int64_t start = reader->start + (reader->delivered ? reader->scanner.offset : 0);
  if (start == reader->end) return (struct iovec){0};
  return (struct iovec){reader->buffer + start, (size_t)(reader->end - start)};
}
