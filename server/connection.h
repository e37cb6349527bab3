// One client: its requests in, its replies out, and the tensors and work that it owns.
#pragma once

#include "server/outbox.h"
#include "server/server.h"
#include "server/store.h"

enum {
  // Past any of these, a connection's next request waits in its socket.
  WP_MAX_IN_FLIGHT = 256,
  WP_MAX_QUEUED_BYTES = 256 << 20,  // of the tensors of work in flight, once there is more than one
  WP_MAX_UNSENT_BYTES = 256 << 20,
};

typedef enum {
  WP_INPUT_OPEN,
  WP_INPUT_BROKEN,  // no later message can be found, so what arrives is dropped
  WP_INPUT_ENDED,   // the client sends no more, but may still be waiting for replies
} wp_input_state;

// It lives until its handles have closed and its work has come back.
struct wp_connection {
  wp_server *server;
  wp_reader reader;
  wp_outbox outbox;
  wp_store store;
  wp_lane lane;
  LIST_HEAD(, wp_work) in_flight;
  int in_flight_count;
  int64_t in_flight_bytes;

  uv_pipe_t pipe;
  uv_idle_t next_turn;
  int open_handles;
  wp_input_state input;
  bool reading, closing, stops_server;
  LIST_ENTRY(wp_connection) in_server;
};

void wp_connection_accept(wp_server *server, uv_stream_t *listener);

// Serves a connected socket, and stops the server when it closes. Returns 0 or a libuv error.
int wp_connection_adopt(wp_server *server, int fd);

// Cancels its work and drops its tensors and unsent replies.
void wp_connection_close(wp_connection *connection);

// Takes the work over, and sees that it is answered once.
void wp_connection_submit(wp_connection *connection, uint32_t msgid, wp_work *work);
void wp_connection_on_work_ended(wp_work *work);
