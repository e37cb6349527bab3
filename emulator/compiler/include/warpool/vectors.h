// Short vectors, such as float4 and half2. Each is aligned to its size.
#pragma once

#include "warpool/half.h"

#define __WP_PAIR(name, maker, T)      \
  struct alignas(2 * sizeof(T)) name { \
    T x, y;                            \
  };                                   \
  __WP_INLINE constexpr name maker(T x, T y) { return {x, y}; }
#define __WP_VECTORS(name, T)             \
  __WP_PAIR(name##2, make_##name##2, T)   \
  struct alignas(4 * sizeof(T)) name##4 { \
    T x, y, z, w;                         \
  };                                      \
  __WP_INLINE constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__WP_VECTORS(char, signed char)
__WP_VECTORS(uchar, unsigned char)
__WP_VECTORS(short, short)
__WP_VECTORS(ushort, unsigned short)
__WP_VECTORS(int, int)
__WP_VECTORS(uint, unsigned)
__WP_VECTORS(long, long)
__WP_VECTORS(ulong, unsigned long)
__WP_VECTORS(longlong, long long)
__WP_VECTORS(ulonglong, unsigned long long)
__WP_VECTORS(float, float)
__WP_PAIR(half2, make_half2, half)
__WP_PAIR(bfloat16x2_t, make_bfloat162, bfloat16_t)

#undef __WP_VECTORS
#undef __WP_PAIR

#define __WP_OPERATOR(op)                                                             \
  template <class T, std::enable_if_t<__wp::is_any<T, half2, bfloat16x2_t>, int> = 0> \
  __WP_INLINE constexpr T operator op(T a, T b) {                                     \
    return {a.x op b.x, a.y op b.y};                                                  \
  }                                                                                   \
  template <class T, std::enable_if_t<__wp::is_any<T, half2, bfloat16x2_t>, int> = 0> \
  __WP_INLINE constexpr T &operator op##=(T &a, T b) {                                \
    return a = a op b;                                                                \
  }
__WP_OPERATOR(+)
__WP_OPERATOR(-)
__WP_OPERATOR(*)
__WP_OPERATOR(/)
#undef __WP_OPERATOR

__WP_INLINE constexpr float2 __half22float2(half2 pair) { return {pair.x, pair.y}; }
__WP_INLINE constexpr float2 __bfloat1622float2(bfloat16x2_t pair) { return {pair.x, pair.y}; }
__WP_INLINE constexpr half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
__WP_INLINE constexpr bfloat16x2_t __float22bfloat162_rn(float2 pair) { return {pair.x, pair.y}; }
__WP_INLINE constexpr half2 __floats2half2_rn(float x, float y) { return {x, y}; }
__WP_INLINE constexpr bfloat16x2_t __floats2bfloat162_rn(float x, float y) { return {x, y}; }
