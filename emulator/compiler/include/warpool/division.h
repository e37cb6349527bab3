// High products, and division by multiplying.
#pragma once

#include "warpool/traits.h"

__WP_INLINE uint32_t __umulhi(uint32_t a, uint32_t b) { return __wp_multiply_high32(a, b); }
__WP_INLINE uint64_t __umul64hi(uint64_t a, uint64_t b) { return __wp_multiply_high64(a, b); }
__WP_INLINE int32_t __mulhi(int32_t a, int32_t b) {
  return __umulhi(a, b) - uint32_t(a >> 31 & b) - uint32_t(b >> 31 & a);
}
__WP_INLINE int64_t __mul64hi(int64_t a, int64_t b) {
  return __umul64hi(a, b) - uint64_t(a >> 63 & b) - uint64_t(b >> 63 & a);
}

namespace __wp {
template <class T>
constexpr bool is_divisor = __is_unsigned(T) && sizeof(T) >= 4;

// floor(2^N * numerator / divisor), for numerator < divisor.
__WP_INLINE uint32_t fraction(uint32_t numerator, uint32_t divisor) {
  return (uint64_t(numerator) << 32) / divisor;
}

__WP_INLINE uint64_t fraction(uint64_t numerator, uint64_t divisor) {
  if (divisor >> 32 == 0) {
    const uint64_t rest = (numerator << 32) % divisor;
    return (numerator << 32) / divisor << 32 | (rest << 32) / divisor;
  }
  uint64_t quotient = 0;
  for (unsigned bit = 0; bit < 64; bit++) {
    const bool fits = numerator >= divisor - numerator;
    numerator = 2 * numerator - (fits ? divisor : 0);
    quotient = 2 * quotient + fits;
  }
  return quotient;
}
}  // namespace __wp

// As on the chip the sum wraps, so the quotient is sure only while the dividend's top bit is clear.
template <class T>
__WP_INLINE T asc_uintdiv(T dividend, T magic, T shift) {
  static_assert(__wp::is_divisor<T>, "fast division takes uint32_t or uint64_t");
  const T high = sizeof(T) == 4 ? __umulhi(dividend, magic) : __umul64hi(dividend, magic);
  return (high + dividend) >> shift;
}

template <class T>
__WP_INLINE void asc_get_uintdiv_magic_and_shift(T *magic, T *shift, std::type_identity_t<T> divisor) {
  static_assert(__wp::is_divisor<T>, "fast division takes uint32_t or uint64_t");
  using U = __wp::bits_t<T>;
  // Kernels prepare divisors that they never use, so 0 must not fault.
  const U sound = divisor ? divisor : 1;
  const U bits = sound == 1 ? 0 : 64u - __builtin_clzl(sound - 1);
  const U power = bits < 8 * sizeof(U) ? U(1) << bits : 0;
  *shift = bits;
  *magic = __wp::fraction(power - sound, sound) + 1;
}

namespace AscendC {
template <class T>
__WP_INLINE void GetUintDivMagicAndShift(T &magic, T &shift, std::type_identity_t<T> divisor) {
  asc_get_uintdiv_magic_and_shift(&magic, &shift, divisor);
}

namespace Simt {
template <class T>
__WP_INLINE T UintDiv(T dividend, T magic, T shift) {
  return asc_uintdiv(dividend, magic, shift);
}
}  // namespace Simt
}  // namespace AscendC
