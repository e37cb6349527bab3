#include "server/outbox.h"

#include "server/pool.h"

enum { MOST_PIECES = 64, KEPT_CAPACITY = 1 << 20 };

static void empty(wp_packer *packer) {
  for (size_t i = 0; i < packer->reference_count; i++) wp_buffer_release(packer->references[i].owner);
  (packer->capacity > KEPT_CAPACITY ? wp_packer_destroy : wp_packer_clear)(packer);
}

void wp_outbox_init(wp_outbox *outbox, uv_stream_t *stream,
                    void (*on_written)(wp_outbox *outbox, int status)) {
  *outbox = (wp_outbox){.stream = stream, .on_written = on_written, .request.data = outbox};
  wp_packer_init(&outbox->replies);
  wp_packer_init(&outbox->sending);
}

void wp_outbox_destroy(wp_outbox *outbox) {
  empty(&outbox->replies);
  empty(&outbox->sending);
  wp_packer_destroy(&outbox->replies);
  wp_packer_destroy(&outbox->sending);
}

static void on_write(uv_write_t *request, int status) {
  wp_outbox *outbox = request->data;
  outbox->waiting = false;
  outbox->on_written(outbox, status);
}

static unsigned next_buffers(const wp_outbox *outbox, uv_buf_t *buffers, size_t *bytes) {
  struct iovec pieces[MOST_PIECES];
  int count = wp_packer_pieces(&outbox->sending, outbox->sent, pieces, MOST_PIECES);
  *bytes = 0;
  for (int i = 0; i < count; i++) {
    buffers[i] = (uv_buf_t){.base = pieces[i].iov_base, .len = pieces[i].iov_len};
    *bytes += pieces[i].iov_len;
  }
  return (unsigned)count;
}

static int write_some(wp_outbox *outbox) {
  uv_buf_t buffers[MOST_PIECES];
  size_t bytes = 0;
  unsigned count = next_buffers(outbox, buffers, &bytes);
  int written = uv_try_write(outbox->stream, buffers, count);
  if (written < 0 && written != UV_EAGAIN) return written;
  if (written > 0) outbox->sent += (size_t)written;
  if (written > 0 && (size_t)written == bytes) return 0;

  count = next_buffers(outbox, buffers, &bytes);
  int status = uv_write(&outbox->request, outbox->stream, buffers, count, on_write);
  outbox->waiting = status == 0;
  outbox->sent += bytes;
  return status;
}

int wp_outbox_flush(wp_outbox *outbox) {
  int status = 0;
  while (status == 0 && !outbox->waiting) {
    if (outbox->sent == wp_packer_bytes(&outbox->sending)) {
      empty(&outbox->sending);
      outbox->sent = 0;
      if (outbox->replies.failed) return UV_ENOMEM;
      if (outbox->replies.used == 0) break;
      wp_packer spare = outbox->sending;
      outbox->sending = outbox->replies;
      outbox->replies = spare;
    }
    status = write_some(outbox);
  }
  return status;
}
