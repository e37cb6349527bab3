#include "server/methods/launch.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/job_codec.h"
#include "server/methods/arguments.h"
#include "server/methods/execution.h"
#include "server/methods/number_argument.h"

enum {
  KERNEL = WP_EXECUTION_KEY_COUNT,
  ARGUMENTS,
  GRID,
  BLOCK,
  DYNAMIC_UB,
  TILING_KEY,
  CHIP,
  CORES,
  CONSTANTS,
  KEY_COUNT
};
static const char *const launch_keys[KEY_COUNT] = {
    WP_EXECUTION_KEYS,  "kernel",     "arguments", "grid",  "block",
    "dynamic_ub_bytes", "tiling_key", "chip",      "cores", "constants"};

typedef struct {
  wp_execution execution;
  wp_simt_request request;
  wp_arguments arguments;
  void *bytecode;  // a copy, since a message's bytes are neither aligned nor lasting
} launch_work;

// An Out is cleared in a checked launch too, where no byte of another client's may decide whether writes
// race.
static wp_task *start_preparing(const wp_work *work, const void *subject) {
  (void)work;
  const wp_argument_tensor *tensor = subject;
  const wp_buffer *result = tensor->result.buffer;
  return wp_copy_start(result->data, tensor->input ? tensor->input->buffer->data : NULL,
                       wp_tensor_bytes(&result->type));
}

static wp_task *start_kernel(const wp_work *work, const void *request) {
  return wp_simt_start(request, work->threads);
}

static bool reply(wp_work *work, wp_error *error) {
  launch_work *self = (launch_work *)work;
  const wp_simt_request *request = &self->request;
  const wp_bytecode_header *header = request->code.header;
  wp_writer *out = wp_execution_begin_reply(&self->execution, error);
  if (!out) return false;
  out->begin_map(out, "launch");
  out->text(out, "entry", wp_bytecode_text(&request->code, header->name));
  out->text(out, "form", header->is_mixed ? "mixed" : "pure");
  wp_write_integers(out, "grid", request->grid, 3);
  if (!header->is_mixed) wp_write_integers(out, "block", request->block, 3);
  out->text(out, "chip", wp_device_name(&request->device));
  out->integer(out, "cores", request->device.cores);
  out->end(out);
  wp_work_report(work, request, out);
  wp_execution_end_reply(&self->execution, out);
  return true;
}

static void destroy(wp_work *work) {
  launch_work *self = (launch_work *)work;
  wp_arguments_release(&self->arguments);
  free(self->bytecode);
  free(self);
}

static bool decode_kernel(launch_work *self, const msgpack_object *kernel, wp_error *error) {
  wp_job_source code;
  if (!wp_value_bytecode(kernel, "kernel", &code, error)) return false;
  const size_t bytes = code.size;
  self->bytecode = malloc(bytes + 1);
  if (!self->bytecode) return wp_fail_for_memory(error);
  memcpy(self->bytecode, code.bytes, bytes);
  self->execution.work.state_bytes = (int64_t)(sizeof *self + bytes);
  return wp_bytecode_open(self->bytecode, bytes, &self->request.code, error);
}

static bool decode_extents(const msgpack_object *value, const char *field, int64_t extents[3],
                           wp_error *error) {
  wp_list list;
  if (!wp_value_list(value, field, &list, error) || list.count < 1 || list.count > 3)
    return wp_refuse(error, value, field, "an integer, or a list of 1 to 3");
  for (int axis = 0; axis < 3; axis++) extents[axis] = axis < list.count ? list.values[axis] : 1;
  return true;
}

