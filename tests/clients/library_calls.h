// Calls of libwarpool whose status is asserted.
#pragma once

#include "clients/c/warpool.h"
#include "tests/clients/scratch.h"

static warpool_client *client;
static warpool_error error;  // of the last call that failed

static inline void connect_client(const warpool_options *options) {
  client = warpool_connect(options, &error);
  ck_assert_msg(client, "%s", error.message);
}

// Takes the request.
static inline warpool_reply *call_request(warpool_status status, warpool_request *request) {
  warpool_reply *reply = NULL;
  ck_assert_msg(request && warpool_call(client, request, &reply, &error) == status, "%s", error.message);
  ck_assert_uint_eq(warpool_in_flight(client), 0);
  warpool_request_free(request);
  return reply;
}

// `tensor` may be NULL.
static inline warpool_reply *call(warpool_status status, const char *method, const char *params,
                                  const warpool_tensor *tensor) {
  return call_request(status, warpool_request_new(method, params, tensor, tensor ? 1 : 0, &error));
}

static inline warpool_tensor tensor_in(const warpool_reply *reply, const char *path) {
  warpool_tensor tensor;
  ck_assert_msg(warpool_reply_tensor(reply, path, &tensor, &error) == WARPOOL_OK, "%s", error.message);
  return tensor;
}
