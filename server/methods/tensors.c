#include "server/methods/tensors.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/job_codec.h"
#include "server/methods/operands.h"
#include "server/methods/segments.h"

enum { COPIED_BYTES_PER_TAP = 4 };  // a copy's cost

// Makes a tensor, or moves one between a segment and the daemon's own memory.
typedef struct {
  wp_work work;
  wp_operand tensor;
  wp_buffer *copy;       // or NULL
  int64_t segment;       // that holds the copy, or 0
  wp_shared_plan *plan;  // of the job that the tensor is generated for, or NULL
} transfer;

static wp_task *start_copy(const wp_work *work, const void *subject) {
  const wp_buffer *copy = subject;
  return wp_copy_start(copy->data, ((const transfer *)work)->tensor.buffer->data,
                       wp_tensor_bytes(&copy->type));
}

static bool reply(wp_work *work, wp_error *error) {
  const transfer *self = (transfer *)work;
  wp_connection *connection = work->connection;
  if (!self->segment && !wp_store_reserve(&connection->store, 1, error)) return false;
  wp_writer *out = wp_result_begin(connection, work->msgid);
  if (self->segment) {
    wp_tensor_type_write(&self->copy->type, out);
    wp_place_write(self->segment, self->copy, out);
  } else {
    wp_write_new_id(connection, self->copy ? self->copy : self->tensor.buffer);
  }
  wp_result_end(connection);
  return true;
}

static void destroy(wp_work *work) {
  transfer *self = (transfer *)work;
  wp_buffer_release(self->tensor.buffer);
  wp_buffer_release(self->copy);
  wp_shared_plan_release(self->plan);
  free(self);
}

static transfer *create_transfer(wp_error *error) {
  transfer *self = malloc(sizeof *self);
  if (self) {
    *self = (transfer){.work = {.reply = reply, .destroy = destroy}};
  } else {
    wp_error_set(error, WP_OVERLOADED, "memory ran out");
  }
  return self;
}

// The tensor is generated as a run of the job would generate that input.
static bool decode_input_of_job(transfer *self, wp_connection *connection, const msgpack_object *params,
                                wp_error *error) {
  enum { TENSOR, JOB, INPUT, KEY_COUNT };
  static const char *const keys[KEY_COUNT] = {"tensor", "job", "input"};
  const msgpack_object *values[KEY_COUNT];
  int64_t input = 0;
  wp_job job;
  if (!wp_map_split(params, "an input of a job", WP_NAMES(keys), values, error) ||
      !wp_operand_decode(&self->tensor, connection, values[TENSOR], "tensor", error) ||
      !wp_value_integer(values[INPUT], "input", &input, error) ||
      !wp_job_decode(values[JOB], NULL, &job, error)) {
    return false;
  }
  if (self->tensor.wire.form != WP_TENSOR_GENERATED)
    return wp_fail(error, WP_INVALID_ARGUMENT, "tensor has no fill; only a generated tensor takes a job");
  self->plan = wp_recent_plans_get(&connection->server->recent_plans, &job, NULL, 0, error);
  if (!self->plan) return false;
  const wp_plan_summary *summary = wp_plan_summarize(self->plan->plan);
  if (!wp_check_range("input", input, 0, summary->input_count - 1, WP_INVALID_ARGUMENT, error)) return false;
  const wp_tensor_type *own = &self->tensor.wire.type, *wanted = &summary->inputs[input];
  if (own->dtype != wanted->dtype || !wp_shape_equal(&own->shape, &wanted->shape)) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "tensor is %s %s, but that input of the job is %s %s",
                   wp_dtypes[own->dtype].name, wp_format_shape(&own->shape).text,
                   wp_dtypes[wanted->dtype].name, wp_format_shape(&wanted->shape).text);
  }
  wp_fill_suit(&self->tensor.fill, self->plan->plan, (int)input);
  return true;
}

// The client can change a segment, and a resident tensor never changes.
static bool prepare_copy_from_segment(transfer *self, wp_connection *connection, wp_error *error) {
  const wp_tensor_type *type = &self->tensor.wire.type;
  self->work.cost = wp_tensor_bytes(type) / COPIED_BYTES_PER_TAP;
  if (!wp_requests_admit(connection, &self->work, wp_buffer_cost(wp_tensor_bytes(type)), error)) return false;
  self->copy = wp_buffer_acquire(&connection->account, type, "tensor", error);
  wp_work_add_step(&self->work, start_copy, self->copy);
  return self->copy != NULL;
}

