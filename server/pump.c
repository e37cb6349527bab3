#include "server/pump.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "server/intake.h"
#include "server/leases.h"
#include "server/log.h"
#include "server/requests.h"

enum {
  TURN_BYTES = 1 << 20,
  HANG_UP_CHECK_MS = 10,  // while a connection is not being read
  LINGER_MS = 500,        // closing a socket with unread input would destroy the replies on their way
};

static void on_closed(uv_handle_t *handle) {
  wp_connection *connection = handle->data;
  connection->open_handles--;
  wp_connection_free_if_unused(connection);
}

void wp_pump_close(wp_connection *connection) {
  if (connection->closing) return;
  wp_server *server = connection->server;
  if (server->draining) wp_outbox_flush(&connection->outbox, &connection->channel);
  connection->closing = true;
  wp_log(WP_LOG_DEBUG, "%s closed", connection->peer.text);
  wp_requests_stop(connection, WP_CANCELLED);
  wp_intake_stop_waiting(connection);
  LIST_REMOVE(connection, in_server);
  if (connection->refused) {
    server->refused_count--;
  } else {
    server->connection_count--;
  }
  uv_close((uv_handle_t *)&connection->poll, on_closed);
  uv_close((uv_handle_t *)&connection->next_turn, on_closed);
  uv_close((uv_handle_t *)&connection->alarm, on_closed);
  if (wp_outbox_bytes(&connection->outbox) == 0) wp_channel_end_output(&connection->channel);
  wp_channel_close(&connection->channel);
  server->on_closed(connection);
}

// Tells a client that has gone from one that has only shut down its sending side.
static bool has_hung_up(wp_connection *connection) {
  struct pollfd state = {.fd = connection->channel.fd, .events = POLLRDHUP};
  if (poll(&state, 1, 0) <= 0) return false;
  if (connection->scheme != WP_UNIX && connection->in_flight_count > 0)
    wp_outbox_probe(&connection->outbox, wp_connection_now_ms(connection));
  return state.revents & (POLLHUP | POLLERR);
}

static bool is_inside_message(const wp_connection *connection) {
  return connection->input == WP_INPUT_OPEN && wp_reader_pending(&connection->reader).iov_len > 0;
}

static void end_input(wp_connection *connection) {
  if (is_inside_message(connection)) {
    wp_error error;
    wp_error_set(&error, WP_INVALID_ARGUMENT, "the stream ended inside a message; a message must be whole");
    wp_intake_refuse_stream(connection, &error);
  }
  connection->input = WP_INPUT_ENDED;
}

// Returns the bytes read, 0 if none have come, or -1 if the connection is lost. Sets *filled if more may be
// there.
static ssize_t read_some(wp_connection *connection, bool *filled) {
  static char dropped[64 << 10];
  bool open = connection->input == WP_INPUT_OPEN;
  struct iovec space = open ? wp_reader_space(&connection->reader) : (struct iovec){dropped, sizeof dropped};
  if (space.iov_len == 0) return -1;
  if (space.iov_len > TURN_BYTES) space.iov_len = TURN_BYTES;
  ssize_t bytes = wp_channel_read(&connection->channel, space,
                                  wp_connection_takes_files(connection) ? &connection->received_fd : NULL);
  *filled = bytes > 0 && ((size_t)bytes == space.iov_len || connection->channel.tls);
  if (bytes > 0 && open) wp_reader_commit(&connection->reader, (size_t)bytes);
  if (bytes == 0) end_input(connection);
  if (bytes == 0 && has_hung_up(connection)) return -1;
  if (bytes < 0 && errno == EPROTO)
    wp_log(WP_LOG_WARN, "%s failed at TLS: %s", connection->peer.text, connection->channel.failure);
  return bytes < 0 && errno == EAGAIN ? 0 : bytes;
}

// An unfinished message holds memory, so it must keep coming.
static void watch_message(wp_connection *connection, wp_intake_state state, int64_t bytes_read) {
  if (state != WP_INTAKE_CAUGHT_UP || !is_inside_message(connection)) {
    connection->message_ms = 0;
    return;
  }
  connection->message_ms = wp_connection_upload_due_ms(connection, connection->message_ms, bytes_read);
  wp_connection_wake_at(connection, connection->message_ms);
}

// Reads and dispatches until the socket is empty, the connection is blocked, or its turn is over. False if
// the connection is lost.
static bool take_input(wp_connection *connection, bool readable, wp_intake_state *state) {
  int64_t total = 0;
  *state = wp_intake_run(connection);
  while (readable && *state == WP_INTAKE_CAUGHT_UP && connection->input != WP_INPUT_ENDED) {
    ssize_t bytes = read_some(connection, &readable);
    if (bytes < 0) return false;
    total += bytes;
    int64_t requests = connection->server->stats.requests;
    *state = wp_intake_run(connection);
    if (*state != WP_INTAKE_CAUGHT_UP) break;
    bool served = requests != connection->server->stats.requests;
    if (readable && (total >= TURN_BYTES || served)) *state = WP_INTAKE_TURN_OVER;
    if (!readable && wp_reader_pending(&connection->reader).iov_len == 0) connection->pushed_back_ms = 0;
  }
  watch_message(connection, *state, total);
  return true;
}

