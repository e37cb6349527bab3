#include "server/methods/number_argument.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "emulator/base/half.h"

const char *wp_parameter_type(const wp_bytecode_parameter *parameter) {
  static const char *const names[WP_NUMBER_KIND_COUNT][4] = {
      [WP_NUMBER_SIGNED] = {"int8_t", "int16_t", "int32_t", "int64_t"},
      [WP_NUMBER_UNSIGNED] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
      [WP_NUMBER_FLOAT] = {[2] = "float"},
      [WP_NUMBER_HALF] = {[1] = "half"},
      [WP_NUMBER_BFLOAT16] = {[1] = "bfloat16_t"},
      [WP_NUMBER_BOOL] = {"bool"}};
  return names[parameter->number][__builtin_ctz(parameter->bytes)];  // of 1, 2, 4 or 8 bytes
}

// A long double holds every 64-bit integer and every double.
static bool read_number(const msgpack_object *value, long double *number) {
  switch (value->type) {
    case MSGPACK_OBJECT_BOOLEAN: *number = value->via.boolean; return true;
    case MSGPACK_OBJECT_POSITIVE_INTEGER: *number = value->via.u64; return true;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: *number = value->via.i64; return true;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: *number = value->via.f64; return true;
    default: break;
  }
  char text[400];
  char *end = NULL;
  wp_error unused;
  if (!wp_value_string(value, "", text, sizeof text, &unused)) return false;
  errno = 0;
  *number = strtold(text, &end);
  return end != text && !*end && !(errno == ERANGE && isinf(*number));
}

static bool to_float(long double number, wp_number_kind kind, uint64_t *bits) {
  float rounded = (float)number;
  *bits = wp_float_bits(rounded);
  if (kind == WP_NUMBER_HALF) {
    *bits = wp_float_to_float16(rounded);
    rounded = wp_float16_to_float((uint16_t)*bits);
  } else if (kind == WP_NUMBER_BFLOAT16) {
    *bits = wp_float_to_bfloat16(rounded);
    rounded = wp_bfloat16_to_float((uint16_t)*bits);
  }
  return isinf(number) || !isinf(rounded);
}

static bool to_integer(long double number, const wp_bytecode_parameter *parameter, uint64_t *bits) {
  const uint64_t all = UINT64_MAX >> (64 - 8 * parameter->bytes);
  const bool is_signed = parameter->number == WP_NUMBER_SIGNED;
  long double most = is_signed ? all >> 1 : all;
  if (parameter->number == WP_NUMBER_BOOL) most = 1;
  if (number != truncl(number) || number > most || number < (is_signed ? -most - 1 : 0)) return false;
  *bits = (is_signed ? (uint64_t)(int64_t)number : (uint64_t)number) & all;
  return true;
}

bool wp_number_argument(const msgpack_object *value, const char *name, const wp_bytecode_parameter *parameter,
                        uint64_t *bits, wp_error *error) {
  long double number = 0;
  if (!read_number(value, &number)) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "argument %.64s is %s, but the kernel takes a number, of type %s", name,
                   value->type == MSGPACK_OBJECT_MAP ? "a tensor" : wp_format_value(value).text,
                   wp_parameter_type(parameter));
  }
  bool is_float = parameter->number >= WP_NUMBER_FLOAT && parameter->number <= WP_NUMBER_BFLOAT16;
  return (is_float ? to_float(number, parameter->number, bits) : to_integer(number, parameter, bits)) ||
         wp_fail(error, WP_INVALID_ARGUMENT, "argument %.64s is %s, which does not fit its type, %s", name,
                 wp_format_value(value).text, wp_parameter_type(parameter));
}
