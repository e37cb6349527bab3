#include "emulator/base/tensor.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "emulator/base/numbers.h"

const wp_dtype_info wp_dtypes[WP_DTYPE_COUNT] = {
    [WP_FLOAT32] = {"float32", 4, 4, 0x7f800000, .in_kernels = "float"},
    [WP_FLOAT16] = {"float16", 2, 2, 0x7c00, .in_kernels = "half"},
    [WP_BFLOAT16] = {"bfloat16", 2, 2, 0x7f80, .in_kernels = "bfloat16_t"},
    [WP_INT8] = {"int8", 1, .is_signed_integer = true, .in_kernels = "int8_t"},
    [WP_UINT8] = {"uint8", 1, .in_kernels = "uint8_t"},
    [WP_INT32] = {"int32", 4, .is_signed_integer = true, .in_kernels = "int32_t"},
    [WP_INT64] = {"int64", 8, .is_signed_integer = true, .in_kernels = "int64_t"},
    [WP_BOOL] = {"bool", 1, .in_kernels = "bool"},
    [WP_COMPLEX32] = {"complex32", 4, 2, 0x7c00},
    [WP_COMPLEX64] = {"complex64", 8, 4, 0x7f800000},
    [WP_INT16] = {"int16", 2, .is_signed_integer = true, .in_kernels = "int16_t"},
    [WP_UINT16] = {"uint16", 2, .in_kernels = "uint16_t"},
    [WP_UINT32] = {"uint32", 4, .in_kernels = "uint32_t"},
    [WP_UINT64] = {"uint64", 8, .in_kernels = "uint64_t"},
};

// A range travels as two doubles, which hold integers exactly up to 2^53.
const wp_value_limits wp_dtype_limits[WP_DTYPE_COUNT] = {
    [WP_FLOAT32] = {-FLT_MAX, FLT_MAX, -1, 1},        [WP_FLOAT16] = {-65504, 65504, -1, 1},
    [WP_BFLOAT16] = {-0x1.fep127, 0x1.fep127, -1, 1}, [WP_INT8] = {INT8_MIN, INT8_MAX, -INT8_MAX, INT8_MAX},
    [WP_UINT8] = {0, UINT8_MAX, 1, UINT8_MAX},        [WP_INT32] = {INT32_MIN, INT32_MAX, -1000, 1000},
    [WP_INT64] = {-0x1p53, 0x1p53, -1000, 1000},      [WP_BOOL] = {0, 1, 0, 1},
    [WP_COMPLEX32] = {-65504, 65504, -1, 1},          [WP_COMPLEX64] = {-FLT_MAX, FLT_MAX, -1, 1},
    [WP_INT16] = {INT16_MIN, INT16_MAX, -1000, 1000}, [WP_UINT16] = {0, UINT16_MAX, 1, 1000},
    [WP_UINT32] = {0, UINT32_MAX, 1, 1000},           [WP_UINT64] = {0, 0x1p53, 1, 1000},
};

bool wp_tensor_type_check(const wp_tensor_type *type, const char *field, wp_error *error) {
  const wp_shape *shape = &type->shape;
  int64_t bytes = wp_dtypes[type->dtype].bytes;
  for (int axis = 0; axis < shape->rank; axis++) {
    if (shape->dims[axis] < 0) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "%s is %s; no extent may be negative", field,
                     wp_format_shape(shape).text);
    }
    // An empty axis counts as 1, since the products of the other axes are still computed.
    bytes = wp_mul_sat(bytes, wp_max(shape->dims[axis], 1));
  }
  if (bytes > WP_MAX_TENSOR_BYTES) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s is %s; a tensor of %s may hold at most 2^56 bytes", field,
                   wp_format_shape(shape).text, wp_dtypes[type->dtype].name);
  }
  return true;
}

int64_t wp_shape_elements(const wp_shape *shape) {
  int64_t elements = 1;
  for (int axis = 0; axis < shape->rank; axis++) elements *= shape->dims[axis];
  return elements;
}

bool wp_shape_equal(const wp_shape *a, const wp_shape *b) {
  return a->rank == b->rank && memcmp(a->dims, b->dims, (size_t)a->rank * sizeof a->dims[0]) == 0;
}

wp_list_text wp_format_list(const int64_t *values, int count) {
  wp_list_text list = {"["};
  size_t used = 1;
  for (int i = 0; i < count; i++) {
    used +=
        (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%" PRId64, i ? ", " : "", values[i]);
  }
  list.text[used] = ']';
  return list;
}
