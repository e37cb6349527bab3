// What one message may hold.
#pragma once

#include <stdint.h>

enum {
  WP_PROTOCOL_VERSION = 1,
  WP_MAX_DEPTH = 16,             // of maps and lists
  WP_PAYLOAD_BYTES = 16 << 10,   // a bin of this size or more is a payload: it has a buffer of its own
  WP_MAX_PAYLOADS = 128,         // every output of the longest chain
  WP_MAX_CHUNK_BYTES = 8 << 20,  // of an upload
  WP_MAX_LOCATE = 4096,          // elements whose owner one `plan` may ask for
};

// MessagePack's own limit on one bin.
#define WP_MAX_INLINE_BYTES INT64_C(0xffffffff)

// Ends an error about a str that may be tensor data. Packers for MessagePack's old specification write those.
#define WP_STR_ADVICE ", and tensor data must be a bin (in Python's msgpack, bytes with use_bin_type=True)"

typedef struct {
  int64_t envelope_bytes;  // everything but the payloads
  int64_t items;           // values of any kind, map keys included
  int64_t payload_bytes;   // of all payloads together
} wp_limits;

// A chain's inputs can take half of the envelope, if each is just short of a payload.
static const wp_limits wp_request_limits = {2 << 20, 1 << 16, INT64_C(16) << 30};
static const wp_limits wp_reply_limits = {64 << 20, 1 << 23, INT64_C(16) << 30};
