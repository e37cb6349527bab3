// The fused routine for averages, their backwards, and adaptive max pooling, in planes.
//
// A lane is a plane. So every lane has the same window, whatever its shape, and takes its taps in scan order.
#pragma once

#include "emulator/base/window.h"
#include "emulator/fused/job.h"

typedef enum { WP_AVERAGE, WP_AVERAGE_BACKWARD, WP_MAXIMUM_WITH_INDEX } wp_stack_op;

typedef struct {
  wp_stack_op op;
  wp_dtype dtype;
  int64_t index_bytes;
  int64_t planes;
  wp_window_geometry geometry;  // the forward's
  bool is_adaptive, count_include_pad;
  int64_t divisor_override;  // or 0
} wp_stacking;

// Sets the job up to compute its `wanted` elements of the result, which is [planes, D, H, W]. Indices must
// fit in 32 bits.
void wp_fuse_stacking(const wp_stacking *stacking, wp_fused_job *job);
