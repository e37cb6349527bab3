#include "server/connection.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/rpc.h"
#include "server/methods.h"

enum {
  LOOP_COST = 50 * 1000,       // about 20 microseconds, which is less than waking the executor takes
  LOOP_SLICE_NS = 200 * 1000,  // work that proves slower than its cost moves to the executor after this
  TURN_NS = 1000 * 1000,       // that one connection's pipelined requests may keep the loop for
  SEND_BUFFER_BYTES = 4 << 20,
};

static void serve(wp_connection *connection);

static uv_stream_t *stream_of(wp_connection *connection) { return (uv_stream_t *)&connection->pipe; }

static int fd_of(wp_connection *connection) {
  int fd = -1;
  uv_fileno((uv_handle_t *)&connection->pipe, &fd);
  return fd;
}

static void free_if_unused(wp_connection *connection) {
  if (connection->open_handles > 0 || connection->in_flight_count > 0) return;
  wp_reader_destroy(&connection->reader);
  wp_outbox_destroy(&connection->outbox);
  wp_store_clear(&connection->store);
  wp_server_note_activity(connection->server);
  free(connection);
}

static void on_closed(uv_handle_t *handle) {
  wp_connection *connection = handle->data;
  connection->open_handles--;
  free_if_unused(connection);
}

void wp_connection_close(wp_connection *connection) {
  if (connection->closing) return;
  connection->closing = true;
  wp_work *work = NULL;
  LIST_FOREACH(work, &connection->in_flight, in_connection) { atomic_store(&work->cancelled, true); }
  LIST_REMOVE(connection, in_server);
  uv_close((uv_handle_t *)&connection->pipe, on_closed);
  uv_close((uv_handle_t *)&connection->next_turn, on_closed);
  if (connection->stops_server) wp_server_stop(connection->server);
}

static void answer(wp_work *work) {
  wp_connection *connection = work->connection;
  if (!connection->closing && (work->error.code != WP_OK || !work->reply(work, &work->error))) {
    wp_reply_error(&connection->outbox.replies, work->msgid, &work->error);
  }
  wp_work_destroy(work);
}

void wp_connection_submit(wp_connection *connection, uint32_t msgid, wp_work *work) {
  wp_server *server = connection->server;
  bool tiny = work->cost <= LOOP_COST;
  work->connection = connection;
  work->msgid = msgid;
  work->threads = tiny ? 1 : server->config.threads;
  work->submitted_ns = wp_now_ns();
  if ((tiny && wp_work_advance(work, LOOP_SLICE_NS)) ||
      !wp_executor_submit(&server->executor, &connection->lane, work, &work->error)) {
    answer(work);
    return;
  }
  LIST_INSERT_HEAD(&connection->in_flight, work, in_connection);
  connection->in_flight_count++;
  connection->in_flight_bytes += work->bytes;
}

void wp_connection_on_work_ended(wp_work *work) {
  wp_connection *connection = work->connection;
  LIST_REMOVE(work, in_connection);
  connection->in_flight_count--;
  connection->in_flight_bytes -= work->bytes;
  answer(work);
  (connection->closing ? free_if_unused : serve)(connection);
}

static bool is_backed_up(const wp_connection *connection) {
  return connection->in_flight_count >= WP_MAX_IN_FLIGHT ||
         (connection->in_flight_count > 1 && connection->in_flight_bytes > WP_MAX_QUEUED_BYTES) ||
         wp_outbox_bytes(&connection->outbox) > WP_MAX_UNSENT_BYTES;
}

static void refuse_stream(wp_connection *connection, const wp_error *error) {
  uint32_t msgid = wp_request_peek_msgid(wp_reader_pending(&connection->reader));
  wp_reply_error(&connection->outbox.replies, msgid, error);
  wp_reader_destroy(&connection->reader);
}

// False if whole requests may be left, because the connection is backed up or its turn is over.
static bool dispatch_requests(wp_connection *connection) {
  int64_t turn_end = wp_now_ns() + TURN_NS;
  while (connection->input == WP_INPUT_OPEN) {
    if (is_backed_up(connection) || wp_now_ns() > turn_end) return false;
    msgpack_object message;
    wp_error error;
    switch (wp_reader_next(&connection->reader, &message, &error)) {
      case WP_READ_MORE: return true;
      case WP_READ_MESSAGE: wp_dispatch(connection, &message); break;
      case WP_READ_BROKEN: refuse_stream(connection, &error); connection->input = WP_INPUT_BROKEN;
    }
  }
  return true;
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  (void)suggested;
  static char dropped[64 << 10];
  wp_connection *connection = handle->data;
  struct iovec space = connection->input == WP_INPUT_OPEN ? wp_reader_space(&connection->reader)
                                                          : (struct iovec){dropped, sizeof dropped};
  *buffer = (uv_buf_t){.base = space.iov_base, .len = space.iov_len};
}

