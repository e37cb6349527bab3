// Scalar conversions of the 16-bit floats: round to nearest even, subnormals kept, a NaN stays a NaN.
// They have no branches, so that loops over them vectorise.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t wp_float_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline float wp_float_from_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t wp_select_bits(bool condition, uint32_t if_true, uint32_t if_false) {
  uint32_t mask = -(uint32_t)condition;
  return (if_true & mask) | (if_false & ~mask);
}

static inline uint32_t wp_shift_to_nearest_even(uint32_t bits, int shift) {
  return (bits + (1U << (shift - 1)) - 1 + ((bits >> shift) & 1)) >> shift;
}

static inline float wp_bfloat16_to_float(uint16_t bits) { return wp_float_from_bits((uint32_t)bits << 16); }

static inline uint16_t wp_float_to_bfloat16(float value) {
  uint32_t bits = wp_float_bits(value);
  bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  return (uint16_t)wp_select_bits(is_nan, (bits >> 16) | 0x40, wp_shift_to_nearest_even(bits, 16));
}

static inline float wp_float16_to_float(uint16_t bits) {
  uint32_t magnitude = bits & 0x7fffU;
  uint32_t rebias = wp_select_bits(magnitude >= 0x7c00, 255 - 31, 127 - 15) << 23;
  uint32_t subnormal = wp_float_bits((float)(int32_t)magnitude * 0x1p-24F);
  uint32_t widened = wp_select_bits(magnitude < 0x400, subnormal, (magnitude << 13) + rebias);
  return wp_float_from_bits(((bits & 0x8000U) << 16) | widened);
}

static inline uint16_t wp_float_to_float16(float value) {
  uint32_t bits = wp_float_bits(value);
  uint32_t magnitude = bits & 0x7fffffff;
  uint32_t normal = wp_shift_to_nearest_even(magnitude - ((127U - 15) << 23), 13);
  // The last place of 0.5 is float16's least subnormal, so this addition does the rounding.
  uint32_t subnormal = wp_float_bits(wp_float_from_bits(magnitude) + 0.5F) - wp_float_bits(0.5F);
  uint32_t finite = wp_select_bits(magnitude < wp_float_bits(0x1p-14F), subnormal, normal);
  uint32_t beyond = wp_select_bits(magnitude > 0x7f800000, 0x7e00, 0x7c00);
  uint32_t narrowed = wp_select_bits(magnitude < wp_float_bits(0x1p16F), finite, beyond);
  return (uint16_t)(((bits >> 16) & 0x8000) | narrowed);
}
