// half and bfloat16_t. They compute in float, and round after each operation. Comparisons need no operators,
// since both convert to float.
#pragma once

#include "warpool/rounding.h"

namespace __wp {

template <class Format>
struct float16 {
  using format = Format;
  uint16_t bits;

  float16() = default;

  // Rounding an integer to odd first makes the second rounding the right one. Half overflows too soon to
  // need that.
  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  __WP_INLINE constexpr float16(T value)
      : bits(Format::narrow(__is_same(Format, half_format) ? float(value)
                                                           : integer_to_float<rounding::ro>(value))) {}
  template <class T, std::enable_if_t<std::is_floating_point_v<T> || std::is_enum_v<T>, int> = 0>
  __WP_INLINE constexpr float16(T value) : bits(Format::narrow(float(value))) {}
  template <class Other, std::enable_if_t<!std::is_same_v<Other, Format>, int> = 0>
  __WP_INLINE constexpr float16(float16<Other> value) : bits(Format::narrow(value)) {}

  // As templates, these two leave the class trivially copyable.
  template <class = void>
  __WP_INLINE float16(const volatile float16 &value) : bits(value.bits) {}
  template <class = void>
  __WP_INLINE void operator=(float16 value) volatile {
    bits = value.bits;
  }

  __WP_INLINE constexpr float16 &operator++() { return *this = float(*this) + 1; }
  __WP_INLINE constexpr float16 &operator--() { return *this = float(*this) - 1; }
  __WP_INLINE constexpr float16 operator++(int) {
    const float16 old = *this;
    ++*this;
    return old;
  }
  __WP_INLINE constexpr float16 operator--(int) {
    const float16 old = *this;
    --*this;
    return old;
  }

  __WP_INLINE constexpr operator float() const { return Format::widen(bits); }
  __WP_INLINE operator float() const volatile { return Format::widen(bits); }
};

template <class T>
constexpr bool is_float16 = false;
template <class Format>
constexpr bool is_float16<float16<Format>> = true;

// What an operator gives for two of one 16-bit type, or one and an integer. Other pairs compute as float.
template <class A, class B>
using float16_result = std::enable_if_t<(is_float16<A> && (std::is_same_v<A, B> || std::is_integral_v<B>)) ||
                                            (is_float16<B> && std::is_integral_v<A>),
                                        std::conditional_t<is_float16<A>, A, B>>;

// The left of an assignment may be a volatile or a built-in type.
#define __WP_OPERATOR(op)                                                                       \
  template <class A, class B>                                                                   \
  __WP_INLINE constexpr float16_result<A, B> operator op(A a, B b) {                            \
    using T = float16_result<A, B>;                                                             \
    return float(T(a)) op float(T(b));                                                          \
  }                                                                                             \
  template <class A, class B, std::enable_if_t<is_float16<std::remove_volatile_t<A>>, int> = 0> \
  __WP_INLINE constexpr A &operator op##=(A &a, B b) {                                          \
    using T = std::remove_volatile_t<A>;                                                        \
    a = T(T(a) op b);                                                                           \
    return a;                                                                                   \
  }
__WP_OPERATOR(+)
__WP_OPERATOR(-)
__WP_OPERATOR(*)
__WP_OPERATOR(/)
#undef __WP_OPERATOR

template <class T>
__WP_INLINE constexpr float16_result<T, T> operator+(T value) {
  return value;
}

template <class T>
__WP_INLINE constexpr float16_result<T, T> operator-(T value) {
  value.bits ^= 0x8000;
  return value;
}

// The compiler assigns the operands of an ambiguous `?:` to this.
struct widened {
  template <class T>
  __WP_INLINE constexpr std::conditional_t<is_float16<T>, float, T> operator=(T value) const {
    return value;
  }
};

}  // namespace __wp

using half = __wp::float16<__wp::half_format>;
using bfloat16_t = __wp::float16<__wp::bfloat16_format>;
using float16_t = half;
using float32_t = float;
