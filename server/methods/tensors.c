// `put`, `get` and `free`.
#include <stdlib.h>

#include "server/methods.h"
#include "server/methods/operands.h"

typedef struct {
  wp_work work;
  wp_operand tensor;
} put_work;

static wp_task *start_fill(wp_work *work, int index) {
  (void)index;
  return wp_operand_start_fill(&((put_work *)work)->tensor);
}

static bool reply_to_put(wp_work *work, wp_error *error) {
  wp_connection *connection = work->connection;
  if (!wp_store_reserve(&connection->store, 1, error)) return false;
  wp_result_begin(connection, work->msgid);
  wp_write_new_id(connection, ((put_work *)work)->tensor.buffer);
  wp_result_end(connection);
  return true;
}

static void destroy_put(wp_work *work) {
  wp_buffer_release(((put_work *)work)->tensor.buffer);
  free(work);
}

bool wp_method_put(wp_connection *connection, const wp_request *request, wp_error *error) {
  put_work *put = malloc(sizeof *put);
  if (!put) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  *put = (put_work){.work = {.reply = reply_to_put, .destroy = destroy_put}};
  if (!wp_operand_decode(&put->tensor, connection, request->params, "tensor", error) ||
      !wp_operand_bind(&put->tensor, connection, &put->work, start_fill, 0, error)) {
    destroy_put(&put->work);
    return false;
  }
  wp_connection_submit(connection, request->msgid, &put->work);
  return true;
}

// Allows `dtype` and `shape`, so that an output of `run` can be passed as it came.
static bool decode_id(const wp_request *request, int64_t *id, wp_error *error) {
  static const char *const keys[] = {"id", "dtype", "shape"};
  const msgpack_object *values[WP_COUNT(keys)];
  return wp_map_split(request->params, "tensor", &(wp_key_set){WP_NAMES(keys), values}, 1, error) &&
         wp_value_integer(values[0], "id", id, error);
}

bool wp_method_get(wp_connection *connection, const wp_request *request, wp_error *error) {
  int64_t id = 0;
  if (!decode_id(request, &id, error)) return false;
  wp_buffer *buffer = wp_store_find(&connection->store, id, "id", error);
  if (!buffer || !wp_tensor_fits_inline(&buffer->type, "the tensor", error)) return false;
  wp_tensor_type_write(&buffer->type, wp_result_begin(connection, request->msgid));
  wp_write_data(connection, buffer);
  wp_result_end(connection);
  return true;
}

bool wp_method_free(wp_connection *connection, const wp_request *request, wp_error *error) {
  int64_t id = 0;
  if (!decode_id(request, &id, error) || !wp_store_remove(&connection->store, id, error)) return false;
  if (request->wants_reply) {
    wp_packer *replies = &connection->outbox.replies;
    wp_reply_begin(replies, request->msgid);
    wp_pack_nil(replies, NULL);
    wp_reply_end(replies);
  }
  return true;
}
