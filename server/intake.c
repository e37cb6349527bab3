#include "server/intake.h"

#include "server/log.h"
#include "server/methods.h"

// How long one connection's pipelined requests may keep the loop. Their replies leave when the turn ends, so
// a short one lets the client decode those while the next are served.
enum { TURN_NS = 50 * 1000 };

void wp_intake_stop_waiting(wp_connection *connection) {
  if (!connection->waiting) return;
  connection->waiting = false;
  connection->server->waiting_count--;
  TAILQ_REMOVE(&connection->server->waiting, connection, in_waiting);
}

// Returns whether the connection may still wait.
static bool push_back(wp_connection *connection) {
  wp_server *server = connection->server;
  if (!connection->pushed_back_ms) connection->pushed_back_ms = wp_server_now_ms(server);
  int64_t until_ms = connection->pushed_back_ms + server->config.queue_wait_ms;
  if (wp_server_now_ms(server) >= until_ms || server->draining) return false;
  wp_connection_wake_at(connection, until_ms);
  if (!connection->waiting) {
    connection->waiting = true;
    server->waiting_count++;
    TAILQ_INSERT_TAIL(&server->waiting, connection, in_waiting);
  }
  return true;
}

// What a stranger or a surplus connection is told, whatever it sent, unless `auth` has given its own reason.
static const wp_error *turn_away(wp_connection *connection, wp_error *error) {
  if (connection->refused) {
    wp_error_set(error, WP_OVERLOADED, "the daemon has no room for another connection; it serves %ld",
                 connection->server->connection_count);
  } else {
    if (error->code != WP_UNAUTHENTICATED)
      wp_error_set(error, WP_UNAUTHENTICATED, "the first request must be auth, with the daemon's token");
    wp_log(WP_LOG_WARN, "%s failed to authenticate", connection->peer.text);
  }
  wp_connection_drop_input(connection);
  return error;
}

void wp_intake_refuse_stream(wp_connection *connection, const wp_error *error) {
  wp_error refusal = {.code = WP_OK};
  uint32_t msgid = wp_request_peek_msgid(wp_reader_pending(&connection->reader));
  wp_requests_fail(connection, msgid, connection->authenticated ? error : turn_away(connection, &refusal), 0);
  wp_reader_destroy(&connection->reader);
  wp_connection_drop_input(connection);
  connection->holding = false;
}

static bool call(wp_connection *connection, const wp_request *request, wp_error *error) {
  if (connection->reader.skipped_payload) {
    *error = connection->shortage;
    return false;
  }
  const wp_method *method = wp_method_named(request->method, error);
  if (!method || connection->refused) return false;
  if (!connection->authenticated && method->kind != WP_METHOD_AUTHENTICATES) return false;
  if (!request->wants_reply && method->kind != WP_METHOD_RELEASES) return true;
  if (method->kind == WP_METHOD_WORKS && connection->server->draining) {
    return wp_fail(error, WP_SHUTTING_DOWN, "the daemon is shutting down, and takes no new work");
  }
  return method->handle(connection, request, error);
}

// False if the request is to be tried again.
static bool dispatch(wp_connection *connection) {
  wp_request request;
  wp_error error;
  error.code = WP_OK;
  if (!wp_request_decode(&connection->message, &request, &error) || !call(connection, &request, &error)) {
    if (!connection->authenticated) {
      turn_away(connection, &error);
    } else if (error.code == WP_OVERLOADED && !connection->reader.skipped_payload && push_back(connection)) {
      return false;
    }
    if (request.wants_reply) wp_requests_fail(connection, request.msgid, &error, 0);
  }
  connection->server->stats.requests++;
  return true;
}

// No answer would help a client that is not reading, so this wait has no end.
static bool has_unread_replies(const wp_connection *connection) {
  const wp_outbox *outbox = &connection->outbox;
  int64_t unsent = wp_outbox_bytes(outbox);
  return unsent > WP_MAX_UNSENT_BYTES || outbox->replies.used > WP_MAX_GATHERED_BYTES ||
         outbox->passed_fd >= 0 || (unsent > 0 && wp_account_room(&connection->account) < 0);
}

// A message that has outgrown a quiet connection's buffer needs the budget's leave to go on.
static wp_intake_state await_rest(wp_connection *connection) {
  wp_error error;
  if (connection->reader.capacity <= WP_CONNECTION_BYTES ||
      wp_account_fits(&connection->account, 0, "the message", &error))
    return WP_INTAKE_CAUGHT_UP;
  if (push_back(connection)) return WP_INTAKE_BLOCKED;
  wp_intake_refuse_stream(connection, &error);
  return WP_INTAKE_CAUGHT_UP;
}

// Leaves the connection holding a message, if one has arrived whole.
static wp_intake_state read_message(wp_connection *connection) {
  wp_error error;
  for (;;) {
    switch (wp_reader_next(&connection->reader, &connection->message, &error)) {
      case WP_READ_MESSAGE: connection->holding = true; return WP_INTAKE_CAUGHT_UP;
      case WP_READ_BROKEN: wp_intake_refuse_stream(connection, &error); return WP_INTAKE_CAUGHT_UP;
      case WP_READ_MORE: return await_rest(connection);
      case WP_READ_STARVED:
        if (connection->shortage.code == WP_OVERLOADED && push_back(connection)) return WP_INTAKE_BLOCKED;
        wp_reader_skip_payloads(&connection->reader);
    }
  }
}

// More work would only queue outputs that crowd out the recycled buffers.
static bool brings_surplus_work(const wp_connection *connection) {
  if (connection->in_flight_count <= 1 || connection->in_flight_bytes <= WP_MAX_QUEUED_BYTES) return false;
  wp_request request;
  wp_error unused;
  if (!wp_request_decode(&connection->message, &request, &unused)) return false;
  const wp_method *method = wp_method_named(request.method, &unused);
  return method && method->kind == WP_METHOD_WORKS;
}

wp_intake_state wp_intake_run(wp_connection *connection) {
  int64_t turn_end = wp_now_ns() + TURN_NS;
  while (connection->input == WP_INPUT_OPEN) {
    if (has_unread_replies(connection)) return WP_INTAKE_BLOCKED;
    if (!connection->holding && read_message(connection) == WP_INTAKE_BLOCKED) return WP_INTAKE_BLOCKED;
    if (!connection->holding) break;
    if (brings_surplus_work(connection) && push_back(connection)) return WP_INTAKE_BLOCKED;
    if (!dispatch(connection)) return WP_INTAKE_BLOCKED;
    connection->holding = false;
    wp_intake_stop_waiting(connection);
    if (wp_now_ns() > turn_end) return WP_INTAKE_TURN_OVER;
  }
  wp_intake_stop_waiting(connection);
  return WP_INTAKE_CAUGHT_UP;
}
