// Lane primitives on 16-byte GNU vectors, which serve Arm and any x86-64. Include lanes.h instead.
#pragma once

#define WP_FOR_HOST(name) name##_portable
enum { WP_SPAN = 1 };                // wp_pick2 can only blend
enum { WP_PICK_BYTES = 64 };         // that a pick chooses from; twice as many if it is wide
enum { WP_PICKS_WIDE_AT_ONCE = 0 };  // whether a wide pick is one shuffle, which then costs less than a load
typedef uint16_t wp_halves __attribute__((vector_size(WP_VECTOR_BYTES / 2)));

// Which value each lane takes, in the form that the host's shuffles want.
typedef struct {
  uint8_t offsets[WP_VECTOR_BYTES / 2];
} wp_picks;

#include "emulator/host/vector_masks.h"

WP_INLINE wp_words wp_select(wp_mask mask, wp_words chosen, wp_words other) {
  return (chosen & (wp_words)mask) | (other & ~(wp_words)mask);
}

WP_INLINE wp_mask wp_either_nan(wp_floats a, wp_floats b) { return ~(wp_equal(a, a) & wp_equal(b, b)); }

// Bit i is lane i.
WP_INLINE uint32_t wp_mask_bits(wp_mask mask) {
  wp_ints bits = mask & (wp_ints){1, 2, 4, 8};
  return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

// The same, for lanes that are each 0 or -1.
WP_INLINE uint32_t wp_sign_bits(wp_ints truths) { return wp_mask_bits(truths); }

// Of two NaNs, this keeps `a`. A plain sum would keep whichever the compiler had put first.
WP_INLINE wp_floats wp_add_floats(wp_floats a, wp_floats b) {
  return a + (wp_floats)((wp_words)b & (wp_words)wp_equal(a, a));
}

// `b` on a tie or a NaN.
WP_INLINE wp_floats wp_larger(wp_floats a, wp_floats b) {
  return (wp_floats)wp_select(a > b, (wp_words)a, (wp_words)b);
}

// Half a lane at a time.
WP_INLINE wp_words wp_select_where_greater(wp_shorts a, wp_shorts b, wp_words chosen, wp_words other) {
  return wp_select((wp_mask)(a > b), chosen, other);
}

WP_INLINE wp_shorts wp_smaller_shorts(wp_shorts a, wp_shorts b) {
  return (wp_shorts)wp_select_where_greater(a, b, (wp_words)b, (wp_words)a);
}

// Across lanes that hold no NaN.
WP_INLINE float wp_largest(wp_floats values) {
  wp_floats two = wp_larger(values, __builtin_shufflevector(values, values, 2, 3, 0, 1));
  return two[0] > two[1] ? two[0] : two[1];
}

WP_INLINE int32_t wp_least(wp_ints numbers) {
  return (int32_t)wp_min(wp_min(numbers[0], numbers[1]), wp_min(numbers[2], numbers[3]));
}

// The difference between the biases of float32's exponent and float16's, in its place in a float32.
#define WP_REBIAS ((127U - 15) << 23)

// Each lane holds a 16-bit value in its lower half. base/half.h has the same conversions for one value.
WP_INLINE wp_floats wp_widen_values(wp_dtype dtype, wp_words halves) {
  if (dtype == WP_BFLOAT16) return (wp_floats)(halves << 16);
  wp_ints magnitude = (wp_ints)(halves & 0x7fff);
  wp_words normal = ((wp_words)magnitude << 13) + WP_REBIAS;
  wp_words special = normal + WP_REBIAS;
  wp_words subnormal = (wp_words)(__builtin_convertvector(magnitude, wp_floats) * 0x1p-24F);
  wp_words bits = wp_select(magnitude < 0x400, subnormal, wp_select(magnitude < 0x7c00, normal, special));
  return (wp_floats)(bits | (halves & 0x8000) << 16);
}

WP_INLINE wp_floats wp_load_values(wp_dtype dtype, const void *from) {
  if (dtype == WP_FLOAT32) return (wp_floats)wp_load(from);
  wp_halves halves;
  memcpy(&halves, from, sizeof halves);
  return wp_widen_values(dtype, __builtin_convertvector(halves, wp_words));
}

// Lane i takes value picks[i] of the WP_SPAN at `first` followed by the WP_SPAN at `second`.
// Higher bits of a pick are ignored. Values are float32 or bfloat16.
WP_INLINE wp_floats wp_pick2(wp_dtype dtype, const void *first, const void *second, wp_ints picks) {
  uint32_t a = 0;
  uint32_t b = 0;
  memcpy(&a, first, (size_t)wp_value_bytes(dtype));
  memcpy(&b, second, (size_t)wp_value_bytes(dtype));
  wp_words bits = wp_select((picks & 1) != 0, wp_splat(b), wp_splat(a));
  return dtype == WP_FLOAT32 ? (wp_floats)bits : wp_widen_values(dtype, bits);
}

// Lanes, values and numbers are `bytes` wide: 2 or 4. Lane i will take value numbers[i].
WP_INLINE wp_picks wp_prepare_picks(int bytes, wp_words numbers) {
  wp_picks picks = {{0}};
  for (int lane = 0; lane < WP_VECTOR_BYTES / bytes; lane++)
    picks.offsets[lane] =
        (uint8_t)((bytes == 4 ? numbers[lane] : ((wp_unsigned_shorts)numbers)[lane]) * (uint32_t)bytes);
  return picks;
}

// There is no portable variable shuffle, so each lane loads its own value.
WP_INLINE wp_words wp_pick(int bytes, bool wide, const char *from, wp_picks picks) {
  (void)wide;
  if (bytes == 4) {
    uint32_t words[WP_LANES];
    WP_UNROLL for (int lane = 0; lane < WP_LANES; lane++) memcpy(&words[lane], from + picks.offsets[lane], 4);
    return (wp_words){words[0], words[1], words[2], words[3]};
  }
  wp_unsigned_shorts shorts = {0};
  WP_UNROLL for (int lane = 0; lane < 2 * WP_LANES; lane++) {
    uint16_t value;
    memcpy(&value, from + picks.offsets[lane], sizeof value);
    shorts[lane] = value;
  }
  return (wp_words)shorts;
}

// Reads twice as many float32 or float16 values as it returns.
WP_INLINE wp_floats wp_load_every_second(wp_dtype dtype, const void *from) {
  if (dtype == WP_FLOAT16) return wp_widen_values(dtype, wp_load(from) & 0xffff);
  return (wp_floats)__builtin_shufflevector(wp_load(from), wp_load((const char *)from + WP_VECTOR_BYTES), 0,
                                            2, 4, 6);
}

// Lane j of row i changes places with lane i of row j.
WP_INLINE void wp_transpose(wp_words rows[WP_LANES]) {
  WP_UNROLL for (int stage = 0; stage < 2; stage++) {
    const wp_words old[WP_LANES] = {rows[0], rows[1], rows[2], rows[3]};
    WP_UNROLL for (int i = 0; i < 2; i++) {
      rows[2 * i] = __builtin_shufflevector(old[i], old[i + 2], 0, 4, 1, 5);
      rows[2 * i + 1] = __builtin_shufflevector(old[i], old[i + 2], 2, 6, 3, 7);
    }
  }
}

// The upper word of each 64-bit product.
WP_INLINE wp_words wp_multiply_high(wp_words a, uint32_t b) {
  wp_words high = {0};
  for (int lane = 0; lane < WP_LANES; lane++) high[lane] = (uint32_t)((uint64_t)a[lane] * b >> 32);
  return high;
}

// Rounds to nearest even and keeps subnormals.
WP_INLINE wp_halves wp_to_float16(wp_floats values) {
  wp_words magnitude = (wp_words)values & 0x7fffffff;
  wp_words normal = (magnitude - WP_REBIAS + 0xfff + (magnitude >> 13 & 1)) >> 13;
  // Adding a half lets the adder round to a multiple of 2^-24.
  wp_words subnormal = (wp_words)((wp_floats)magnitude + 0.5F) - 0x3f000000;
  wp_words special = wp_select(magnitude > 0x7f800000, wp_splat(0x7e00), wp_splat(0x7c00));
  wp_words large = wp_select(magnitude < WP_REBIAS + (31U << 23), normal, special);
  wp_words bits = wp_select(magnitude < WP_REBIAS + (1U << 23), subnormal, large);
  return __builtin_convertvector(bits | ((wp_words)values >> 16 & 0x8000), wp_halves);
}

WP_INLINE wp_halves wp_upper_halves(wp_words words) {
  return __builtin_convertvector(words >> 16, wp_halves);
}

// Half of the lanes, as unsigned 64-bit numbers.
WP_INLINE wp_words wp_widen_lower(wp_words words) { return (wp_words){words[0], 0, words[1], 0}; }

// An aligned store that may pass the caches by. Other threads see it after a full fence.
WP_INLINE void wp_stream(void *to, wp_words words) { wp_store(to, words); }

WP_INLINE wp_words wp_join_halves(wp_halves lower, wp_halves upper) {
  return (wp_words)__builtin_shufflevector(lower, upper, 0, 1, 2, 3, 4, 5, 6, 7);
}

// Truncates. No divisor is 0 or -1.
WP_INLINE wp_ints wp_divide_ints(wp_ints a, wp_ints b) { return a / b; }

// Element i, of `bytes`, comes from `chosen` unless byte i of `conditions` is 0. Reads a vector of those.
WP_INLINE wp_words wp_select_where_true(int bytes, const void *conditions, wp_words chosen, wp_words other) {
  typedef int8_t flags __attribute__((vector_size(WP_VECTOR_BYTES)));
  flags holds = (flags)wp_load(conditions) != 0;
  for (int width = 1; width < bytes; width *= 2)
    holds = __builtin_shufflevector(holds, holds, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7);
  return wp_select((wp_mask)holds, chosen, other);
}

// Good to 11 bits at least.
WP_INLINE wp_floats wp_rough_reciprocal(wp_floats values) { return 1 / values; }
