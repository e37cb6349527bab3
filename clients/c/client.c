// The connection. Every wait reads as well as writes, so neither end can block on the other's full buffer.
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

#include "clients/c/failure.h"
#include "clients/c/outbox.h"
#include "clients/c/reply.h"

TAILQ_HEAD(reply_queue, warpool_reply);

struct warpool_client {
  wp_transport transport;
  wp_outbox outbox;
  wp_reader reader;
  struct reply_queue arrived;  // and not yet handed over
  uint32_t next_id;
  size_t in_flight;
  warpool_error loss;  // its status is WARPOOL_OK while the connection lasts
};

warpool_client *warpool_connect(const warpool_options *options, warpool_error *error) {
  warpool_client *client = calloc(1, sizeof *client);
  if (!client) {
    wp_client_fail(error, WARPOOL_NO_MEMORY, "no memory for a client");
    return NULL;
  }
  wp_outbox_init(&client->outbox);
  wp_reader_init(&client->reader, wp_reply_limits, NULL);
  TAILQ_INIT(&client->arrived);
  if (wp_transport_open(&client->transport, options ? options : &(warpool_options){0}, error) == WARPOOL_OK) {
    return client;
  }
  warpool_close(client);
  return NULL;
}

void warpool_close(warpool_client *client) {
  if (!client) return;
  wp_transport_close(&client->transport, client->in_flight > 0);
  for (warpool_reply *reply = TAILQ_FIRST(&client->arrived), *next; reply; reply = next) {
    next = TAILQ_NEXT(reply, link);
    warpool_reply_free(reply);
  }
  wp_outbox_destroy(&client->outbox);
  wp_reader_destroy(&client->reader);
  free(client);
}

static bool is_lost(const warpool_client *client) { return client->loss.status != WARPOOL_OK; }

static void lose(warpool_client *client, const char *reason) {
  wp_client_fail(&client->loss, WARPOOL_DISCONNECTED, "lost the connection to the daemon: %s", reason);
  wp_outbox_destroy(&client->outbox);
}

static warpool_status report_loss(const warpool_client *client, warpool_error *error) {
  if (error) *error = client->loss;
  return WARPOOL_DISCONNECTED;
}

// Reading goes on, since the daemon may have said why it stopped listening.
static void stop_sending(warpool_client *client) {
  wp_outbox_destroy(&client->outbox);
  shutdown(client->transport.fd, SHUT_WR);
}

void warpool_flush(warpool_client *client) {
  if (!wp_outbox_flush(&client->outbox, &client->transport)) stop_sending(client);
}

static bool keep_reply(warpool_client *client, const msgpack_object *message, wp_error *error) {
  wp_reply decoded;
  if (!wp_reply_decode(message, &decoded, error)) return false;
  if (decoded.error && decoded.msgid == WP_NO_MSGID) {
    wp_error_decode(decoded.error, error);
    return false;
  }
  // A request can be refused on its header alone, after which its caller may free the rest.
  if (decoded.error && wp_outbox_borrows(&client->outbox, decoded.msgid)) stop_sending(client);
  warpool_reply *reply = wp_client_reply_keep(&decoded, &client->reader);
  if (!reply) return wp_fail(error, WP_TOO_LARGE, "no memory for its reply");
  TAILQ_INSERT_TAIL(&client->arrived, reply, link);
  return true;
}

// False if there was nothing to read.
static bool read_replies(warpool_client *client) {
  struct iovec space = wp_reader_space(&client->reader);
  errno = ENOMEM;
  ssize_t got = space.iov_len ? wp_transport_read(&client->transport, space) : -1;
  if (got < 0 && errno == EAGAIN) return false;
  if (got <= 0) {
    lose(client, got == 0 ? "it closed the socket" : strerror(errno));
    return true;
  }
  wp_reader_commit(&client->reader, (size_t)got);
  msgpack_object message;
  wp_error error;
  wp_read_state state;
  do {
    state = wp_reader_next(&client->reader, &message, &error);
  } while (state == WP_READ_MESSAGE && keep_reply(client, &message, &error));
  if (state != WP_READ_MORE) lose(client, error.message);
  return true;
}

