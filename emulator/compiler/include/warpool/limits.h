// The limits of each number type, and named constants.
#pragma once

#include "warpool/half.h"

#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define HUGE_VALF INFINITY
#define FLT_MAX __FLT_MAX__
#define FLT_MIN __FLT_MIN__
#define FLT_EPSILON __FLT_EPSILON__
#define M_PI 3.14159265358979323846

#define ASCRT_INF_F INFINITY
#define ASCRT_NAN_F NAN
#define ASCRT_MAX_NORMAL_F FLT_MAX
#define ASCRT_MIN_DENORM_F __FLT_DENORM_MIN__
#define ASCRT_NEG_ZERO_F (-0.0f)
#define ASCRT_ZERO_F 0.0f
#define ASCRT_ONE_F 1.0f
#define ASCRT_PI_F 3.141592654f
#define ASCRT_LN2_F 0.693147181f
#define ASCRT_L2E_F 1.442695041f
#define ASCRT_SQRT_TWO_F 1.414213562f
#define ASCRT_SQRT_HALF_F 0.707106781f
#define ASCRT_INF_FP16 (std::numeric_limits<half>::infinity())
#define ASCRT_NAN_FP16 (std::numeric_limits<half>::quiet_NaN())
#define ASCRT_MAX_NORMAL_FP16 (std::numeric_limits<half>::max())
#define ASCRT_INF_BF16 (std::numeric_limits<bfloat16_t>::infinity())
#define ASCRT_NAN_BF16 (std::numeric_limits<bfloat16_t>::quiet_NaN())
#define ASCRT_MAX_NORMAL_BF16 (std::numeric_limits<bfloat16_t>::max())

namespace __wp {

template <class T>
struct integer_limits {
  static constexpr bool is_integer = true, is_signed = __is_signed(T);
  static constexpr bool has_infinity = false, has_quiet_NaN = false;
  static constexpr int digits = __is_same(T, bool) ? 1 : 8 * sizeof(T) - is_signed;
  __WP_INLINE static constexpr T max() { return T(~0ul >> (64 - digits)); }
  __WP_INLINE static constexpr T min() { return is_signed ? T(~uint64_t(max())) : T(0); }
  __WP_INLINE static constexpr T lowest() { return min(); }
  __WP_INLINE static constexpr T epsilon() { return 0; }
  __WP_INLINE static constexpr T denorm_min() { return 0; }
  __WP_INLINE static constexpr T infinity() { return 0; }
  __WP_INLINE static constexpr T quiet_NaN() { return 0; }
};

struct float_format {
  static constexpr uint32_t infinity = 0x7f800000, quiet_nan = 0x7fc00000;
  static constexpr uint32_t least_normal = 0x00800000, epsilon = 0x34000000;
  static constexpr int digits = 24;
};

template <class T, class Format>
struct float_limits {
  static constexpr bool is_integer = false, is_signed = true, has_infinity = true, has_quiet_NaN = true;
  static constexpr int digits = Format::digits;
  __WP_INLINE static constexpr T max() { return from_bits<T>(Format::infinity - 1u); }
  __WP_INLINE static constexpr T min() { return from_bits<T>(Format::least_normal); }
  __WP_INLINE static constexpr T lowest() { return -max(); }
  __WP_INLINE static constexpr T epsilon() { return from_bits<T>(Format::epsilon); }
  __WP_INLINE static constexpr T denorm_min() { return from_bits<T>(1); }
  __WP_INLINE static constexpr T infinity() { return from_bits<T>(Format::infinity); }
  __WP_INLINE static constexpr T quiet_NaN() { return from_bits<T>(Format::quiet_nan); }
};

}  // namespace __wp

namespace std {
template <class T>
struct numeric_limits : __wp::integer_limits<T> {
  static_assert(__is_integral(T), "this type has no numeric_limits");
};
template <class T>
struct numeric_limits<const T> : numeric_limits<T> {};
template <>
struct numeric_limits<float> : __wp::float_limits<float, __wp::float_format> {};
template <class Format>
struct numeric_limits<__wp::float16<Format>> : __wp::float_limits<__wp::float16<Format>, Format> {};
}  // namespace std

namespace AscendC {
template <class T>
struct NumericLimits {
  __WP_INLINE static constexpr T Max() { return std::numeric_limits<T>::max(); }
  __WP_INLINE static constexpr T Min() { return std::numeric_limits<T>::min(); }
  __WP_INLINE static constexpr T Lowest() { return std::numeric_limits<T>::lowest(); }
  __WP_INLINE static constexpr T DeNormMin() { return std::numeric_limits<T>::denorm_min(); }
  __WP_INLINE static constexpr T Infinity() { return std::numeric_limits<T>::infinity(); }
  __WP_INLINE static constexpr T NegativeInfinity() { return -Infinity(); }
  __WP_INLINE static constexpr T QuietNaN() { return std::numeric_limits<T>::quiet_NaN(); }
};

constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;
}  // namespace AscendC
