// warpool_call: chooses how each tensor travels, and makes the reply look as if all had come inline.
#include <stdlib.h>

#include "clients/c/chunks.h"
#include "clients/c/client.h"
#include "clients/c/copy.h"
#include "clients/c/failure.h"

enum {
  REUSABLE_RESULTS = 16,  // segments in the caller's replies that come back warm when those are freed
  LEAST_SHARE = 8,        // an output under this part of `shared_bytes` is not worth a segment
};

typedef struct {
  wp_exchange *exchange;
  wp_segments *segments;
  wp_last_run *last_run;
  warpool_request request;  // the caller's, as it is rewritten
  wp_wire_tensor tensors[WP_MAX_PAYLOADS];
  warpool_buffer *inputs;
  // One each, so that a caller who keeps one keeps no other. It is NULL for one that comes inline.
  warpool_buffer **outputs;
  uint32_t output_count;
  bool downloads;
  warpool_reply **reply;
  warpool_error *error;
} bulk_call;

static int64_t padded_bytes(const wp_tensor_type *type) {
  return wp_round_up(wp_tensor_bytes(type), WP_TENSOR_ALIGNMENT);
}

static void point_into(wp_wire_tensor *tensor, const warpool_buffer *segment, const char *data) {
  tensor->form = WP_TENSOR_SHARED;
  tensor->id = segment->segment;
  tensor->offset = data - segment->data;
}

// A `put` is copied by the daemon, so copying it here too would gain nothing over the socket.
static void share_inputs(bulk_call *call) {
  wp_wire_tensor *end = call->tensors + call->request.tensor_count;
  int64_t elsewhere = 0;
  for (wp_wire_tensor *tensor = call->tensors; tensor < end; tensor++) {
    const warpool_buffer *home =
        wp_segment_holding(call->segments, tensor->data, wp_tensor_bytes(&tensor->type));
    if (home) {
      point_into(tensor, home, tensor->data);
    } else {
      elsewhere += padded_bytes(&tensor->type);
    }
  }
  if (!wp_request_is(&call->request, "put")) call->inputs = wp_segment_stage(call->segments, elsewhere);
  if (!call->inputs) return;
  char *next = call->inputs->data;
  for (wp_wire_tensor *tensor = call->tensors; tensor < end; tensor++) {
    if (tensor->form != WP_TENSOR_INLINE || !tensor->data) continue;
    wp_copy_in_parallel(next, tensor->data, (size_t)wp_tensor_bytes(&tensor->type));
    point_into(tensor, call->inputs, next);
    next += padded_bytes(&tensor->type);
  }
}

static bool needs_chunks(const bulk_call *call, const wp_wire_tensor *tensor) {
  return tensor->form == WP_TENSOR_INLINE && wp_tensor_bytes(&tensor->type) > call->exchange->inline_bytes;
}

static warpool_status upload_inputs(bulk_call *call) {
  for (size_t i = 0; i < call->request.tensor_count; i++) {
    wp_wire_tensor *tensor = &call->tensors[i];
    if (!needs_chunks(call, tensor)) continue;
    warpool_status status = wp_upload(call->exchange, tensor, call->reply, call->error);
    if (status != WARPOOL_OK) return status;
    *tensor = (wp_wire_tensor){WP_TENSOR_RESIDENT, .id = warpool_reply_integer(*call->reply, "id", 0)};
    wp_client_reply_drop(call->reply);
  }
  return WARPOOL_OK;
}

static bool reserve_outputs(bulk_call *call, uint32_t count) {
  call->outputs = (warpool_buffer **)calloc(count, sizeof(warpool_buffer *));
  call->output_count = call->outputs ? count : 0;
  return call->outputs != NULL;
}

static void release_outputs(bulk_call *call) {
  for (uint32_t i = 0; i < call->output_count; i++) warpool_buffer_free(call->outputs[i]);
  free((void *)call->outputs);
  call->outputs = NULL;
  call->output_count = 0;
}

// The biggest output that is worth a segment and has none, or -1.
static int next_to_share(const bulk_call *call, const wp_output_sizes *outputs) {
  int next = -1;
  int64_t most = call->segments->least_bytes / LEAST_SHARE;
  for (int i = 0; i < (int)outputs->count; i++) {
    int64_t bytes = call->outputs[i] ? 0 : outputs->bytes[i];
    if (bytes <= most) continue;
    most = bytes;
    next = i;
  }
  return next;
}

