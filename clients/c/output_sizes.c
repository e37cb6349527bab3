#include "clients/c/output_sizes.h"

// Of a map's `shape`, and 0 if it has none.
static int64_t shape_bytes(const json_t *tensor, int64_t element_bytes) {
  const json_t *shape = json_object_get(tensor, "shape");
  int64_t bytes = shape ? element_bytes : 0;
  if (json_is_integer(shape)) return wp_mul_sat(bytes, wp_max(json_integer_value(shape), 0));
  for (size_t i = 0; i < json_array_size(shape); i++)
    bytes = wp_mul_sat(bytes, wp_max(json_integer_value(json_array_get(shape, i)), 0));
  return bytes;
}

static int64_t stated_bytes(const json_t *tensor) {
  const char *name = json_string_value(json_object_get(tensor, "dtype"));
  int dtype = name ? wp_name_find(WP_NAMES(wp_dtypes), name) : -1;
  int64_t bytes = dtype < 0 ? 0 : shape_bytes(tensor, wp_dtypes[dtype].bytes);
  return bytes > WP_MAX_TENSOR_BYTES ? 0 : bytes;
}

// The daemon needs no bytecode to plan a job.
static json_t *without_kernels(const warpool_request *request) {
  if (!request->kernels && !request->needs_compiling) return json_copy(request->params);
  json_t *params = json_deep_copy(request->params);
  for (size_t i = 0; i < wp_params_job_count(params); i++) {
    json_t *job = wp_params_job(params, i);
    if (warpool_request_kernel(request, i) || json_is_string(json_object_get(job, "source")))
      json_object_set_new(job, "source", json_true());
  }
  return params;
}

warpool_status wp_ask_types(wp_exchange *exchange, const warpool_request *request, warpool_reply **reply,
                            warpool_error *error) {
  static const char *const not_planned[] = {"mode", "return", "into", "deadline_ms", "per_core", "timeline"};
  wp_wire_tensor types[WP_MAX_PAYLOADS];
  warpool_request asked = {request->method, without_kernels(request), .tensor_count = request->tensor_count,
                           .tensors = types};
  for (size_t i = 0; i < asked.tensor_count; i++)
    types[i] = (wp_wire_tensor){.type = request->tensors[i].type};
  if (wp_request_is(&asked, "get")) {
    json_object_update_new(asked.params, json_pack("{si si}", "offset", 0, "length", 0));
  } else {
    asked.method = "plan";
    for (int i = 0; i < WP_COUNT(not_planned); i++) json_object_del(asked.params, not_planned[i]);
  }
  warpool_status status = wp_exchange_call(exchange, &asked, reply, error);
  json_decref(asked.params);
  return status;
}

// NULL if it is refused.
static warpool_reply *probe(wp_exchange *exchange, const warpool_request *request) {
  warpool_reply *reply = NULL;
  if (wp_ask_types(exchange, request, &reply, NULL) == WARPOOL_OK) return reply;
  warpool_reply_free(reply);
  return NULL;
}

static int64_t resident_bytes(wp_exchange *exchange, json_t *id) {
  warpool_request get = {"get", json_pack("{sO}", "id", id)};
  warpool_reply *reply = probe(exchange, &get);
  int64_t bytes = reply ? wp_described_bytes(&reply->body) : 0;
  warpool_reply_free(reply);
  json_decref(get.params);
  return bytes;
}

// With no exchange, a resident tensor whose type is not stated counts as empty.
static int64_t input_bytes(wp_exchange *exchange, const warpool_request *request, size_t position) {
  const json_t *places = json_object_get(request->params, "inputs");
  const json_t *place = json_array_get(places, position);
  if (json_is_object(place)) {
    json_t *id = json_object_get(place, "id");
    return exchange && id && stated_bytes(place) == 0 ? resident_bytes(exchange, id) : stated_bytes(place);
  }
  size_t tensor = position;  // among those that travel, which the nulls stand for
  for (size_t i = 0; i < position && i < json_array_size(places); i++) {
    if (!json_is_null(json_array_get(places, i))) tensor--;
  }
  return tensor < request->tensor_count ? wp_tensor_bytes(&request->tensors[tensor].type) : 0;
}