static bool prepare_put(transfer *self, wp_connection *connection, const msgpack_object *params,
                        wp_error *error) {
  bool decoded = wp_map_find(params, "job")
                     ? decode_input_of_job(self, connection, params, error)
                     : wp_operand_decode(&self->tensor, connection, params, "tensor", error);
  if (!decoded) return false;
  if (self->tensor.wire.form == WP_TENSOR_SHARED) return prepare_copy_from_segment(self, connection, error);
  return wp_requests_admit(connection, &self->work, wp_operand_estimate(&self->tensor, &self->work), error) &&
         wp_operand_bind(&self->tensor, connection, &self->work, error);
}

static void watch_upload(wp_connection *connection, wp_resident *upload, int64_t bytes) {
  upload->expires_ms = wp_connection_upload_due_ms(connection, upload->expires_ms, bytes);
  if (upload->missing_bytes > 0) wp_connection_wake_at(connection, upload->expires_ms);
}

static bool begin_upload(wp_connection *connection, const wp_request *request, wp_error *error) {
  static const char *const keys[] = {"chunked", "dtype", "shape"};
  const msgpack_object *values[WP_COUNT(keys)];
  wp_tensor_type type;
  bool chunked = false;
  if (!wp_map_split(request->params, "a chunked tensor", WP_NAMES(keys), values, error) ||
      !wp_value_flag(values[0], "chunked", &chunked, error) ||
      !wp_tensor_type_decode(request->params, "tensor", &type, error) ||
      !wp_store_reserve(&connection->store, 1, error)) {
    return false;
  }
  if (!chunked)
    return wp_fail(error, WP_INVALID_ARGUMENT, "chunked is false; leave it out, and give data or fill");
  int64_t bytes = wp_tensor_bytes(&type);
  int64_t peak = wp_buffer_cost(bytes) + wp_buffer_cost(wp_min(bytes, WP_MAX_CHUNK_BYTES));
  if (!wp_account_fits(&connection->account, peak, "the tensor, with one chunk on its way,", error))
    return false;
  wp_buffer *buffer = wp_buffer_acquire(&connection->account, &type, "tensor", error);
  if (!buffer) return false;
  wp_result_begin(connection, request->msgid);
  wp_resident *upload = wp_write_new_id(connection, buffer);
  wp_result_end(connection);
  wp_buffer_release(buffer);
  upload->missing_bytes = bytes;
  watch_upload(connection, upload, 0);
  return true;
}

// Chunks come in order, so a full tensor holds nothing of its buffer's last user.
static bool put_chunk(wp_connection *connection, const wp_request *request, wp_error *error) {
  enum { ID, OFFSET, DATA };
  static const char *const keys[] = {"id", "offset", "data"};
  const msgpack_object *values[WP_COUNT(keys)];
  int64_t id = 0;
  int64_t offset = 0;
  if (!wp_map_split(request->params, "a chunk", WP_NAMES(keys), values, error) ||
      !wp_value_integer(values[ID], "id", &id, error) ||
      !wp_value_integer(values[OFFSET], "offset", &offset, error)) {
    return false;
  }
  wp_resident *upload = wp_store_find(&connection->store, id, "id", error);
  if (!upload) return false;
  if (upload->missing_bytes == 0)
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "id is %ld, which is complete; a complete tensor never changes", id);
  int64_t next = wp_tensor_bytes(&upload->buffer->type) - upload->missing_bytes;
  if (offset != next)
    return wp_fail(error, WP_INVALID_ARGUMENT, "offset is %ld; chunks come in order, so it must be %ld",
                   offset, next);
  const msgpack_object *data = values[DATA];
  int64_t most = wp_min(upload->missing_bytes, WP_MAX_CHUNK_BYTES);
  if (!wp_data_is_not_text(data, error)) return false;
  if (!data || data->type != MSGPACK_OBJECT_BIN || data->via.bin.size == 0 || data->via.bin.size > most)
    return wp_refuse(error, data, "data", "a bin of 1 to %ld bytes", most);
  memcpy((char *)upload->buffer->data + offset, data->via.bin.ptr, data->via.bin.size);
  upload->missing_bytes -= data->via.bin.size;
  watch_upload(connection, upload, data->via.bin.size);
  wp_writer *out = wp_result_begin(connection, request->msgid);
  out->integer(out, "id", id);
  wp_result_end(connection);
  return true;
}

