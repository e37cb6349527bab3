// Requests on their way into the socket.
#pragma once

#include "clients/c/transport.h"
#include "protocol/packer.h"

// New requests collect in `waiting` while `leaving` drains, so a backlog that never empties stays bounded.
typedef struct {
  wp_packer leaving, waiting;
  size_t sent;  // of `leaving`
} wp_send_queue;

void wp_send_queue_init(wp_send_queue *queue);

// Forgets what is unsent. The queue is then as new.
void wp_send_queue_destroy(wp_send_queue *queue);

// False if memory ran out, which spoils the requests that were waiting.
bool wp_send_queue_add(wp_send_queue *queue, const warpool_request *request, uint32_t id);

// Writes what the socket takes. False if it will take no more, ever.
bool wp_send_queue_flush(wp_send_queue *queue, wp_transport *transport);

static inline bool wp_send_queue_is_empty(const wp_send_queue *queue) {
  return queue->leaving.used == 0 && queue->waiting.used == 0;
}

// Whether tensor data of this request, which lies in the caller's memory, is still to be sent.
bool wp_send_queue_borrows(const wp_send_queue *queue, uint32_t id);
