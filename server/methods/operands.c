#include "server/methods/operands.h"

#include <string.h>

#include "server/methods/segments.h"

enum { FILL_COST_PER_ELEMENT = 2, PICK_COST_PER_INDEX = 32 };

const char *const wp_input_fields[WP_MAX_INPUTS] = {"inputs[0]", "inputs[1]", "inputs[2]"};

static bool find_resident(wp_operand *operand, wp_connection *connection, wp_error *error) {
  wp_wire_tensor *wire = &operand->wire;
  wp_buffer *buffer = wp_store_find_complete(&connection->store, wire->id, error);
  if (!buffer) return false;
  const wp_tensor_type *type = &buffer->type;
  if (wire->has_type &&
      (wire->type.dtype != type->dtype || !wp_shape_equal(&wire->type.shape, &type->shape))) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "id is %ld, a %s %s; dtype and shape must match it", wire->id,
                   wp_dtypes[type->dtype].name, wp_format_shape(&type->shape).text);
  }
  wire->type = *type;
  operand->buffer = wp_buffer_retain(buffer);
  return true;
}

static bool choose_fill(wp_operand *operand, wp_error *error) {
  const wp_wire_tensor *wire = &operand->wire;
  operand->fill = (wp_fill){.pattern = wp_name_choose(wp_fill_patterns, "fill", wire->fill, error),
                            .seed = wire->seed,
                            .has_range = wire->has_range,
                            .low = wire->low,
                            .high = wire->high};
  return operand->fill.pattern >= 0 && wp_fill_check(&operand->fill, wire->type.dtype, error);
}

// A small bin is no payload. It is copied when it is bound.
static void adopt_payload(wp_operand *operand, const wp_connection *connection) {
  wp_buffer *payload = wp_reader_handle(&connection->reader, operand->wire.data);
  if (!payload) return;
  payload->type = operand->wire.type;
  operand->buffer = wp_buffer_retain(payload);
}

static bool find_contents(wp_operand *operand, wp_connection *connection, wp_error *error) {
  const wp_wire_tensor *wire = &operand->wire;
  switch (wire->form) {
    case WP_TENSOR_TYPE_ONLY: break;
    case WP_TENSOR_INLINE: adopt_payload(operand, connection); break;
    case WP_TENSOR_RESIDENT: return find_resident(operand, connection, error);
    case WP_TENSOR_GENERATED: return choose_fill(operand, error);
    case WP_TENSOR_SHARED:
      return wp_place_tensors(connection, (wp_segment_place){wire->id, wire->offset}, &wire->type, 1,
                              &operand->buffer, error);
  }
  return true;
}

bool wp_operand_decode(wp_operand *operand, wp_connection *connection, const msgpack_object *value,
                       const char *field, wp_error *error) {
  *operand = (wp_operand){.field = field};
  if (!wp_tensor_decode(value, field, &operand->wire, error)) return false;
  if (find_contents(operand, connection, error)) return true;
  wp_error_qualify(error, field);
  return false;
}

int64_t wp_operand_estimate(const wp_operand *operand, wp_work *work) {
  const wp_wire_tensor *wire = &operand->wire;
  int64_t bytes = wp_tensor_bytes(&wire->type);
  if (wire->form == WP_TENSOR_GENERATED) {
    int64_t each = operand->fill.indices_of ? PICK_COST_PER_INDEX : FILL_COST_PER_ELEMENT;
    work->cost = wp_add_sat(work->cost, each * wp_shape_elements(&wire->type.shape));
  }
  if (wire->form == WP_TENSOR_GENERATED || wire->form == WP_TENSOR_INLINE) work->bytes += bytes;
  if (!operand->buffer) return wp_buffer_cost(bytes);
  // Several operands may name one resident tensor or segment, so only the largest of those counts.
  work->held_bytes =
      wire->form == WP_TENSOR_INLINE ? work->held_bytes + bytes : wp_max(work->held_bytes, bytes);
  return 0;
}

static wp_task *start_fill(const wp_work *work, const void *subject) {
  (void)work;
  const wp_operand *operand = subject;
  return wp_fill_start(&operand->fill, &operand->buffer->type, operand->buffer->data);
}

bool wp_operand_bind(wp_operand *operand, wp_connection *connection, wp_work *work, wp_error *error) {
  const wp_wire_tensor *wire = &operand->wire;
  if (operand->buffer) return true;
  if (wire->form == WP_TENSOR_TYPE_ONLY) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "%s has no contents; it must have one of data, id, segment and fill", operand->field);
  }
  int64_t bytes = wp_tensor_bytes(&wire->type);
  operand->buffer = wp_buffer_acquire(&connection->account, &wire->type, operand->field, error);
  if (!operand->buffer) return false;
  if (wire->form == WP_TENSOR_GENERATED) {
    wp_work_add_step(work, start_fill, operand);
  } else if (bytes > 0) {
    memcpy(operand->buffer->data, wire->data, (size_t)bytes);
  }
  return true;
}

void wp_write_data(wp_connection *connection, wp_buffer *buffer, int64_t offset, int64_t bytes) {
  if (wp_pack_bin(&connection->outbox.replies, "data", (char *)buffer->data + offset, (size_t)bytes, buffer))
    wp_buffer_retain(buffer);
}

wp_resident *wp_write_new_id(wp_connection *connection, wp_buffer *buffer) {
  wp_writer *out = &connection->outbox.replies.writer;
  out->integer(out, "id", ++connection->server->last_id);
  return wp_store_add(&connection->store, connection->server->last_id, buffer);
}
