// A wp_writer that makes MessagePack. It can hold many messages, to be sent in one write.
#pragma once

#include <msgpack.h>
#include <sys/uio.h>

#include "emulator/base/error.h"
#include "emulator/base/writer.h"
#include "protocol/limits.h"

// Bytes that belong in the stream at `offset` of the buffer, but stay where they are.
typedef struct {
  size_t offset;
  const void *data;
  size_t bytes;
  void *owner;  // for the caller to release once they are sent
} wp_reference;

typedef struct {
  size_t offset;
  uint32_t count;
  bool is_map;
} wp_open_container;

typedef struct {
  wp_writer writer;
  char *buffer;  // the whole stream, if there are no references
  size_t used, capacity;
  wp_reference *references;
  size_t reference_count, reference_capacity, referenced_bytes;
  int depth;
  wp_open_container open[WP_MAX_DEPTH];
  bool failed;  // memory ran out or nesting went too deep: the contents are useless until cleared
  bool too_deep;
} wp_packer;

void wp_packer_init(wp_packer *packer);
void wp_packer_destroy(wp_packer *packer);
void wp_packer_clear(wp_packer *packer);  // keeps its memory

// False if the packer has failed, with the cause. `what` names its contents.
bool wp_packer_check(const wp_packer *packer, const char *what, wp_error *error);

// As in wp_writer, `key` is NULL outside a map. The writer's texts have invalid UTF-8 replaced by '?'.
void wp_pack_nil(wp_packer *packer, const char *key);
void wp_pack_object(wp_packer *packer, const char *key, const msgpack_object *value);
void wp_pack_encoded_value(wp_packer *packer, const char *key, const char *bytes, size_t count);

// At most WP_MAX_INLINE_BYTES. A small bin is copied. A payload becomes a reference, and the result is true.
bool wp_pack_bin(wp_packer *packer, const char *key, const void *data, size_t bytes, void *owner);

// Bytes that are MessagePack already, between messages.
void wp_pack_encoded(wp_packer *packer, const char *bytes, size_t count);

static inline size_t wp_packer_bytes(const wp_packer *packer) {
  return packer->used + packer->referenced_bytes;
}

// The next pieces of the stream after its first `sent` bytes, for writev. They add up to 1 GiB at most.
int wp_packer_pieces(const wp_packer *packer, size_t sent, struct iovec *pieces, int capacity);
