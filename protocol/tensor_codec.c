#include "protocol/tensor_codec.h"

#include <inttypes.h>
#include <string.h>

enum { DTYPE, SHAPE, DATA, ID, FILL, SEED, RANGE, SEGMENT, OFFSET, KEY_COUNT };

static const char *const keys[KEY_COUNT] = {"dtype", "shape", "data",    "id",    "fill",
                                            "seed",  "range", "segment", "offset"};

void wp_error_qualify(wp_error *error, const char *field) {
  char message[WP_MESSAGE_BYTES];
  memcpy(message, error->message, sizeof message);
  error->message[0] = 0;
  wp_error_append(error, "%s.%s", field, message);
}

static bool decode_type(const msgpack_object *dtype, const msgpack_object *shape, wp_tensor_type *type,
                        wp_error *error) {
  int row = wp_value_choice(dtype, "dtype", WP_NAMES(wp_dtypes), error);
  wp_list dims;
  if (row < 0 || !wp_value_list(shape, "shape", &dims, error)) return false;
  *type = (wp_tensor_type){.dtype = (wp_dtype)row, .shape.rank = dims.count};
  memcpy(type->shape.dims, dims.values, sizeof dims.values);
  return wp_tensor_type_check(type, "shape", error);
}

bool wp_data_is_not_text(const msgpack_object *data, wp_error *error) {
  return !data || data->type != MSGPACK_OBJECT_STR ||
         wp_fail(error, WP_INVALID_ARGUMENT, "data is a str" WP_STR_ADVICE);
}

static bool decode_data(const msgpack_object *data, wp_wire_tensor *tensor, wp_error *error) {
  int64_t bytes = wp_tensor_bytes(&tensor->type);
  if (!wp_data_is_not_text(data, error)) return false;
  if (data->type != MSGPACK_OBJECT_BIN || data->via.bin.size != bytes)
    return wp_refuse(error, data, "data", "a bin of %" PRId64 " bytes, for %s %s", bytes,
                     wp_dtypes[tensor->type.dtype].name, wp_format_shape(&tensor->type.shape).text);
  tensor->data = data->via.bin.ptr;
  return true;
}

static bool decode_fill(const msgpack_object *const *values, wp_wire_tensor *tensor, wp_error *error) {
  if (!wp_value_string(values[FILL], "fill", tensor->fill, sizeof tensor->fill, error)) return false;
  if (values[SEED] && !wp_value_unsigned(values[SEED], "seed", &tensor->seed, error)) return false;
  const msgpack_object *range = values[RANGE];
  if (!range) return true;
  if (range->type != MSGPACK_OBJECT_ARRAY || range->via.array.size != 2)
    return wp_refuse(error, range, "range", "[low, high]");
  tensor->has_range = true;
  return wp_value_real(&range->via.array.ptr[0], "range[0]", &tensor->low, error) &&
         wp_value_real(&range->via.array.ptr[1], "range[1]", &tensor->high, error);
}

static bool decode_keys(const msgpack_object *const *values, wp_wire_tensor *tensor, wp_error *error) {
  *tensor = (wp_wire_tensor){.has_type = !values[ID] || values[DTYPE] || values[SHAPE]};
  if (tensor->has_type && !decode_type(values[DTYPE], values[SHAPE], &tensor->type, error)) return false;
  if (values[DATA]) {
    tensor->form = WP_TENSOR_INLINE;
    return decode_data(values[DATA], tensor, error);
  }
  if (values[ID]) {
    tensor->form = WP_TENSOR_RESIDENT;
    return wp_value_integer(values[ID], "id", &tensor->id, error);
  }
  if (values[SEGMENT]) {
    tensor->form = WP_TENSOR_SHARED;
    return wp_value_integer(values[SEGMENT], "segment", &tensor->id, error) &&
           wp_optional_integer(values[OFFSET], "offset", &tensor->offset, error);
  }
  if (values[FILL]) {
    tensor->form = WP_TENSOR_GENERATED;
    return decode_fill(values, tensor, error);
  }
  return true;
}

bool wp_tensor_decode(const msgpack_object *map, const char *field, wp_wire_tensor *tensor, wp_error *error) {
  const msgpack_object *values[KEY_COUNT];
  if (!wp_map_split(map, field, WP_NAMES(keys), values, error)) return false;
  static const int sources[] = {DATA, ID, SEGMENT, FILL};
  int source_count = 0;
  for (int i = 0; i < WP_COUNT(sources); i++) {
    if (values[sources[i]]) source_count++;
  }
  if (source_count > 1) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "%s has more than one of data, id, segment and fill; it may have one", field);
  }
  if (!values[FILL] && (values[SEED] || values[RANGE])) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s has seed or range but no fill; they need one", field);
  }
  if (values[OFFSET] && !values[SEGMENT])
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s has offset but no segment; it needs one", field);
  if (decode_keys(values, tensor, error)) return true;
  wp_error_qualify(error, field);
  return false;
}

bool wp_tensor_type_decode(const msgpack_object *map, const char *field, wp_tensor_type *type,
                           wp_error *error) {
  if (decode_type(wp_map_find(map, "dtype"), wp_map_find(map, "shape"), type, error)) return true;
  wp_error_qualify(error, field);
  return false;
}

bool wp_tensor_fits_inline(const wp_tensor_type *type, const char *field, wp_error *error) {
  int64_t bytes = wp_tensor_bytes(type);
  if (bytes <= WP_MAX_INLINE_BYTES) return true;
  return wp_fail(error, WP_TOO_LARGE,
                 "%s has %" PRId64 " bytes; a tensor in a message may have at most %" PRId64, field, bytes,
                 WP_MAX_INLINE_BYTES);
}

void wp_tensor_type_write(const wp_tensor_type *type, wp_writer *out) {
  out->text(out, "dtype", wp_dtypes[type->dtype].name);
  wp_write_integers(out, "shape", type->shape.dims, type->shape.rank);
}

static void write_fill(const wp_wire_tensor *tensor, wp_writer *out) {
  out->text(out, "fill", tensor->fill);
  out->unsigned_integer(out, "seed", tensor->seed);
  if (!tensor->has_range) return;
  out->begin_list(out, "range");
  out->real(out, NULL, tensor->low);
  out->real(out, NULL, tensor->high);
  out->end(out);
}

void wp_tensor_pack(wp_packer *packer, const char *key, const wp_wire_tensor *tensor) {
  wp_writer *out = &packer->writer;
  out->begin_map(out, key);
  if (tensor->form != WP_TENSOR_RESIDENT || tensor->has_type) wp_tensor_type_write(&tensor->type, out);
  switch (tensor->form) {
    case WP_TENSOR_TYPE_ONLY: break;
    case WP_TENSOR_INLINE:
      wp_pack_bin(packer, "data", tensor->data, (size_t)wp_tensor_bytes(&tensor->type), NULL);
      break;
    case WP_TENSOR_RESIDENT: out->integer(out, "id", tensor->id); break;
    case WP_TENSOR_SHARED:
      out->integer(out, "segment", tensor->id);
      out->integer(out, "offset", tensor->offset);
      break;
    case WP_TENSOR_GENERATED: write_fill(tensor, out); break;
  }
  out->end(out);
}
