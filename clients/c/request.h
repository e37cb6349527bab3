#pragma once

#include <jansson.h>
#include <string.h>

#include "clients/c/warpool.h"
#include "protocol/tensor_codec.h"

// The library's own requests live on the stack, and borrow all that they point to.
struct warpool_request {
  const char *method;
  json_t *params;
  char *encoded;  // the whole message, unless it has tensors or a kernel
  size_t encoded_bytes;
  size_t tensor_count;
  wp_wire_tensor *tensors;
  warpool_kernel **kernels;  // NULL, or for each job its kernel or NULL; a launch is one job
  bool needs_compiling;      // some job's `source` is still a file's name
  struct iovec chunk;        // the `data` of a part of an upload
  int64_t input_bytes;       // of the tensors
  bool returns_data;         // and leaves it to the library how
};

static inline bool wp_request_is(const warpool_request *request, const char *method) {
  return strcmp(request->method, method) == 0;
}

// A lone job is the whole of the parameters.
size_t wp_params_job_count(const json_t *params);
json_t *wp_params_job(json_t *params, size_t job);

// Gives the request a list for `kernels`, which it takes, and checks the message anew. On failure it has
// none.
bool wp_request_take_kernels(warpool_request *request, warpool_kernel **kernels, wp_error *error);
void wp_request_free_kernels(const warpool_request *request, warpool_kernel **kernels);

// Whether each tensor that travels in the message fits there.
bool wp_client_request_fits(const warpool_request *request, wp_error *error);

// Appends the whole message. Big tensors are referenced, not copied.
void wp_client_request_pack(const warpool_request *request, uint32_t msgid, wp_packer *packer);
