// Every wait reads as well as writes, so neither end can block on the other's full buffer.
#include "clients/c/exchange.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "clients/c/failure.h"
#include "clients/c/request.h"
#include "emulator/base/task.h"

enum { NS_PER_MS = 1000000, QUICK_REPLY_NS = 70 * 1000 };

warpool_status wp_exchange_open(wp_exchange *exchange, const warpool_options *options, warpool_error *error) {
  *exchange =
      (wp_exchange){.silence_ms = WARPOOL_FOREVER, .cancel_fd = -1, .inline_bytes = WP_MAX_INLINE_BYTES};
  if (options->reply_timeout_ms > 0) exchange->silence_ms = options->reply_timeout_ms;
  if (options->inline_bytes > 0) exchange->inline_bytes = wp_min(options->inline_bytes, WP_MAX_INLINE_BYTES);
  wp_send_queue_init(&exchange->unsent);
  wp_payloads_init(&exchange->payloads);
  wp_reader_init(&exchange->reader, wp_reply_limits, &exchange->payloads.allocator);
  TAILQ_INIT(&exchange->arrived);
  return wp_transport_open(&exchange->transport, options, error);
}

void wp_exchange_close(wp_exchange *exchange) {
  wp_transport_close(&exchange->transport, exchange->in_flight > 0);
  for (warpool_reply *reply = TAILQ_FIRST(&exchange->arrived), *next; reply; reply = next) {
    next = TAILQ_NEXT(reply, link);
    warpool_reply_free(reply);
  }
  wp_send_queue_destroy(&exchange->unsent);
  wp_reader_destroy(&exchange->reader);
  wp_payloads_destroy(&exchange->payloads);
}

static bool is_lost(const wp_exchange *exchange) { return exchange->loss.status != WARPOOL_OK; }

static void lose(wp_exchange *exchange, const char *reason) {
  wp_client_fail(&exchange->loss, WARPOOL_DISCONNECTED, "lost the connection to %s: %s",
                 exchange->transport.name, reason);
  wp_send_queue_destroy(&exchange->unsent);
}

static warpool_status report_loss(const wp_exchange *exchange, warpool_error *error) {
  if (error) *error = exchange->loss;
  return WARPOOL_DISCONNECTED;
}

warpool_status wp_exchange_lose(wp_exchange *exchange, const char *reason, warpool_error *error) {
  lose(exchange, reason);
  return report_loss(exchange, error);
}

// Reading goes on, since the daemon may have said why it stopped listening.
static void stop_sending(wp_exchange *exchange) {
  wp_send_queue_destroy(&exchange->unsent);
  shutdown(exchange->transport.channel.fd, SHUT_WR);
}

void wp_exchange_flush(wp_exchange *exchange) {
  if (!wp_send_queue_flush(&exchange->unsent, &exchange->transport)) stop_sending(exchange);
}

static bool keep_reply(wp_exchange *exchange, const msgpack_object *message, wp_error *error) {
  wp_reply decoded;
  if (!wp_reply_decode(message, &decoded, error)) return false;
  if (decoded.error && decoded.msgid == WP_NO_MSGID) {
    wp_error_decode(decoded.error, error);
    return false;
  }
  // A request can be refused on its header alone, after which its caller may free the rest.
  if (decoded.error && wp_send_queue_borrows(&exchange->unsent, decoded.msgid)) stop_sending(exchange);
  warpool_reply *reply = wp_client_reply_keep(&decoded, &exchange->reader);
  if (!reply) return wp_fail(error, WP_TOO_LARGE, "no memory for its reply");
  TAILQ_INSERT_TAIL(&exchange->arrived, reply, link);
  return true;
}

// One at a time, so that each takes the memory that the one before gave back, and none takes fresh pages.
static void decode_reply(wp_exchange *exchange) {
  msgpack_object message;
  wp_error error;
  wp_read_state state;
  do {
    state = wp_reader_next(&exchange->reader, &message, &error);
    const bool kept = state == WP_READ_MESSAGE && keep_reply(exchange, &message, &error);
    exchange->has_backlog = kept && wp_reader_pending(&exchange->reader).iov_len > 0;
    if (!kept && state != WP_READ_MORE) {
      lose(exchange, state == WP_READ_STARVED ? "no memory for its reply" : error.message);
      return;
    }
  } while (state == WP_READ_MESSAGE && !exchange->has_backlog);
}

