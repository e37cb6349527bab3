// Finds where a message ends, and checks what it declares before anything is allocated for it.
#pragma once

#include <stddef.h>

#include "emulator/base/error.h"
#include "protocol/limits.h"

// Zeroed, it is at the start of a message.
typedef struct {
  int64_t offset;  // envelope bytes accounted for; may lie beyond those that have arrived
  int64_t items;
  int64_t payload_bytes;
  int payload_count;
  int bin_count;    // payloads included
  int count_bytes;  // of the length in the last payload's header
  int depth;
  int64_t unread[WP_MAX_DEPTH];  // items that each open map or list still expects
} wp_scanner;

typedef enum {
  WP_SCAN_MORE,
  WP_SCAN_PAYLOAD,  // a payload's header ends at `offset`: take its bytes out of the stream, then go on
  WP_SCAN_DONE,     // the message ends at `offset`
  WP_SCAN_BROKEN,
} wp_scan_state;

// `bytes` is the message so far, from its first byte. Each call resumes where the last one stopped.
wp_scan_state wp_scan(wp_scanner *scanner, const wp_limits *limits, const uint8_t *bytes, int64_t available,
                      wp_error *error);