// Tells a client that has gone from one that has only shut down its sending side.
static bool has_hung_up(wp_connection *connection) {
  struct pollfd state = {.fd = fd_of(connection)};
  return poll(&state, 1, 0) > 0 && (state.revents & POLLHUP);
}

static void end_input(wp_connection *connection) {
  if (wp_reader_pending(&connection->reader).iov_len > 0) {
    wp_error error;
    wp_error_set(&error, WP_INVALID_ARGUMENT, "the stream ended inside a message; a message must be whole");
    refuse_stream(connection, &error);
  }
  connection->input = WP_INPUT_ENDED;
}

static void on_read(uv_stream_t *stream, ssize_t bytes, const uv_buf_t *buffer) {
  (void)buffer;
  wp_connection *connection = stream->data;
  if (bytes == 0) return;
  if (bytes > 0) {
    if (connection->input == WP_INPUT_OPEN) wp_reader_commit(&connection->reader, (size_t)bytes);
  } else if (bytes == UV_EOF && !has_hung_up(connection)) {
    end_input(connection);
  } else {
    wp_connection_close(connection);
    return;
  }
  serve(connection);
}

static int set_reading(wp_connection *connection, bool wanted) {
  if (wanted == connection->reading) return 0;
  connection->reading = wanted;
  return wanted ? uv_read_start(stream_of(connection), on_allocate, on_read)
                : uv_read_stop(stream_of(connection));
}

static void on_turn(uv_idle_t *handle) {
  uv_idle_stop(handle);
  serve(handle->data);
}

// Does all that the connection's state allows. Every event ends here.
static void serve(wp_connection *connection) {
  bool caught_up = dispatch_requests(connection);
  int status = wp_outbox_flush(&connection->outbox);
  if (status == 0) status = set_reading(connection, caught_up && connection->input != WP_INPUT_ENDED);
  bool all_answered = connection->in_flight_count == 0 && wp_outbox_bytes(&connection->outbox) == 0;
  if (status != 0 || (all_answered && connection->input == WP_INPUT_ENDED)) {
    wp_connection_close(connection);
  } else if (all_answered && connection->input == WP_INPUT_BROKEN) {
    // Closing would fail the client's write before it had read the reason.
    shutdown(fd_of(connection), SHUT_WR);
  } else if (!caught_up && !is_backed_up(connection)) {
    uv_idle_start(&connection->next_turn, on_turn);
  }
  wp_server_note_activity(connection->server);
}

static void on_written(wp_outbox *outbox, int status) {
  wp_connection *connection = outbox->stream->data;
  (status != 0 || connection->closing ? wp_connection_close : serve)(connection);
}

static wp_connection *create(wp_server *server) {
  wp_connection *connection = malloc(sizeof *connection);
  if (!connection) return NULL;
  *connection = (wp_connection){
      .server = server, .pipe.data = connection, .next_turn.data = connection, .open_handles = 2};
  wp_reader_init(&connection->reader, wp_request_limits, &server->pool.allocator);
  wp_outbox_init(&connection->outbox, stream_of(connection), on_written);
  wp_lane_init(&connection->lane);
  uv_pipe_init(&server->loop, &connection->pipe, 0);
  uv_idle_init(&server->loop, &connection->next_turn);
  LIST_INSERT_HEAD(&server->connections, connection, in_server);
  return connection;
}

// `status` is that of attaching the socket.
static int start(wp_connection *connection, int status) {
  if (status == 0) {
    uv_send_buffer_size((uv_handle_t *)&connection->pipe, &(int){SEND_BUFFER_BYTES});
    status = set_reading(connection, true);
  }
  if (status != 0) wp_connection_close(connection);
  return status;
}

void wp_connection_accept(wp_server *server, uv_stream_t *listener) {
  wp_connection *connection = create(server);
  if (connection) {
    start(connection, uv_accept(listener, stream_of(connection)));
    return;
  }
  // libuv accepts nothing more until this client is taken, so the daemon would be deaf from here on.
  fputs("warpoold: memory ran out\n", stderr);
  wp_server_stop(server);
}

int wp_connection_adopt(wp_server *server, int fd) {
  wp_connection *connection = create(server);
  if (!connection) return UV_ENOMEM;
  connection->stops_server = true;
  return start(connection, uv_pipe_open(&connection->pipe, fd));
}
