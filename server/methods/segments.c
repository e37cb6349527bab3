#include "server/methods/segments.h"

#include <unistd.h>

#include "protocol/lease.h"
#include "server/leases.h"

// A file serves one request, so that no later one takes it for its own. Hence that one cannot wait for room.
static wp_buffer *map_received_file(wp_connection *connection, int64_t bytes, wp_error *error) {
  wp_buffer *segment = wp_buffer_map_file(&connection->account, bytes, connection->received_fd, error);
  if (connection->received_fd >= 0) close(connection->received_fd);
  connection->received_fd = -1;
  if (!segment && error->code == WP_OVERLOADED) error->code = WP_TOO_LARGE;
  return segment;
}

bool wp_method_segment(wp_connection *connection, const wp_request *request, wp_error *error) {
  enum { BYTES, LEASED, IS_FILE };
  static const char *const keys[] = {"bytes", "leased", "file"};
  const msgpack_object *values[WP_COUNT(keys)];
  int64_t bytes = 0;
  bool leased = false;
  bool is_file = false;
  if (!wp_map_split(request->params, "segment", WP_NAMES(keys), values, error) ||
      !wp_value_integer(values[BYTES], "bytes", &bytes, error) ||
      !wp_optional_flag(values[LEASED], "leased", &leased, error) ||
      !wp_optional_flag(values[IS_FILE], "file", &is_file, error) ||
      !wp_check_range("bytes", bytes, 1, WP_MAX_TENSOR_BYTES, WP_INVALID_ARGUMENT, error)) {
    return false;
  }
  if (connection->scheme != WP_UNIX)
    return wp_fail(error, WP_INVALID_ARGUMENT, "segments need a Unix socket");
  if (is_file && !wp_connection_takes_files(connection))
    return wp_fail(error, WP_INVALID_ARGUMENT, "file is true, but a daemon that listens takes no files");
  if (is_file && leased) return wp_fail(error, WP_INVALID_ARGUMENT, "file is true, so leased must be false");
  if (leased && bytes % (int64_t)sizeof(wp_lease)) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "bytes is %ld; for a leased segment it must be a multiple of %zu", bytes,
                   sizeof(wp_lease));
  }
  wp_leases_make_room(connection, bytes);
  if (connection->segments.count == WP_MAX_SEGMENTS) {
    return wp_fail(error, WP_TOO_LARGE, "this connection has %d segments, which is the limit; free one",
                   WP_MAX_SEGMENTS);
  }
  if (!wp_store_reserve(&connection->segments, 1, error)) return false;
  wp_buffer *segment =
      is_file ? map_received_file(connection, bytes, error)
              : wp_buffer_share(&connection->account, bytes, &connection->outbox.passed_fd, error);
  if (!segment) return false;
  wp_resident *stored = wp_store_add(&connection->segments, ++connection->server->last_id, segment);
  if (leased) wp_lease_begin(connection, stored);
  wp_buffer_release(segment);
  wp_writer *out = wp_result_begin(connection, request->msgid);
  out->integer(out, "segment", connection->server->last_id);
  out->integer(out, "bytes", bytes);
  wp_result_end(connection);
  return true;
}

bool wp_place_decode(const msgpack_object *into, wp_segment_place *place, wp_error *error) {
  enum { SEGMENT, OFFSET };
  static const char *const keys[] = {"segment", "offset"};
  const msgpack_object *values[WP_COUNT(keys)];
  *place = (wp_segment_place){0};
  return wp_map_split(into, "into", WP_NAMES(keys), values, error) &&
         wp_value_integer(values[SEGMENT], "into.segment", &place->segment, error) &&
         wp_check_range("into.segment", place->segment, 1, INT64_MAX, WP_NOT_FOUND, error) &&
         wp_optional_integer(values[OFFSET], "into.offset", &place->offset, error);
}

bool wp_place_tensors(wp_connection *connection, wp_segment_place place, const wp_tensor_type *types,
                      int count, wp_buffer **views, wp_error *error) {
  const wp_resident *segment = wp_store_find(&connection->segments, place.segment, "segment", error);
  if (!segment) return false;
  int64_t size = wp_tensor_bytes(&segment->buffer->type);
  if (place.offset < 0 || place.offset > size || place.offset % WP_TENSOR_ALIGNMENT) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "offset is %ld; it must be a multiple of %d within the segment's %ld bytes", place.offset,
                   WP_TENSOR_ALIGNMENT, size);
  }
  int64_t needed = 0;
  for (int i = 0; i < count; i++)
    needed = wp_round_up(needed, WP_TENSOR_ALIGNMENT) + wp_tensor_bytes(&types[i]);
  if (needed > size - place.offset) {
    wp_error_set(error, WP_TOO_LARGE, "segment %ld has %ld bytes after offset %ld; the tensors need %ld",
                 place.segment, size - place.offset, place.offset, needed);
    wp_error_add_number(error, "needed", needed);
    return false;
  }
  for (int i = 0; i < count; i++) {
    views[i] = wp_buffer_view(segment->buffer, place.offset, &types[i], error);
    if (!views[i]) return false;
    place.offset += wp_round_up(wp_tensor_bytes(&types[i]), WP_TENSOR_ALIGNMENT);
  }
  return true;
}

void wp_place_write(int64_t segment, const wp_buffer *view, wp_writer *out) {
  out->integer(out, "segment", segment);
  out->integer(out, "offset", (const char *)view->data - (const char *)view->segment->data);
}
