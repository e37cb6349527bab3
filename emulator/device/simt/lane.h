// What each operation does in one lane. Uniform values call these once, and values.vec.c calls them in loops
// that the compiler vectorises, so they avoid branches. Operands and results are zero-extended from `bits`.
#pragma once

#include <math.h>
#include <stddef.h>

#include "emulator/base/half.h"
#include "emulator/base/opcodes.h"

// A constant opcode must fold away, or no loop would vectorise.
#ifdef WP_SANITIZED
#define WP_LANE_INLINE static inline
#else
#define WP_LANE_INLINE static inline __attribute__((always_inline))
#endif

// Elements of 1, 2, 4 or 8 bytes, at any alignment.
typedef uint16_t wp_loose16 __attribute__((aligned(1)));
typedef uint32_t wp_loose32 __attribute__((aligned(1)));
typedef uint64_t wp_loose64 __attribute__((aligned(1)));

WP_LANE_INLINE uint64_t wp_get_element(const void *elements, int bytes, size_t index) {
  if (bytes == 1) return ((const uint8_t *)elements)[index];
  if (bytes == 2) return ((const wp_loose16 *)elements)[index];
  return bytes == 4 ? ((const wp_loose32 *)elements)[index] : ((const wp_loose64 *)elements)[index];
}

WP_LANE_INLINE void wp_put_element(void *elements, int bytes, size_t index, uint64_t value) {
  if (bytes == 1) ((uint8_t *)elements)[index] = (uint8_t)value;
  if (bytes == 2) ((wp_loose16 *)elements)[index] = (uint16_t)value;
  if (bytes == 4) ((wp_loose32 *)elements)[index] = (uint32_t)value;
  if (bytes == 8) ((wp_loose64 *)elements)[index] = value;
}

WP_LANE_INLINE int wp_lane_width(bool is_long) { return is_long ? 64 : 32; }

WP_LANE_INLINE uint64_t wp_unsigned_of(uint64_t value, int bits) {
  return bits == 32 ? (uint32_t)value : value;
}
WP_LANE_INLINE int64_t wp_signed_of(uint64_t value, int bits) {
  return bits == 32 ? (int32_t)value : (int64_t)value;
}
WP_LANE_INLINE float wp_float_of(uint64_t value) { return wp_float_from_bits((uint32_t)value); }

WP_LANE_INLINE bool wp_is_less(uint64_t a, uint64_t b, int bits, bool is_signed) {
  if (bits == 32) return is_signed ? (int32_t)a < (int32_t)b : (uint32_t)a < (uint32_t)b;
  return is_signed ? (int64_t)a < (int64_t)b : a < b;
}

