#include "clients/cli/compare.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <float.h>
#include "emulator/base/half.h"
#include "emulator/base/numbers.h"

// In order of gravity.
typedef enum { SAME, ZERO_SIGN, NAN_PAYLOAD, FLUSHED, TOLERATED, REAL, KIND_COUNT } difference;

static const char *const kind_names[KIND_COUNT] = {
    "same", "zero_sign", "nan_payload", "flushed_subnormal", "within_tolerance", "real"};

enum { BLOCK_ELEMENTS = 1024 };

typedef struct {
  int64_t ulps;  // steps from one value of the type to the other; 0 unless both are finite real numbers
  double absolute, relative;
} distance;

typedef struct {
  int64_t count[KIND_COUNT];
  distance largest;  // by each measure
  json_t *real, *harmless;
} findings;

static bool is_index(wp_dtype dtype) { return dtype == WP_INT32 || dtype == WP_INT64; }

static const char *element_at(const wp_tensor_view *tensor, int64_t element) {
  return (const char *)tensor->data + element * wp_dtypes[tensor->type.dtype].bytes;
}

// Signed integers come back sign-extended.
static uint64_t load(const wp_tensor_view *tensor, int64_t element) {
  wp_dtype dtype = tensor->type.dtype;
  uint64_t bits = 0;
  memcpy(&bits, element_at(tensor, element), (size_t)wp_dtypes[dtype].bytes);
  uint64_t sign = wp_dtypes[dtype].is_signed_integer ? UINT64_C(1) << (8 * wp_dtypes[dtype].bytes - 1) : 0;
  return (bits ^ sign) - sign;
}

static uint32_t component(const wp_dtype_info *dtype, uint64_t bits, int offset) {
  return dtype->float_bytes == 2 ? (uint16_t)(bits >> 8 * offset) : (uint32_t)(bits >> 8 * offset);
}

static difference classify_floats(const wp_dtype_info *dtype, uint32_t a, uint32_t b) {
  if (a == b) return SAME;
  uint32_t magnitude = dtype->float_bytes == 2 ? INT16_MAX : INT32_MAX;
  if (((a | b) & magnitude) == 0) return ZERO_SIGN;
  return (a & magnitude) > dtype->infinity && (b & magnitude) > dtype->infinity ? NAN_PAYLOAD : REAL;
}

static difference classify(const wp_dtype_info *dtype, uint64_t a, uint64_t b) {
  if (!dtype->float_bytes) return a == b ? SAME : REAL;
  difference worst = SAME;
  for (int offset = 0; offset < dtype->bytes; offset += dtype->float_bytes) {
    difference kind = classify_floats(dtype, component(dtype, a, offset), component(dtype, b, offset));
    if (kind > worst) worst = kind;
  }
  return worst;
}

static double float_value(const wp_dtype_info *dtype, uint32_t bits) {
  if (dtype->float_bytes == 4) return wp_float_from_bits(bits);
  return dtype == &wp_dtypes[WP_BFLOAT16] ? wp_bfloat16_to_float((uint16_t)bits)
                                          : wp_float16_to_float((uint16_t)bits);
}

// Floats are text with their bits beside them, since JSON has no NaN and a payload shows only in the bits.
static json_t *describe_value(const wp_tensor_view *tensor, int64_t element) {
  const wp_dtype_info *dtype = &wp_dtypes[tensor->type.dtype];
  uint64_t bits = load(tensor, element);
  if (tensor->type.dtype == WP_UINT64 && bits > INT64_MAX) return json_sprintf("%" PRIu64, bits);
  if (!dtype->float_bytes) return json_integer((json_int_t)bits);
  double real = float_value(dtype, component(dtype, bits, 0));
  if (dtype->float_bytes == dtype->bytes)
    return json_sprintf("%.9g (0x%0*" PRIx64 ")", real, 2 * dtype->bytes, bits);
  double imaginary = float_value(dtype, component(dtype, bits, dtype->float_bytes));
  return json_sprintf("%.9g%+.9gi (0x%0*" PRIx64 ")", real, imaginary, 2 * dtype->bytes, bits);
}

static json_t *coordinate_of(const wp_shape *shape, int64_t element) {
  json_t *coordinate = json_array();
  for (int axis = shape->rank - 1; axis >= 0; axis--) {
    json_array_insert_new(coordinate, 0, json_integer(element % shape->dims[axis]));
    element /= shape->dims[axis];
  }
  return coordinate;
}

// A number's place among the values of its type, counted from zero.
static int64_t place_of(const wp_dtype_info *dtype, uint32_t bits) {
  const uint32_t sign = dtype->float_bytes == 2 ? 1U << 15 : 1U << 31;
  return bits & sign ? -(int64_t)(bits ^ sign) : bits;
}

static distance measure(const wp_dtype_info *dtype, uint32_t got, uint32_t expected) {
  if (dtype->float_bytes != dtype->bytes) return (distance){0};
  const double wanted = float_value(dtype, expected);
  const double absolute = fabs(float_value(dtype, got) - wanted);
  if (!isfinite(absolute)) return (distance){0};
  return (distance){llabs(place_of(dtype, got) - place_of(dtype, expected)), absolute,
                    wanted == 0 ? 0 : absolute / fabs(wanted)};
}

// float16 is divided as float32, where none of its values or quotients is subnormal.
bool wp_division_flushes(wp_dtype dtype) { return dtype == WP_FLOAT32 || dtype == WP_BFLOAT16; }