// A launch states its outputs among its arguments, and in lists of them.
static void add_outputs(wp_exchange *exchange, const warpool_request *request, const json_t *arguments,
                        wp_output_sizes *sizes) {
  for (size_t i = 0; i < json_array_size(arguments) && sizes->count < WP_MAX_PAYLOADS; i++) {
    const json_t *argument = json_array_get(arguments, i);
    const json_t *out = json_object_get(argument, "out");
    const json_t *inout = json_object_get(argument, "inout");
    if (out) {
      sizes->bytes[sizes->count++] = stated_bytes(out);
    } else if (inout) {
      sizes->bytes[sizes->count++] = input_bytes(exchange, request, (size_t)json_integer_value(inout));
    } else {
      add_outputs(exchange, request, argument, sizes);
    }
  }
}

static bool is_repeat(const wp_last_run *last, const warpool_request *request) {
  if (!wp_request_is(request, "run") || request->tensor_count != last->tensor_count) return false;
  for (size_t i = 0; i < last->tensor_count; i++) {
    const wp_tensor_type *type = &request->tensors[i].type;
    if (type->dtype != last->types[i].dtype || !wp_shape_equal(&type->shape, &last->types[i].shape))
      return false;
  }
  return json_equal(last->params, request->params);
}

static void remember(wp_last_run *last, const warpool_request *request, const wp_output_sizes *sizes) {
  if (!wp_request_is(request, "run") || request->tensor_count > WP_MAX_INPUTS) return;
  json_decref(last->params);
  *last = (wp_last_run){json_deep_copy(request->params), request->tensor_count, .sizes = *sizes};
  last->sizes.reply = NULL;
  for (size_t i = 0; i < last->tensor_count; i++) last->types[i] = request->tensors[i].type;
}

void wp_output_sizes_find(wp_exchange *exchange, wp_last_run *last, const warpool_request *request,
                          wp_output_sizes *sizes) {
  sizes->count = 0;
  sizes->reply = NULL;
  if (wp_request_is(request, "launch")) {
    add_outputs(exchange, request, json_object_get(request->params, "arguments"), sizes);
    return;
  }
  if (is_repeat(last, request)) {
    *sizes = last->sizes;
    return;
  }
  sizes->reply = probe(exchange, request);
  if (!sizes->reply) return;
  msgpack_object_array outputs = wp_client_reply_tensors(sizes->reply);
  sizes->count = (uint32_t)wp_min(outputs.size, WP_MAX_PAYLOADS);
  for (uint32_t i = 0; i < sizes->count; i++) sizes->bytes[i] = wp_described_bytes(&outputs.ptr[i]);
  remember(last, request, sizes);
}

int64_t wp_output_sizes_total(const wp_output_sizes *sizes) {
  int64_t total = 0;
  for (uint32_t i = 0; i < sizes->count; i++) total = wp_add_sat(total, sizes->bytes[i]);
  return total;
}

int64_t wp_guess_output_bytes(const warpool_request *request) {
  // An operator's inputs hint at it, even if they do not travel, and a backward's `shape` is its output's.
  if (!wp_request_is(request, "launch")) {
    int64_t most = shape_bytes(json_array_get(json_object_get(request->params, "inputs"), 0), sizeof(float));
    for (size_t i = 0; i < wp_params_job_count(request->params); i++)
      most = wp_max(most, shape_bytes(wp_params_job(request->params, i), sizeof(float)));
    return most;
  }
  wp_output_sizes outputs = {0};
  add_outputs(NULL, request, json_object_get(request->params, "arguments"), &outputs);
  return wp_output_sizes_total(&outputs);
}
