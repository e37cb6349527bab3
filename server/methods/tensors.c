// `put`, `get` and `free`.
#include <stdlib.h>
#include <string.h>

#include "emulator/emulator.h"
#include "protocol/job_codec.h"
#include "server/methods/operands.h"
#include "server/methods/segments.h"

// Makes a tensor, or moves one between a segment and the daemon's own memory.
typedef struct {
  wp_work work;
  wp_operand tensor;
  wp_buffer *copy;       // or NULL
  int64_t segment;       // that holds the copy, or 0
  wp_shared_plan *plan;  // of the job that the tensor is generated for, or NULL
} transfer;

static wp_task *start_fill(wp_work *work, int index) {
  (void)index;
  return wp_operand_start_fill(&((transfer *)work)->tensor);
}

static wp_task *start_copy(wp_work *work, int index) {
  (void)index;
  const transfer *self = (transfer *)work;
  return wp_copy_start(self->copy->data, self->tensor.buffer->data, wp_tensor_bytes(&self->copy->type));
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
  wp_buffer_release(((transfer *)work)->tensor.buffer);
  wp_buffer_release(((transfer *)work)->copy);
  wp_shared_plan_release(((transfer *)work)->plan);
  free(work);
}

// The tensor is generated as a run of the job would generate that input.
static bool decode_input_of_job(transfer *self, wp_connection *connection, const msgpack_object *params,
                                wp_error *error) {
  enum { TENSOR, JOB, INPUT, KEY_COUNT };
  static const char *const keys[KEY_COUNT] = {"tensor", "job", "input"};
  const msgpack_object *values[KEY_COUNT];
  int64_t input = 0;
  wp_job job;
  if (!wp_map_split(params, "an input of a job", &(wp_key_set){WP_NAMES(keys), values}, 1, error) ||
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

static bool prepare_put(transfer *self, wp_connection *connection, const msgpack_object *params,
                        wp_error *error) {
  bool decoded = wp_map_find(params, "job")
                     ? decode_input_of_job(self, connection, params, error)
                     : wp_operand_decode(&self->tensor, connection, params, "tensor", error);
  if (!decoded) return false;
  const wp_tensor_type *type = &self->tensor.wire.type;
  bool copies = self->tensor.wire.form == WP_TENSOR_SHARED;
  self->work.cost = copies ? wp_tensor_bytes(type) / 4 : 0;
  int64_t bytes =
      copies ? wp_buffer_cost(wp_tensor_bytes(type)) : wp_operand_estimate(&self->tensor, &self->work);
  if (!wp_requests_admit(connection, &self->work, bytes, error) ||
      !wp_operand_bind(&self->tensor, connection, &self->work, start_fill, 0, error)) {
    return false;
  }
  if (copies) self->copy = wp_buffer_acquire(&connection->account, type, "tensor", error);
  return !copies || self->copy;
}

static bool submit(wp_connection *connection, const wp_request *request, const transfer *start,
                   bool (*prepare)(transfer *self, wp_connection *connection, const msgpack_object *params,
                                   wp_error *error),
                   const msgpack_object *params, wp_error *error) {
  transfer *self = malloc(sizeof *self);
  if (!self) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  *self = (transfer){.work = {.reply = reply, .destroy = destroy}, .tensor = start->tensor};
  if (self->tensor.buffer) wp_buffer_retain(self->tensor.buffer);
  if (!prepare(self, connection, params, error)) {
    destroy(&self->work);
    return false;
  }
  if (self->copy) wp_work_add_step(&self->work, start_copy, 0);
  wp_requests_submit(connection, request->msgid, &self->work);
  return true;
}

static void watch_upload(wp_connection *connection, wp_resident *upload, int64_t bytes) {
  int64_t latest = wp_server_now_ms(connection->server) + connection->server->config.stall_ms;
  upload->expires_ms =
      upload->expires_ms ? wp_min(upload->expires_ms + bytes / WP_UPLOAD_BYTES_PER_MS, latest) : latest;
  if (upload->missing_bytes > 0) wp_connection_wake_at(connection, upload->expires_ms);
}

static bool begin_upload(wp_connection *connection, const wp_request *request, wp_error *error) {
  static const char *const keys[] = {"chunked", "dtype", "shape"};
  const msgpack_object *values[WP_COUNT(keys)];
  wp_tensor_type type;
  bool chunked = false;
  if (!wp_map_split(request->params, "a chunked tensor", &(wp_key_set){WP_NAMES(keys), values}, 1, error) ||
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
  static const char *const keys[] = {"id", "offset", "data"};
  const msgpack_object *values[WP_COUNT(keys)];
  int64_t id = 0;
  int64_t offset = 0;
  if (!wp_map_split(request->params, "a chunk", &(wp_key_set){WP_NAMES(keys), values}, 1, error) ||
      !wp_value_integer(values[0], "id", &id, error) ||
      !wp_value_integer(values[1], "offset", &offset, error)) {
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
  const msgpack_object *data = values[2];
  int64_t most = wp_min(upload->missing_bytes, WP_MAX_CHUNK_BYTES);
  if (!wp_data_is_not_text(data, error)) return false;
  if (!data || data->type != MSGPACK_OBJECT_BIN || data->via.bin.size == 0 || data->via.bin.size > most) {
    wp_value_refuse(data, "data", "a bin of", error);
    wp_error_append(error, " 1 to %ld bytes", most);
    return false;
  }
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
  return submit(connection, request, &(transfer){0}, prepare_put, params, error);
}

static bool prepare_get(transfer *self, wp_connection *connection, const msgpack_object *into,
                        wp_error *error) {
  const wp_tensor_type *type = &self->tensor.buffer->type;
  wp_segment_place place;
  if (!wp_place_decode(into, &place, error)) return false;
  self->segment = place.segment;
  self->work.cost = wp_tensor_bytes(type) / 4;
  return wp_requests_admit(connection, &self->work, 0, error) &&
         wp_place_tensors(connection, place, type, 1, &self->copy, error);
}

// Allows `dtype` and `shape`, so that an output of `run` can be passed as it came.
enum { ID, DTYPE, SHAPE, OFFSET, LENGTH, INTO };

static bool decode_stretch(const msgpack_object *const *values, const wp_buffer *buffer, int64_t *offset,
                           int64_t *length, wp_error *error) {
  int64_t bytes = wp_tensor_bytes(&buffer->type);
  *length = bytes;
  if (!values[OFFSET] && !values[LENGTH]) return wp_tensor_fits_inline(&buffer->type, "the tensor", error);
  return wp_value_integer(values[OFFSET], "offset", offset, error) &&
         wp_value_integer(values[LENGTH], "length", length, error) &&
         wp_check_range("offset", *offset, 0, bytes, WP_INVALID_ARGUMENT, error) &&
         wp_check_range("length", *length, 0, wp_min(bytes - *offset, WP_MAX_INLINE_BYTES),
                        WP_INVALID_ARGUMENT, error);
}

bool wp_method_get(wp_connection *connection, const wp_request *request, wp_error *error) {
  static const char *const keys[] = {"id", "dtype", "shape", "offset", "length", "into"};
  const msgpack_object *values[WP_COUNT(keys)];
  int64_t id = 0;
  if (!wp_map_split(request->params, "tensor", &(wp_key_set){WP_NAMES(keys), values}, 1, error) ||
      !wp_value_integer(values[ID], "id", &id, error)) {
    return false;
  }
  wp_buffer *buffer = wp_store_find_complete(&connection->store, id, error);
  if (!buffer) return false;
  if (values[INTO] && (values[OFFSET] || values[LENGTH]))
    return wp_fail(error, WP_INVALID_ARGUMENT, "into takes a whole tensor, without offset or length");
  if (values[INTO])
    return submit(connection, request, &(transfer){.tensor.buffer = buffer}, prepare_get, values[INTO],
                  error);
  int64_t offset = 0;
  int64_t length = 0;
  if (!decode_stretch(values, buffer, &offset, &length, error)) return false;
  wp_tensor_type_write(&buffer->type, wp_result_begin(connection, request->msgid));
  wp_write_data(connection, buffer, offset, length);
  wp_result_end(connection);
  return true;
}

bool wp_method_free(wp_connection *connection, const wp_request *request, wp_error *error) {
  static const char *const keys[] = {"id", "dtype", "shape", "segment"};
  const msgpack_object *values[WP_COUNT(keys)];
  if (!wp_map_split(request->params, "tensor", &(wp_key_set){WP_NAMES(keys), values}, 1, error)) return false;
  int key = values[ID] || !values[WP_COUNT(keys) - 1] ? ID : WP_COUNT(keys) - 1;
  int64_t id = 0;
  if (!wp_value_integer(values[key], keys[key], &id, error) ||
      !wp_store_remove(key == ID ? &connection->store : &connection->segments, id, keys[key], error)) {
    return false;
  }
  wp_result_plain(connection, request, (msgpack_object){MSGPACK_OBJECT_NIL});
  return true;
}
