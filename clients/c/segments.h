// The memory that a client shares with its daemon, and keeps for reuse.
#pragma once

#include "clients/c/buffer.h"
#include "clients/c/exchange.h"

// The owner sets the first two, and zeroes the rest.
typedef struct {
  wp_exchange *exchange;
  int64_t least_bytes;  // of tensors that are worth sharing; INT64_MAX where none can be
  LIST_HEAD(, warpool_buffer) buffers;
  warpool_buffer *stage;    // the one of them that inputs were last copied to, or NULL
  int64_t stage_filled_ns;  // when they last filled half of it
} wp_segments;

// NULL where there is none to be had. warpool_buffer_free gives it back.
warpool_buffer *wp_segment_lease(wp_segments *segments, int64_t bytes);

// The same, for one call's copy of its inputs. Nothing outlives the call there, so the last call's, which is
// in cache, serves even if it is far too big; but not for long, so that the daemon can take it back.
warpool_buffer *wp_segment_stage(wp_segments *segments, int64_t bytes);

// Has a private daemon map the start of a file, for as long as the client lasts. Returns the segment, or 0.
int64_t wp_segment_of_file(wp_segments *segments, int fd, int64_t bytes);

// The segment in which the daemon can read these bytes, or NULL. It can until wp_segments_unpin.
const warpool_buffer *wp_segment_holding(const wp_segments *segments, const void *data, int64_t bytes);

// After a call: lets the daemon take back the segments that only replies hold.
void wp_segments_unpin(wp_segments *segments);

// Leaves all but `kept` of the segments that replies hold to those replies alone, so that they no longer
// count against the daemon's limits, and gives up those that are no longer shared. Only between calls.
void wp_segments_disown(wp_segments *segments, int kept);

// Makes room in the daemon by giving up every segment. Those in use carry on as ordinary memory. Only between
// calls. False if there were none.
bool wp_segments_yield(wp_segments *segments);

// For a client that closes. Those in use stay mapped.
void wp_segments_abandon(wp_segments *segments);
