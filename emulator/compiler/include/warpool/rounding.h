// Rounding of integers to floats, and the 16-bit floats' conversions for constant expressions.
#pragma once

#include "warpool/traits.h"

namespace __wp {

// Nearest even, toward zero, down, up, nearest with ties away from zero, and odd.
enum class rounding { rn, rz, rd, ru, rna, ro };

// A float's bits in a mode other than rn, given those that rounding toward zero gave.
template <rounding Mode>
__WP_INLINE constexpr uint32_t round_bits(uint32_t truncated, bool is_negative, bool is_inexact,
                                          bool is_halfway_on) {
  if (Mode == rounding::ro) return truncated | is_inexact;
  if (Mode == rounding::rd) return truncated + (is_inexact & is_negative);
  if (Mode == rounding::ru) return truncated + (is_inexact & !is_negative);
  if (Mode == rounding::rna) return truncated + (is_inexact & is_halfway_on);
  return truncated;
}

template <rounding Mode, class Integer>
__WP_INLINE constexpr float integer_to_float(Integer value) {
  if constexpr (Mode == rounding::rn || sizeof(Integer) < 4) {
    return float(value);
  } else {
    using U = bits_t<Integer>;
    const bool is_negative = value < 0;
    const U magnitude = is_negative ? U(0) - U(value) : U(value), high = magnitude >> 24 | 1;
    const unsigned zeros = sizeof(U) == 4 ? __builtin_clz(high) : __builtin_clzl(high);
    const U lost_mask = magnitude >> 24 ? ~U(0) >> zeros : 0, lost = magnitude & lost_mask;
    const uint32_t truncated = to_bits(float(magnitude - lost)) | uint32_t(is_negative) << 31;
    return from_bits<float>(round_bits<Mode>(truncated, is_negative, lost != 0, lost > lost_mask >> 1));
  }
}

__WP_INLINE constexpr uint32_t shift_to_nearest_even(uint32_t bits, uint32_t count) {
  return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

struct half_format {
  static constexpr uint16_t infinity = 0x7c00, quiet_nan = 0x7e00, least_normal = 0x0400, epsilon = 0x1400;
  static constexpr int digits = 11;

  __WP_INLINE static constexpr float widen(uint16_t bits) {
    if (!__builtin_is_constant_evaluated()) return __wp_half_to_float(bits);
    const uint32_t magnitude = bits & 0x7fff;
    const float value = magnitude >= infinity ? from_bits<float>(magnitude << 13 | 0x7f800000)
                                              : from_bits<float>(magnitude << 13) * 0x1p112f;
    return bits >> 15 ? -value : value;
  }

  __WP_INLINE static constexpr uint16_t narrow(float value) {
    if (!__builtin_is_constant_evaluated()) return __wp_float_to_half(value);
    const uint32_t sign = to_bits(value) >> 16 & 0x8000, magnitude = to_bits(value) & 0x7fffffff;
    if (magnitude > 0x7f800000) return sign | quiet_nan;
    if (magnitude >= to_bits(65520.0f)) return sign | infinity;
    // Beside 0.5, a float's last place is a subnormal half's.
    if (magnitude < to_bits(0x1p-14f))
      return sign | to_bits(from_bits<float>(magnitude) + 0.5f) - to_bits(0.5f);
    return sign | shift_to_nearest_even(magnitude - (112u << 23), 13);
  }
};

struct bfloat16_format {
  static constexpr uint16_t infinity = 0x7f80, quiet_nan = 0x7fc0, least_normal = 0x0080, epsilon = 0x3c00;
  static constexpr int digits = 8;

  __WP_INLINE static constexpr float widen(uint16_t bits) { return from_bits<float>(uint32_t(bits) << 16); }

  __WP_INLINE static constexpr uint16_t narrow(float value) {
    if (!__builtin_is_constant_evaluated()) return __wp_float_to_bfloat16(value);
    return value != value ? quiet_nan : shift_to_nearest_even(to_bits(value), 16);
  }
};

}  // namespace __wp
