// The word with which a client lets the daemon take a segment back. Both ends change it atomically, so an
// idle client needs no thread, and a busy one never loses a segment that it is about to name.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

// The last bytes of a leased segment.
typedef _Atomic uint32_t wp_lease;

enum {
  WP_LEASE_LIVE = 1,    // the daemon has the segment; it clears the whole word when it lets go
  WP_LEASE_PINNED = 2,  // it must not let go
  WP_LEASE_HELD = 4,    // it must not erase the contents
  WP_LEASE_RECENT = 8,  // pinned since the daemon last looked
  WP_LEASE_IN_USE = WP_LEASE_PINNED | WP_LEASE_HELD | WP_LEASE_RECENT,
};
