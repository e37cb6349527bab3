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

// Keeps the greater value in `best`, and where the tap wins, its `position` in `arg`.
static inline void wp_keep_winner(wp_vmask values, wp_vreg *best, const wp_vreg *tap, wp_vmask positions,
                                  wp_vreg *arg, const wp_vreg *position) {
  wp_vflags wins, spread;
  wp_compare_tap(values, &wins, tap, best);
  wp_vselect(positions, arg, wp_vflags_widen(positions, &spread, values, &wins), position, arg);
  wp_vmax_keeping(values, best, best, tap);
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

// (d * height + h) * width + w, where `first` is the first axis that there is.
static inline void wp_form_index(wp_vmask mask, wp_vreg *index, wp_vreg *const at[WP_AXES],
                                 const int64_t input[WP_AXES], int first) {
  if (first == WP_D) {
    wp_vmultiply_scalar(mask, index, at[WP_D], input[WP_H]);
    wp_vadd(mask, index, index, at[WP_H]);
  }
  wp_vmultiply_scalar(mask, index, first == WP_D ? index : at[WP_H], input[WP_W]);
  wp_vadd(mask, index, index, at[WP_W]);
}

// A window of nothing but -inf keeps its first tap, which must move out of the padding.
static inline void wp_leave_padding(wp_vmask mask, wp_vreg *coordinate) {
  static const wp_vreg zero;
  wp_vflags is_padding;
  wp_vcompare(mask, &is_padding, &zero, WP_V_GREATER, coordinate);
  wp_vselect(mask, coordinate, &is_padding, &zero, coordinate);
}

// Offsets as wide as the values are used as they are. 32-bit ones for 2-byte values are narrowed first.
static inline void wp_gather_values(wp_vmask values, wp_vreg *result, const wp_ub_buffer *buffer,
                                    wp_vmask offsets, const wp_vreg *at) {
  wp_vreg narrowed;
  if (offsets.bytes == values.bytes) {
    wp_vgather(values, result, buffer, offsets.type, at);
  } else {
    wp_vnarrow_offsets(offsets, &narrowed, at, buffer);
    wp_vgather(values, result, buffer, WP_UINT16, &narrowed);
  }
}

// Fills a run of a buffer that starts on a block with a register's values.
static inline void wp_fill_run(wp_vmask all, const wp_ub_buffer *buffer, wp_range run,
                               const wp_vreg *values) {
  for (wp_turns part = wp_alike(all.core, wp_ceil_div(run.count, all.lanes)); wp_next(&part);) {
    const int64_t done = part.turn * all.lanes;
    wp_vstore(wp_vmask_of(all.core, all.type, run.count - done), buffer, run.first + done, values);
  }
}
