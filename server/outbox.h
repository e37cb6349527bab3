// A connection's unsent replies. They gather in one packer while the other is being written.
#pragma once

#include "protocol/channel.h"
#include "protocol/packer.h"

typedef struct {
  wp_packer replies;  // each of its references owns one reference to a wp_buffer
  wp_packer sending;
  size_t sent;
  size_t sent_early;  // of the next reply
  int passed_fd;      // goes with the next bytes and is then closed; or -1
} wp_outbox;

void wp_outbox_init(wp_outbox *outbox);
void wp_outbox_destroy(wp_outbox *outbox);

// Writes what the channel takes now, up to a turn's worth. False, with errno, if the channel is lost.
bool wp_outbox_flush(wp_outbox *outbox, wp_channel *channel);

// Sends the byte that every reply starts with, ahead of the next. A TCP peer that has closed answers with a
// reset, and one that has only stopped sending does not.
void wp_outbox_probe(wp_outbox *outbox, wp_channel *channel);

// Unsent bytes, tensors included.
static inline int64_t wp_outbox_bytes(const wp_outbox *outbox) {
  return (int64_t)(wp_packer_bytes(&outbox->replies) + wp_packer_bytes(&outbox->sending) - outbox->sent);
}

// The memory that it holds beside tensors.
static inline int64_t wp_outbox_capacity(const wp_outbox *outbox) {
  return (int64_t)(outbox->replies.capacity + outbox->sending.capacity);
}
