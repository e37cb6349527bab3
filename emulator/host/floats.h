// Element-wise arithmetic on host vectors of floating-point and complex values, for *.vec.c files.
#pragma once

#include "emulator/base/elementwise_op.h"
#include "emulator/host/lanes.h"

#define WP_SIGN_BIT 0x80000000U  // alone, it is -0

// Maximum passes a NaN on, and prefers +0 to -0.
WP_INLINE wp_floats wp_combine_floats(wp_elementwise_op op, wp_floats a, wp_floats b) {
  if (op == WP_DIV) return a / b;
  if (op == WP_ADD) return wp_add_floats(a, b);
  // The two orders differ only on a tie, where a zero keeps its sign only if both have it.
  wp_floats larger = (wp_floats)((wp_words)wp_larger(a, b) & (wp_words)wp_larger(b, a));
  return wp_select_values(wp_either_nan(a, b), wp_add_floats(a, b), larger);
}

// In the upper half. A NaN's lower half is zero, since it comes from a bfloat16 or is the default one.
WP_INLINE wp_words wp_round_to_bfloat16(wp_floats values) {
  return (wp_words)values + 0x7fff + ((wp_words)values >> 16 & 1);
}

// To either 16-bit type.
WP_INLINE wp_halves wp_round_to_halves(wp_dtype dtype, wp_floats values) {
  return dtype == WP_FLOAT16 ? wp_to_float16(values) : wp_upper_halves(wp_round_to_bfloat16(values));
}

WP_INLINE wp_words wp_join_bfloat16(wp_floats even, wp_floats odd) {
  return wp_round_to_bfloat16(even) >> 16 | (wp_round_to_bfloat16(odd) & 0xffff0000);
}

WP_INLINE wp_words wp_combine_bfloat16(wp_elementwise_op op, wp_words a, wp_words b) {
  wp_floats even = wp_combine_floats(op, (wp_floats)(a << 16), (wp_floats)(b << 16));
  wp_floats odd = wp_combine_floats(op, (wp_floats)(a & 0xffff0000), (wp_floats)(b & 0xffff0000));
  return op == WP_MAXIMUM ? (wp_words)even >> 16 | (wp_words)odd : wp_join_bfloat16(even, odd);
}

// To the type of a complex number's parts.
WP_INLINE wp_floats wp_rounded(wp_dtype dtype, wp_floats values) {
  if (dtype == WP_COMPLEX64) return values;
  wp_halves halves = wp_to_float16(values);
  return wp_load_values(WP_FLOAT16, &halves);
}

WP_INLINE wp_floats wp_real_parts(wp_floats z) {
  return (wp_floats)((wp_pairs)z << 32 | ((wp_pairs)z & UINT32_MAX));
}
WP_INLINE wp_floats wp_imaginary_parts(wp_floats z) {
  return (wp_floats)((wp_pairs)z >> 32 | ((wp_pairs)z >> 32 << 32));
}
WP_INLINE wp_floats wp_swapped_parts(wp_floats z) {
  return (wp_floats)((wp_pairs)z << 32 | (wp_pairs)z >> 32);
}

// (a + bi) / (c + di) by Smith's method, with every operation rounded in the component type. Parts alternate,
// real first.
WP_INLINE wp_floats wp_divide_complex(wp_dtype dtype, wp_floats top, wp_floats bottom) {
  const wp_floats c = wp_real_parts(bottom);
  const wp_floats d = wp_imaginary_parts(bottom);
  const wp_floats size_c = (wp_floats)((wp_words)c & INT32_MAX);
  const wp_floats size_d = (wp_floats)((wp_words)d & INT32_MAX);
  const wp_mask real_leads = wp_or(wp_greater(size_c, size_d), wp_equal(size_c, size_d));
  const wp_floats leading = wp_select_values(real_leads, c, d);
  const wp_floats other = wp_select_values(real_leads, d, c);
  const wp_floats ratio = wp_rounded(dtype, other / leading);
  const wp_floats scale =
      wp_rounded(dtype, 1 / wp_rounded(dtype, leading + wp_rounded(dtype, other * ratio)));
  const wp_words odd_signs = wp_lane_numbers() << 31;
  const wp_floats turned = (wp_floats)((wp_words)wp_swapped_parts(top) ^ odd_signs);  // (b, -a)
  const wp_floats scaled = wp_rounded(dtype, wp_select_values(real_leads, turned, top) * ratio);
  const wp_floats quotient = wp_rounded(dtype, wp_select_values(real_leads, top, turned) + scaled) * scale;
  const wp_floats parts =
      wp_select_values(wp_equal(size_c + size_d, (wp_floats){0}), top * INFINITY, quotient);
  // Which NaN came through would depend on the compiler's order of operands.
  return wp_select_values(wp_either_nan(parts, parts), (wp_floats)wp_splat(0x7fc00000), parts);
}

WP_INLINE wp_halves wp_combine_half(wp_elementwise_op op, wp_dtype dtype, const char *a, const char *b) {
  wp_floats x = wp_load_values(WP_FLOAT16, a);
  wp_floats y = wp_load_values(WP_FLOAT16, b);
  return wp_to_float16(dtype == WP_COMPLEX32 ? wp_divide_complex(dtype, x, y) : wp_combine_floats(op, x, y));
}

// `op` is WP_ADD, WP_MAXIMUM or WP_DIV; complex numbers only divide.
WP_INLINE wp_words wp_combine_values(wp_elementwise_op op, wp_dtype dtype, const char *a, const char *b) {
  enum { HALF = WP_VECTOR_BYTES / 2 };
  switch (dtype) {
    case WP_FLOAT32: return (wp_words)wp_combine_floats(op, (wp_floats)wp_load(a), (wp_floats)wp_load(b));
    case WP_BFLOAT16: return wp_combine_bfloat16(op, wp_load(a), wp_load(b));
    case WP_COMPLEX64:
      return (wp_words)wp_divide_complex(dtype, (wp_floats)wp_load(a), (wp_floats)wp_load(b));
    default:
      return wp_join_halves(wp_combine_half(op, dtype, a, b), wp_combine_half(op, dtype, a + HALF, b + HALF));
  }
}
