// The connection. Every wait reads as well as writes, so neither end can block on the other's full buffer.
#include "clients/c/client.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

#include "clients/c/auth.h"
#include "clients/c/buffer.h"
#include "clients/c/failure.h"
#include "clients/c/request.h"

enum { DEFAULT_CONNECT_MS = 10000, DEFAULT_SHARED_BYTES = 1 << 20, NS_PER_MS = 1000000 };
enum { QUICK_REPLY_NS = 70 * 1000 };

static warpool_status open_connection(warpool_client *client, warpool_options options, warpool_error *error) {
  if (options.connect_timeout_ms <= 0) options.connect_timeout_ms = DEFAULT_CONNECT_MS;
  client->silence_ms = options.reply_timeout_ms > 0 ? options.reply_timeout_ms : WARPOOL_FOREVER;
  client->inline_bytes =
      options.inline_bytes > 0 ? wp_min(options.inline_bytes, WP_MAX_INLINE_BYTES) : WP_MAX_INLINE_BYTES;
  client->shared_bytes = INT64_MAX;
  warpool_status status = wp_transport_open(&client->transport, &options, error);
  if (status != WARPOOL_OK) return status;
  if (client->transport.scheme != WP_UNIX) return wp_authenticate(client, &options, error);
  wp_tune_unix(warpool_descriptor(client));
  if (options.shared_bytes >= 0)
    client->shared_bytes = options.shared_bytes ? options.shared_bytes : DEFAULT_SHARED_BYTES;
  return WARPOOL_OK;
}

warpool_client *warpool_connect(const warpool_options *options, warpool_error *error) {
  warpool_client *client = calloc(1, sizeof *client);
  if (!client) {
    wp_client_fail(error, WARPOOL_NO_MEMORY, "no memory for a client");
    return NULL;
  }
  client->cancel_fd = -1;
  wp_outbox_init(&client->outbox);
  wp_payloads_init(&client->payloads);
  wp_reader_init(&client->reader, wp_reply_limits, &client->payloads.allocator);
  TAILQ_INIT(&client->arrived);
  wp_kernel_cache_init(&client->kernels);
  if (open_connection(client, options ? *options : (warpool_options){0}, error) == WARPOOL_OK) return client;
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
  wp_segments_abandon(client);
  wp_kernel_cache_destroy(&client->kernels);
  json_decref(client->last_forecast.params);
  wp_outbox_destroy(&client->outbox);
  wp_reader_destroy(&client->reader);
  wp_payloads_destroy(&client->payloads);
  free(client);
}

static bool is_lost(const warpool_client *client) { return client->loss.status != WARPOOL_OK; }

static void lose(warpool_client *client, const char *reason) {
  wp_client_fail(&client->loss, WARPOOL_DISCONNECTED, "lost the connection to %s: %s", client->transport.name,
                 reason);
  wp_outbox_destroy(&client->outbox);
}

static warpool_status report_loss(const warpool_client *client, warpool_error *error) {
  if (error) *error = client->loss;
  return WARPOOL_DISCONNECTED;
}

warpool_status wp_client_lose(warpool_client *client, const char *reason, warpool_error *error) {
  lose(client, reason);
  return report_loss(client, error);
}

