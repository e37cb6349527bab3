// The fused routine for element-wise operators with broadcasting.
#pragma once

#include "emulator/base/elementwise_op.h"
#include "emulator/fused/job.h"

typedef struct {
  wp_elementwise_op op;
  wp_dtype dtype;
  int input_count;
  int64_t input_bytes[WP_MAX_INPUTS], value_bytes;  // per element
  wp_shape shape;                                   // neighbouring axes differ in which inputs they broadcast
  int64_t strides[WP_MAX_INPUTS][WP_MAX_RANK];      // in elements; 0 where the input is broadcast
} wp_map;

enum { WP_MAP_BLOCK_BYTES = 64 * 1024 };  // of the output, at most

// Sets the job up to compute a run of the output's elements.
void wp_fuse_map(const wp_map *map, wp_range elements, wp_fused_job *job);

WP_DECLARE_ROUTINE(wp_map_block);
