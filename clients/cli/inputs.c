#include "clients/cli/inputs.h"

#include <string.h>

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

bool wp_tensor_type_from_json(const json_t *map, wp_tensor_type *type, wp_error *error) {
  const char *name = json_string_value(json_object_get(map, "dtype"));
  int dtype = name ? wp_name_choose(WP_NAMES(wp_dtypes), "dtype", name, error) : WP_FLOAT32;
  if (dtype < 0) return false;
  type->dtype = (wp_dtype)dtype;
  return shape_from_json(json_object_get(map, "shape"), &type->shape, error);
}

static bool read_input(const char *path, bool with_data, json_t *job, wp_tensor_file *file, wp_error *error) {
  wp_tensor_type stated;
  if (!wp_tensor_type_from_json(job, &stated, error)) return false;
  const wp_shape *shape = json_object_get(job, "shape") ? &stated.shape : NULL;
  const wp_dtype *dtype = json_object_get(job, "dtype") ? &stated.dtype : NULL;
  if (!(with_data ? wp_tensor_file_read : wp_tensor_file_peek)(path, shape, dtype, file, error)) return false;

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

static warpool_tensor to_library(const wp_tensor_view *view) {
  warpool_tensor tensor = {.dtype = wp_dtypes[view->type.dtype].name,
                           .rank = view->type.shape.rank,
                           .data = view->data,
                           .bytes = (size_t)wp_tensor_bytes(&view->type)};
  memcpy(tensor.shape, view->type.shape.dims, sizeof tensor.shape);
  return tensor;
}

static bool read_inputs(wp_session *session, bool with_data, wp_inputs *inputs) {
  *inputs = (wp_inputs){.count = json_array_size(session->files)};
  wp_error error;
  if (inputs->count == 0 && !json_object_get(session->job, "shape")) {
    wp_error_set(&error, WP_INVALID_ARGUMENT, "there is no input; name a tensor file, or give --shape");
    return wp_session_fail(session, &error);
  }
  for (size_t i = 0; i < inputs->count; i++) {
    const char *path = json_string_value(json_array_get(session->files, i));
    if (!read_input(path, with_data, session->job, &inputs->files[i], &error))
      return wp_session_fail(session, &error);
    inputs->tensors[i] = to_library(&inputs->files[i].tensor);
  }
  return true;
}

bool wp_inputs_read(wp_session *session, wp_inputs *inputs) { return read_inputs(session, true, inputs); }

bool wp_inputs_describe(wp_session *session) {
  wp_inputs inputs;
  return read_inputs(session, false, &inputs);
}

void wp_inputs_close(wp_inputs *inputs) {
  for (size_t i = 0; i < inputs->count; i++) wp_tensor_file_close(&inputs->files[i]);
}
