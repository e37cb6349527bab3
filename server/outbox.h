// A connection's unsent replies. They gather in one packer while the other is being written.
#pragma once

#include "protocol/channel.h"
#include "protocol/packer.h"

typedef struct {
  wp_packer replies;  // each of its references owns one reference to a wp_buffer
  wp_packer sending;
  size_t sent;
  size_t probes;     // bytes of the next reply's start that have gone ahead of it
  int64_t probe_ms;  // when the next may go
  int passed_fd;     // goes with the next bytes and is then closed; or -1
} wp_outbox;

void wp_outbox_init(wp_outbox *outbox);
void wp_outbox_destroy(wp_outbox *outbox);

// Writes what the channel takes now, up to a turn's worth. False if the channel is lost, or memory ran out.
bool wp_outbox_flush(wp_outbox *outbox, wp_channel *channel);

// At growing intervals, queues one more of the bytes that every reply starts with. A TCP peer that has closed
// answers with a reset, and one that has only stopped sending does not. It takes a few to get that reset
// back through a proxy.
void wp_outbox_probe(wp_outbox *outbox, int64_t now_ms);

// Unsent bytes, tensors included.
static inline int64_t wp_outbox_bytes(const wp_outbox *outbox) {
  return (int64_t)(wp_packer_bytes(&outbox->replies) + wp_packer_bytes(&outbox->sending) - outbox->sent);
}

// The memory that it holds beside tensors.
int64_t wp_outbox_memory(const wp_outbox *outbox);
