#include "server/outbox.h"

#include <errno.h>
#include <unistd.h>

#include "server/pool.h"

enum { MOST_PIECES = 64, KEPT_CAPACITY = 128 << 10, TURN_BYTES = 1 << 20, REPLY_START = 0x94 };

static void empty(wp_packer *packer) {
  for (size_t i = 0; i < packer->reference_count; i++) wp_buffer_release(packer->references[i].owner);
  (packer->capacity > KEPT_CAPACITY ? wp_packer_destroy : wp_packer_clear)(packer);
}

static void drop_descriptor(wp_outbox *outbox) {
  if (outbox->passed_fd >= 0) close(outbox->passed_fd);
  outbox->passed_fd = -1;
}

void wp_outbox_init(wp_outbox *outbox) {
  *outbox = (wp_outbox){.passed_fd = -1};
  wp_packer_init(&outbox->replies);
  wp_packer_init(&outbox->sending);
}

void wp_outbox_destroy(wp_outbox *outbox) {
  empty(&outbox->replies);
  empty(&outbox->sending);
  wp_packer_destroy(&outbox->replies);
  wp_packer_destroy(&outbox->sending);
  drop_descriptor(outbox);
}

// False if there is nothing more to send.
static bool take_next_batch(wp_outbox *outbox) {
  empty(&outbox->sending);
  outbox->sent = 0;
  if (outbox->replies.used == 0) return false;
  wp_packer spare = outbox->sending;
  outbox->sending = outbox->replies;
  outbox->replies = spare;
  outbox->sent = outbox->sent_early;
  outbox->sent_early = 0;
  return true;
}

bool wp_outbox_flush(wp_outbox *outbox, wp_channel *channel) {
  errno = ENOMEM;
  if (outbox->replies.failed) return false;
  for (ssize_t turn = 0; outbox->sent < wp_packer_bytes(&outbox->sending) || take_next_batch(outbox);) {
    if (turn >= TURN_BYTES) break;
    struct iovec pieces[MOST_PIECES];
    int count = wp_packer_pieces(&outbox->sending, outbox->sent, pieces, MOST_PIECES);
    ssize_t written = wp_channel_write(channel, pieces, count, outbox->passed_fd);
    if (written < 0) return errno == EAGAIN;
    drop_descriptor(outbox);
    outbox->sent += (size_t)written;
    turn += written;
  }
  return true;
}

void wp_outbox_probe(wp_outbox *outbox, wp_channel *channel) {
  if (outbox->sent_early || wp_outbox_bytes(outbox) > 0) return;
  outbox->sent_early = wp_channel_write(channel, &(struct iovec){&(uint8_t){REPLY_START}, 1}, 1, -1) == 1;
}