// False if there was nothing to read.
static bool read_replies(wp_exchange *exchange) {
  struct iovec space = wp_reader_space(&exchange->reader);
  errno = ENOMEM;  // the cause, if there is no space
  ssize_t got = space.iov_len ? wp_transport_read(&exchange->transport, space) : -1;
  if (got < 0 && errno == EAGAIN) return false;
  if (got <= 0) {
    const char *tls_failure = exchange->transport.channel.failure;
    const char *socket_failure = got == 0 ? "it closed the socket" : strerror(errno);
    lose(exchange, tls_failure ? tls_failure : socket_failure);
    return true;
  }
  wp_reader_commit(&exchange->reader, (size_t)got);
  decode_reply(exchange);
  return true;
}

static bool has_input(const wp_exchange *exchange) {
  return exchange->has_backlog || wp_transport_has_input(&exchange->transport);
}

static short socket_events(const wp_exchange *exchange) {
  return wp_channel_events(&exchange->transport.channel, true, !wp_send_queue_is_empty(&exchange->unsent));
}

// Being woken can take longer than a tiny job. So while replies come quickly, this looks for the next one a
// little before it sleeps.
static int await_events(wp_exchange *exchange, struct pollfd watched[2], int timeout_ms) {
  const int64_t soon = wp_now_ns() + QUICK_REPLY_NS;
  int ready = 0;
  while (exchange->expects_quick_reply) {
    ready = poll(watched, 2, 0);
    if (ready != 0 || wp_now_ns() >= soon) break;
    sched_yield();
  }
  if (ready == 0) ready = poll(watched, 2, timeout_ms);
  exchange->expects_quick_reply = ready > 0 && wp_now_ns() < soon;
  return ready;
}

// Waits for the socket, or for `also` if it is given, then moves bytes both ways. False if none arrived.
static bool move_bytes(wp_exchange *exchange, int timeout_ms, struct pollfd *also) {
  struct pollfd watched[] = {{exchange->transport.channel.fd, socket_events(exchange)},
                             also ? *also : (struct pollfd){.fd = -1}};
  int ready = 1;
  if (timeout_ms != 0 && !has_input(exchange))
    ready = await_events(exchange, watched, timeout_ms < 0 ? exchange->silence_ms : timeout_ms);
  if (also) *also = watched[1];
  if (ready < 0 && errno != EINTR) {
    lose(exchange, strerror(errno));
    return true;
  }
  if (ready == 0 && timeout_ms < 0) {
    char reason[48];
    snprintf(reason, sizeof reason, "it was silent for %d ms", exchange->silence_ms);
    lose(exchange, reason);
    return true;
  }
  wp_exchange_flush(exchange);
  if (!exchange->has_backlog) return read_replies(exchange);
  decode_reply(exchange);
  return true;
}

static warpool_status hand_over(wp_exchange *exchange, warpool_reply *arrived, warpool_reply **reply,
                                warpool_error *error) {
  TAILQ_REMOVE(&exchange->arrived, arrived, link);
  exchange->in_flight--;
  *reply = arrived;
  return wp_client_reply_status(arrived, error);
}

warpool_status wp_exchange_enqueue(wp_exchange *exchange, const warpool_request *request, uint32_t *id,
                                   warpool_error *error) {
  if (is_lost(exchange)) return report_loss(exchange, error);
  if (request->needs_compiling) {
    return wp_client_fail(error, WARPOOL_INVALID,
                          "source names a file; call warpool_request_compile first, or use warpool_call");
  }
  wp_error cause;
  if (!wp_client_request_fits(request, &cause)) {
    return wp_client_fail(error, WARPOOL_INVALID, "%s, so send it with warpool_call", cause.message);
  }
  if (!wp_send_queue_add(&exchange->unsent, request, exchange->next_id)) {
    return wp_exchange_lose(exchange, "no memory for the requests that wait to be sent", error);
  }
  if (id) *id = exchange->next_id;
  exchange->next_id = (exchange->next_id + 1) % WP_NO_MSGID;
  exchange->in_flight++;
  return WARPOOL_OK;
}

