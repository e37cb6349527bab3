// Comparison of an output with what a chip or another program produced.
#pragma once

#include <jansson.h>

#include "clients/cli/files/tensor_file.h"

enum { WP_LISTED_DIFFERENCES = 10 };

// Whether `expected` can be compared with an output of that type: it has the same shape or is flat, and has
// the same dtype, except that indices of either width compare by value.
bool wp_compare_check(const wp_tensor_type *output, const wp_tensor_type *expected, const char *path,
                      wp_error *error);

// Whether the chip flushes subnormals to zero when it divides values of this type.
bool wp_division_flushes(wp_dtype dtype);

// What may excuse a difference.
typedef struct {
  const wp_tensor_view *divided;  // NULL, or the two operands of a division that the chip flushes
  double atol, rtol;              // real numbers may differ by atol + rtol * |expected|
} wp_allowance;

// Returns {elements, real, within_tolerance, flushed_subnormal, nan_payload, zero_sign, differences:
// [{element, coordinate, kind, got, expected, ulps}], largest: {absolute, relative, ulps}}. The list has the
// first real differences, then harmless ones where there is room. Only finite real numbers have `ulps`, and
// count in `largest`.
json_t *wp_compare(const wp_tensor_view *output, const wp_tensor_view *expected, wp_allowance allowance);
