// What the compiler's rewriting of a kernel calls: for the entry, launch bounds and `__ubuf__` variables.
#pragma once

#include "warpool/half.h"

// The body of a function with errors calls this, which nothing defines. So the errors count only if the entry
// can reach it.
extern "C" [[noreturn]] void __wp_uncompiled();

namespace __wp {

template <class T>
__WP_INLINE constexpr int number_kind() {
  if constexpr (__is_enum(T)) {
    return number_kind<__underlying_type(T)>();
  } else {
    if (__is_same(T, bool)) return __WP_BOOL;
    if (__is_same(T, float)) return __WP_FLOAT;
    if (__is_same(T, half)) return __WP_HALF;
    if (__is_same(T, bfloat16_t)) return __WP_BFLOAT16;
    if (__is_integral(T)) return __is_signed(T) ? __WP_SIGNED : __WP_UNSIGNED;
    return __WP_OPAQUE;
  }
}

template <class T>
__WP_INLINE void describe_parameter(const char *name) {
  using Value = std::remove_cv_t<std::remove_pointer_t<std::remove_reference_t<T>>>;
  static_assert(!__is_same(Value, double), "the device has no double");
  constexpr int kind = number_kind<Value>();
  if constexpr (kind == __WP_OPAQUE) {
    __wp_describe_parameter(name, true, kind, 0);
  } else {
    __wp_describe_parameter(name, __is_pointer(T) || __is_reference(T), kind, sizeof(Value));
  }
}

template <class T, int Index>
__WP_INLINE T argument() {
  if constexpr (__is_pointer(T)) {
    return T(__wp_pointer_argument(Index));
  } else if constexpr (number_kind<T>() == __WP_OPAQUE) {
    return *static_cast<std::remove_reference_t<T> *>(__wp_pointer_argument(Index));
  } else if constexpr (__is_same(T, bool)) {
    return __wp_number_argument(Index) != 0;
  } else {
    return from_bits<T>(__wp_number_argument(Index));
  }
}

// The parameters of a pack share its name.
template <auto Entry, class Result, class... Parameters, size_t NameCount, size_t... Indices>
__WP_INLINE void call_entry(Result (*)(Parameters...), const char *const (&names)[NameCount],
                            std::index_sequence<Indices...>) {
  static_assert(__is_void(Result), "an entry must return void");
  (describe_parameter<Parameters>(names[Indices < NameCount ? Indices : NameCount - 1]), ...);
  Entry(argument<Parameters, Indices>()...);
}

template <class Result, class... Parameters>
std::make_index_sequence<sizeof...(Parameters)> parameter_indices(Result (*)(Parameters...));

template <auto Entry, size_t NameCount>
__WP_INLINE void enter(const char *const (&names)[NameCount]) {
  call_entry<Entry>(Entry, names, decltype(parameter_indices(Entry))());
}

template <class... Rest>
constexpr int64_t first(int64_t value, Rest...) {
  return value;
}

template <int64_t Threads>
struct launch_bound {
  static_assert(Threads >= 1 && Threads <= 2048, "a launch bound must be from 1 to 2048");
  static constexpr unsigned value = Threads;
};

// These give pointers, since clang takes a reference as leave to load early.
template <class T>
__WP_INLINE T *static_ub(T *placeholder, const char *name, size_t alignment) {
  return static_cast<T *>(__wp_static_ub((const void *)placeholder, name, sizeof(T), alignment));
}

template <class T>
__WP_INLINE auto dynamic_ub(T (*)[1], const char *name, size_t) {
  return static_cast<T(*)[]>(__wp_dynamic_ub(name));
}

}  // namespace __wp