// Returns whether to close at once.
static bool say_goodbye(wp_connection *connection) {
  if (connection->in_flight_count > 0 || wp_outbox_bytes(&connection->outbox) > 0) return false;
  bool draining = connection->server->draining;
  if (connection->input == WP_INPUT_ENDED || (draining && connection->scheme == WP_UNIX)) return true;
  if (connection->input == WP_INPUT_OPEN && !draining) return false;
  wp_connection_drop_input(connection);
  wp_channel_end_output(&connection->channel);
  // A client in the middle of a long write reads the reason only afterwards.
  bool is_patient = connection->authenticated && !draining;
  int64_t due =
      wp_connection_now_ms(connection) + (is_patient ? connection->server->config.stall_ms : LINGER_MS);
  if (!connection->close_ms || due < connection->close_ms) connection->close_ms = due;
  wp_connection_wake_at(connection, connection->close_ms);
  return false;
}

static void on_ready(uv_poll_t *handle, int status, int events);

static void wait_for_events(wp_connection *connection, wp_intake_state state) {
  bool reads = state != WP_INTAKE_BLOCKED && connection->input != WP_INPUT_ENDED;
  short wanted = wp_channel_events(&connection->channel, reads, wp_outbox_bytes(&connection->outbox) > 0);
  int events = (wanted & POLLIN ? UV_READABLE : 0) | (wanted & POLLOUT ? UV_WRITABLE : 0);
  if (events != connection->polled) uv_poll_start(&connection->poll, events, on_ready);
  connection->polled = events;
  if (state == WP_INTAKE_TURN_OVER) wp_pump_wake(connection);
  if (!reads && !(events & UV_WRITABLE))
    wp_connection_wake_at(connection, wp_connection_now_ms(connection) + HANG_UP_CHECK_MS);
}

// Does all that the connection's state allows. Every event ends here.
static void serve(wp_connection *connection, bool readable) {
  wp_intake_state state = WP_INTAKE_CAUGHT_UP;
  bool alive = take_input(connection, readable || connection->channel.tls, &state);
  int64_t unsent = wp_outbox_bytes(&connection->outbox);
  if (!alive || !wp_outbox_flush(&connection->outbox, &connection->channel) ||
      (state == WP_INTAKE_CAUGHT_UP && say_goodbye(connection))) {
    wp_pump_close(connection);
    return;
  }
  if (state == WP_INTAKE_BLOCKED && wp_outbox_bytes(&connection->outbox) < unsent) wp_pump_wake(connection);
  wp_connection_charge_overhead(connection);
  wait_for_events(connection, state);
}

void wp_pump_on_work_ended(wp_work *work) {
  wp_connection *connection = work->connection;
  wp_requests_finish(work);
  if (connection->closing) {
    wp_connection_free_if_unused(connection);
  } else {
    serve(connection, false);
  }
}

static void on_ready(uv_poll_t *handle, int status, int events) {
  if (status < 0) {
    wp_pump_close(handle->data);
  } else {
    serve(handle->data, events & UV_READABLE);
  }
}

static void on_turn(uv_idle_t *handle) {
  uv_idle_stop(handle);
  serve(handle->data, true);
}

void wp_pump_wake(wp_connection *connection) { uv_idle_start(&connection->next_turn, on_turn); }

static void on_alarm(uv_timer_t *handle) {
  wp_connection *connection = handle->data;
  int64_t now = wp_connection_now_ms(connection);
  connection->alarm_ms = 0;
  bool late = connection->close_ms && now >= connection->close_ms;
  if (late && !connection->authenticated && connection->input == WP_INPUT_OPEN) {
    wp_log(WP_LOG_WARN, "%s did not authenticate in time", connection->peer.text);
  }
  if (late || (!(connection->polled & UV_READABLE) && has_hung_up(connection))) {
    wp_pump_close(connection);
    return;
  }
  if (connection->message_ms && now >= connection->message_ms) {
    wp_error error;
    wp_error_set(&error, WP_DEADLINE_EXCEEDED, "the rest of the message did not come within %ld ms",
                 connection->server->config.stall_ms);
    wp_intake_refuse_stream(connection, &error);
  }
  if (connection->close_ms) wp_connection_wake_at(connection, connection->close_ms);
  int64_t next_expiry = wp_store_expire(&connection->store, now);
  if (next_expiry) wp_connection_wake_at(connection, next_expiry);
  wp_leases_expire(connection);
  wp_requests_expire(connection);
  serve(connection, false);
}

wp_connection *wp_pump_open(wp_server *server, int fd, wp_scheme scheme, const char *peer) {
  wp_connection *connection = wp_connection_create(server, fd, scheme, peer);
  if (!connection || uv_poll_init(&server->loop, &connection->poll, fd) != 0) {
    if (connection) wp_connection_free_if_unused(connection);
    close(fd);
    return NULL;
  }
  wp_log(WP_LOG_DEBUG, "%s connected", peer);
  uv_idle_init(&server->loop, &connection->next_turn);
  uv_timer_init(&server->loop, &connection->alarm);
  connection->poll.data = connection->next_turn.data = connection->alarm.data = connection;
  connection->open_handles = 3;
  connection->on_alarm = on_alarm;
  LIST_INSERT_HEAD(&server->connections, connection, in_server);
  server->connection_count++;
  if (scheme == WP_UNIX) {
    wp_tune_unix(fd);
    wp_connection_authenticate(connection);
  } else {
    wp_tune_tcp(fd);
    wp_connection_distrust(connection);
  }
  if (scheme == WP_TLS && !wp_channel_start_tls(&connection->channel, server->credentials.tls, true)) {
    wp_pump_close(connection);
    return NULL;
  }
  wp_connection_charge_overhead(connection);
  wait_for_events(connection, WP_INTAKE_CAUGHT_UP);
  return connection;
}