// The biggest go first, or a smaller one would take the idle segment of a sibling, and hold twice its size.
static void lease_outputs(bulk_call *call, const wp_output_sizes *outputs) {
  const int64_t total = wp_output_sizes_total(outputs);
  if (total == 0 || total < call->segments->least_bytes || !reserve_outputs(call, outputs->count)) return;
  for (int i = next_to_share(call, outputs); i >= 0; i = next_to_share(call, outputs)) {
    call->outputs[i] = wp_segment_lease(call->segments, outputs->bytes[i]);
    if (!call->outputs[i]) return;
    call->outputs[i]->in_reply = true;
  }
}

static json_t *place_of(const warpool_buffer *output) {
  return output ? json_pack("{sI}", "segment", (json_int_t)output->segment) : json_null();
}

static json_t *places_of(const bulk_call *call) {
  if (call->output_count == 1) return place_of(call->outputs[0]);
  json_t *places = json_array();
  for (uint32_t i = 0; i < call->output_count; i++) json_array_append_new(places, place_of(call->outputs[i]));
  return places;
}

static void route_outputs(bulk_call *call) {
  wp_output_sizes outputs;
  wp_output_sizes_find(call->exchange, call->last_run, &call->request, &outputs);
  lease_outputs(call, &outputs);
  for (uint32_t i = 0; i < outputs.count; i++) {
    bool is_shared = i < call->output_count && call->outputs[i];
    call->downloads |= !is_shared && outputs.bytes[i] > call->exchange->inline_bytes;
  }
  if (call->downloads) release_outputs(call);
  if (call->outputs) {
    json_object_set_new(call->request.params, "into", places_of(call));
  } else if (call->downloads && wp_request_is(&call->request, "get")) {
    *call->reply = outputs.reply;  // it lacks only the data
    return;
  } else if (call->downloads) {
    json_object_set_new(call->request.params, "return", json_string("ids"));
  }
  warpool_reply_free(outputs.reply);
}

static int64_t integer_in(const msgpack_object *map, const char *key) {
  const msgpack_object *value = wp_map_find(map, key);
  return value && value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? value->via.i64 : -1;
}

static warpool_status check_shared(bulk_call *call) {
  msgpack_object_array outputs = wp_client_reply_tensors(*call->reply);
  bool in_place = outputs.size == call->output_count;
  for (uint32_t i = 0; i < outputs.size && in_place; i++) {
    const msgpack_object *map = &outputs.ptr[i];
    in_place = !call->outputs[i] ||
               (integer_in(map, "offset") == 0 && wp_described_bytes(map) <= call->outputs[i]->bytes);
  }
  if (in_place) return WARPOOL_OK;
  wp_client_reply_drop(call->reply);
  return wp_exchange_lose(call->exchange, "it put an output outside its segment", call->error);
}

static warpool_status download_output(bulk_call *call, uint32_t position, int64_t id, int64_t bytes,
                                      warpool_reply **refusal) {
  warpool_buffer *output = call->outputs ? wp_heap_buffer(bytes) : NULL;
  if (!output) return wp_client_lack_memory(call->error, "the outputs");
  call->outputs[position] = output;
  return wp_download(call->exchange, id, output->data, bytes, refusal, call->error);
}

// A run's outputs are freed whatever happens; the tensor of a `get` is the caller's.
static warpool_status download_outputs(bulk_call *call) {
  msgpack_object_array outputs = wp_client_reply_tensors(*call->reply);
  reserve_outputs(call, outputs.size);
  const json_t *named = json_object_get(call->request.params, "id");
  warpool_status status = WARPOOL_OK;
  warpool_reply *refusal = NULL;
  for (uint32_t i = 0; i < outputs.size; i++) {
    const int64_t id = named ? json_integer_value(named) : integer_in(&outputs.ptr[i], "id");
    if (status == WARPOOL_OK)
      status = download_output(call, i, id, wp_described_bytes(&outputs.ptr[i]), &refusal);
    if (!named) wp_free_resident(call->exchange, id);
  }
  if (status != WARPOOL_OK) {
    warpool_reply_free(*call->reply);
    *call->reply = refusal;
  }
  return status;
}

