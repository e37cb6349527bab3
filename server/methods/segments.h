// Memory that a connection shares with its client. The client can change it at any moment, so nothing that
// the daemon reads from it may steer an address.
#pragma once

#include "server/methods/handler.h"

wp_handler wp_method_segment;

typedef struct {
  int64_t segment, offset;
} wp_segment_place;

bool wp_place_decode(const msgpack_object *into, wp_segment_place *place, wp_error *error);

// Views of tensors that follow each other from `place` on, each aligned. On failure some may have been set.
bool wp_place_tensors(wp_connection *connection, wp_segment_place place, const wp_tensor_type *types,
                      int count, wp_buffer **views, wp_error *error);

// Adds `segment` and `offset` to the map that is open.
void wp_place_write(int64_t segment, const wp_buffer *view, wp_writer *out);
