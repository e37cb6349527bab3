#include "clients/c/send_queue.h"

#include <errno.h>

#include "clients/c/request.h"

enum { PIECES_PER_WRITE = 64 };

void wp_send_queue_init(wp_send_queue *queue) {
  wp_packer_init(&queue->leaving);
  wp_packer_init(&queue->waiting);
  queue->sent = 0;
}

void wp_send_queue_destroy(wp_send_queue *queue) {
  wp_packer_destroy(&queue->leaving);
  wp_packer_destroy(&queue->waiting);
  queue->sent = 0;
}

bool wp_send_queue_add(wp_send_queue *queue, const warpool_request *request, uint32_t id) {
  wp_packer *packer = &queue->waiting;
  size_t first = packer->reference_count;
  wp_client_request_pack(request, id, packer);
  for (size_t i = first; i < packer->reference_count; i++) {
    packer->references[i].owner = (void *)(uintptr_t)id;  // NOLINT(performance-no-int-to-ptr): only a tag
  }
  return !packer->failed;
}

// The packer's own bytes are overwritten as soon as they have left, so only a tensor's pages can be lent.
static bool is_lendable(const wp_packer *packer, const wp_splicer *splicer, struct iovec piece) {
  const bool is_own = (uintptr_t)piece.iov_base - (uintptr_t)packer->buffer < packer->used;
  return !is_own && wp_splicer_takes(splicer, piece.iov_len);
}

static ssize_t write_some(const wp_send_queue *queue, wp_transport *transport) {
  struct iovec pieces[PIECES_PER_WRITE];
  const int count = wp_packer_pieces(&queue->leaving, queue->sent, pieces, PIECES_PER_WRITE);
  int copied = 0;
  while (copied < count && !is_lendable(&queue->leaving, &transport->splicer, pieces[copied])) copied++;
  if (copied > 0) return wp_channel_write(&transport->channel, pieces, copied, transport->passed_fd);
  const ssize_t written = wp_splicer_write(&transport->splicer, transport->channel.fd, pieces[0]);
  // A splicer that has failed is off, and has written nothing.
  return transport->splicer.is_on ? written : wp_channel_write(&transport->channel, pieces, count, -1);
}

bool wp_send_queue_flush(wp_send_queue *queue, wp_transport *transport) {
  while (!wp_send_queue_is_empty(queue)) {
    if (queue->leaving.used == 0) {
      wp_packer drained = queue->leaving;
      queue->leaving = queue->waiting;
      queue->waiting = drained;
    }
    ssize_t written = write_some(queue, transport);
    if (written < 0) return errno == EAGAIN;
    transport->passed_fd = -1;
    queue->sent += (size_t)written;
    if (queue->sent == wp_packer_bytes(&queue->leaving)) {
      wp_packer_clear(&queue->leaving);
      queue->sent = 0;
    }
  }
  return true;
}

// The daemon cannot answer a request that has not begun to leave, so `waiting` needs no search.
bool wp_send_queue_borrows(const wp_send_queue *queue, uint32_t id) {
  size_t referenced = 0;
  for (size_t i = 0; i < queue->leaving.reference_count; i++) {
    const wp_reference *reference = &queue->leaving.references[i];
    referenced += reference->bytes;
    if ((uintptr_t)reference->owner == id && reference->offset + referenced > queue->sent) return true;
  }
  return false;
}
