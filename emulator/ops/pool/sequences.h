// Short sequences of vector instructions that several pooling kernels have.
#pragma once

#include "emulator/device/turns.h"
#include "emulator/device/vector/instructions.h"
#include "emulator/ops/pool/pool.h"

// A later tap wins if it is greater than the best so far, or a NaN.
static inline void wp_compare_tap(wp_vmask values, wp_vflags *wins, const wp_vreg *tap, const wp_vreg *best) {
  wp_vflags is_nan;
  wp_vcompare(values, wins, tap, WP_V_GREATER, best);
  wp_vcompare(values, &is_nan, tap, WP_V_NOT_EQUAL, tap);
  wp_vflags_or(values, wins, wins, &is_nan);
}

// Divides, and leaves the remainder in `number`.
static inline void wp_split_number(wp_vmask mask, wp_vreg *quotient, wp_vreg *number,
                                   const wp_vreg *divisor) {
  wp_vreg whole;
  wp_vdivide(mask, quotient, number, divisor);
  wp_vmultiply(mask, &whole, quotient, divisor);
  wp_vsubtract(mask, number, number, &whole);
}

// `values` in the mask's type, from lane `first` on: themselves if they have that type, or else cast into
// `spare`.
static inline wp_vreg *wp_widened(wp_vmask mask, wp_vreg *spare, wp_dtype from, wp_vreg *values, int first) {
  if (from == mask.type) return values;
  wp_vcast(mask, spare, from, values, first);
  return spare;
}

// (d * height + h) * width + w
static inline void wp_form_index(wp_vmask mask, wp_vreg *index, wp_vreg *const at[WP_AXES],
                                 const int64_t input[WP_AXES]) {
  wp_vmultiply_scalar(mask, index, at[WP_D], input[WP_H]);
  wp_vadd(mask, index, index, at[WP_H]);
  wp_vmultiply_scalar(mask, index, index, input[WP_W]);
  wp_vadd(mask, index, index, at[WP_W]);
}
