// The sizes of a request's outputs, before it is sent, so that warpool_call can choose how they travel.
#pragma once

#include "clients/c/request.h"
#include "emulator/base/job.h"

// Rough, and free: it asks the daemon nothing.
int64_t wp_guess_output_bytes(const warpool_request *request);

typedef struct {
  uint32_t count;  // 0 if the request is wrong, which its own reply will explain
  int64_t bytes[WP_MAX_PAYLOADS];
  warpool_reply *reply;  // from which they were learned, or NULL; the caller frees it
} wp_forecast;

// Most clients repeat their jobs, and planning one again would cost a round trip. It starts zeroed.
typedef struct {
  json_t *params;
  size_t tensor_count;
  wp_tensor_type types[WP_MAX_INPUTS];
  wp_forecast forecast;  // without a reply
} wp_last_forecast;

void wp_forecast_outputs(warpool_client *client, const warpool_request *request, wp_forecast *forecast);

// Asks for the tensors' types alone: a job's plan, or the tensor of a `get` without its data.
warpool_status wp_ask_types(warpool_client *client, const warpool_request *request, warpool_reply **reply,
                            warpool_error *error);
