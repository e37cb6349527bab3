// One host vector of each operator's results, from vectors of its inputs in memory. For map.vec.c.
#pragma once

#include "emulator/fused/map/map.h"
#include "emulator/host/floats.h"

typedef int8_t wp_bytes __attribute__((vector_size(WP_VECTOR_BYTES)));
typedef uint8_t wp_unsigned_bytes __attribute__((vector_size(WP_VECTOR_BYTES)));
typedef int64_t wp_longs __attribute__((vector_size(WP_VECTOR_BYTES)));

// Every lane of `divisor` is the same.
WP_INLINE wp_words divide_by_float32(wp_dtype dtype, const char *a, wp_floats divisor) {
  if (dtype == WP_FLOAT16) {
    return wp_join_halves(wp_to_float16(wp_load_values(WP_FLOAT16, a) / divisor),
                          wp_to_float16(wp_load_values(WP_FLOAT16, a + WP_VECTOR_BYTES / 2) / divisor));
  }
  // Rounding could carry a NaN's own payload into its sign.
  enum { QUIET_BIT = 0x400000 };
  const wp_floats short_nan = (wp_floats)(((wp_words)divisor | QUIET_BIT) & 0xffff0000);
  divisor = wp_select_values(wp_either_nan(divisor, divisor), short_nan, divisor);
  wp_words pairs = wp_load(a);
  return wp_join_bfloat16((wp_floats)(pairs << 16) / divisor, (wp_floats)(pairs & 0xffff0000) / divisor);
}

// Of each lane, the byte that starts at this bit.
WP_INLINE wp_floats byte_at(bool is_signed, wp_words words, int shift) {
  const wp_ints numbers =
      is_signed ? (wp_ints)(words << (24 - shift)) >> 24 : (wp_ints)(words >> shift & 0xff);
  return __builtin_convertvector(numbers, wp_floats);
}

// Adding half of 1 / |b| puts a quotient well clear of any integer, so a rough reciprocal floors it right.
// No divisor is 0.
WP_INLINE wp_words divide_bytes(bool is_signed, wp_words a, wp_words b) {
  wp_words result = {0};
  WP_UNROLL for (int shift = 0; shift < 32; shift += 8) {
    const wp_floats divisor = byte_at(is_signed, b, shift);
    wp_floats half = (wp_floats){0} + 0.5F;
    if (is_signed) half = (wp_floats)((wp_words)half | ((wp_words)divisor & WP_SIGN_BIT));
    wp_floats quotient = (byte_at(is_signed, a, shift) + half) * wp_rough_reciprocal(divisor);
    if (is_signed) quotient += 256;  // so that truncation floors
    result |= ((wp_words) __builtin_convertvector(quotient, wp_ints) & 0xff) << shift;
  }
  return result;
}

// No divisor is 0. INT32_MIN / -1 wraps.
WP_INLINE wp_words divide_int32(wp_ints a, wp_ints b) {
  const wp_mask by_minus_one = wp_at_least((wp_words)b, wp_splat(UINT32_MAX));
  wp_words quotient = (wp_words)wp_divide_ints(a, (wp_ints)wp_select(by_minus_one, wp_splat(1), (wp_words)b));
  quotient = wp_select(by_minus_one, -quotient, quotient);
  const wp_ints remainder = (wp_ints)((wp_words)a - quotient * (wp_words)b);
  const wp_ints was_rounded_up = (remainder != 0) & ((remainder ^ b) >> 31);  // -1 where it was
  return quotient + (wp_words)was_rounded_up;
}

WP_INLINE wp_words add_integers(wp_dtype dtype, wp_words a, wp_words b) {
  if (dtype == WP_INT8) return (wp_words)((wp_unsigned_bytes)a + (wp_unsigned_bytes)b);
  return dtype == WP_INT32 ? a + b : (wp_words)((wp_pairs)a + (wp_pairs)b);
}

WP_INLINE wp_words larger_integers(wp_dtype dtype, wp_words a, wp_words b) {
  wp_words takes_a = (wp_words)((wp_ints)a > (wp_ints)b);
  if (dtype == WP_INT8) takes_a = (wp_words)((wp_bytes)a > (wp_bytes)b);
  if (dtype == WP_INT64) takes_a = (wp_words)((wp_longs)a > (wp_longs)b);
  return (a & takes_a) | (b & ~takes_a);
}

// `zeros` marks the divisors that are 0; their quotients mean nothing.
WP_INLINE wp_words divide_integers(wp_dtype dtype, wp_words a, wp_words b, wp_words *zeros) {
  *zeros = dtype == WP_INT32 ? (wp_words)(b == 0) : (wp_words)((wp_bytes)b == 0);
  b |= *zeros;
  return dtype == WP_INT32 ? divide_int32((wp_ints)a, (wp_ints)b) : divide_bytes(dtype == WP_INT8, a, b);
}

// As wp_dtypes has it, but known to the compiler.
WP_INLINE int element_bytes(wp_dtype dtype) {
  switch (dtype) {
    case WP_INT8:
    case WP_UINT8: return 1;
    case WP_FLOAT16:
    case WP_BFLOAT16: return 2;
    case WP_INT64:
    case WP_COMPLEX64: return 8;
    default: return 4;
  }
}

WP_INLINE int input_bytes(wp_elementwise_op op, wp_dtype dtype, int input) {
  if (op == WP_SELECT_OP && input == 0) return 1;
  return element_bytes(op == WP_DIV_BY_FLOAT32 && input == 1 ? WP_FLOAT32 : dtype);
}

WP_INLINE bool is_integer(wp_dtype dtype) {
  return dtype == WP_INT8 || dtype == WP_UINT8 || dtype == WP_INT32 || dtype == WP_INT64;
}

WP_INLINE wp_words apply(wp_elementwise_op op, wp_dtype dtype, const char *const in[WP_MAX_INPUTS],
                         wp_words *zeros) {
  if (op == WP_SELECT_OP)
    return wp_select_where_true(element_bytes(dtype), in[0], wp_load(in[1]), wp_load(in[2]));
  if (op == WP_DIV_BY_FLOAT32) return divide_by_float32(dtype, in[0], (wp_floats)wp_load(in[1]));
  if (!is_integer(dtype)) return wp_combine_values(op, dtype, in[0], in[1]);
  const wp_words a = wp_load(in[0]);
  const wp_words b = wp_load(in[1]);
  if (op == WP_DIV) return divide_integers(dtype, a, b, zeros);
  return op == WP_ADD ? add_integers(dtype, a, b) : larger_integers(dtype, a, b);
}
