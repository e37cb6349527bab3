#include "server/methods/execution.h"

#include "server/methods/segments.h"

static const char *const return_forms[] = {"tensors", "ids", "digest", "none"};

enum { FAST, CHECKED };
static const char *const modes[] = {"fast", "checked"};

bool wp_execution_decode(wp_execution *self, const msgpack_object *const *values, wp_error *error) {
  int mode = FAST;
  int form = WP_RETURN_TENSORS;
  if (!wp_optional_choice(values[WP_AT_MODE], "mode", WP_NAMES(modes), &mode, error) ||
      !wp_optional_choice(values[WP_AT_RETURN], "return", WP_NAMES(return_forms), &form, error)) {
    return false;
  }
  self->checked = mode == CHECKED;
  self->form = (wp_return_form)form;
  if (form != WP_RETURN_TENSORS && values[WP_AT_INTO])
    return wp_fail(error, WP_INVALID_ARGUMENT, "return is %s; into goes only with tensors",
                   return_forms[form]);
  return wp_decode_deadline(values[WP_AT_DEADLINE], &self->work, error);
}

// 0 unless it has been placed in one.
static int64_t segment_of(const wp_operand *result) { return result->wire.id; }

static bool overlap(const wp_buffer *a, const wp_buffer *b) {
  return a->segment == b->segment && (char *)a->data < (char *)b->data + wp_tensor_bytes(&b->type) &&
         (char *)b->data < (char *)a->data + wp_tensor_bytes(&a->type);
}

static bool check_apart(const wp_operand *result, const wp_operand *other, wp_error *error) {
  if (result == other || !segment_of(result) || !other->buffer || !overlap(other->buffer, result->buffer))
    return true;
  return wp_fail(error, WP_INVALID_ARGUMENT, "into puts %s over %s; they must not overlap", result->field,
                 other->field);
}

bool wp_execution_avoid(const wp_execution *self, const wp_operand *tensor, wp_error *error) {
  for (int i = 0; i < self->result_count; i++) {
    if (!check_apart(self->results[i], tensor, error)) return false;
  }
  return true;
}

// Puts `count` results one after another.
static bool place_together(wp_execution *self, wp_connection *connection, const msgpack_object *into,
                           int first, int count, wp_error *error) {
  wp_segment_place place;
  if (!wp_place_decode(into, &place, error)) return false;
  if (count <= 0) return true;
  wp_tensor_type types[WP_MAX_PAYLOADS];
  wp_buffer *views[WP_MAX_PAYLOADS];
  for (int i = 0; i < count; i++) {
    types[i] = self->results[first + i]->wire.type;
    views[i] = NULL;
  }
  bool placed = wp_place_tensors(connection, place, types, count, views, error);
  for (int i = 0; i < count; i++) {
    wp_operand *result = self->results[first + i];
    result->buffer = views[i];
    result->wire.id = place.segment;
    for (int other = 0; other < first && placed; other++)
      placed = check_apart(result, self->results[other], error);
  }
  return placed;
}

static bool place_in_segments(wp_execution *self, wp_connection *connection, const msgpack_object *into,
                              wp_error *error) {
  if (into->type != MSGPACK_OBJECT_ARRAY)
    return place_together(self, connection, into, 0, self->result_count, error);
  if (into->via.array.size != (uint32_t)self->result_count) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "into is a list of %u; it needs a place or nil for each of %d outputs",
                   into->via.array.size, self->result_count);
  }
  for (int i = 0; i < self->result_count; i++) {
    const msgpack_object *own = &into->via.array.ptr[i];
    if (own->type != MSGPACK_OBJECT_NIL && !place_together(self, connection, own, i, 1, error)) return false;
  }
  return true;
}

bool wp_execution_place_results(wp_execution *self, wp_connection *connection, const msgpack_object *into,
                                wp_error *error) {
  if (into && !place_in_segments(self, connection, into, error)) return false;
  for (int i = 0; i < self->result_count && self->form == WP_RETURN_TENSORS; i++) {
    const wp_operand *result = self->results[i];
    if (segment_of(result) || wp_tensor_fits_inline(&result->wire.type, result->field, error)) continue;
    wp_error_append(error, ", so return ids and get it in chunks, or use a segment");
    return false;
  }
  return true;
}

int64_t wp_execution_estimate_results(wp_execution *self) {
  wp_work *work = &self->work;
  int64_t bytes = 0;
  for (int i = 0; i < self->result_count; i++) {
    const wp_tensor_type *type = &self->results[i]->wire.type;
    if (segment_of(self->results[i])) continue;
    work->bytes = wp_add_sat(work->bytes, wp_tensor_bytes(type));
    bytes = wp_add_sat(bytes, wp_buffer_cost(wp_tensor_bytes(type)));
    if (self->form == WP_RETURN_DIGEST) work->cost = wp_add_sat(work->cost, wp_shape_elements(&type->shape));
  }
  return bytes;
}

bool wp_execution_acquire_results(wp_execution *self, wp_connection *connection, wp_error *error) {
  for (int i = 0; i < self->result_count; i++) {
    wp_operand *result = self->results[i];
    if (segment_of(result)) continue;
    result->buffer = wp_buffer_acquire(&connection->account, &result->wire.type, result->field, error);
    if (!result->buffer) return false;
  }
  return true;
}

static wp_task *start_digest(const wp_work *work, const void *result) {
  (void)work;
  const wp_buffer *buffer = ((const wp_operand *)result)->buffer;
  return wp_digest_start(&buffer->type, buffer->data);
}

void wp_execution_add_digests(wp_execution *self) {
  for (int i = 0; i < self->result_count && self->form == WP_RETURN_DIGEST; i++)
    wp_work_add_step(&self->work, start_digest, self->results[i]);
}

wp_writer *wp_execution_begin_reply(wp_execution *self, wp_error *error) {
  wp_connection *connection = self->work.connection;
  if (self->form == WP_RETURN_IDS && !wp_store_reserve(&connection->store, self->result_count, error))
    return NULL;
  return wp_result_begin(connection, self->work.msgid);
}

static void write_output(wp_execution *self, const wp_operand *result, wp_writer *out) {
  const int64_t segment = segment_of(result);
  wp_buffer *buffer = result->buffer;
  out->begin_map(out, NULL);
  wp_tensor_type_write(&buffer->type, out);
  switch (self->form) {
    case WP_RETURN_NONE: break;
    case WP_RETURN_TENSORS:
      if (segment) {
        wp_place_write(segment, buffer, out);
      } else {
        wp_write_data(self->work.connection, buffer, 0, wp_tensor_bytes(&buffer->type));
      }
      break;
    case WP_RETURN_IDS: wp_write_new_id(self->work.connection, buffer); break;
    case WP_RETURN_DIGEST: wp_work_report(&self->work, result, out); break;
  }
  out->end(out);
}

void wp_execution_end_reply(wp_execution *self, wp_writer *out) {
  out->begin_list(out, "outputs");
  for (int i = 0; i < self->result_count; i++) write_output(self, self->results[i], out);
  out->end(out);
  wp_work_write_timing(&self->work, out);
  wp_result_end(self->work.connection);
}
