#include "server/methods/control.h"

static bool only_key(const wp_request *request, const char *key, const msgpack_object **value,
                     wp_error *error) {
  return wp_map_split(request->params, "the request", (wp_names){&key, sizeof key, 1}, value, error);
}

static bool check_token(const wp_credentials *credentials, const msgpack_object *token, wp_error *error) {
  if (!token || token->type != MSGPACK_OBJECT_STR)
    return wp_fail(error, WP_UNAUTHENTICATED, "auth needs the daemon's token, as a str");
  return wp_credentials_accept(credentials, token->via.str.ptr, token->via.str.size) ||
         wp_fail(error, WP_UNAUTHENTICATED,
                 "the token is wrong; it must be the one in the daemon's --token-file");
}

// A Unix socket's mode has already decided who may use it.
bool wp_method_auth(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *token = NULL;
  if (!only_key(request, "token", &token, error)) return false;
  if (connection->scheme != WP_UNIX && !check_token(&connection->server->credentials, token, error))
    return false;
  wp_connection_authenticate(connection);
  wp_result_plain(connection, request, (msgpack_object){MSGPACK_OBJECT_NIL});
  return true;
}

bool wp_method_cancel(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *value = NULL;
  int64_t msgid = 0;
  if (!only_key(request, "msgid", &value, error) || !wp_value_integer(value, "msgid", &msgid, error))
    return false;
  const bool found = wp_requests_cancel(connection, msgid);
  wp_result_plain(connection, request, (msgpack_object){MSGPACK_OBJECT_BOOLEAN, {.boolean = found}});
  return true;
}

bool wp_method_stats(wp_connection *connection, const wp_request *request, wp_error *error) {
  if (!wp_map_split(request->params, "stats", (wp_names){0}, NULL, error)) return false;
  const wp_server *server = connection->server;
  wp_writer *out = wp_result_begin(connection, request->msgid);
  out->real(out, "uptime_s", (double)(wp_now_ns() - server->started_ns) / 1e9);
  out->integer(out, "connections", server->connection_count);
  out->begin_map(out, "queue");
  out->integer(out, "in_flight", server->in_flight_count);
  out->integer(out, "waiting_connections", server->waiting_count);
  out->end(out);
  out->begin_map(out, "memory");
  out->integer(out, "budget_bytes", server->budget.total_bytes);
  out->integer(out, "used_bytes", server->budget.used_bytes);
  out->integer(out, "tensor_bytes", server->budget.tensor_bytes);
  out->integer(out, "spare_bytes", server->budget.spare_bytes);
  out->end(out);
  wp_stats_write(&server->stats, out);
  wp_result_end(connection);
  return true;
}
