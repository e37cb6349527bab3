// The rule that picks a window's winner: its first greatest tap, or else its last NaN. -0 and +0 tie.
//
// The rule is associative, so taps may be grouped in any way that keeps their order. A quick scan of a long
// window leaves out its NaN term and only notes whether it met one; if so, the scan is repeated with
// `careful`.
#pragma once

#include "emulator/host/lanes.h"

// For each lane, a tap's value and where it lies.
typedef struct {
  wp_floats values;
  wp_words places;
} wp_winners;

WP_INLINE wp_mask wp_holds(wp_floats earlier, wp_floats later) { return wp_number_not_above(later, earlier); }

WP_INLINE wp_winners wp_contest(wp_winners earlier, wp_winners later, bool careful) {
  if (careful) {
    const wp_mask held = wp_holds(earlier.values, later.values);
    return (wp_winners){wp_select_values(held, earlier.values, later.values),
                        wp_select(held, earlier.places, later.places)};
  }
  return (wp_winners){wp_larger(later.values, earlier.values),
                      wp_select(wp_greater(later.values, earlier.values), later.places, earlier.places)};
}

// The winner among lanes whose taps interleave, so that their places, which are below 2^31, give the order.
WP_INLINE int32_t wp_winning_place(wp_winners lanes, bool careful) {
  const wp_words none = wp_splat(INT32_MAX);
  const wp_mask nans = wp_either_nan(lanes.values, lanes.values);
  // The last NaN has the least negated place.
  if (careful && wp_mask_bits(nans)) return -wp_least((wp_ints)wp_select(nans, -lanes.places, none));
  const wp_mask greatest = wp_equal(lanes.values, (wp_floats){0} + wp_largest(lanes.values));
  return wp_least((wp_ints)wp_select(greatest, lanes.places, none));
}

WP_INLINE wp_mask wp_no_lanes(void) { return wp_first_lanes(0); }

// A vector may instead hold 16-bit places and keys. A key is an integer in its value's order, with all NaNs
// at the top, and gives back the value's every bit.
typedef struct {
  wp_shorts nans;                  // how many there are of each sign
  wp_shorts infinity, minus_zero;  // their keys
} wp_key_marks;

WP_INLINE wp_key_marks wp_key_marks_of(wp_dtype dtype) {
  const int16_t infinity = (int16_t)wp_dtypes[dtype].infinity;
  const wp_shorts nans = (wp_shorts){0} + (int16_t)(INT16_MAX - infinity);
  return (wp_key_marks){nans, infinity - nans, -1 - nans};
}

WP_INLINE wp_unsigned_shorts wp_mirror_negatives(wp_unsigned_shorts bits) {
  return bits ^ (wp_unsigned_shorts)((wp_shorts)bits >> 15 & INT16_MAX);
}

// The negative NaNs wrap round to the top.
WP_INLINE wp_words wp_keys_of(wp_words values, const wp_key_marks *marks) {
  return (wp_words)(wp_mirror_negatives((wp_unsigned_shorts)values) - (wp_unsigned_shorts)marks->nans);
}

WP_INLINE wp_words wp_values_of(wp_words keys, const wp_key_marks *marks) {
  return (wp_words)wp_mirror_negatives((wp_unsigned_shorts)keys + (wp_unsigned_shorts)marks->nans);
}

WP_INLINE wp_winners wp_contest_keys(wp_winners earlier, wp_winners later, const wp_key_marks *marks) {
  // To beat a NaN, it is enough to pass infinity. To beat -0, a key must pass +0.
  const wp_shorts held = (wp_shorts)earlier.values;
  const wp_shorts bar =
      wp_raise_where_equal(wp_smaller_shorts(held, marks->infinity), held, marks->minus_zero);
  const wp_shorts rival = (wp_shorts)later.values;
  return (wp_winners){(wp_floats)wp_select_where_greater(rival, bar, (wp_words)rival, (wp_words)held),
                      wp_select_where_greater(rival, bar, later.places, earlier.places)};
}
