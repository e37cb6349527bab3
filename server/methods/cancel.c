#include "protocol/values.h"
#include "server/methods.h"

bool wp_method_cancel(wp_connection *connection, const wp_request *request, wp_error *error) {
  static const char *const keys[] = {"msgid"};
  const msgpack_object *value = NULL;
  int64_t msgid = 0;
  if (!wp_map_split(request->params, "cancel", &(wp_key_set){WP_NAMES(keys), &value}, 1, error)) return false;
  if (!value) return wp_fail(error, WP_INVALID_ARGUMENT, "msgid is missing; cancel needs that of a request");
  if (!wp_value_integer(value, "msgid", &msgid, error)) return false;
  bool pending = false;
  wp_work *work = NULL;
  LIST_FOREACH(work, &connection->in_flight, in_connection) {
    if (work->msgid != msgid) continue;
    atomic_store(&work->cancelled, true);
    pending = true;
  }
  if (!request->wants_reply) return true;
  wp_packer *replies = &connection->outbox.replies;
  wp_reply_begin(replies, request->msgid);
  replies->writer.boolean(&replies->writer, NULL, pending);
  wp_reply_end(replies);
  return true;
}