static short socket_events(const warpool_client *client) {
  return wp_outbox_is_empty(&client->outbox) ? POLLIN : POLLIN | POLLOUT;
}

// Waits for the socket, then moves bytes both ways. False if none arrived.
static bool exchange(warpool_client *client, int timeout_ms) {
  struct pollfd watched = {client->transport.fd, socket_events(client)};
  if (timeout_ms != 0 && poll(&watched, 1, timeout_ms) < 0 && errno != EINTR) {
    lose(client, strerror(errno));
    return true;
  }
  warpool_flush(client);
  return read_replies(client);
}

static warpool_status hand_over(warpool_client *client, warpool_reply *arrived, warpool_reply **reply,
                                warpool_error *error) {
  TAILQ_REMOVE(&client->arrived, arrived, link);
  client->in_flight--;
  *reply = arrived;
  return wp_client_reply_status(arrived, error);
}

warpool_status warpool_enqueue(warpool_client *client, const warpool_request *request, uint32_t *id,
                               warpool_error *error) {
  if (is_lost(client)) return report_loss(client, error);
  if (!wp_outbox_add(&client->outbox, request, client->next_id)) {
    lose(client, "no memory for the requests that wait to be sent");
    return report_loss(client, error);
  }
  if (id) *id = client->next_id;
  client->next_id = (client->next_id + 1) % WP_NO_MSGID;
  client->in_flight++;
  return WARPOOL_OK;
}

warpool_status warpool_send(warpool_client *client, const warpool_request *request, uint32_t *id,
                            warpool_error *error) {
  warpool_status status = warpool_enqueue(client, request, id, error);
  warpool_flush(client);
  return status;
}

static int64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

warpool_status warpool_receive(warpool_client *client, int timeout_ms, warpool_reply **reply,
                               warpool_error *error) {
  enum { NS_PER_MS = 1000000 };
  *reply = NULL;
  if (client->in_flight == 0) return wp_client_fail(error, WARPOOL_INVALID, "no request is in flight");
  int64_t deadline = timeout_ms > 0 ? now_ns() + (int64_t)timeout_ms * NS_PER_MS : 0;
  for (int left = timeout_ms; TAILQ_EMPTY(&client->arrived);) {
    if (is_lost(client)) return report_loss(client, error);
    if (!exchange(client, left) && left == 0) {
      return wp_client_fail(error, WARPOOL_TIMEOUT, "no reply within %d ms", timeout_ms);
    }
    if (left > 0) left = (int)wp_ceil_div(wp_max(deadline - now_ns(), 0), NS_PER_MS);
  }
  return hand_over(client, TAILQ_FIRST(&client->arrived), reply, error);
}

warpool_status warpool_call(warpool_client *client, const warpool_request *request, warpool_reply **reply,
                            warpool_error *error) {
  *reply = NULL;
  uint32_t id = 0;
  warpool_status status = warpool_send(client, request, &id, error);
  if (status != WARPOOL_OK) return status;
  for (warpool_reply *checked = TAILQ_LAST(&client->arrived, reply_queue);;) {
    warpool_reply *next = checked ? TAILQ_NEXT(checked, link) : TAILQ_FIRST(&client->arrived);
    if (next && next->id == id) return hand_over(client, next, reply, error);
    if (next) {
      checked = next;
    } else if (is_lost(client)) {
      return report_loss(client, error);
    } else {
      exchange(client, WARPOOL_FOREVER);
    }
  }
}

size_t warpool_in_flight(const warpool_client *client) { return client->in_flight; }

int warpool_descriptor(const warpool_client *client) { return client->transport.fd; }

// Replies that are already here must wake the caller too, which a writable socket does.
short warpool_events(const warpool_client *client) {
  if (TAILQ_EMPTY(&client->arrived)) return socket_events(client);
  return POLLIN | POLLOUT;
}
