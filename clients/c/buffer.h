// Memory for big tensors: segments that the daemon shares, which a client keeps for reuse, or else the heap.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

#include "clients/c/mapping.h"
#include "clients/c/warpool.h"

struct warpool_buffer {
  LIST_ENTRY(warpool_buffer) link;
  atomic_int holders;   // its client and one user, at most; a reply may be freed on any thread
  int64_t segment;      // 0 on the heap
  wp_mapping *mapping;  // of the segment
  bool in_reply;        // its user is a reply, which needs nothing more of the daemon
  int64_t bytes;
  char *data;
};

// Whether only its client holds it.
static inline bool wp_buffer_is_idle(const warpool_buffer *buffer) { return buffer->holders == 1; }

// Whether to reuse it. The bytes must fill half, or a small result would keep a big buffer alive.
static inline bool wp_buffer_suits(const warpool_buffer *buffer, int64_t bytes) {
  return wp_buffer_is_idle(buffer) && buffer->bytes >= bytes && buffer->bytes / 2 <= bytes;
}

// Both return NULL where there is none to be had. warpool_buffer_free gives one back.
warpool_buffer *wp_segment_lease(warpool_client *client, int64_t bytes);
warpool_buffer *wp_heap_buffer(int64_t bytes);

// A segment for one call's copy of its inputs. Nothing outlives the call there, so the last call's, which is
// in cache, serves even if it is far too big; but not for long, so that the daemon can take it back.
warpool_buffer *wp_segment_stage(warpool_client *client, int64_t bytes);

// Has a private daemon map the start of a file, for as long as the client lasts. Returns the segment, or 0.
int64_t wp_segment_of_file(warpool_client *client, int fd, int64_t bytes);

// For a buffer whose data the caller's own code will now use.
void wp_buffer_lend(warpool_buffer *buffer);

// The segment in which the daemon can read these bytes, or NULL. It can until wp_segments_unpin.
const warpool_buffer *wp_segment_holding(const warpool_client *client, const void *data, int64_t bytes);

// After a call: lets the daemon take back the segments that only replies hold.
void wp_segments_unpin(warpool_client *client);

// Leaves all but `kept` of the segments that replies hold to those replies alone, so that they no longer
// count against the daemon's limits, and gives up those that are no longer shared. Only between calls.
void wp_segments_disown(warpool_client *client, int kept);

// Makes room in the daemon by giving up every segment. Those in use carry on as ordinary memory. Only between
// calls. False if there were none.
bool wp_segments_yield(warpool_client *client);

// For a client that closes. Those in use stay mapped.
void wp_segments_abandon(warpool_client *client);