static int64_t broadcast_source(const wp_shape *own, const wp_shape *whole, int64_t element) {
  int64_t source = 0;
  int64_t stride = 1;
  for (int back = 1; back <= own->rank; back++) {
    int64_t extent = own->dims[own->rank - back];
    if (extent > 1) source += element % extent * stride;
    stride *= extent;
    element /= whole->dims[whole->rank - back];
  }
  return source;
}

static double operand_at(const wp_tensor_view *operand, const wp_shape *shape, int64_t element) {
  const uint64_t bits = load(operand, broadcast_source(&operand->type.shape, shape, element));
  return float_value(&wp_dtypes[operand->type.dtype], (uint32_t)bits);
}

static bool is_subnormal(double value) { return value != 0 && fabs(value) < FLT_MIN; }

static double flush(double value) { return is_subnormal(value) ? copysign(0, value) : value; }

// Whether the chip's division gives these bits by flushing a subnormal operand or quotient to zero.
// `operands` are the dividend and the divisor, before broadcasting.
static bool is_flushed_quotient(const wp_tensor_view operands[2], const wp_tensor_type *type, int64_t element,
                                uint64_t bits) {
  const double dividend = operand_at(&operands[0], &type->shape, element);
  const double divisor = operand_at(&operands[1], &type->shape, element);
  const double quotient = flush(dividend) / flush(divisor);
  if (!is_subnormal(dividend) && !is_subnormal(divisor) && !is_subnormal(quotient)) return false;
  const float result = (float)flush(quotient);  // a zero, an infinity or NaN, so nothing is rounded
  const uint32_t flushed = type->dtype == WP_BFLOAT16 ? wp_float_to_bfloat16(result) : wp_float_bits(result);
  return classify(&wp_dtypes[type->dtype], flushed, bits) != REAL;
}

static void compare_element(const wp_tensor_view *output, const wp_tensor_view *expected,
                            wp_allowance allowance, int64_t element, findings *found) {
  const wp_dtype_info *dtype = &wp_dtypes[output->type.dtype];
  const uint64_t got = load(output, element), wanted = load(expected, element);
  difference kind = classify(dtype, got, wanted);
  if (kind == SAME) return;
  if (kind == REAL && allowance.divided &&
      is_flushed_quotient(allowance.divided, &output->type, element, wanted))
    kind = FLUSHED;
  const distance apart = kind == REAL ? measure(dtype, (uint32_t)got, (uint32_t)wanted) : (distance){0};
  if (apart.ulps > 0 &&
      apart.absolute <= allowance.atol + allowance.rtol * fabs(float_value(dtype, (uint32_t)wanted)))
    kind = TOLERATED;
  found->largest =
      (distance){wp_max(found->largest.ulps, apart.ulps), fmax(found->largest.absolute, apart.absolute),
                 fmax(found->largest.relative, apart.relative)};
  if (found->count[kind]++ >= WP_LISTED_DIFFERENCES) return;
  json_array_append_new(
      kind == REAL ? found->real : found->harmless,
      json_pack("{sI so ss so so so*}", "element", (json_int_t)element, "coordinate",
                coordinate_of(&output->type.shape, element), "kind", kind_names[kind], "got",
                describe_value(output, element), "expected", describe_value(expected, element), "ulps",
                apart.ulps ? json_integer(apart.ulps) : NULL));
}

json_t *wp_compare(const wp_tensor_view *output, const wp_tensor_view *expected, wp_allowance allowance) {
  findings found = {.real = json_array(), .harmless = json_array()};
  int64_t elements = wp_shape_elements(&output->type.shape);
  for (int64_t first = 0; first < elements; first += BLOCK_ELEMENTS) {
    int64_t end = wp_min(first + BLOCK_ELEMENTS, elements);
    size_t bytes = (size_t)(element_at(output, end) - element_at(output, first));
    bool same = output->type.dtype == expected->type.dtype &&
                memcmp(element_at(output, first), element_at(expected, first), bytes) == 0;
    for (int64_t i = first; !same && i < end; i++) compare_element(output, expected, allowance, i, &found);
  }
  json_t *listed = found.real;
  json_array_extend(listed, found.harmless);
  json_decref(found.harmless);
  while (json_array_size(listed) > WP_LISTED_DIFFERENCES) json_array_remove(listed, WP_LISTED_DIFFERENCES);

  json_t *report = json_pack("{sI}", "elements", (json_int_t)elements);
  for (difference kind = REAL; kind > SAME; kind--) {
    json_object_set_new(report, kind_names[kind], json_integer(found.count[kind]));
  }
  json_object_set_new(report, "differences", listed);
  if (found.largest.ulps > 0) {
    json_object_set_new(report, "largest",
                        json_pack("{sf sf sI}", "absolute", found.largest.absolute, "relative",
                                  found.largest.relative, "ulps", (json_int_t)found.largest.ulps));
  }
  return report;
}

bool wp_compare_check(const wp_tensor_type *output, const wp_tensor_type *expected, const char *path,
                      wp_error *error) {
  bool same_dtype =
      output->dtype == expected->dtype || (is_index(output->dtype) && is_index(expected->dtype));
  bool flat =
      expected->shape.rank <= 1 && wp_shape_elements(&expected->shape) == wp_shape_elements(&output->shape);
  if (same_dtype && (flat || wp_shape_equal(&output->shape, &expected->shape))) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT, "%.200s holds %s %s; the output it is compared with is %s %s",
                 path, wp_dtypes[expected->dtype].name, wp_format_shape(&expected->shape).text,
                 wp_dtypes[output->dtype].name, wp_format_shape(&output->shape).text);
}