// Reading goes on, since the daemon may have said why it stopped listening.
static void stop_sending(warpool_client *client) {
  wp_outbox_destroy(&client->outbox);
  shutdown(client->transport.channel.fd, SHUT_WR);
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

// One at a time, so that each takes the memory that the one before gave back, and none takes fresh pages.
static void decode_reply(warpool_client *client) {
  msgpack_object message;
  wp_error error;
  wp_read_state state;
  do {
    state = wp_reader_next(&client->reader, &message, &error);
    const bool kept = state == WP_READ_MESSAGE && keep_reply(client, &message, &error);
    client->has_backlog = kept && wp_reader_pending(&client->reader).iov_len > 0;
    if (!kept && state != WP_READ_MORE) {
      lose(client, state == WP_READ_STARVED ? "no memory for its reply" : error.message);
      return;
    }
  } while (state == WP_READ_MESSAGE && !client->has_backlog);
}

// False if there was nothing to read.
static bool read_replies(warpool_client *client) {
  struct iovec space = wp_reader_space(&client->reader);
  errno = ENOMEM;
  ssize_t got = space.iov_len ? wp_transport_read(&client->transport, space) : -1;
  if (got < 0 && errno == EAGAIN) return false;
  if (got <= 0) {
    const char *tls_failure = client->transport.channel.failure;
    lose(client, tls_failure ? tls_failure : got == 0 ? "it closed the socket" : strerror(errno));
    return true;
  }
  wp_reader_commit(&client->reader, (size_t)got);
  decode_reply(client);
  return true;
}

static bool has_input(const warpool_client *client) {
  return client->has_backlog || wp_transport_has_input(&client->transport);
}

static short socket_events(const warpool_client *client) {
  return wp_channel_events(&client->transport.channel, true, !wp_outbox_is_empty(&client->outbox));
}

// Being woken can take longer than a tiny job. So while replies come quickly, this looks for the next one a
// little before it sleeps.
static int await_events(warpool_client *client, struct pollfd watched[2], int timeout_ms) {
  const int64_t soon = wp_client_now_ns() + QUICK_REPLY_NS;
  int ready = 0;
  while (client->expects_quick_reply && (ready = poll(watched, 2, 0)) == 0 && wp_client_now_ns() < soon)
    sched_yield();
  if (ready == 0) ready = poll(watched, 2, timeout_ms);
  client->expects_quick_reply = ready > 0 && wp_client_now_ns() < soon;
  return ready;
}

// Waits for the socket, or for `also` if it is given, then moves bytes both ways. False if none arrived.
static bool exchange(warpool_client *client, int timeout_ms, struct pollfd *also) {
  struct pollfd watched[] = {{warpool_descriptor(client), socket_events(client)},
                             also ? *also : (struct pollfd){.fd = -1}};
  bool waits = timeout_ms != 0 && !has_input(client);
  int ready = waits ? await_events(client, watched, timeout_ms < 0 ? client->silence_ms : timeout_ms) : 1;
  if (also) *also = watched[1];
  if (ready < 0 && errno != EINTR) {
    lose(client, strerror(errno));
    return true;
  }
  if (ready == 0 && timeout_ms < 0) {
    char reason[48];
    snprintf(reason, sizeof reason, "it was silent for %d ms", client->silence_ms);
    lose(client, reason);
    return true;
  }
  warpool_flush(client);
  if (!client->has_backlog) return read_replies(client);
  decode_reply(client);
  return true;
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
  if (request->needs_compiling) {
    return wp_client_fail(error, WARPOOL_INVALID,
                          "source names a file; call warpool_request_compile first, or use warpool_call");
  }
  wp_error cause;
  if (!wp_client_request_fits(request, &cause)) {
    return wp_client_fail(error, WARPOOL_INVALID, "%s, so send it with warpool_call", cause.message);
  }
  if (!wp_outbox_add(&client->outbox, request, client->next_id)) {
    return wp_client_lose(client, "no memory for the requests that wait to be sent", error);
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

int64_t wp_client_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

warpool_status warpool_receive(warpool_client *client, int timeout_ms, warpool_reply **reply,
                               warpool_error *error) {
  *reply = NULL;
  if (is_lost(client) && TAILQ_EMPTY(&client->arrived)) return report_loss(client, error);
  if (client->in_flight == 0) return wp_client_fail(error, WARPOOL_INVALID, "no request is in flight");
  int64_t deadline = timeout_ms > 0 ? wp_client_now_ns() + (int64_t)timeout_ms * NS_PER_MS : 0;
  for (int left = timeout_ms; TAILQ_EMPTY(&client->arrived);) {
    if (is_lost(client)) return report_loss(client, error);
    if (!exchange(client, left, NULL) && left == 0) {
      return wp_client_fail(error, WARPOOL_TIMEOUT, "no reply within %d ms", timeout_ms);
    }
    if (left > 0) left = (int)wp_ceil_div(wp_max(deadline - wp_client_now_ns(), 0), NS_PER_MS);
  }
  return hand_over(client, TAILQ_FIRST(&client->arrived), reply, error);
}

static void ask_to_cancel(warpool_client *client, uint32_t id) {
  int usual = client->cancel_fd;
  client->cancel_fd = -1;
  wp_client_ask(client, "cancel", json_pack("{sI}", "msgid", (json_int_t)id), NULL, NULL);
  client->cancel_fd = usual;
}

void warpool_cancel_on(warpool_client *client, int fd) { client->cancel_fd = fd; }

warpool_status wp_client_await(warpool_client *client, uint32_t id, warpool_reply **reply,
                               warpool_error *error) {
  struct pollfd cancel = {client->cancel_fd, POLLIN};
  for (warpool_reply *checked = NULL;;) {
    warpool_reply *next = checked ? TAILQ_NEXT(checked, link) : TAILQ_FIRST(&client->arrived);
    if (next && next->id == id) return hand_over(client, next, reply, error);
    if (next) {
      checked = next;
    } else if (is_lost(client)) {
      return report_loss(client, error);
    } else if (cancel.revents) {
      cancel = (struct pollfd){.fd = -1};
      ask_to_cancel(client, id);
    } else {
      exchange(client, WARPOOL_FOREVER, &cancel);
    }
  }
}

warpool_status wp_client_call(warpool_client *client, const warpool_request *request, warpool_reply **reply,
                              warpool_error *error) {
  uint32_t id = 0;
  warpool_reply *unwanted = NULL;
  warpool_status status = warpool_send(client, request, &id, error);
  if (status == WARPOOL_OK) status = wp_client_await(client, id, reply ? reply : &unwanted, error);
  warpool_reply_free(unwanted);
  return status;
}

warpool_status wp_client_ask(warpool_client *client, const char *method, json_t *params,
                             warpool_reply **reply, warpool_error *error) {
  warpool_status status = wp_client_call(client, &(warpool_request){method, params}, reply, error);
  json_decref(params);
  return status;
}

size_t warpool_in_flight(const warpool_client *client) { return client->in_flight; }

int warpool_descriptor(const warpool_client *client) { return client->transport.channel.fd; }

// Replies that are already here must wake the caller too, which a writable socket does.
short warpool_events(const warpool_client *client) {
  if (TAILQ_EMPTY(&client->arrived) && !has_input(client)) return socket_events(client);
  return POLLIN | POLLOUT;
}
