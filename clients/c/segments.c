#include "clients/c/segments.h"

#include <unistd.h>

#include "emulator/base/task.h"

enum { STAGE_GRACE_NS = 500 * 1000 * 1000 };

static void return_segment(wp_segments *segments, int64_t segment) {
  wp_exchange_ask(segments->exchange, "free", json_pack("{sI}", "segment", (json_int_t)segment), NULL, NULL);
}

// `kind` is the flag to set. Returns 0 if it is refused.
static int64_t ask_for_segment(wp_segments *segments, int64_t bytes, const char *kind) {
  warpool_reply *reply = NULL;
  wp_exchange_ask(segments->exchange, "segment", json_pack("{sI sb}", "bytes", (json_int_t)bytes, kind, true),
                  &reply, NULL);
  int64_t segment = reply ? warpool_reply_integer(reply, "segment", 0) : 0;
  warpool_reply_free(reply);
  return segment;
}

int64_t wp_segment_of_file(wp_segments *segments, int fd, int64_t bytes) {
  if (!segments->exchange->transport.daemon) return 0;
  segments->exchange->transport.passed_fd = fd;
  int64_t segment = ask_for_segment(segments, bytes, "file");
  segments->exchange->transport.passed_fd = -1;
  return segment;
}

static warpool_buffer *add_segment(wp_segments *segments, int64_t bytes) {
  int64_t segment = ask_for_segment(segments, wp_mapping_segment_bytes(bytes), "leased");
  if (!segment) return NULL;
  int fd = segments->exchange->transport.received_fd;
  segments->exchange->transport.received_fd = -1;
  wp_mapping *mapping = wp_mapping_open(fd, bytes);
  if (fd >= 0) close(fd);
  warpool_buffer *buffer = mapping ? wp_mapped_buffer(mapping, bytes) : NULL;
  if (!buffer) {
    return_segment(segments, segment);
    return NULL;
  }
  buffer->segment = segment;
  LIST_INSERT_HEAD(&segments->buffers, buffer, link);
  return buffer;
}

static void give_up(wp_segments *segments, warpool_buffer *buffer) {
  LIST_REMOVE(buffer, link);
  if (segments->stage == buffer) segments->stage = NULL;
  if (wp_mapping_pin(buffer->mapping)) return_segment(segments, buffer->segment);
  wp_buffer_drop_hold(buffer);
}

void wp_segments_disown(wp_segments *segments, int kept) {
  int held = 0;
  for (warpool_buffer *buffer = LIST_FIRST(&segments->buffers), *next; buffer; buffer = next) {
    next = LIST_NEXT(buffer, link);
    const bool is_result = buffer->in_reply && !wp_buffer_is_idle(buffer);
    if (!wp_mapping_is_shared(buffer->mapping) || (is_result && ++held > kept)) give_up(segments, buffer);
  }
}

bool wp_segments_yield(wp_segments *segments) {
  const bool any = !LIST_EMPTY(&segments->buffers);
  for (warpool_buffer *buffer = LIST_FIRST(&segments->buffers), *next; buffer; buffer = next) {
    next = LIST_NEXT(buffer, link);
    give_up(segments, buffer);
  }
  return any;
}

// Returns the idle segments of `least` to `most` bytes to the daemon.
static void trim_between(wp_segments *segments, int64_t least, int64_t most) {
  for (warpool_buffer *buffer = LIST_FIRST(&segments->buffers), *next; buffer; buffer = next) {
    next = LIST_NEXT(buffer, link);
    if (wp_buffer_is_idle(buffer) && buffer->bytes >= least && buffer->bytes <= most)
      give_up(segments, buffer);
  }
}

static warpool_buffer *tightest_idle(const wp_segments *segments, int64_t bytes) {
  warpool_buffer *best = NULL;
  warpool_buffer *buffer = NULL;
  LIST_FOREACH(buffer, &segments->buffers, link) {
    if (!wp_buffer_suits(buffer, bytes) || !wp_mapping_is_shared(buffer->mapping)) continue;
    if (!best || buffer->bytes < best->bytes) best = buffer;
  }
  return best;
}

// False if a fork or the daemon has ended the sharing.
static bool pin_shared(const warpool_buffer *buffer) {
  return wp_mapping_is_shared(buffer->mapping) && wp_mapping_pin(buffer->mapping);
}

warpool_buffer *wp_segment_lease(wp_segments *segments, int64_t bytes) {
  warpool_buffer *best = tightest_idle(segments, bytes);
  if (!best || !pin_shared(best)) {
    // The new one stands in for these. Smaller ones serve sizes that it is too big for.
    trim_between(segments, bytes - bytes / 4, bytes);
    best = add_segment(segments, bytes);
  }
  if (!best) return NULL;
  best->holders++;
  best->in_reply = false;
  return best;
}

warpool_buffer *wp_segment_stage(wp_segments *segments, int64_t bytes) {
  if (bytes < segments->least_bytes) return NULL;
  const int64_t now = wp_now_ns();
  warpool_buffer *buffer = segments->stage;
  const bool has_room = buffer && wp_buffer_is_idle(buffer) && !buffer->in_reply && buffer->bytes >= bytes;
  if (has_room && now - segments->stage_filled_ns < STAGE_GRACE_NS && pin_shared(buffer)) {
    if (wp_buffer_suits(buffer, bytes)) segments->stage_filled_ns = now;
    buffer->holders++;
    return buffer;
  }
  segments->stage_filled_ns = now;
  segments->stage = wp_segment_lease(segments, bytes);
  return segments->stage;
}

const warpool_buffer *wp_segment_holding(const wp_segments *segments, const void *data, int64_t bytes) {
  warpool_buffer *buffer = NULL;
  LIST_FOREACH(buffer, &segments->buffers, link) {
    uintptr_t offset = (uintptr_t)data - (uintptr_t)buffer->data;
    if (bytes <= buffer->bytes && offset <= (uintptr_t)(buffer->bytes - bytes))
      return offset % WP_TENSOR_ALIGNMENT == 0 && pin_shared(buffer) ? buffer : NULL;
  }
  return NULL;
}

void wp_segments_unpin(wp_segments *segments) {
  warpool_buffer *buffer = NULL;
  LIST_FOREACH(buffer, &segments->buffers, link) {
    if (buffer->in_reply) wp_mapping_unpin(buffer->mapping);
  }
}

void wp_segments_abandon(wp_segments *segments) {
  for (warpool_buffer *buffer = LIST_FIRST(&segments->buffers), *next; buffer; buffer = next) {
    next = LIST_NEXT(buffer, link);
    wp_buffer_drop_hold(buffer);
  }
}
