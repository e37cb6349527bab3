#include "server/methods/handler.h"

bool wp_decode_deadline(const msgpack_object *value, wp_work *work, wp_error *error) {
  return !value ||
         (wp_value_integer(value, "deadline_ms", &work->deadline_ms, error) &&
          wp_check_range("deadline_ms", work->deadline_ms, 1, INT32_MAX, WP_INVALID_ARGUMENT, error));
}

bool wp_check_compiled(const wp_plan *plan, wp_error *error) {
  return !wp_plan_summarize(plan)->awaits_source ||
         wp_fail(error, WP_INVALID_ARGUMENT,
                 "source is true, which only plan takes; it must be a bin of the kernel's bytecode");
}

bool wp_check_taps(const wp_config *config, const char *what, int64_t taps, wp_error *error) {
  if (taps <= config->max_taps) return true;
  wp_error_set(error, WP_TOO_LARGE, "the %s has %ld taps; the limit is %ld (warpoold --max-taps)", what, taps,
               config->max_taps);
  wp_error_add_number(error, "limit", config->max_taps);
  return false;
}

bool wp_submit_if(bool ready, wp_connection *connection, const wp_request *request, wp_work *work) {
  if (ready) {
    wp_requests_submit(connection, request->msgid, work);
  } else {
    wp_work_destroy(work);
  }
  return ready;
}

wp_writer *wp_result_begin(wp_connection *connection, uint32_t msgid) {
  wp_writer *out = &connection->outbox.replies.writer;
  wp_reply_begin(&connection->outbox.replies, msgid);
  out->begin_map(out, NULL);
  return out;
}

void wp_result_end(wp_connection *connection) {
  wp_writer *out = &connection->outbox.replies.writer;
  out->end(out);
  wp_reply_end(&connection->outbox.replies);
}

void wp_result_plain(wp_connection *connection, const wp_request *request, msgpack_object value) {
  if (!request->wants_reply) return;
  wp_reply_begin(&connection->outbox.replies, request->msgid);
  wp_pack_object(&connection->outbox.replies, NULL, &value);
  wp_reply_end(&connection->outbox.replies);
}
