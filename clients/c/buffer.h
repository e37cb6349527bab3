// Memory for a big tensor: on the heap, or a segment that the daemon shares.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

#include "clients/c/mapping.h"
#include "clients/c/warpool.h"

struct warpool_buffer {
  atomic_int holders;  // one user, and whatever keeps it for reuse; a reply may be freed on any thread
  int64_t bytes;
  char *data;
  // Only a segment has these.
  wp_mapping *mapping;
  int64_t segment;  // the daemon's number for it
  bool in_reply;    // its user is a reply, which needs nothing more of the daemon
  LIST_ENTRY(warpool_buffer) link;
};

// Each starts with one holder, and is NULL if memory ran out. The second takes the mapping.
warpool_buffer *wp_heap_buffer(int64_t bytes);
warpool_buffer *wp_mapped_buffer(wp_mapping *mapping, int64_t bytes);

// Ends the hold of whatever kept it for reuse. A user calls warpool_buffer_free.
void wp_buffer_drop_hold(warpool_buffer *buffer);

// For a buffer whose data the caller's own code will now use.
void wp_buffer_lend(warpool_buffer *buffer);

// Whether it is only kept for reuse.
static inline bool wp_buffer_is_idle(const warpool_buffer *buffer) { return buffer->holders == 1; }

// Whether to reuse it. The bytes must fill half, or a small result would keep a big buffer alive.
static inline bool wp_buffer_suits(const warpool_buffer *buffer, int64_t bytes) {
  return wp_buffer_is_idle(buffer) && buffer->bytes >= bytes && buffer->bytes / 2 <= bytes;
}