static bool decode_shape(wp_simt_request *request, const msgpack_object *const *values, wp_error *error) {
  static const msgpack_object one = {MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = 1}};
  static const wp_bytecode_parameter key_type = {.number = WP_NUMBER_UNSIGNED, .bytes = 8};
  const bool is_mixed = request->code.header->is_mixed;
  if (is_mixed && values[BLOCK]) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "block is given, but the kernel is in the mixed form and sets its own threads; leave block out");
  }
  return decode_extents(values[GRID], "grid", request->grid, error) &&
         decode_extents(is_mixed ? &one : values[BLOCK], "block", request->block, error) &&
         wp_optional_integer(values[DYNAMIC_UB], "dynamic_ub_bytes", &request->dynamic_ub_bytes, error) &&
         (!values[TILING_KEY] ||
          wp_number_argument(values[TILING_KEY], "tiling_key", &key_type, &request->tiling_key, error));
}

static bool decode_device(wp_device *device, const msgpack_object *const *values, wp_error *error) {
  wp_job job = {0};
  for (int key = CHIP; key <= CONSTANTS; key++) {
    if (!wp_job_decode_key(values[key], launch_keys[key], &job, error)) return false;
  }
  return wp_device_for(&job, device, error);
}

static bool admit(launch_work *self, wp_connection *connection, const msgpack_object *into, wp_error *error) {
  wp_execution *execution = &self->execution;
  wp_arguments *arguments = &self->arguments;
  wp_work *work = &execution->work;
  execution->results = arguments->results;
  execution->result_count = arguments->result_count;
  wp_task_needs needs;
  if (!wp_simt_check(&self->request, (int)connection->server->config.threads, &needs, error) ||
      !wp_execution_place_results(execution, connection, into, error)) {
    return false;
  }
  int64_t bytes = 0;
  for (int i = 0; i < arguments->input_count; i++) {
    if (!wp_execution_avoid(execution, &arguments->inputs[i], error)) return false;
    bytes = wp_add_sat(bytes, wp_operand_estimate(&arguments->inputs[i], work));
  }
  work->scratch_bytes = needs.scratch_bytes;
  work->reply_bytes = needs.report_bytes;
  return wp_requests_admit(connection, work, wp_add_sat(bytes, wp_execution_estimate_results(execution)),
                           error);
}

static bool add_steps(launch_work *self, wp_connection *connection, wp_error *error) {
  wp_arguments *arguments = &self->arguments;
  wp_work *work = &self->execution.work;
  if (!wp_work_reserve_steps(work, arguments->input_count + 2 * arguments->result_count + 1, error))
    return false;
  for (int i = 0; i < arguments->input_count; i++) {
    if (!wp_operand_bind(&arguments->inputs[i], connection, work, error)) return false;
  }
  if (!wp_execution_acquire_results(&self->execution, connection, error)) return false;
  wp_arguments_bind(arguments);
  for (int i = 0; i < arguments->tensor_count; i++) {
    if (arguments->described[i].use != WP_USE_READ)
      wp_work_add_step(work, start_preparing, &arguments->tensors[i]);
  }
  wp_work_add_step(work, start_kernel, &self->request);
  wp_execution_add_digests(&self->execution);
  return true;
}

static bool decode(launch_work *self, wp_connection *connection, const msgpack_object *const *values,
                   wp_error *error) {
  wp_simt_request *request = &self->request;
  if (!wp_execution_decode(&self->execution, values, error)) return false;
  request->checked = self->execution.checked;
  request->isa = connection->server->config.isa;
  return decode_kernel(self, values[KERNEL], error) && decode_shape(request, values, error) &&
         decode_device(&request->device, values, error) &&
         wp_arguments_decode(&self->arguments, connection, values[WP_AT_INPUTS], values[ARGUMENTS], request,
                             error);
}

bool wp_method_launch(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *values[KEY_COUNT];
  if (!wp_map_split(request->params, "a launch", WP_NAMES(launch_keys), values, error)) return false;
  launch_work *self = calloc(1, sizeof *self);
  if (!self) return wp_fail_for_memory(error);
  wp_work *work = &self->execution.work;
  *work = (wp_work){.reply = reply, .destroy = destroy, .cost = WP_NEVER_ON_LOOP, .strategy = "launch"};
  bool ready = decode(self, connection, values, error) &&
               admit(self, connection, values[WP_AT_INTO], error) && add_steps(self, connection, error);
  return wp_submit_if(ready, connection, request, work);
}