// Hosts divide vectors of doubles but not of integers, and a double holds any quotient of words exactly
// enough.
WP_LANE_INLINE uint64_t wp_lane_quotient(uint64_t a, uint64_t b, int bits, bool is_signed) {
  if (bits == 32 && is_signed) {
    int32_t divisor = (int32_t)b == 0 || (int32_t)b == -1 ? 1 : (int32_t)b;
    uint32_t quotient = (uint32_t)(int32_t)((double)(int32_t)a / divisor);
    quotient = wp_select_bits((int32_t)b == -1, -quotient, quotient);
    return wp_select_bits((uint32_t)b == 0, UINT32_MAX, quotient);
  }
  if (bits == 32) {
    uint32_t divisor = (uint32_t)b == 0 ? 1 : (uint32_t)b;
    return wp_select_bits((uint32_t)b == 0, UINT32_MAX, (uint32_t)((double)(uint32_t)a / divisor));
  }
  if (b == 0) return UINT64_MAX;
  if (!is_signed) return a / b;
  return (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

WP_LANE_INLINE uint64_t wp_lane_shift(wp_opcode opcode, uint64_t a, uint64_t b, int bits) {
  uint32_t count = (uint32_t)b & (uint32_t)(bits - 1);
  if (opcode == WP_OP_SHL) return bits == 32 ? (uint32_t)a << count : a << count;
  if (opcode == WP_OP_LSHR) return bits == 32 ? (uint32_t)a >> count : a >> count;
  return bits == 32 ? (uint32_t)((int32_t)a >> count) : (uint64_t)((int64_t)a >> count);
}

WP_LANE_INLINE uint64_t wp_lane_pick(bool first, uint64_t a, uint64_t b, int bits) {
  if (bits == 32) return first ? (uint32_t)a : (uint32_t)b;
  return first ? a : b;
}

WP_LANE_INLINE uint64_t wp_lane_to_integer(float value, int bits, bool is_signed) {
  float beyond = (bits == 32 ? 0x1p31F : 0x1p63F) * (is_signed ? 1.0F : 2.0F);
  float least = is_signed ? -beyond : 0;
  uint64_t most = wp_unsigned_of(UINT64_MAX, bits) >> (is_signed ? 1 : 0);
  float within = value < beyond ? value : 0;  // and a NaN is 0
  within = within > least ? within : least;
  if (bits == 32)
    return wp_select_bits(value >= beyond, (uint32_t)most,
                          is_signed ? (uint32_t)(int32_t)within : (uint32_t)within);
  if (value >= beyond) return most;
  return is_signed ? (uint64_t)(int64_t)within : (uint64_t)within;
}

WP_LANE_INLINE uint32_t wp_lane_to_float(uint64_t a, int bits, bool is_signed) {
  if (bits == 32) return wp_float_bits(is_signed ? (float)(int32_t)a : (float)(uint32_t)a);
  return wp_float_bits(is_signed ? (float)(int64_t)a : (float)a);
}

// `bits` is the width of the signature's T. The caller cuts the result to its own.
WP_LANE_INLINE uint64_t wp_lane_result(wp_opcode opcode, int bits, uint64_t a, uint64_t b, uint64_t c) {
  float x = wp_float_of(a);
  float y = wp_float_of(b);
  switch (opcode) {
    case WP_OP_ADD: return a + b;
    case WP_OP_SUB: return a - b;
    case WP_OP_MUL: return a * b;
    case WP_OP_MUL_HIGH: return bits == 32 ? a * b >> 32 : (uint64_t)((unsigned __int128)a * b >> 64);
    case WP_OP_SDIV: return wp_lane_quotient(a, b, bits, true);
    case WP_OP_UDIV: return wp_lane_quotient(a, b, bits, false);
    case WP_OP_SREM: return a - b * wp_lane_quotient(a, b, bits, true);
    case WP_OP_UREM: return a - b * wp_lane_quotient(a, b, bits, false);
    case WP_OP_SHL:
    case WP_OP_LSHR:
    case WP_OP_ASHR: return wp_lane_shift(opcode, a, b, bits);
    case WP_OP_SMIN: return wp_lane_pick(wp_is_less(a, b, bits, true), a, b, bits);
    case WP_OP_SMAX: return wp_lane_pick(wp_is_less(a, b, bits, true), b, a, bits);
    case WP_OP_UMIN: return wp_lane_pick(wp_is_less(a, b, bits, false), a, b, bits);
    case WP_OP_UMAX: return wp_lane_pick(wp_is_less(a, b, bits, false), b, a, bits);
    case WP_OP_AND: return a & b;
    case WP_OP_OR: return a | b;
    case WP_OP_XOR: return a ^ b;
    case WP_OP_LEADING_ZEROS: return (uint64_t)(a ? __builtin_clzll(a) - (64 - bits) : bits);
    case WP_OP_POPULATION: return (uint64_t)__builtin_popcountll(a);
    case WP_OP_FADD: return wp_float_bits(x + y);
    case WP_OP_FSUB: return wp_float_bits(x - y);
    case WP_OP_FMUL: return wp_float_bits(x * y);
    case WP_OP_FDIV: return wp_float_bits(x / y);
    case WP_OP_FMA: return wp_float_bits(fmaf(x, y, wp_float_of(c)));
    case WP_OP_FMIN: return wp_lane_pick((y < x) | (isnan(x) != 0), b, a, 32);
    case WP_OP_FMAX: return wp_lane_pick((y > x) | (isnan(x) != 0), b, a, 32);
    case WP_OP_FSQRT: return wp_float_bits(sqrtf(x));
    case WP_OP_FLOOR: return wp_float_bits(floorf(x));
    case WP_OP_CEIL: return wp_float_bits(ceilf(x));
    case WP_OP_FTRUNC: return wp_float_bits(truncf(x));
    case WP_OP_RINT: return wp_float_bits(rintf(x));
    case WP_OP_SIGN_EXTEND: return (uint64_t)(int32_t)a;
    case WP_OP_SIGNED_TO_FLOAT: return wp_lane_to_float(a, bits, true);
    case WP_OP_UNSIGNED_TO_FLOAT: return wp_lane_to_float(a, bits, false);
    case WP_OP_FLOAT_TO_SIGNED: return wp_lane_to_integer(x, bits, true);
    case WP_OP_FLOAT_TO_UNSIGNED: return wp_lane_to_integer(x, bits, false);
    case WP_OP_HALF_TO_FLOAT: return wp_float_bits(wp_float16_to_float((uint16_t)a));
    case WP_OP_FLOAT_TO_HALF: return wp_float_to_float16(x);
    case WP_OP_FLOAT_TO_BFLOAT16: return wp_float_to_bfloat16(x);
    default: return a;  // ZERO_EXTEND and TRUNCATE only change the width
  }
}

WP_LANE_INLINE bool wp_lane_overflows(wp_opcode opcode, int bits, uint64_t a, uint64_t b) {
  int64_t x = wp_signed_of(a, bits);
  int64_t y = wp_signed_of(b, bits);
  int64_t exact = 0;
  bool beyond_64 = false;
  if (opcode == WP_OP_ADD_OVERFLOWS) beyond_64 = __builtin_add_overflow(x, y, &exact);
  if (opcode == WP_OP_SUB_OVERFLOWS) beyond_64 = __builtin_sub_overflow(x, y, &exact);
  if (opcode == WP_OP_MUL_OVERFLOWS) beyond_64 = __builtin_mul_overflow(x, y, &exact);
  return beyond_64 || exact != wp_signed_of((uint64_t)exact, bits);
}

WP_LANE_INLINE bool wp_lane_holds(wp_opcode opcode, int bits, uint64_t a, uint64_t b) {
  switch (opcode) {
    case WP_OP_EQUAL: return bits == 32 ? (uint32_t)a == (uint32_t)b : a == b;
    case WP_OP_SLESS: return wp_is_less(a, b, bits, true);
    case WP_OP_ULESS: return wp_is_less(a, b, bits, false);
    case WP_OP_FEQUAL: return wp_float_of(a) == wp_float_of(b);
    case WP_OP_FLESS: return wp_float_of(a) < wp_float_of(b);
    case WP_OP_FLESS_EQUAL: return wp_float_of(a) <= wp_float_of(b);
    case WP_OP_FUNORDERED: return isunordered(wp_float_of(a), wp_float_of(b));
    default: return wp_lane_overflows(opcode, bits, a, b);
  }
}
