// One client: its requests in, its replies out, and the tensors and work that it owns.
// Above this, requests.c sees its work answered, intake.c admits its requests, and pump.c moves its bytes.
#pragma once

#include "protocol/reader.h"
#include "server/outbox.h"
#include "server/server.h"
#include "server/store.h"

enum {
  WP_CONNECTION_BYTES = 64 << 10,  // about what a quiet one holds
  // Past these, a connection's next request waits in its socket.
  WP_MAX_QUEUED_BYTES = 256 << 20,  // of the tensors of work in flight; yields after queue_wait_ms
  WP_MAX_UNSENT_BYTES = 256 << 20,
  WP_MAX_GATHERED_BYTES = 1 << 20,  // of replies that wait for their write to begin, beside tensors

  WP_AUTH_BYTES = 4 << 10,  // of a message from a peer that has not authenticated
  WP_MAX_SEGMENTS = 64,
  WP_UPLOAD_BYTES_PER_MS = 64,  // an upload that is slower than this runs out of stall_ms
};

typedef enum {
  WP_INPUT_OPEN,
  WP_INPUT_DROPPED,  // no later message will be read, so what arrives is dropped
  WP_INPUT_ENDED,    // the client sends no more, but may still be waiting for replies
} wp_input_state;

// It lives until its handles have closed and its work has come back.
struct wp_connection {
  wp_allocator allocator;  // gives the reader wp_buffers for its payloads
  wp_server *server;
  wp_account account;
  int64_t overhead_bytes;  // charged for itself, its reader and its outbox
  wp_store store, segments;

  // Bytes.
  wp_channel channel;
  wp_scheme scheme;
  wp_reader reader;
  wp_outbox outbox;
  int received_fd;  // the last that the client passed, or -1
  wp_input_state input;
  uv_poll_t poll;
  int polled;  // events
  uv_idle_t next_turn;
  uv_timer_t alarm;
  uv_timer_cb on_alarm;
  int64_t alarm_ms;    // when it rings; 0 if it is off
  int64_t close_ms;    // for one that is not authenticated, or is being sent away; else 0
  int64_t message_ms;  // by when more of an unfinished message must have come; else 0
  int open_handles;
  bool authenticated, refused, closing, stops_server;
  wp_endpoint_text peer;
  LIST_ENTRY(wp_connection) in_server;

  // Admission.
  msgpack_object message;  // read but not yet admitted, if `holding`
  bool holding, waiting;
  int64_t pushed_back_ms;  // since when it has been, without catching up; else 0
  wp_error shortage;       // why a payload found no memory
  TAILQ_ENTRY(wp_connection) in_waiting;

  // Work.
  wp_backlog backlog;
  LIST_HEAD(, wp_work) in_flight;
  int64_t in_flight_count, in_flight_bytes;
  int64_t scratch_bytes;  // charged for whichever of its work is running
};

// A file that shrinks can end the daemon, so only a client that has it to itself may pass one.
static inline bool wp_connection_takes_files(const wp_connection *connection) {
  return connection->server->config.listen_count == 0;
}

static inline int64_t wp_connection_now_ms(const wp_connection *connection) {
  return wp_server_now_ms(connection->server);
}

// Has not yet joined the server, and has no handles. NULL if memory ran out.
wp_connection *wp_connection_create(wp_server *server, int fd, wp_scheme scheme, const char *peer);
void wp_connection_free_if_unused(wp_connection *connection);

// Rings its alarm no later than `due_ms`.
void wp_connection_wake_at(wp_connection *connection, int64_t due_ms);

// A stranger may send only small messages, and is closed after auth_ms unless it authenticates.
void wp_connection_distrust(wp_connection *connection);
void wp_connection_authenticate(wp_connection *connection);

// Its first request will be answered `overloaded`.
void wp_connection_refuse(wp_connection *connection);

// Reads no more requests, and closes once the replies are out.
void wp_connection_drop_input(wp_connection *connection);

// By when more of an unfinished message or tensor must come, now that `bytes` have. `due_ms` is the last
// such time, or 0 at the start.
int64_t wp_connection_upload_due_ms(const wp_connection *connection, int64_t due_ms, int64_t bytes);

// Brings the charge for its own memory up to date.
void wp_connection_charge_overhead(wp_connection *connection);
