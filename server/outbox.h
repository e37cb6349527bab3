// A connection's unsent replies. They gather in one packer while the other is being written.
#pragma once

#include <uv.h>

#include "protocol/packer.h"

typedef struct wp_outbox wp_outbox;
struct wp_outbox {
  uv_stream_t *stream;
  void (*on_written)(wp_outbox *outbox, int status);  // a write that had to wait has ended
  wp_packer replies;  // each of its references owns one reference to a wp_buffer
  wp_packer sending;
  size_t sent;
  bool waiting;
  uv_write_t request;
};

void wp_outbox_init(wp_outbox *outbox, uv_stream_t *stream,
                    void (*on_written)(wp_outbox *outbox, int status));

// Only once the stream has closed.
void wp_outbox_destroy(wp_outbox *outbox);

// Writes what the socket takes now, and queues the rest. Returns 0 or a libuv error.
int wp_outbox_flush(wp_outbox *outbox);

// The bytes that it holds on to.
static inline int64_t wp_outbox_bytes(const wp_outbox *outbox) {
  return (int64_t)(wp_packer_bytes(&outbox->replies) + wp_packer_bytes(&outbox->sending));
}
