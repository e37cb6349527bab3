#include "clients/c/outbox.h"

#include <errno.h>

#include "clients/c/request.h"

enum { PIECES_PER_WRITE = 64 };

void wp_outbox_init(wp_outbox *outbox) {
  wp_packer_init(&outbox->leaving);
  wp_packer_init(&outbox->waiting);
  outbox->sent = 0;
}

void wp_outbox_destroy(wp_outbox *outbox) {
  wp_packer_destroy(&outbox->leaving);
  wp_packer_destroy(&outbox->waiting);
  outbox->sent = 0;
}

bool wp_outbox_add(wp_outbox *outbox, const warpool_request *request, uint32_t id) {
  wp_packer *packer = &outbox->waiting;
  size_t first = packer->reference_count;
  wp_client_request_pack(request, id, packer);
  for (size_t i = first; i < packer->reference_count; i++) {
    packer->references[i].owner = (void *)(uintptr_t)id;  // NOLINT(performance-no-int-to-ptr): only a tag
  }
  return !packer->failed;
}

// The packer's own bytes are overwritten as soon as they have left, so only a tensor's pages can be lent.
static bool is_lent(const wp_packer *packer, const wp_splicer *splicer, struct iovec piece) {
  const bool is_own = (uintptr_t)piece.iov_base - (uintptr_t)packer->buffer < packer->used;
  return !is_own && wp_splicer_takes(splicer, piece.iov_len);
}

static ssize_t write_some(const wp_outbox *outbox, wp_transport *transport) {
  struct iovec pieces[PIECES_PER_WRITE];
  const int count = wp_packer_pieces(&outbox->leaving, outbox->sent, pieces, PIECES_PER_WRITE);
  int copied = 0;
  while (copied < count && !is_lent(&outbox->leaving, &transport->splicer, pieces[copied])) copied++;
  if (copied > 0) return wp_channel_write(&transport->channel, pieces, copied, transport->passed_fd);
  const ssize_t written = wp_splicer_write(&transport->splicer, transport->channel.fd, pieces[0]);
  return transport->splicer.is_on ? written : wp_channel_write(&transport->channel, pieces, count, -1);
}

bool wp_outbox_flush(wp_outbox *outbox, wp_transport *transport) {
  while (!wp_outbox_is_empty(outbox)) {
    if (outbox->leaving.used == 0) {
      wp_packer drained = outbox->leaving;
      outbox->leaving = outbox->waiting;
      outbox->waiting = drained;
    }
    ssize_t written = write_some(outbox, transport);
    if (written < 0) return errno == EAGAIN;
    transport->passed_fd = -1;
    outbox->sent += (size_t)written;
    if (outbox->sent == wp_packer_bytes(&outbox->leaving)) {
      wp_packer_clear(&outbox->leaving);
      outbox->sent = 0;
    }
  }
  return true;
}

// The daemon cannot answer a request that has not begun to leave, so `waiting` needs no search.
bool wp_outbox_borrows(const wp_outbox *outbox, uint32_t id) {
  size_t referenced = 0;
  for (size_t i = 0; i < outbox->leaving.reference_count; i++) {
    const wp_reference *reference = &outbox->leaving.references[i];
    referenced += reference->bytes;
    if ((uintptr_t)reference->owner == id && reference->offset + referenced > outbox->sent) return true;
  }
  return false;
}
