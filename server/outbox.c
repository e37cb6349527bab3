#include "server/outbox.h"

#include <errno.h>
#include <unistd.h>

#include "emulator/base/numbers.h"
#include "server/budget.h"

enum { MOST_PIECES = 64, KEPT_CAPACITY = 128 << 10, TURN_BYTES = 1 << 20, FIRST_PROBE_MS = 25 };

// A list of four, and the reply's type, in their longest encodings; and the bytes that they usually take.
static const char long_start[] = {'\xdd', 0, 0, 0, 4, '\xcf', 0, 0, 0, 0, 0, 0, 0, 1};
enum { USUAL_START_BYTES = 2 };

static void empty(wp_packer *packer) {
  for (size_t i = 0; i < packer->reference_count; i++) wp_buffer_release(packer->references[i].owner);
  wp_packer_clear(packer);
  if (packer->capacity > KEPT_CAPACITY) wp_packer_destroy(packer);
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

static void send_start(wp_outbox *outbox, size_t bytes) {
  wp_pack_encoded(&outbox->sending, long_start + outbox->probes, bytes);
  outbox->probes += bytes;
}

// False if there is nothing more to send.
static bool take_next_batch(wp_outbox *outbox) {
  empty(&outbox->sending);
  outbox->sent = 0;
  if (outbox->replies.used == 0) return false;
  if (outbox->probes > 0 && outbox->probes < sizeof long_start) {
    send_start(outbox, sizeof long_start - outbox->probes);
    return true;
  }
  wp_packer spare = outbox->sending;
  outbox->sending = outbox->replies;
  outbox->replies = spare;
  outbox->sent = outbox->probes > 0 ? USUAL_START_BYTES : 0;
  outbox->probes = 0;
  return true;
}

bool wp_outbox_flush(wp_outbox *outbox, wp_channel *channel) {
  if (outbox->replies.failed || outbox->sending.failed) return false;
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

void wp_outbox_probe(wp_outbox *outbox, int64_t now_ms) {
  if (outbox->probes == sizeof long_start || wp_outbox_bytes(outbox) > 0) return;
  if (outbox->probes > 0 && now_ms < outbox->probe_ms) return;
  outbox->probe_ms = now_ms + (FIRST_PROBE_MS << outbox->probes);
  send_start(outbox, 1);
}

// Pages that a large buffer has not reached take no memory.
static int64_t held_by(const wp_packer *packer) {
  return wp_max((int64_t)packer->used, wp_min((int64_t)packer->capacity, KEPT_CAPACITY));
}

int64_t wp_outbox_memory(const wp_outbox *outbox) {
  return held_by(&outbox->replies) + held_by(&outbox->sending);
}
