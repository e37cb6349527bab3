// The sizes of a request's outputs, before it is sent, so that warpool_call can choose how they travel.
#pragma once

#include "clients/c/exchange.h"
#include "clients/c/request.h"
#include "emulator/base/job.h"

typedef struct {
  uint32_t count;  // 0 if the request is wrong, which its own reply will explain
  int64_t bytes[WP_MAX_PAYLOADS];
  warpool_reply *reply;  // from which they were learned, or NULL; the caller frees it
} wp_output_sizes;

// Most clients repeat their jobs, and planning one again would cost a round trip. It starts zeroed.
typedef struct {
  json_t *params;
  size_t tensor_count;
  wp_tensor_type types[WP_MAX_INPUTS];
  wp_output_sizes sizes;  // without a reply
} wp_last_run;

void wp_output_sizes_find(wp_exchange *exchange, wp_last_run *last, const warpool_request *request,
                          wp_output_sizes *sizes);

int64_t wp_output_sizes_total(const wp_output_sizes *sizes);

// Rough, and free: it asks the daemon nothing.
int64_t wp_guess_output_bytes(const warpool_request *request);

// Asks for the tensors' types alone: a job's plan, or the tensor of a `get` without its data.
warpool_status wp_ask_types(wp_exchange *exchange, const warpool_request *request, warpool_reply **reply,
                            warpool_error *error);
