#include "clients/cli/flush.h"

#include <float.h>
#include <math.h>

#include "emulator/base/half.h"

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
  int bytes = wp_dtypes[operand->type.dtype].bytes;
  uint32_t bits = 0;
  memcpy(&bits, (const char *)operand->data + broadcast_source(&operand->type.shape, shape, element) * bytes,
         (size_t)bytes);
  return bytes == 2 ? wp_bfloat16_to_float((uint16_t)bits) : wp_float_from_bits(bits);
}

static bool is_subnormal(double value) { return value != 0 && fabs(value) < FLT_MIN; }

static double flush(double value) { return is_subnormal(value) ? copysign(0, value) : value; }

bool wp_flushed_quotient(const wp_tensor_view operands[2], const wp_shape *shape, int64_t element,
                         uint32_t *bits) {
  double dividend = operand_at(&operands[0], shape, element);
  double divisor = operand_at(&operands[1], shape, element);
  double quotient = flush(dividend) / flush(divisor);
  if (!is_subnormal(dividend) && !is_subnormal(divisor) && !is_subnormal(quotient)) return false;
  float result = (float)flush(quotient);  // a zero, an infinity or NaN, so nothing is rounded
  *bits = operands[0].type.dtype == WP_BFLOAT16 ? wp_float_to_bfloat16(result) : wp_float_bits(result);
  return true;
}
