#include "server/methods/planned_job.h"

#include <assert.h>
#include <inttypes.h>

#include "protocol/job_codec.h"

const char *const wp_input_fields[WP_MAX_INPUTS] = {"inputs[0]", "inputs[1]", "inputs[2]"};

bool wp_check_list(const msgpack_object *list, const char *field, uint32_t most, const char *items,
                   wp_error *error) {
  if (!list || (list->type == MSGPACK_OBJECT_ARRAY && list->via.array.size <= most)) return true;
  wp_value_refuse(list, field, "a list of at most", error);
  wp_error_append(error, " %" PRIu32 " %s", most, items);
  return false;
}

bool wp_planned_job_read(wp_planned_job *planned, wp_connection *connection, const wp_request *request,
                         wp_key_set keys, wp_tensor_type types[WP_MAX_INPUTS], wp_error *error) {
  if (!wp_job_decode(request->params, &keys, &planned->job, error)) return false;
  const msgpack_object *inputs = keys.values[0];
  if (!wp_check_list(inputs, "inputs", WP_MAX_INPUTS, "tensors", error)) return false;
  int count = inputs ? (int)inputs->via.array.size : 0;
  assert(count <= WP_MAX_INPUTS);
  planned->input_count = count;
  for (int i = 0; i < count; i++) {
    wp_operand *input = &planned->inputs[i];
    if (!wp_operand_decode(input, connection, &inputs->via.array.ptr[i], wp_input_fields[i], error))
      return false;
    types[i] = input->wire.type;
  }
  return true;
}

bool wp_planned_job_decode(wp_planned_job *planned, wp_connection *connection, const wp_request *request,
                           wp_key_set keys, wp_error *error) {
  wp_tensor_type types[WP_MAX_INPUTS];
  if (!wp_planned_job_read(planned, connection, request, keys, types, error)) return false;
  planned->plan = wp_plan_create(&planned->job, types, planned->input_count, error);
  return planned->plan != NULL;
}

void wp_planned_job_release(wp_planned_job *planned) {
  for (int i = 0; i < planned->input_count; i++) wp_buffer_release(planned->inputs[i].buffer);
  if (planned->plan) wp_plan_destroy(planned->plan);
}

bool wp_check_compiled(const wp_plan *plan, wp_error *error) {
  return !wp_plan_summarize(plan)->awaits_source ||
         wp_fail(error, WP_INVALID_ARGUMENT,
                 "source is true, which only plan takes; it must be a bin of the kernel's bytecode");
}

bool wp_check_taps(const wp_config *config, const char *what, int64_t taps, wp_error *error) {
  if (taps <= config->max_taps) return true;
  wp_error_set(error, WP_TOO_LARGE,
               "the %s has %" PRId64 " taps; the limit is %" PRId64 " (warpoold --max-taps)", what, taps,
               config->max_taps);
  wp_error_add_number(error, "limit", config->max_taps);
  return false;
}

bool wp_decode_deadline(const msgpack_object *value, wp_work *work, wp_error *error) {
  return !value ||
         (wp_value_integer(value, "deadline_ms", &work->deadline_ms, error) &&
          wp_check_range("deadline_ms", work->deadline_ms, 1, INT32_MAX, WP_INVALID_ARGUMENT, error));
}
