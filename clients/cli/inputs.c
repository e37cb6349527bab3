#include "clients/cli/inputs.h"

#include <string.h>

#include <strings.h>
#include "clients/c/client.h"

enum { LEAST_SHARED_BYTES = 1 << 20 };

json_t *wp_operator_row(wp_session *session, const char *op) {
  json_t *info = wp_session_ask(session, "info", NULL);
  if (!info) return NULL;
  json_t *found = json_object();
  size_t at;
  json_t *row;
  json_array_foreach(json_object_get(info, "operators"), at, row) {
    if (strcasecmp(wp_text_at(row, "name"), op) == 0) json_object_update(found, row);
  }
  json_decref(info);
  return found;
}

static bool shape_from_json(const json_t *list, wp_shape *shape, wp_error *error) {
  if (json_is_integer(list)) {
    *shape = (wp_shape){1, {json_integer_value(list)}};
    return true;
  }
  if (json_array_size(list) > WP_MAX_RANK) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "shape has %zu axes; the most is %d", json_array_size(list),
                   WP_MAX_RANK);
  }
  shape->rank = (int)json_array_size(list);
  for (int i = 0; i < shape->rank; i++) shape->dims[i] = json_integer_value(json_array_get(list, (size_t)i));
  return true;
}

static json_t *shape_to_json(const wp_shape *shape) {
  json_t *list = json_array();
  for (int i = 0; i < shape->rank; i++) json_array_append_new(list, json_integer(shape->dims[i]));
  return list;
}

static json_t *type_to_json(const wp_tensor_type *type) {
  return json_pack("{ss so}", "dtype", wp_dtypes[type->dtype].name, "shape", shape_to_json(&type->shape));
}

bool wp_tensor_type_from_json(const json_t *map, wp_tensor_type *type, wp_error *error) {
  const char *name = json_string_value(json_object_get(map, "dtype"));
  int dtype = name ? wp_name_choose(WP_NAMES(wp_dtypes), "dtype", name, error) : WP_FLOAT32;
  if (dtype < 0) return false;
  type->dtype = (wp_dtype)dtype;
  return shape_from_json(json_object_get(map, "shape"), &type->shape, error);
}

static bool reply_data(const warpool_reply *reply, const char *path, wp_tensor_view *view, wp_error *error) {
  warpool_tensor tensor;
  if (warpool_reply_tensor(reply, path, &tensor, NULL) != WARPOOL_OK ||
      tensor.bytes != (size_t)wp_tensor_bytes(&view->type))
    return wp_fail(error, WP_NOT_FOUND, "the daemon's reply lacks a tensor as it was planned");
  view->data = tensor.data;
  return true;
}

bool wp_reply_output(const warpool_reply *reply, int position, wp_tensor_view *view, wp_error *error) {
  char path[32];
  snprintf(path, sizeof path, "outputs.%d", position);
  return reply_data(reply, path, view, error);
}

static bool read_operand(const char *path, bool with_data, const wp_shape *shape, const wp_dtype *dtype,
                         wp_tensor_file *file, wp_error *error) {
  const bool is_read = with_data ? wp_tensor_file_read(path, shape, dtype, file, error)
                                 : wp_tensor_file_peek(path, shape, dtype, file, error);
  if (!is_read) return false;
  wp_dtype own = file->tensor.type.dtype;
  if (own != WP_INT16 && own != WP_UINT16) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT,
                 "%.200s holds %s, which no operator takes; if these are a float's bit patterns, name its "
                 "type with --dtype",
                 path, wp_dtypes[own].name);
}

static bool read_input(const char *path, bool with_data, json_t *job, wp_tensor_file *file, wp_error *error) {
  wp_tensor_type stated;
  if (!wp_tensor_type_from_json(job, &stated, error)) return false;
  const wp_shape *shape = json_object_get(job, "shape") ? &stated.shape : NULL;
  const wp_dtype *dtype = json_object_get(job, "dtype") ? &stated.dtype : NULL;
  if (!read_operand(path, with_data, shape, dtype, file, error)) return false;

  const wp_tensor_type *own = &file->tensor.type;
  if (shape && !wp_shape_equal(shape, &own->shape)) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "--shape is %s, but %.200s holds %s; they must agree",
                   wp_format_shape(shape).text, path, wp_format_shape(&own->shape).text);
  }
  if (dtype && *dtype != own->dtype) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "--dtype is %s, but %.200s holds %s; they must agree",
                   wp_dtypes[*dtype].name, path, wp_dtypes[own->dtype].name);
  }
  json_object_set_new(job, "shape", shape_to_json(&own->shape));
  json_object_set_new(job, "dtype", json_string(wp_dtypes[own->dtype].name));
  return true;
}

warpool_tensor wp_tensor_for_library(const wp_tensor_view *view) {
  warpool_tensor tensor = {.dtype = wp_dtypes[view->type.dtype].name,
                           .rank = view->type.shape.rank,
                           .data = view->data,
                           .bytes = (size_t)wp_tensor_bytes(&view->type)};
  memcpy(tensor.shape, view->type.shape.dims, sizeof tensor.shape);
  return tensor;
}

// `plan` is that of the job's own shapes, if it has any.
static bool read_one_of_several(const wp_session *session, size_t position, const json_t *plan,
                                bool with_data, wp_tensor_file *file, wp_error *error) {
  const json_t *stated = json_array_get(json_object_get(plan, "inputs"), position);
  wp_tensor_type type;
  if (!wp_tensor_type_from_json(stated ? stated : session->job, &type, error)) return false;
  const bool is_typed = json_object_get(session->job, "dtype") || wp_input_holds_indices(plan, position);
  return read_operand(wp_session_file(session, position), with_data, stated ? &type.shape : NULL,
                      is_typed ? &type.dtype : NULL, file, error);
}

