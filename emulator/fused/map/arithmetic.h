// One host vector of each operator's results, from vectors of its inputs in memory. For map.vec.c.
#pragma once

#include "emulator/fused/map/map.h"
#include "emulator/host/floats.h"

typedef int8_t wp_bytes __attribute__((vector_size(WP_VECTOR_BYTES)));
typedef uint8_t wp_unsigned_bytes __attribute__((vector_size(WP_VECTOR_BYTES)));
typedef int64_t wp_longs __attribute__((vector_size(WP_VECTOR_BYTES)));

WP_INLINE wp_words blend(wp_words mask, wp_words chosen, wp_words other) {
  return (chosen & mask) | (other & ~mask);
}

// Every lane of `divisor` is the same.
WP_INLINE wp_words divide_by_float32(wp_dtype dtype, const char *a, wp_floats divisor) {
  if (dtype == WP_FLOAT16) {
    return wp_join_halves(wp_to_float16(wp_load_values(WP_FLOAT16, a) / divisor),
                          wp_to_float16(wp_load_values(WP_FLOAT16, a + WP_VECTOR_BYTES / 2) / divisor));
  }
  // Rounding could carry a NaN's own payload into its sign.
  const wp_floats short_nan = (wp_floats)(((wp_words)divisor | 0x400000) & 0xffff0000);
  divisor = wp_select_values(wp_either_nan(divisor, divisor), short_nan, divisor);
  wp_words pairs = wp_load(a);
  return wp_join_bfloat16((wp_floats)(pairs << 16) / divisor, (wp_floats)(pairs & 0xffff0000) / divisor);
}

// Adding half of 1 / |b| puts a quotient well clear of any integer, so a rough reciprocal floors it right.
// No divisor is 0.
WP_INLINE wp_words divide_bytes(bool is_signed, wp_words a, wp_words b) {
  wp_words result = {0};
  WP_UNROLL for (int shift = 0; shift < 32; shift += 8) {
    wp_ints x = is_signed ? (wp_ints)(a << (24 - shift)) >> 24 : (wp_ints)(a >> shift & 0xff);
    wp_ints y = is_signed ? (wp_ints)(b << (24 - shift)) >> 24 : (wp_ints)(b >> shift & 0xff);
    wp_floats divisor = __builtin_convertvector(y, wp_floats);
    wp_floats half =
        (wp_floats)(wp_splat(0x3f000000) | (is_signed ? (wp_words)divisor & 0x80000000 : wp_splat(0)));
    wp_floats quotient = (__builtin_convertvector(x, wp_floats) + half) * wp_rough_reciprocal(divisor);
    if (is_signed) quotient += 256;  // so that truncation floors
    result |= ((wp_words) __builtin_convertvector(quotient, wp_ints) & 0xff) << shift;
  }
  return result;
}

// No divisor is 0. INT32_MIN / -1 wraps.
WP_INLINE wp_words divide_int32(wp_ints a, wp_ints b) {
  wp_mask negates = wp_less((wp_ints)(~(wp_words)b ^ 0x80000000), (wp_ints)wp_splat(0x80000001));
  wp_words quotient = (wp_words)wp_divide_ints(a, (wp_ints)wp_select(negates, wp_splat(1), (wp_words)b));
  quotient = wp_select(negates, -quotient, quotient);
  wp_ints remainder = (wp_ints)((wp_words)a - quotient * (wp_words)b);
  return quotient + (wp_words)((remainder != 0) & (remainder ^ b) >> 31);
}

WP_INLINE wp_words combine_integers(wp_elementwise_op op, wp_dtype dtype, wp_words a, wp_words b) {
  if (op == WP_ADD) {
    return dtype == WP_INT8    ? (wp_words)((wp_unsigned_bytes)a + (wp_unsigned_bytes)b)
           : dtype == WP_INT32 ? a + b
                               : (wp_words)((wp_pairs)a + (wp_pairs)b);
  }
  return blend(dtype == WP_INT8    ? (wp_words)((wp_bytes)a > (wp_bytes)b)
               : dtype == WP_INT32 ? (wp_words)((wp_ints)a > (wp_ints)b)
                                   : (wp_words)((wp_longs)a > (wp_longs)b),
               a, b);
}

// `zeros` marks the divisors that are 0; their quotients mean nothing.
WP_INLINE wp_words divide_integers(wp_dtype dtype, wp_words a, wp_words b, wp_words *zeros) {
  wp_words zero = dtype == WP_INT32 ? (wp_words)(b == 0) : (wp_words)((wp_bytes)b == 0);
  *zeros = zero;
  b |= zero;
  return dtype == WP_INT32 ? divide_int32((wp_ints)a, (wp_ints)b) : divide_bytes(dtype == WP_INT8, a, b);
}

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

WP_INLINE bool divides_integers(wp_elementwise_op op, wp_dtype dtype) {
  return op == WP_DIV && (dtype == WP_INT8 || dtype == WP_UINT8 || dtype == WP_INT32);
}

WP_INLINE wp_words apply(wp_elementwise_op op, wp_dtype dtype, const char *const in[WP_MAX_INPUTS],
                         wp_words *zeros) {
  if (op == WP_SELECT_OP)
    return wp_select_where_true(element_bytes(dtype), in[0], wp_load(in[1]), wp_load(in[2]));
  if (op == WP_DIV_BY_FLOAT32) return divide_by_float32(dtype, in[0], (wp_floats)wp_load(in[1]));
  wp_words a = wp_load(in[0]);
  wp_words b = wp_load(in[1]);
  switch (dtype) {
    case WP_INT8:
    case WP_UINT8:
    case WP_INT32:
    case WP_INT64:
      return op == WP_DIV ? divide_integers(dtype, a, b, zeros) : combine_integers(op, dtype, a, b);
    default: return wp_combine_values(op, dtype, in[0], in[1]);
  }
}
