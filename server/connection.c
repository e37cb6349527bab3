#include "server/connection.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/log.h"

enum { TLS_BYTES = 128 << 10 };  // OpenSSL's buffers and state

static void *allocate_payload(wp_allocator *allocator, int64_t bytes, void **data) {
  wp_connection *connection = (wp_connection *)allocator;
  wp_tensor_type type = wp_bytes_type(bytes);
  wp_buffer *buffer =
      wp_buffer_acquire(&connection->account, &type, "the message's data", &connection->shortage);
  if (buffer) *data = buffer->data;
  return buffer;
}

static void release_payload(wp_allocator *allocator, void *handle) {
  (void)allocator;
  wp_buffer_release(handle);
}

wp_connection *wp_connection_create(wp_server *server, int fd, wp_scheme scheme, const char *peer) {
  wp_connection *connection = malloc(sizeof *connection);
  if (!connection) return NULL;
  *connection = (wp_connection){.allocator = {allocate_payload, release_payload},
                                .server = server,
                                .account.budget = &server->budget,
                                .channel.fd = fd,
                                .scheme = scheme,
                                .received_fd = -1};
  snprintf(connection->peer.text, sizeof connection->peer.text, "%s", peer);
  wp_reader_init(&connection->reader, (wp_limits){0}, &connection->allocator);
  wp_outbox_init(&connection->outbox);
  wp_backlog_init(&connection->backlog);
  return connection;
}

void wp_connection_free_if_unused(wp_connection *connection) {
  if (connection->open_handles > 0 || connection->in_flight_count > 0) return;
  wp_reader_destroy(&connection->reader);
  wp_outbox_destroy(&connection->outbox);
  if (connection->received_fd >= 0) close(connection->received_fd);
  wp_store_clear(&connection->store);
  wp_store_clear(&connection->segments);
  wp_account_charge(&connection->account, -connection->overhead_bytes);
  free(connection);
}

void wp_connection_wake_at(wp_connection *connection, int64_t due_ms) {
  if (connection->closing || (connection->alarm_ms && connection->alarm_ms <= due_ms)) return;
  connection->alarm_ms = due_ms;
  uv_timer_start(&connection->alarm, connection->on_alarm,
                 (uint64_t)wp_max(due_ms - wp_connection_now_ms(connection), 1), 0);
}

void wp_connection_distrust(wp_connection *connection) {
  connection->authenticated = false;
  connection->reader.limits = (wp_limits){.envelope_bytes = WP_AUTH_BYTES, .items = WP_AUTH_BYTES / 16};
  connection->close_ms = wp_connection_now_ms(connection) + connection->server->config.auth_ms;
  wp_connection_wake_at(connection, connection->close_ms);
}

void wp_connection_authenticate(wp_connection *connection) {
  connection->authenticated = true;
  connection->reader.limits = wp_request_limits;
  connection->close_ms = 0;
}

void wp_connection_refuse(wp_connection *connection) {
  wp_log(WP_LOG_WARN, "%s is refused: the daemon has no room for another connection", connection->peer.text);
  connection->refused = true;
  connection->server->connection_count--;
  connection->server->refused_count++;
  wp_connection_distrust(connection);
}

void wp_connection_drop_input(wp_connection *connection) {
  if (connection->input == WP_INPUT_OPEN) connection->input = WP_INPUT_DROPPED;
}

int64_t wp_connection_upload_due_ms(const wp_connection *connection, int64_t due_ms, int64_t bytes) {
  int64_t latest = wp_connection_now_ms(connection) + connection->server->config.stall_ms;
  return due_ms ? wp_min(due_ms + bytes / WP_UPLOAD_BYTES_PER_MS, latest) : latest;
}

void wp_connection_charge_overhead(wp_connection *connection) {
  int64_t bytes = WP_CONNECTION_BYTES / 2 + connection->reader.capacity +
                  wp_outbox_memory(&connection->outbox) + (connection->channel.tls ? TLS_BYTES : 0);
  wp_account_charge(&connection->account, bytes - connection->overhead_bytes);
  connection->overhead_bytes = bytes;
}
