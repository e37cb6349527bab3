// Requests and their replies over one transport. Tensors travel in the form that the request gives them.
#pragma once

#include "clients/c/payloads.h"
#include "clients/c/reply.h"
#include "clients/c/send_queue.h"

// It must not move once it is open.
typedef struct {
  wp_transport transport;
  wp_send_queue unsent;
  wp_payloads payloads;
  wp_reader reader;
  TAILQ_HEAD(, warpool_reply) arrived;  // and not yet handed over
  uint32_t next_id;
  size_t in_flight;
  warpool_error loss;        // its status is WARPOOL_OK while the connection lasts
  int silence_ms;            // after which a wait without limit gives up, or WARPOOL_FOREVER
  bool has_backlog;          // the reader may hold more replies
  bool expects_quick_reply;  // since the last wait was short
  int cancel_fd;             // as for warpool_cancel_on
  int64_t inline_bytes;      // the most of a tensor that should go in one message
} wp_exchange;

// Close it even on failure.
warpool_status wp_exchange_open(wp_exchange *exchange, const warpool_options *options, warpool_error *error);
void wp_exchange_close(wp_exchange *exchange);

// As their namesakes in warpool.h.
warpool_status wp_exchange_enqueue(wp_exchange *exchange, const warpool_request *request, uint32_t *id,
                                   warpool_error *error);
void wp_exchange_flush(wp_exchange *exchange);
warpool_status wp_exchange_send(wp_exchange *exchange, const warpool_request *request, uint32_t *id,
                                warpool_error *error);
warpool_status wp_exchange_receive(wp_exchange *exchange, int timeout_ms, warpool_reply **reply,
                                   warpool_error *error);
short wp_exchange_events(const wp_exchange *exchange);

// Waits for the reply to one request, and keeps the others.
warpool_status wp_exchange_await(wp_exchange *exchange, uint32_t id, warpool_reply **reply,
                                 warpool_error *error);

// One request and its reply. `reply` may be NULL.
warpool_status wp_exchange_call(wp_exchange *exchange, const warpool_request *request, warpool_reply **reply,
                                warpool_error *error);

// The same, for parameters alone, which it takes.
warpool_status wp_exchange_ask(wp_exchange *exchange, const char *method, json_t *params,
                               warpool_reply **reply, warpool_error *error);

// Gives the connection up, and returns WARPOOL_DISCONNECTED.
warpool_status wp_exchange_lose(wp_exchange *exchange, const char *reason, warpool_error *error);