// The daemon judges whether the files suit the operator and one another, and says what they make of the job.
static bool adopt_types(wp_session *session, const wp_inputs *inputs) {
  json_t *types = json_array();
  for (size_t i = 0; i < inputs->count; i++)
    json_array_append_new(types, type_to_json(&inputs->files[i].tensor.type));
  json_t *params = json_copy(session->job);
  json_object_update_new(params, json_pack("{so sb}", "inputs", types, "defaults", true));
  json_t *plan = wp_session_ask(session, "plan", params);
  bool suited = plan != NULL;
  wp_copy_fields(session->job, json_object_get(plan, "job"),
                 (const char *[]){"shapes", "dtype", "index_dtype", NULL});
  json_decref(plan);
  json_decref(params);
  return suited;
}

static bool states_shapes(const json_t *job) {
  return json_object_get(job, "shapes") || json_object_get(job, "shape");
}

static bool read_several(wp_session *session, bool with_data, wp_inputs *inputs) {
  bool has_shapes = states_shapes(session->job);
  json_t *plan = has_shapes ? wp_session_ask(session, "plan", session->job) : NULL;
  if (has_shapes && !plan) return false;
  wp_error error;
  bool ok = true;
  for (size_t i = 0; ok && i < inputs->count; i++)
    ok = read_one_of_several(session, i, plan, with_data, &inputs->files[i], &error);
  json_decref(plan);
  return ok || wp_session_fail(session, &error);
}

static bool read_files(wp_session *session, bool with_data, wp_inputs *inputs) {
  const char *op = json_string_value(json_object_get(session->job, "op"));
  json_t *row = op ? wp_operator_row(session, op) : json_object();
  if (!row) return false;
  // The key that takes the files' shapes. Without the daemon's word, the job and the files tell.
  bool has_shapes = json_object_get(session->job, "shapes") != NULL;
  const char *key = json_string_value(json_object_get(row, "shape_key"));
  if (!key) key = inputs->count > 1 || has_shapes ? "shapes" : "shape";
  const bool takes_one = inputs->count == 1 && strcmp(key, "shape") == 0;
  json_decref(row);
  if (!takes_one) return read_several(session, with_data, inputs) && adopt_types(session, inputs);
  wp_error error;
  return read_input(wp_session_file(session, 0), with_data, session->job, &inputs->files[0], &error) ||
         wp_session_fail(session, &error);
}

static bool read_inputs(wp_session *session, bool with_data, wp_inputs *inputs) {
  *inputs = (wp_inputs){.count = json_array_size(session->files)};
  if (inputs->count == 0) {
    return states_shapes(session->job) ||
           wp_session_fail_with(session, WP_INVALID_ARGUMENT,
                                "there is no input; name a tensor file, or give --shape or --shapes");
  }
  if (!read_files(session, with_data, inputs)) return false;
  for (size_t i = 0; i < inputs->count; i++)
    inputs->tensors[i] = wp_tensor_for_library(&inputs->files[i].tensor);
  return true;
}

bool wp_inputs_read(wp_session *session, wp_inputs *inputs) { return read_inputs(session, true, inputs); }

bool wp_inputs_describe(wp_session *session) {
  wp_inputs inputs;
  return read_inputs(session, false, &inputs);
}

void wp_inputs_close(wp_inputs *inputs) {
  for (size_t i = 0; i < WP_MAX_INPUTS; i++) {
    wp_tensor_file_close(&inputs->files[i]);
    warpool_reply_free(inputs->fetched[i]);
  }
}

// NULL if the daemon cannot read the tensor in its file.
static json_t *share_file(wp_session *session, const wp_tensor_file *file) {
  const wp_contents *storage = &file->storage;
  if (!storage->mapped || storage->bytes < LEAST_SHARED_BYTES) return NULL;
  const json_int_t offset = (const char *)file->tensor.data - storage->data;
  if (offset % WP_TENSOR_ALIGNMENT != 0) return NULL;
  const json_int_t segment =
      wp_segment_of_file(&session->client->segments, storage->fd, (int64_t)storage->bytes);
  if (!segment) return NULL;
  json_t *place = type_to_json(&file->tensor.type);
  json_object_update_new(place, json_pack("{sI sI}", "segment", segment, "offset", offset));
  return place;
}

json_t *wp_inputs_share(wp_session *session, const wp_inputs *inputs, warpool_tensor *travelling,
                        size_t *count) {
  json_t *places = json_array();
  *count = 0;
  for (size_t i = 0; i < inputs->count; i++) {
    json_t *place = share_file(session, &inputs->files[i]);
    if (!place) travelling[(*count)++] = inputs->tensors[i];
    json_array_append_new(places, place ? place : json_null());
  }
  return places;
}

static bool fetch_input(wp_session *session, const json_t *generated, warpool_reply **reply,
                        wp_tensor_view *view) {
  json_t *resident = wp_session_ask(session, "put", generated);
  *reply = resident ? wp_session_call(session, "get", resident, NULL, 0) : NULL;
  json_decref(resident);
  if (!*reply) return false;
  wp_error error;
  return (wp_tensor_type_from_json(generated, &view->type, &error) && reply_data(*reply, "", view, &error)) ||
         wp_session_fail(session, &error);
}

bool wp_inputs_fetch(wp_session *session, const json_t *generated, wp_inputs *inputs) {
  for (size_t i = 0; i < json_array_size(generated) && i < WP_MAX_INPUTS; i++) {
    if (!fetch_input(session, json_array_get(generated, i), &inputs->fetched[i], &inputs->files[i].tensor))
      return false;
  }
  return true;
}
