// The values that generated tensors of each type may have.
#pragma once

#include "emulator/base/tensor.h"

typedef struct {
  double least, most;  // that a range may name
  double low, high;    // without a range
} wp_value_limits;

extern const wp_value_limits wp_dtype_limits[WP_DTYPE_COUNT];
