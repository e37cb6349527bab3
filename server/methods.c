#include "server/methods.h"

static const wp_method methods[] = {
    {"info", wp_method_info, false, "describe the daemon, what it emulates, and its limits"},
    {"plan", wp_method_plan, false, "choose a job's strategy and tiling"},
    {"run", wp_method_run, false, "plan a job and run it"},
    {"profile", wp_method_profile, false,
     "check a job's tiling, count its work and estimate its device time"},
    {"tune", wp_method_tune, false, "search for the tiling with the least estimated device time"},
    {"cancel", wp_method_cancel, true, "stop a request of this connection"},
    {"put", wp_method_put, false, "keep a tensor in the daemon"},
    {"get", wp_method_get, false, "fetch a resident tensor"},
    {"free", wp_method_free, true, "drop a resident tensor"},
};

const wp_names wp_methods = {methods, sizeof methods[0], WP_COUNT(methods)};

static bool call(wp_connection *connection, const wp_request *request, wp_error *error) {
  for (const wp_method *method = methods; method < methods + WP_COUNT(methods); method++) {
    if (!wp_value_is(request->method, method->name)) continue;
    if (!request->wants_reply && !method->takes_notifications) return true;
    return method->handle(connection, request, error);
  }
  wp_error_set(error, WP_UNKNOWN_METHOD, "method is %s; it must be one of",
               wp_format_value(request->method).text);
  for (int row = 0; row < WP_COUNT(methods); row++)
    wp_error_append(error, "%s %s", row ? "," : "", methods[row].name);
  return false;
}

void wp_dispatch(wp_connection *connection, const msgpack_object *message) {
  wp_request request;
  wp_error error;
  if (wp_request_decode(message, &request, &error) && call(connection, &request, &error)) return;
  if (request.wants_reply) wp_reply_error(&connection->outbox.replies, request.msgid, &error);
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
