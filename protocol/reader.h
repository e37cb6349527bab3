// Turns a byte stream into messages. It does no I/O: ask where bytes go, put them there, commit them.
// A payload (a big bin) goes straight into a buffer of its own, which the caller may keep.
#pragma once

#include <msgpack.h>
#include <sys/uio.h>

#include "protocol/scanner.h"

typedef struct wp_allocator wp_allocator;
struct wp_allocator {
  // Returns a handle and sets `data`, or returns NULL.
  void *(*allocate)(wp_allocator *allocator, int64_t bytes, void **data);
  void (*release)(wp_allocator *allocator, void *handle);
};

typedef struct {
  void *handle;  // NULL once taken
  char *data;    // NULL if it is being skipped
  int64_t bytes, filled;
  int bin;  // its place among the message's bins
} wp_payload;

typedef struct {
  wp_limits limits;
  wp_allocator *allocator;
  wp_scanner scanner;
  uint8_t *buffer;
  int64_t capacity, start, end;  // the current message begins at `start`
  int payload_count;
  wp_payload payloads[WP_MAX_PAYLOADS];
  int64_t starved_bytes;  // of a payload that has no buffer yet
  bool skipped_payload;   // the current message lacks its payloads: their bins are empty
  bool delivered;         // the current message has been handed out
  msgpack_zone *zone;
} wp_reader;

typedef enum {
  WP_READ_MORE,
  WP_READ_MESSAGE,
  WP_READ_STARVED,  // a payload found no memory: commit nothing, but ask again or skip the payloads
  WP_READ_BROKEN,
} wp_read_state;

// With a NULL allocator, payloads come from malloc and a handle is the data itself.
void wp_reader_init(wp_reader *reader, wp_limits limits, wp_allocator *allocator);
void wp_reader_destroy(wp_reader *reader);

// Where the next bytes go; empty if memory ran out. Ends the life of the last message.
struct iovec wp_reader_space(wp_reader *reader);
void wp_reader_commit(wp_reader *reader, size_t bytes);

// A message lives until the next call of this or wp_reader_space. A broken stream cannot be resumed.
wp_read_state wp_reader_next(wp_reader *reader, msgpack_object *message, wp_error *error);

// The bytes of the current message, less its payloads. Its texts and small bins point into them.
static inline struct iovec wp_reader_envelope(const wp_reader *reader) {
  return (struct iovec){reader->buffer + reader->start, (size_t)reader->scanner.offset};
}

// Drops the payloads of the unfinished message, those to come included.
void wp_reader_skip_payloads(wp_reader *reader);

// As wp_reader_take, but the reader keeps it.
void *wp_reader_handle(const wp_reader *reader, const void *data);

// Hands over the payload of the current message whose data is at `data`. NULL if that bin is a small one.
void *wp_reader_take(wp_reader *reader, const void *data);

// The bytes that have arrived of a message that is unfinished or broken, less its payloads.
struct iovec wp_reader_pending(const wp_reader *reader);
