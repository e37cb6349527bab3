// The rule that picks a window's winner: its first greatest tap, or else its last NaN. -0 and +0 tie.
//
// The rule is associative, so taps may be grouped in any way that keeps their order. A quick scan leaves out
// its NaN term and only notes whether it met one; if so, the scan is repeated with `careful`.
#pragma once

#include "emulator/host/lanes.h"

// For each lane, a tap's value and where it lies.
typedef struct {
  wp_floats values;
  wp_words places;
} wp_winners;

WP_INLINE wp_mask wp_beats(wp_floats later, wp_floats earlier, bool careful) {
  const wp_mask greater = wp_greater(later, earlier);
  return careful ? wp_or(greater, wp_either_nan(later, later)) : greater;
}

WP_INLINE wp_winners wp_contest(wp_winners earlier, wp_winners later, bool careful) {
  const wp_mask beaten = wp_beats(later.values, earlier.values, careful);
  return (wp_winners){careful ? wp_select_values(beaten, later.values, earlier.values)
                              : wp_larger(later.values, earlier.values),
                      wp_select(beaten, later.places, earlier.places)};
}

// The winner among lanes whose taps interleave, so that their places, which are below 2^31, give the order.
WP_INLINE int32_t wp_winning_place(wp_winners lanes, bool careful) {
  const wp_words none = wp_splat(INT32_MAX);
  const wp_mask nans = wp_either_nan(lanes.values, lanes.values);
  if (careful && wp_mask_bits(nans)) return -wp_least((wp_ints)wp_select(nans, -lanes.places, none));
  const wp_mask greatest = wp_equal(lanes.values, (wp_floats){0} + wp_largest(lanes.values));
  return wp_least((wp_ints)wp_select(greatest, lanes.places, none));
}

WP_INLINE wp_mask wp_no_lanes(void) { return wp_first_lanes(0); }

// Converting a float16 would quiet a signalling NaN. So a careful scan leaves its bits in the upper half of a
// lane, where they are in the same order, and puts those of a NaN below a float32's.
WP_INLINE wp_floats wp_disguise_float16(wp_words upper) {
  const wp_mask nans = wp_less((wp_ints)wp_splat(0x7c000000), (wp_ints)(upper & INT32_MAX));
  return (wp_floats)wp_select(nans, upper >> 16 | 0xffff0000, upper);
}

WP_INLINE wp_words wp_reveal_float16(wp_floats values) {
  return wp_select(wp_either_nan(values, values), (wp_words)values << 16, (wp_words)values);
}

// A lane may instead hold a pair of 16-bit values, each with a 16-bit place. A quick scan compares their
// keys, which are integers in the values' order. The key of a key is the value.
WP_INLINE wp_shorts wp_keys_of(wp_shorts values) { return values ^ (values >> 15 & INT16_MAX); }

// Keys misplace NaNs, and put -0 below +0. This is at least `infinity` for those, and otherwise only for
// -inf.
WP_INLINE wp_shorts wp_doubt_in_keys(wp_shorts values, wp_shorts infinity) {
  typedef uint16_t wrapping __attribute__((vector_size(WP_VECTOR_BYTES)));
  const wrapping mirrored = (wrapping)(infinity | INT16_MIN) - (wrapping)values;  // from -0 down to the NaNs
  return wp_larger_shorts(~wp_keys_of(values), (wp_shorts)mirrored);
}

// What a careful scan compares. All NaNs share the highest.
WP_INLINE wp_shorts wp_ranks_of(wp_shorts values, wp_shorts infinity) {
  const wp_shorts sizes = values & INT16_MAX;
  const wp_shorts signs = values >> 15;
  return wp_larger_shorts((sizes ^ signs) - signs, (sizes > infinity) ^ INT16_MIN);
}

WP_INLINE wp_winners wp_contest_pairs(wp_winners earlier, wp_winners later, bool careful,
                                      wp_shorts infinity) {
  wp_shorts first = (wp_shorts)earlier.values;
  wp_shorts second = (wp_shorts)later.values;
  if (careful) {
    first = wp_ranks_of(first, infinity);
    first += first == INT16_MAX;  // so that a later NaN beats it
    second = wp_ranks_of(second, infinity);
  }
  return (wp_winners){careful ? (wp_floats)wp_select_where_greater(second, first, (wp_words)later.values,
                                                                   (wp_words)earlier.values)
                              : (wp_floats)wp_larger_shorts(first, second),
                      wp_select_where_greater(second, first, later.places, earlier.places)};
}
