// Element types and shapes. Data is always little-endian and row-major.
#pragma once

#include <stdint.h>

#include "emulator/base/error.h"

typedef enum {
  WP_FLOAT32,
  WP_FLOAT16,
  WP_BFLOAT16,
  WP_INT8,
  WP_UINT8,
  WP_INT32,
  WP_INT64,
  WP_BOOL,
  WP_COMPLEX32,
  WP_COMPLEX64,
  WP_INT16,
  WP_UINT16,
  WP_UINT32,
  WP_UINT64,
  WP_DTYPE_COUNT
} wp_dtype;

typedef struct {
  const char *name;
  int bytes;
  int float_bytes;    // of each floating-point component; 0 for the other types
  uint32_t infinity;  // a component's bits for +inf; a greater magnitude is a NaN
  bool is_signed_integer;
  const char *in_kernels;  // its name in the SIMT language, if it has one
} wp_dtype_info;

extern const wp_dtype_info wp_dtypes[WP_DTYPE_COUNT];

// The values that generated tensors of a type may have.
typedef struct {
  double least, most;  // that a range may name
  double low, high;    // without a range
} wp_value_limits;

extern const wp_value_limits wp_dtype_limits[WP_DTYPE_COUNT];

enum {
  WP_MAX_RANK = 8,
  WP_TENSOR_ALIGNMENT = 128,
  WP_TENSOR_PADDING = 256,  // wide loads overrun a tensor, so this much must be readable after its end
};

// Tensors hold at most this many bytes, so sums of a few sizes or offsets cannot overflow.
#define WP_MAX_TENSOR_BYTES (INT64_C(1) << 56)

typedef struct {
  int rank;
  int64_t dims[WP_MAX_RANK];
} wp_shape;

typedef struct {
  wp_dtype dtype;
  wp_shape shape;
} wp_tensor_type;

// Refuses negative extents and more than WP_MAX_TENSOR_BYTES. The functions below assume that it passed.
bool wp_tensor_type_check(const wp_tensor_type *type, const char *field, wp_error *error);

int64_t wp_shape_elements(const wp_shape *shape);
bool wp_shape_equal(const wp_shape *a, const wp_shape *b);

static inline int64_t wp_tensor_bytes(const wp_tensor_type *type) {
  return wp_shape_elements(&type->shape) * wp_dtypes[type->dtype].bytes;
}

// "[1, 2, 3]", by value so that a call can stand among printf's arguments.
typedef struct {
  char text[WP_MAX_RANK * (sizeof "-9223372036854775808, " - 1) + sizeof "[]"];
} wp_list_text;

wp_list_text wp_format_list(const int64_t *values, int count);

static inline wp_list_text wp_format_shape(const wp_shape *shape) {
  return wp_format_list(shape->dims, shape->rank);
}