warpool_status wp_exchange_send(wp_exchange *exchange, const warpool_request *request, uint32_t *id,
                                warpool_error *error) {
  warpool_status status = wp_exchange_enqueue(exchange, request, id, error);
  wp_exchange_flush(exchange);
  return status;
}

warpool_status wp_exchange_receive(wp_exchange *exchange, int timeout_ms, warpool_reply **reply,
                                   warpool_error *error) {
  *reply = NULL;
  if (is_lost(exchange) && TAILQ_EMPTY(&exchange->arrived)) return report_loss(exchange, error);
  if (exchange->in_flight == 0) return wp_client_fail(error, WARPOOL_INVALID, "no request is in flight");
  int64_t deadline = timeout_ms > 0 ? wp_now_ns() + (int64_t)timeout_ms * NS_PER_MS : 0;
  for (int left = timeout_ms; TAILQ_EMPTY(&exchange->arrived);) {
    if (is_lost(exchange)) return report_loss(exchange, error);
    if (!move_bytes(exchange, left, NULL) && left == 0) {
      return wp_client_fail(error, WARPOOL_TIMEOUT, "no reply within %d ms", timeout_ms);
    }
    if (left > 0) left = (int)wp_ceil_div(wp_max(deadline - wp_now_ns(), 0), NS_PER_MS);
  }
  return hand_over(exchange, TAILQ_FIRST(&exchange->arrived), reply, error);
}

static void ask_to_cancel(wp_exchange *exchange, uint32_t id) {
  int usual = exchange->cancel_fd;
  exchange->cancel_fd = -1;
  wp_exchange_ask(exchange, "cancel", json_pack("{sI}", "msgid", (json_int_t)id), NULL, NULL);
  exchange->cancel_fd = usual;
}

warpool_status wp_exchange_await(wp_exchange *exchange, uint32_t id, warpool_reply **reply,
                                 warpool_error *error) {
  struct pollfd cancel = {exchange->cancel_fd, POLLIN};
  for (warpool_reply *checked = NULL;;) {
    warpool_reply *next = checked ? TAILQ_NEXT(checked, link) : TAILQ_FIRST(&exchange->arrived);
    if (next && next->id == id) return hand_over(exchange, next, reply, error);
    if (next) {
      checked = next;
    } else if (is_lost(exchange)) {
      return report_loss(exchange, error);
    } else if (cancel.revents) {
      cancel = (struct pollfd){.fd = -1};
      ask_to_cancel(exchange, id);
    } else {
      move_bytes(exchange, WARPOOL_FOREVER, &cancel);
    }
  }
}

warpool_status wp_exchange_call(wp_exchange *exchange, const warpool_request *request, warpool_reply **reply,
                                warpool_error *error) {
  uint32_t id = 0;
  warpool_reply *unwanted = NULL;
  warpool_status status = wp_exchange_send(exchange, request, &id, error);
  if (status == WARPOOL_OK) status = wp_exchange_await(exchange, id, reply ? reply : &unwanted, error);
  warpool_reply_free(unwanted);
  return status;
}

warpool_status wp_exchange_ask(wp_exchange *exchange, const char *method, json_t *params,
                               warpool_reply **reply, warpool_error *error) {
  warpool_status status = wp_exchange_call(exchange, &(warpool_request){method, params}, reply, error);
  json_decref(params);
  return status;
}

// Replies that are already here must wake the caller too, which a writable socket does.
short wp_exchange_events(const wp_exchange *exchange) {
  if (TAILQ_EMPTY(&exchange->arrived) && !has_input(exchange)) return socket_events(exchange);
  return POLLIN | POLLOUT;
}
