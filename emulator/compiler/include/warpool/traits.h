// The parts of <type_traits> and <utility> that kernels use.
#pragma once

#include "warpool/integers.h"
#include "warpool/keywords.h"

namespace std {

template <class T, T Value>
struct integral_constant {
  static constexpr T value = Value;
  __WP_INLINE constexpr operator T() const { return Value; }
};
template <bool Value>
using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class T>
struct type_identity {
  using type = T;
};
template <class T>
using type_identity_t = typename type_identity<T>::type;
template <class...>
using void_t = void;

template <bool Condition, class T = void>
struct enable_if {};
template <class T>
struct enable_if<true, T> : type_identity<T> {};
template <bool Condition, class T = void>
using enable_if_t = typename enable_if<Condition, T>::type;

template <bool Condition, class A, class B>
struct conditional : type_identity<A> {};
template <class A, class B>
struct conditional<false, A, B> : type_identity<B> {};
template <bool Condition, class A, class B>
using conditional_t = typename conditional<Condition, A, B>::type;

template <class A, class B>
struct is_same : bool_constant<__is_same(A, B)> {};
template <class A, class B>
constexpr bool is_same_v = __is_same(A, B);

#define __WP_PREDICATE(name, test)      \
  template <class T>                    \
  struct name : bool_constant<test> {}; \
  template <class T>                    \
  constexpr bool name##_v = test;
__WP_PREDICATE(is_integral, __is_integral(T))
__WP_PREDICATE(is_floating_point, __is_floating_point(T))
__WP_PREDICATE(is_arithmetic, __is_arithmetic(T))
__WP_PREDICATE(is_signed, __is_signed(T))
__WP_PREDICATE(is_unsigned, __is_unsigned(T))
__WP_PREDICATE(is_pointer, __is_pointer(T))
__WP_PREDICATE(is_enum, __is_enum(T))
__WP_PREDICATE(is_const, __is_const(T))
__WP_PREDICATE(is_void, __is_void(T))
__WP_PREDICATE(is_trivially_copyable, __is_trivially_copyable(T))
#undef __WP_PREDICATE

#define __WP_REMOVAL(name, pattern)           \
  template <class T>                          \
  struct name : type_identity<T> {};          \
  template <class T>                          \
  struct name<pattern> : type_identity<T> {}; \
  template <class T>                          \
  using name##_t = typename name<T>::type;
__WP_REMOVAL(remove_const, const T)
__WP_REMOVAL(remove_volatile, volatile T)
__WP_REMOVAL(remove_pointer, T *)
__WP_REMOVAL(remove_reference, T &)
#undef __WP_REMOVAL
template <class T>
struct remove_reference<T &&> : type_identity<T> {};

#define __WP_TRANSFORM(name, ...)              \
  template <class T>                           \
  struct name : type_identity<__VA_ARGS__> {}; \
  template <class T>                           \
  using name##_t = typename name<T>::type;
#define __WP_BY_SIZE(a, b, c, d) \
  conditional_t<sizeof(T) == 1, a, conditional_t<sizeof(T) == 2, b, conditional_t<sizeof(T) == 4, c, d>>>
__WP_TRANSFORM(remove_cv, remove_const_t<remove_volatile_t<T>>)
__WP_TRANSFORM(decay, remove_cv_t<remove_reference_t<T>>)
__WP_TRANSFORM(underlying_type, __underlying_type(T))
__WP_TRANSFORM(make_signed, __WP_BY_SIZE(int8_t, int16_t, int32_t, int64_t))
__WP_TRANSFORM(make_unsigned, __WP_BY_SIZE(uint8_t, uint16_t, uint32_t, uint64_t))
#undef __WP_BY_SIZE
#undef __WP_TRANSFORM

template <class T>
T &&declval();

template <class T>
__WP_INLINE constexpr remove_reference_t<T> &&move(T &&value) {
  return static_cast<remove_reference_t<T> &&>(value);
}

template <class T>
__WP_INLINE constexpr T &&forward(remove_reference_t<T> &value) {
  return static_cast<T &&>(value);
}

template <class T>
__WP_INLINE constexpr void swap(T &a, T &b) {
  const T old = a;
  a = b;
  b = old;
}

template <class T, T... Values>
struct integer_sequence {};
template <size_t... Values>
using index_sequence = integer_sequence<size_t, Values...>;
template <size_t Count>
using make_index_sequence = __make_integer_seq<integer_sequence, size_t, Count>;

}  // namespace std

namespace AscendC {
namespace Std = ::std;

template <class A, class B>
struct IsSameType : std::is_same<A, B> {};
template <bool Condition, class A, class B>
struct Conditional : std::conditional<Condition, A, B> {};
template <class T, class... Choices>
__WP_INLINE constexpr bool SupportType() {
  return (__is_same(T, Choices) || ...);
}
}  // namespace AscendC

namespace __wp {
template <class T, class... Choices>
constexpr bool is_any = (__is_same(T, Choices) || ...);

// The unsigned integer of the same size.
template <class T>
using bits_t = std::make_unsigned_t<T>;

template <class T>
__WP_INLINE constexpr bits_t<T> to_bits(T value) {
  return __builtin_bit_cast(bits_t<T>, value);
}

template <class T>
__WP_INLINE constexpr T from_bits(bits_t<T> bits) {
  return __builtin_bit_cast(T, bits);
}
}  // namespace __wp
