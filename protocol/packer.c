#include "protocol/packer.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 4096, MOST_BYTES_PER_WRITE = 1 << 30, SHORT_COUNT = 15 };

// The first bytes of containers. A short one adds its count.
enum { SHORT_MAP = 0x80, SHORT_LIST = 0x90, LIST_32 = 0xdd, MAP_32 = 0xdf };

static bool grow(wp_packer *packer, size_t bytes) {
  size_t capacity = 2 * packer->capacity + bytes + FIRST_CAPACITY;
  char *grown = realloc(packer->buffer, capacity);
  if (!grown) {
    packer->failed = true;
    return false;
  }
  packer->buffer = grown;
  packer->capacity = capacity;
  return true;
}

static inline bool reserve(wp_packer *packer, size_t bytes) {
  return packer->capacity - packer->used >= bytes || grow(packer, bytes);
}

static inline int append(void *context, const char *bytes, size_t count) {
  wp_packer *packer = context;
  if (count == 0) return 0;
  if (!reserve(packer, count)) return -1;
  memcpy(packer->buffer + packer->used, bytes, count);
  packer->used += count;
  return 0;
}

void wp_pack_encoded(wp_packer *packer, const char *bytes, size_t count) { append(packer, bytes, count); }

// The length of the well-formed UTF-8 character at `text`, or 0.
static size_t character_bytes(const uint8_t *text, size_t available) {
  uint8_t lead = text[0];
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  size_t length = 2;
  if (lead >= 0xe0) length = lead >= 0xf0 ? 4 : 3;
  if (length > available) return 0;
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80) return 0;
  }
  bool overlong = (lead == 0xe0 && text[1] < 0xa0) || (lead == 0xf0 && text[1] < 0x90);
  bool unassigned = (lead == 0xed && text[1] > 0x9f) || (lead == 0xf4 && text[1] > 0x8f);
  return overlong || unassigned ? 0 : length;
}

static bool are_eight_ascii(const uint8_t *text) {
  uint64_t eight = 0;
  memcpy(&eight, text, sizeof eight);
  return (eight & 0x8080808080808080) == 0;
}

// Errors quote what a client sent, cut to length, and most decoders refuse a whole reply over one bad byte.
static void repair_utf8(uint8_t *text, size_t length) {
  size_t at = 0;
  while (at + 8 <= length && are_eight_ascii(text + at)) at += 8;
  while (at < length) {
    size_t step = character_bytes(text + at, length - at);
    if (step == 0) text[at++] = '?';
    at += step;
  }
}

static inline size_t append_string(wp_packer *packer, const char *text) {
  size_t length = strlen(text);
  msgpack_pack_str(&(msgpack_packer){packer, append}, length);
  append(packer, text, length);
  return length;
}

// Starts an entry of the open container, and returns the encoder for its value.
static inline msgpack_packer entry(wp_packer *packer, const char *key) {
  if (packer->depth > 0) packer->open[packer->depth - 1].count++;
  if (key) append_string(packer, key);
  return (msgpack_packer){packer, append};
}

// A container starts with a one-byte header, which `end` fills in, and widens if it must.
static void begin(wp_packer *packer, const char *key, bool is_map) {
  if (packer->failed) return;
  if (packer->depth == WP_MAX_DEPTH) {
    packer->failed = packer->too_deep = true;
    return;
  }
  entry(packer, key);
  packer->open[packer->depth++] = (wp_open_container){.offset = packer->used, .is_map = is_map};
  append(packer, "", 1);
}

static void widen_header(wp_packer *packer, wp_open_container container) {
  uint32_t count = htobe32(container.count);
  if (!reserve(packer, sizeof count)) return;
  char *body = packer->buffer + container.offset + 1;
  memmove(body + sizeof count, body, packer->used - container.offset - 1);
  body[-1] = (char)(container.is_map ? MAP_32 : LIST_32);
  memcpy(body, &count, sizeof count);
  packer->used += sizeof count;
  for (size_t i = packer->reference_count; i > 0 && packer->references[i - 1].offset > container.offset;
       i--) {
    packer->references[i - 1].offset += sizeof count;
  }
}

static void write_end(wp_writer *out) {
  wp_packer *packer = (wp_packer *)out;
  if (packer->failed) return;
  wp_open_container container = packer->open[--packer->depth];
  if (container.count > SHORT_COUNT) {
    widen_header(packer, container);
  } else {
    packer->buffer[container.offset] = (char)((container.is_map ? SHORT_MAP : SHORT_LIST) | container.count);
  }
}

static void write_map(wp_writer *out, const char *key) { begin((wp_packer *)out, key, true); }
static void write_list(wp_writer *out, const char *key) { begin((wp_packer *)out, key, false); }

