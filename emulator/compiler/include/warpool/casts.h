// Conversions in each rounding mode, named as in __float2half_rz, and casts of bits.
#pragma once

#include "warpool/math.h"

namespace __wp {

template <rounding Mode>
__WP_INLINE float round_to_whole(float x) {
  if (Mode == rounding::rn) return rintf(x);
  if (Mode == rounding::rd) return floorf(x);
  if (Mode == rounding::ru) return ceilf(x);
  if (Mode == rounding::rna) return roundf(x);
  if (Mode == rounding::rz || x == truncf(x)) return truncf(x);
  return copysignf(2.0f * floorf(0.5f * fabsf(x)) + 1.0f, x);
}

template <class To>
__WP_INLINE To saturate_to_integer(float x) {
  if (sizeof(To) == 4) return __is_signed(To) ? To(__wp_float_to_int32(x)) : To(__wp_float_to_uint32(x));
  return __is_signed(To) ? To(__wp_float_to_int64(x)) : To(__wp_float_to_uint64(x));
}

template <class To, rounding Mode>
__WP_INLINE To round_to_float16(float x) {
  const To nearest = x;
  if (Mode == rounding::rn) return nearest;
  const uint32_t truncated = nearest.bits - uint32_t(fabsf(nearest) > fabsf(x));
  const float below = fabsf(from_bits<To>(truncated)), above = fabsf(from_bits<To>(truncated + 1));
  const bool is_halfway_on = truncated != nearest.bits || fabsf(x) - below >= above - fabsf(x);
  return from_bits<To>(round_bits<Mode>(truncated, x < 0, below < fabsf(x), is_halfway_on));
}

// To its own type, a float is rounded to a whole number.
template <class To, rounding Mode, class From>
__WP_INLINE To convert(From x) {
  if constexpr (__is_same(From, To)) {
    return round_to_whole<Mode>(x);
  } else if constexpr (__is_integral(To)) {
    return saturate_to_integer<To>(Mode == rounding::rz ? float(x) : round_to_whole<Mode>(x));
  } else if constexpr (!__is_integral(From)) {
    if constexpr (__is_same(To, float)) {
      return x;
    } else {
      return round_to_float16<To, Mode>(x);
    }
  } else if constexpr (__is_same(To, float)) {
    return integer_to_float<Mode>(x);
  } else {
    return round_to_float16<To, Mode>(integer_to_float<rounding::ro>(x));
  }
}

template <class T>
__WP_INLINE T clamp_to_finite(T x) {
  if constexpr (__is_integral(T)) {
    return x;
  } else {
    return from_bits<T>(to_bits(x) - uint32_t(isinf(x)));
  }
}

}  // namespace __wp

#define __WP_CAST(name, From, To, mode)                                                       \
  __WP_INLINE To name##_##mode(From x) { return __wp::convert<To, __wp::rounding::mode>(x); } \
  __WP_INLINE To name##_##mode##_sat(From x) { return __wp::clamp_to_finite(name##_##mode(x)); }
#define __WP_CASTS(name, From, To) \
  __WP_CAST(name, From, To, rn)    \
  __WP_CAST(name, From, To, rz)    \
  __WP_CAST(name, From, To, rd)    \
  __WP_CAST(name, From, To, ru)    \
  __WP_CAST(name, From, To, rna)   \
  __WP_CAST(name, From, To, ro)
#define __WP_CASTS_WITH(name, T)                 \
  __WP_CASTS(__##name##2float, T, float)         \
  __WP_CASTS(__##name##2half, T, half)           \
  __WP_CASTS(__##name##2bfloat16, T, bfloat16_t) \
  __WP_CASTS(__##name##2int, T, int32_t)         \
  __WP_CASTS(__##name##2uint, T, uint32_t)       \
  __WP_CASTS(__##name##2ll, T, int64_t)          \
  __WP_CASTS(__##name##2ull, T, uint64_t)        \
  __WP_CASTS(__int2##name, int32_t, T)           \
  __WP_CASTS(__uint2##name, uint32_t, T)         \
  __WP_CASTS(__ll2##name, int64_t, T)            \
  __WP_CASTS(__ull2##name, uint64_t, T)
__WP_CASTS_WITH(float, float)
__WP_CASTS_WITH(half, half)
__WP_CASTS_WITH(bfloat16, bfloat16_t)
#undef __WP_CASTS_WITH
#undef __WP_CASTS
#undef __WP_CAST

__WP_INLINE constexpr float __half2float(half x) { return x; }
__WP_INLINE constexpr float __bfloat162float(bfloat16_t x) { return x; }
__WP_INLINE constexpr half __float2half(float x) { return x; }
__WP_INLINE constexpr bfloat16_t __float2bfloat16(float x) { return x; }

#define __WP_BIT_CASTS(name, T, bits_name, Bits)                                                    \
  __WP_INLINE constexpr Bits __##name##_as_##bits_name(T x) { return __builtin_bit_cast(Bits, x); } \
  __WP_INLINE constexpr T __##bits_name##_as_##name(Bits x) { return __builtin_bit_cast(T, x); }
__WP_BIT_CASTS(float, float, int, int32_t)
__WP_BIT_CASTS(float, float, uint, uint32_t)
__WP_BIT_CASTS(half, half, short, int16_t)
__WP_BIT_CASTS(half, half, ushort, uint16_t)
__WP_BIT_CASTS(bfloat16, bfloat16_t, short, int16_t)
__WP_BIT_CASTS(bfloat16, bfloat16_t, ushort, uint16_t)
#undef __WP_BIT_CASTS

namespace AscendC {

enum class RoundMode {
  UNKNOWN,
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_EVEN,
  CAST_ZERO
};
enum class SatMode { UNKNOWN, NO_SAT, SAT };

__WP_INLINE constexpr float ToFloat(float x) { return x; }
__WP_INLINE constexpr bfloat16_t ToBfloat16(float x) { return x; }

}  // namespace AscendC

namespace __wp {
__WP_INLINE constexpr rounding rounding_for(AscendC::RoundMode mode) {
  switch (mode) {
    case AscendC::RoundMode::CAST_FLOOR: return rounding::rd;
    case AscendC::RoundMode::CAST_CEIL: return rounding::ru;
    case AscendC::RoundMode::CAST_ROUND: return rounding::rna;
    case AscendC::RoundMode::CAST_ODD: return rounding::ro;
    case AscendC::RoundMode::CAST_TRUNC:
    case AscendC::RoundMode::CAST_ZERO: return rounding::rz;
    default: return rounding::rn;
  }
}
}  // namespace __wp

namespace AscendC::Simt {
using AscendC::SatMode;

template <class To, class From, RoundMode Mode = RoundMode::CAST_RINT, SatMode Saturation = SatMode::NO_SAT>
__WP_INLINE To Cast(From x) {
  static_assert(!__is_integral(To) || (sizeof(To) >= 4 && !__is_integral(From)),
                "a cast to an integer must be from a float, and to 32 or 64 bits");
  const To result = __wp::convert<To, __wp::rounding_for(Mode)>(x);
  return Saturation == SatMode::SAT ? __wp::clamp_to_finite(result) : result;
}
}  // namespace AscendC::Simt