static warpool_status perform(bulk_call *call) {
  share_inputs(call);
  if (wp_request_is(&call->request, "put") && needs_chunks(call, call->tensors)) {
    return wp_upload(call->exchange, call->tensors, call->reply, call->error);
  }
  if (call->request.returns_data) route_outputs(call);
  warpool_status status = upload_inputs(call);
  if (status == WARPOOL_OK && !*call->reply)
    status = wp_exchange_call(call->exchange, &call->request, call->reply, call->error);
  for (size_t i = 0; i < call->request.tensor_count; i++) {
    if (call->tensors[i].form == WP_TENSOR_RESIDENT) wp_free_resident(call->exchange, call->tensors[i].id);
  }
  if (status != WARPOOL_OK) return status;
  if (call->downloads) return download_outputs(call);
  return call->outputs ? check_shared(call) : WARPOOL_OK;
}

static warpool_status call_in_bulk(warpool_client *client, const warpool_request *request,
                                   warpool_reply **reply, warpool_error *error) {
  bulk_call call = {&client->exchange, &client->segments, &client->last_run,
                    *request,          .reply = reply,    .error = error};
  for (size_t i = 0; i < request->tensor_count; i++) call.tensors[i] = request->tensors[i];
  call.request.tensors = call.tensors;
  call.request.encoded = NULL;
  call.request.params = json_deep_copy(request->params);
  if (!call.request.params) return wp_client_lack_memory(error, "a request");
  wp_segments_disown(call.segments, REUSABLE_RESULTS);
  warpool_status status = perform(&call);
  wp_segments_unpin(call.segments);
  if (status == WARPOOL_OK && call.outputs)
    wp_client_reply_attach(*reply, wp_client_reply_tensors(*reply), call.outputs);
  if (status != WARPOOL_OK) release_outputs(&call);
  warpool_buffer_free(call.inputs);
  json_decref(call.request.params);
  return status;
}

static bool refused_as(const warpool_reply *reply, wp_code code) {
  return reply && reply->refused && wp_value_is(wp_map_find(&reply->body, "code"), wp_code_names[code]);
}

static bool may_be_bulky(const warpool_client *client, const warpool_request *request) {
  const int64_t least = wp_min(client->segments.least_bytes, client->exchange.inline_bytes);
  if (request->input_bytes >= least) return true;
  return request->returns_data && (wp_request_is(request, "get") || wp_guess_output_bytes(request) >= least);
}

static warpool_status call_with_retry(warpool_client *client, const warpool_request *request,
                                      warpool_reply **reply, warpool_error *error) {
  *reply = NULL;
  const bool is_bulky = may_be_bulky(client, request);
  warpool_status status = is_bulky ? call_in_bulk(client, request, reply, error)
                                   : wp_exchange_call(&client->exchange, request, reply, error);
  const bool is_too_large = refused_as(*reply, WP_TOO_LARGE);
  if (!is_too_large && !refused_as(*reply, WP_OVERLOADED)) return status;
  // Segments may have taken the room, or the outputs of a small request may be too big for a message.
  const bool has_made_room = wp_segments_yield(&client->segments);
  const bool may_need_chunks = is_too_large && !is_bulky && request->returns_data;
  if (!has_made_room && !may_need_chunks) return status;
  wp_client_reply_drop(reply);
  const int64_t usual = client->segments.least_bytes;
  client->segments.least_bytes = INT64_MAX;
  status = call_in_bulk(client, request, reply, error);
  client->segments.least_bytes = usual;
  return status;
}

static warpool_status call_and_quote(warpool_client *client, const warpool_request *request,
                                     warpool_reply **reply, warpool_error *error) {
  warpool_status status = call_with_retry(client, request, reply, error);
  for (size_t i = 0; *reply && request->kernels && i < wp_params_job_count(request->params); i++)
    warpool_reply_add_source(*reply, request->kernels[i]);
  return status;
}

warpool_status warpool_call(warpool_client *client, const warpool_request *request, warpool_reply **reply,
                            warpool_error *error) {
  if (!request->needs_compiling) return call_and_quote(client, request, reply, error);
  warpool_request compiled = *request;  // the caller's may be shared, and follows later edits of its files
  warpool_status status = warpool_request_compile(client, &compiled, NULL, reply, error);
  if (status == WARPOOL_OK) status = call_and_quote(client, &compiled, reply, error);
  wp_request_free_kernels(&compiled, compiled.kernels);
  return status;
}
