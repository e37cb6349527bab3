// C's maths for float, minimum and maximum, and counts of bits.
#pragma once

#include "warpool/limits.h"

// Each function is also there without its f, and in std.
#define __WP_FUNCTION(name, parameters, call)           \
  __WP_INLINE float name##f parameters { return call; } \
  template <class = void>                               \
  __WP_INLINE float name parameters {                   \
    return call;                                        \
  }                                                     \
  namespace std {                                       \
  using ::name;                                         \
  using ::name##f;                                      \
  }
#define __WP_INSTRUCTION(name) __WP_FUNCTION(name, (float x), __builtin_##name##f(x))
#define __WP_UNARY(name)                                 \
  extern "C" __WP_PURE float __wp_math_##name##f(float); \
  __WP_FUNCTION(name, (float x), __wp_math_##name##f(x))
#define __WP_BINARY(name)                                       \
  extern "C" __WP_PURE float __wp_math_##name##f(float, float); \
  __WP_FUNCTION(name, (float x, float y), __wp_math_##name##f(x, y))

__WP_INSTRUCTION(fabs)
__WP_INSTRUCTION(sqrt)
__WP_INSTRUCTION(floor)
__WP_INSTRUCTION(ceil)
__WP_INSTRUCTION(trunc)
__WP_INSTRUCTION(rint)
__WP_UNARY(round)
__WP_UNARY(exp)
__WP_UNARY(exp2)
__WP_UNARY(exp10)
__WP_UNARY(expm1)
__WP_UNARY(log)
__WP_UNARY(log2)
__WP_UNARY(log10)
__WP_UNARY(log1p)
__WP_UNARY(logb)
__WP_UNARY(cbrt)
__WP_UNARY(erf)
__WP_UNARY(erfc)
__WP_UNARY(tgamma)
__WP_UNARY(sin)
__WP_UNARY(cos)
__WP_UNARY(tan)
__WP_UNARY(asin)
__WP_UNARY(acos)
__WP_UNARY(atan)
__WP_UNARY(sinh)
__WP_UNARY(cosh)
__WP_UNARY(tanh)
__WP_UNARY(asinh)
__WP_UNARY(acosh)
__WP_UNARY(atanh)
__WP_BINARY(pow)
__WP_BINARY(fmod)
__WP_BINARY(remainder)
__WP_BINARY(atan2)
__WP_BINARY(hypot)
__WP_BINARY(nextafter)
__WP_FUNCTION(nearbyint, (float x), rintf(x))
__WP_FUNCTION(rsqrt, (float x), 1.0f / sqrtf(x))
__WP_FUNCTION(fmin, (float x, float y), __builtin_fminf(x, y))
__WP_FUNCTION(fmax, (float x, float y), __builtin_fmaxf(x, y))
__WP_FUNCTION(fdim, (float x, float y), x <= y ? 0.0f : x - y)
__WP_FUNCTION(copysign, (float x, float y), __builtin_copysignf(x, y))
__WP_FUNCTION(fma, (float x, float y, float z), __builtin_fmaf(x, y, z))

#undef __WP_BINARY
#undef __WP_UNARY
#undef __WP_INSTRUCTION
#undef __WP_FUNCTION

__WP_INLINE float __expf(float x) { return expf(x); }
__WP_INLINE float __logf(float x) { return logf(x); }
__WP_INLINE float __powf(float x, float y) { return powf(x, y); }
__WP_INLINE float __sqrtf(float x) { return sqrtf(x); }
__WP_INLINE float __floorf(float x) { return floorf(x); }
__WP_INLINE float __ceilf(float x) { return ceilf(x); }
__WP_INLINE float fdividef(float x, float y) { return x / y; }
__WP_INLINE float __saturatef(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }
__WP_INLINE long lrintf(float x) { return __wp_float_to_int64(rintf(x)); }
__WP_INLINE long lroundf(float x) { return __wp_float_to_int64(roundf(x)); }
__WP_INLINE long long llrintf(float x) { return lrintf(x); }
__WP_INLINE long long llroundf(float x) { return lroundf(x); }

__WP_INLINE void sincosf(float x, float *sine, float *cosine) {
  *sine = sinf(x);
  *cosine = cosf(x);
}

__WP_INLINE float modff(float x, float *whole) {
  *whole = truncf(x);
  return copysignf(x == truncf(x) ? 0.0f : x - truncf(x), x);
}

__WP_INLINE constexpr bool isnan(float x) { return x != x; }
__WP_INLINE constexpr bool isinf(float x) { return (__wp::to_bits(x) & 0x7fffffff) == 0x7f800000; }
__WP_INLINE constexpr bool isfinite(float x) { return (__wp::to_bits(x) & 0x7fffffff) < 0x7f800000; }
__WP_INLINE constexpr bool signbit(float x) { return __wp::to_bits(x) >> 31; }

template <class T>
__WP_INLINE constexpr T abs(T x) {
  using Bits = __wp::bits_t<T>;
  if constexpr (__is_integral(T)) {
    return x < 0 ? T(Bits(0) - Bits(x)) : x;
  } else {
    return __wp::from_bits<T>(__wp::to_bits(x) & Bits(~Bits(0)) >> 1);
  }
}
__WP_INLINE constexpr long labs(long x) { return abs(x); }
__WP_INLINE constexpr long long llabs(long long x) { return abs(x); }

namespace __wp {
// That of the usual conversions, except that two of one type keep it.
template <class A, class B>
using common = std::conditional_t<std::is_same_v<A, B>, A, decltype(std::declval<A>() + std::declval<B>())>;

// Of two floats, this gives the one that is not a NaN.
template <bool IsMax, class T>
__WP_INLINE constexpr T extreme(T a, T b) {
  if constexpr (__is_same(T, float) || is_float16<T>) {
    if (!__builtin_is_constant_evaluated()) return IsMax ? fmaxf(a, b) : fminf(a, b);
  }
  return a != a || (IsMax ? a < b : b < a) ? b : a;
}
}  // namespace __wp

template <class A, class B>
__WP_INLINE constexpr __wp::common<A, B> min(A a, B b) {
  return __wp::extreme<false, __wp::common<A, B>>(a, b);
}

template <class A, class B>
__WP_INLINE constexpr __wp::common<A, B> max(A a, B b) {
  return __wp::extreme<true, __wp::common<A, B>>(a, b);
}

__WP_INLINE int32_t __popc(uint32_t x) { return __builtin_popcount(x); }
__WP_INLINE int32_t __popcll(uint64_t x) { return __builtin_popcountl(x); }
__WP_INLINE int32_t __clz(uint32_t x) { return x ? __builtin_clz(x) : 32; }
__WP_INLINE int32_t __clzll(uint64_t x) { return x ? __builtin_clzl(x) : 64; }
__WP_INLINE int32_t __ffs(uint32_t x) { return 32u - __clz(x & -x); }
__WP_INLINE int32_t __ffsll(uint64_t x) { return 64u - __clzll(x & -x); }

namespace std {
using ::abs;
using ::isfinite;
using ::isinf;
using ::isnan;
using ::signbit;

template <class T>
__WP_INLINE constexpr T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
__WP_INLINE constexpr T max(T a, T b) {
  return a < b ? b : a;
}
template <class T>
__WP_INLINE constexpr T clamp(T x, T low, T high) {
  return x < low ? low : high < x ? high : x;
}
}  // namespace std

// The older names, for float and the 16-bit types.
namespace AscendC::Simt {
#define __WP_OLDER(name, result, function)     \
  template <class T, class... Rest>            \
  __WP_INLINE result name(T x, Rest... rest) { \
    return ::function(x, T(rest)...);          \
  }
__WP_OLDER(IsNan, bool, isnan)
__WP_OLDER(IsInf, bool, isinf)
__WP_OLDER(IsFinite, bool, isfinite)
__WP_OLDER(Abs, T, abs)
__WP_OLDER(Min, T, min)
__WP_OLDER(Max, T, max)
__WP_OLDER(Floor, T, floorf)
__WP_OLDER(Ceil, T, ceilf)
__WP_OLDER(Trunc, T, truncf)
__WP_OLDER(Rint, T, rintf)
__WP_OLDER(Round, T, roundf)
__WP_OLDER(Sqrt, T, sqrtf)
__WP_OLDER(Rsqrt, T, rsqrtf)
__WP_OLDER(Exp, T, expf)
__WP_OLDER(Exp2, T, exp2f)
__WP_OLDER(Expm1, T, expm1f)
__WP_OLDER(Log, T, logf)
__WP_OLDER(Log2, T, log2f)
__WP_OLDER(Log10, T, log10f)
__WP_OLDER(Log1p, T, log1pf)
__WP_OLDER(Pow, T, powf)
__WP_OLDER(Mod, T, fmodf)
__WP_OLDER(Fma, T, fmaf)
__WP_OLDER(Erf, T, erff)
__WP_OLDER(Erfc, T, erfcf)
__WP_OLDER(Sin, T, sinf)
__WP_OLDER(Cos, T, cosf)
__WP_OLDER(Tan, T, tanf)
__WP_OLDER(Tanh, T, tanhf)
#undef __WP_OLDER
}  // namespace AscendC::Simt