bool wp_method_put(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *params = request->params;
  if (wp_map_find(params, "chunked")) return begin_upload(connection, request, error);
  if (wp_map_find(params, "id") && wp_map_find(params, "offset"))
    return put_chunk(connection, request, error);
  transfer *self = create_transfer(error);
  return self && wp_submit_if(prepare_put(self, connection, params, error), connection, request, &self->work);
}

static bool get_into(wp_connection *connection, const wp_request *request, wp_buffer *buffer,
                     const msgpack_object *into, wp_error *error) {
  wp_segment_place place;
  if (!wp_place_decode(into, &place, error)) return false;
  transfer *self = create_transfer(error);
  if (!self) return false;
  self->tensor.buffer = wp_buffer_retain(buffer);
  self->segment = place.segment;
  self->work.cost = wp_tensor_bytes(&buffer->type) / COPIED_BYTES_PER_TAP;
  bool ready = wp_requests_admit(connection, &self->work, 0, error) &&
               wp_place_tensors(connection, place, &buffer->type, 1, &self->copy, error);
  wp_work_add_step(&self->work, start_copy, self->copy);
  return wp_submit_if(ready, connection, request, &self->work);
}

static bool decode_stretch(const msgpack_object *given_offset, const msgpack_object *given_length,
                           const wp_buffer *buffer, int64_t *offset, int64_t *length, wp_error *error) {
  int64_t bytes = wp_tensor_bytes(&buffer->type);
  *length = bytes;
  if (!given_offset && !given_length) return wp_tensor_fits_inline(&buffer->type, "the tensor", error);
  return wp_value_integer(given_offset, "offset", offset, error) &&
         wp_value_integer(given_length, "length", length, error) &&
         wp_check_range("offset", *offset, 0, bytes, WP_INVALID_ARGUMENT, error) &&
         wp_check_range("length", *length, 0, wp_min(bytes - *offset, WP_MAX_INLINE_BYTES),
                        WP_INVALID_ARGUMENT, error);
}

// This and `free` allow `dtype` and `shape`, so that an output of `run` can be passed as it came.
bool wp_method_get(wp_connection *connection, const wp_request *request, wp_error *error) {
  enum { ID, DTYPE, SHAPE, OFFSET, LENGTH, INTO };
  static const char *const keys[] = {"id", "dtype", "shape", "offset", "length", "into"};
  const msgpack_object *values[WP_COUNT(keys)];
  int64_t id = 0;
  if (!wp_map_split(request->params, "tensor", WP_NAMES(keys), values, error) ||
      !wp_value_integer(values[ID], "id", &id, error)) {
    return false;
  }
  wp_buffer *buffer = wp_store_find_complete(&connection->store, id, error);
  if (!buffer) return false;
  if (values[INTO] && (values[OFFSET] || values[LENGTH]))
    return wp_fail(error, WP_INVALID_ARGUMENT, "into takes a whole tensor, without offset or length");
  if (values[INTO]) return get_into(connection, request, buffer, values[INTO], error);
  int64_t offset = 0;
  int64_t length = 0;
  if (!decode_stretch(values[OFFSET], values[LENGTH], buffer, &offset, &length, error)) return false;
  wp_tensor_type_write(&buffer->type, wp_result_begin(connection, request->msgid));
  wp_write_data(connection, buffer, offset, length);
  wp_result_end(connection);
  return true;
}

bool wp_method_free(wp_connection *connection, const wp_request *request, wp_error *error) {
  enum { ID, DTYPE, SHAPE, SEGMENT };
  static const char *const keys[] = {"id", "dtype", "shape", "segment"};
  const msgpack_object *values[WP_COUNT(keys)];
  if (!wp_map_split(request->params, "tensor", WP_NAMES(keys), values, error)) return false;
  int key = values[SEGMENT] && !values[ID] ? SEGMENT : ID;
  int64_t id = 0;
  if (!wp_value_integer(values[key], keys[key], &id, error) ||
      !wp_store_remove(key == ID ? &connection->store : &connection->segments, id, keys[key], error)) {
    return false;
  }
  wp_result_plain(connection, request, (msgpack_object){MSGPACK_OBJECT_NIL});
  return true;
}
