// The client, for the parts of the library that build on plain calls.
#pragma once

#include <jansson.h>

#include "clients/c/forecast.h"
#include "clients/c/kernel_cache.h"
#include "clients/c/outbox.h"
#include "clients/c/payloads.h"
#include "clients/c/reply.h"

TAILQ_HEAD(wp_reply_queue, warpool_reply);

struct warpool_client {
  wp_transport transport;
  wp_outbox outbox;
  wp_payloads payloads;
  wp_reader reader;
  struct wp_reply_queue arrived;  // and not yet handed over
  uint32_t next_id;
  size_t in_flight;
  warpool_error loss;        // its status is WARPOOL_OK while the connection lasts
  int silence_ms;            // after which a wait without limit gives up, or WARPOOL_FOREVER
  bool has_backlog;          // the reader may hold more replies
  bool expects_quick_reply;  // since the last wait was short
  int cancel_fd;
  int64_t inline_bytes, shared_bytes;
  LIST_HEAD(, warpool_buffer) segments;
  warpool_buffer *stage;    // the one of them that inputs were last copied to, or NULL
  int64_t stage_filled_ns;  // when they last filled half of it
  wp_kernel_cache kernels;
  wp_last_forecast last_forecast;
};

int64_t wp_client_now_ns(void);

// Gives the connection up, and returns WARPOOL_DISCONNECTED.
warpool_status wp_client_lose(warpool_client *client, const char *reason, warpool_error *error);

// Waits for the reply to one request, and keeps the others.
warpool_status wp_client_await(warpool_client *client, uint32_t id, warpool_reply **reply,
                               warpool_error *error);

// One request and its reply, with tensors in the form that the request gives them. `reply` may be NULL.
warpool_status wp_client_call(warpool_client *client, const warpool_request *request, warpool_reply **reply,
                              warpool_error *error);

// The same, for parameters alone, which it takes.
warpool_status wp_client_ask(warpool_client *client, const char *method, json_t *params,
                             warpool_reply **reply, warpool_error *error);
