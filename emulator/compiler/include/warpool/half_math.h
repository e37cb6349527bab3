// Functions of half and bfloat16_t. Each computes in float, and rounds once.
#pragma once

#include "warpool/math.h"

namespace __wp {
// x * y + z, rounded to odd, so that rounding it to 16 bits is right. The product is exact.
__WP_INLINE float fma_to_odd(float x, float y, float z) {
  const float product = x * y, sum = fmaf(x, y, z), from_z = sum - product;
  const float lost = (product - (sum - from_z)) + (z - from_z);
  if (!(fabsf(lost) > 0.0f) || isinf(lost)) return sum;
  const bool was_rounded_away = signbit(lost) != signbit(sum);
  return from_bits<float>((to_bits(sum) - uint32_t(was_rounded_away)) | 1);
}
}  // namespace __wp

#define __WP_UNARY(name, value)                   \
  __WP_INLINE half name(half x) { return value; } \
  __WP_INLINE bfloat16_t name(bfloat16_t x) { return value; }
#define __WP_TEST(name, value)                    \
  __WP_INLINE bool name(half x) { return value; } \
  __WP_INLINE bool name(bfloat16_t x) { return value; }
#define __WP_BINARY(name, value)                          \
  __WP_INLINE half name(half x, half y) { return value; } \
  __WP_INLINE bfloat16_t name(bfloat16_t x, bfloat16_t y) { return value; }
#define __WP_COMPARISON(name, value)                      \
  __WP_INLINE bool name(half x, half y) { return value; } \
  __WP_INLINE bool name(bfloat16_t x, bfloat16_t y) { return value; }

__WP_BINARY(__hadd, x + y)
__WP_BINARY(__hsub, x - y)
__WP_BINARY(__hmul, (x * y))
__WP_BINARY(__hdiv, x / y)
__WP_BINARY(__hmax, max(x, y))
__WP_BINARY(__hmin, min(x, y))
__WP_COMPARISON(__heq, x == y)
__WP_COMPARISON(__hne, (x < y) || (x > y))
__WP_COMPARISON(__hlt, x < y)
__WP_COMPARISON(__hle, x <= y)
__WP_COMPARISON(__hgt, x > y)
__WP_COMPARISON(__hge, x >= y)
__WP_TEST(__hisnan, isnan(x))
__WP_TEST(__hisinf, isinf(x))
__WP_UNARY(__habs, abs(x))
__WP_UNARY(__hneg, -x)
__WP_UNARY(hrcp, 1.0f / x)
__WP_UNARY(hsqrt, sqrtf(x))
__WP_UNARY(hrsqrt, rsqrtf(x))
__WP_UNARY(hexp, expf(x))
__WP_UNARY(hexp2, exp2f(x))
__WP_UNARY(hexp10, exp10f(x))
__WP_UNARY(hlog, logf(x))
__WP_UNARY(hlog2, log2f(x))
__WP_UNARY(hlog10, log10f(x))
__WP_UNARY(hsin, sinf(x))
__WP_UNARY(hcos, cosf(x))
__WP_UNARY(htanh, tanhf(x))
__WP_UNARY(hrint, rintf(x))
__WP_UNARY(hfloor, floorf(x))
__WP_UNARY(hceil, ceilf(x))
__WP_UNARY(htrunc, truncf(x))

#undef __WP_COMPARISON
#undef __WP_BINARY
#undef __WP_TEST
#undef __WP_UNARY

__WP_INLINE half __hfma(half x, half y, half z) { return __wp::fma_to_odd(x, y, z); }
__WP_INLINE bfloat16_t __hfma(bfloat16_t x, bfloat16_t y, bfloat16_t z) { return __wp::fma_to_odd(x, y, z); }