static void write_integer(wp_writer *out, const char *key, int64_t value) {
  wp_packer *packer = (wp_packer *)out;
  msgpack_packer encoder = entry(packer, key);
  if (value >= 0 && value <= INT8_MAX) {  // most are, and such a number is its own encoding
    append(packer, &(char){(char)value}, 1);
  } else {
    msgpack_pack_int64(&encoder, value);
  }
}

static void write_unsigned(wp_writer *out, const char *key, uint64_t value) {
  msgpack_packer encoder = entry((wp_packer *)out, key);
  msgpack_pack_uint64(&encoder, value);
}

static void write_real(wp_writer *out, const char *key, double value) {
  msgpack_packer encoder = entry((wp_packer *)out, key);
  msgpack_pack_double(&encoder, value);
}

static void write_boolean(wp_writer *out, const char *key, bool value) {
  msgpack_packer encoder = entry((wp_packer *)out, key);
  if (value) {
    msgpack_pack_true(&encoder);
  } else {
    msgpack_pack_false(&encoder);
  }
}

static void write_text(wp_writer *out, const char *key, const char *value) {
  wp_packer *packer = (wp_packer *)out;
  entry(packer, key);
  size_t length = append_string(packer, value);
  if (!packer->failed) repair_utf8((uint8_t *)packer->buffer + packer->used - length, length);
}

void wp_pack_nil(wp_packer *packer, const char *key) {
  msgpack_packer encoder = entry(packer, key);
  msgpack_pack_nil(&encoder);
}

void wp_pack_object(wp_packer *packer, const char *key, const msgpack_object *value) {
  msgpack_packer encoder = entry(packer, key);
  msgpack_pack_object(&encoder, *value);
}

void wp_pack_encoded_value(wp_packer *packer, const char *key, const char *bytes, size_t count) {
  entry(packer, key);
  append(packer, bytes, count);
}

static bool add_reference(wp_packer *packer, wp_reference reference) {
  if (packer->reference_count == packer->reference_capacity) {
    size_t capacity = 2 * packer->reference_capacity + 4;
    wp_reference *grown = reallocarray(packer->references, capacity, sizeof *grown);
    if (!grown) {
      packer->failed = true;
      return false;
    }
    packer->references = grown;
    packer->reference_capacity = capacity;
  }
  packer->references[packer->reference_count++] = reference;
  packer->referenced_bytes += reference.bytes;
  return true;
}

bool wp_pack_bin(wp_packer *packer, const char *key, const void *data, size_t bytes, void *owner) {
  msgpack_packer encoder = entry(packer, key);
  msgpack_pack_bin(&encoder, bytes);
  if (bytes >= WP_PAYLOAD_BYTES)
    return add_reference(packer, (wp_reference){packer->used, data, bytes, owner});
  append(packer, data, bytes);
  return false;
}

void wp_packer_init(wp_packer *packer) {
  *packer = (wp_packer){.writer = {write_map, write_list, write_end, write_integer, write_real, write_boolean,
                                   write_text, write_unsigned}};
}

void wp_packer_destroy(wp_packer *packer) {
  free(packer->buffer);
  free(packer->references);
  wp_packer_init(packer);
}

void wp_packer_clear(wp_packer *packer) {
  packer->used = packer->reference_count = packer->referenced_bytes = 0;
  packer->depth = 0;
  packer->failed = packer->too_deep = false;
}

bool wp_packer_check(const wp_packer *packer, const char *what, wp_error *error) {
  if (packer->too_deep)
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s nests over %d levels deep", what, WP_MAX_DEPTH);
  return !packer->failed || wp_fail(error, WP_TOO_LARGE, "memory ran out while packing %s", what);
}

// Even pieces are stretches of the buffer, and odd ones the references between them.
static struct iovec piece_at(const wp_packer *packer, size_t piece) {
  size_t next = piece / 2;
  if (piece % 2) return (struct iovec){(void *)packer->references[next].data, packer->references[next].bytes};
  size_t from = next > 0 ? packer->references[next - 1].offset : 0;
  size_t to = next < packer->reference_count ? packer->references[next].offset : packer->used;
  return (struct iovec){packer->buffer + from, to - from};
}

int wp_packer_pieces(const wp_packer *packer, size_t sent, struct iovec *pieces, int capacity) {
  int count = 0;
  size_t room = packer->used > 0 ? MOST_BYTES_PER_WRITE : 0;
  for (size_t i = 0; i <= 2 * packer->reference_count && count < capacity && room > 0; i++) {
    struct iovec piece = piece_at(packer, i);
    if (sent >= piece.iov_len) {
      sent -= piece.iov_len;
      continue;
    }
    size_t length = piece.iov_len - sent < room ? piece.iov_len - sent : room;
    pieces[count++] = (struct iovec){(char *)piece.iov_base + sent, length};
    room -= length;
    sent = 0;
  }
  return count;
}
