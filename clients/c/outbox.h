// Requests on their way into the socket.
#pragma once

#include "clients/c/transport.h"
#include "protocol/packer.h"

// New requests collect in `waiting` while `leaving` drains, so a backlog that never empties stays bounded.
typedef struct {
  wp_packer leaving, waiting;
  size_t sent;  // of `leaving`
} wp_outbox;

void wp_outbox_init(wp_outbox *outbox);

// Forgets what is unsent. The outbox is then as new.
void wp_outbox_destroy(wp_outbox *outbox);

// False if memory ran out, which spoils the requests that were waiting.
bool wp_outbox_add(wp_outbox *outbox, const warpool_request *request, uint32_t id);

// Writes what the socket takes. False if it will take no more, ever.
bool wp_outbox_flush(wp_outbox *outbox, wp_transport *transport);

static inline bool wp_outbox_is_empty(const wp_outbox *outbox) {
  return outbox->leaving.used == 0 && outbox->waiting.used == 0;
}

// Whether tensor data of this request, which lies in the caller's memory, is still to be sent.
bool wp_outbox_borrows(const wp_outbox *outbox, uint32_t id);
