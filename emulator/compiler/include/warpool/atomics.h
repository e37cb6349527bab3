// Atomics in global memory and the UB. Each returns the old value.
#pragma once

#include "warpool/entry.h"
#include "warpool/vectors.h"

namespace __wp {

template <int Combine, class T>
__WP_INLINE constexpr bool has_atomic() {
  const bool is_integer = __is_integral(T) && sizeof(T) >= 4;
  if (Combine == __WP_AND || Combine == __WP_OR || Combine == __WP_XOR) return is_integer;
  if (Combine == __WP_INCREMENT || Combine == __WP_DECREMENT) return is_integer && __is_unsigned(T);
  const bool takes_16_bits = Combine == __WP_ADD || Combine == __WP_MIN || Combine == __WP_MAX;
  return is_integer || __is_same(T, float) ||
         (takes_16_bits && is_any<T, half, bfloat16_t, half2, bfloat16x2_t>);
}

template <int Combine, class T>
__WP_INLINE T atomic(volatile T *address, T value, T expected = T()) {
  static_assert(has_atomic<Combine, T>(), "the device has no such atomic for this type");
  constexpr int pair_kind = __is_same(T, half2) ? __WP_HALF : __WP_BFLOAT16;
  constexpr int kind = is_any<T, half2, bfloat16x2_t> ? pair_kind : number_kind<T>();
  if constexpr (sizeof(T) == 8) {
    return __wp_atomic64(Combine, kind, address, value, expected);
  } else {
    return from_bits<T>(__wp_atomic32(Combine, kind, sizeof(T), address, to_bits(value), to_bits(expected)));
  }
}

}  // namespace __wp

#define __WP_ATOMIC(name, combine)                                         \
  template <class T>                                                       \
  __WP_INLINE T name(volatile T *address, std::type_identity_t<T> value) { \
    return __wp::atomic<combine>(address, value);                          \
  }
#define __WP_SWAPPER(name)                                                                                   \
  template <class T>                                                                                         \
  __WP_INLINE T name(volatile T *address, std::type_identity_t<T> expected, std::type_identity_t<T> value) { \
    return __wp::atomic<__WP_SWAP>(address, value, expected);                                                \
  }

__WP_ATOMIC(asc_atomic_add, __WP_ADD)
__WP_ATOMIC(asc_atomic_sub, __WP_SUB)
__WP_ATOMIC(asc_atomic_max, __WP_MAX)
__WP_ATOMIC(asc_atomic_min, __WP_MIN)
__WP_ATOMIC(asc_atomic_and, __WP_AND)
__WP_ATOMIC(asc_atomic_or, __WP_OR)
__WP_ATOMIC(asc_atomic_xor, __WP_XOR)
__WP_ATOMIC(asc_atomic_inc, __WP_INCREMENT)
__WP_ATOMIC(asc_atomic_dec, __WP_DECREMENT)
__WP_ATOMIC(asc_atomic_exch, __WP_EXCHANGE)
__WP_SWAPPER(asc_atomic_cas)

namespace AscendC::Simt {
__WP_ATOMIC(AtomicAdd, __WP_ADD)
__WP_ATOMIC(AtomicSub, __WP_SUB)
__WP_ATOMIC(AtomicMax, __WP_MAX)
__WP_ATOMIC(AtomicMin, __WP_MIN)
__WP_ATOMIC(AtomicAnd, __WP_AND)
__WP_ATOMIC(AtomicOr, __WP_OR)
__WP_ATOMIC(AtomicXor, __WP_XOR)
__WP_ATOMIC(AtomicInc, __WP_INCREMENT)
__WP_ATOMIC(AtomicDec, __WP_DECREMENT)
__WP_ATOMIC(AtomicExch, __WP_EXCHANGE)
__WP_SWAPPER(AtomicCas)
}  // namespace AscendC::Simt

#undef __WP_SWAPPER
#undef __WP_ATOMIC
