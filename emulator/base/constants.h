// The timing constants of the device-time estimate. Each chip gives their values; a job may replace them.
#pragma once

#include <stdbool.h>

typedef enum {  // in the order of the chip's parts, on which wp_part_of relies
  WP_MHZ,
  WP_LAUNCH_US,
  WP_LAUNCH_BLOCK_US,
  WP_MIXED_LAUNCH_US,
  WP_MIXED_BLOCK_US,
  WP_BARRIER_US,
  WP_HBM_BYTES_PER_US,
  WP_WRITE_BACK_BYTES_PER_US,
  WP_L2_BYTES_PER_US,
  WP_L2_BYTES,
  WP_STEP_CYCLES,
  WP_DMA_ISSUE_CYCLES,
  WP_DMA_ROW_CYCLES,
  WP_DMA_BYTES_PER_CYCLE,
  WP_DMA_LATENCY,
  WP_FUNCTION_CYCLES,
  WP_DUAL_ISSUE_CYCLES,
  WP_STORE_CYCLES,
  WP_GATHER_CYCLES,
  WP_CONFLICT_CYCLES,
  WP_GATHER_OVERLAP_CYCLES,
  WP_DIVIDE_CYCLES,
  WP_INTEGER_DIVIDE_CYCLES,
  WP_DIVIDE_CHAIN_CYCLES,
  WP_DIVIDE_WAIT_CYCLES,
  WP_TRANSPOSE_CYCLES,
  WP_REDUCTION_CYCLES,
  WP_UB_INSTRUCTION_CYCLES,
  WP_UB_REPEAT_CYCLES,
  WP_WARP_SCHEDULERS,
  WP_WARP_INSTRUCTION_LATENCY,
  WP_HIT_LATENCY,
  WP_L2_LATENCY,
  WP_FETCH_LATENCY,
  WP_SECTOR_LATENCY,
  WP_SECTOR_CYCLES,
  WP_SECTOR_READ_CYCLES,
  WP_SECTOR_WRITE_CYCLES,
  WP_SIMT_CALL_CYCLES,
  WP_CONSTANT_COUNT
} wp_constant;

typedef struct {
  bool given;
  double value;
} wp_real;

// The ends of what is plausible. It is given if `high` is above 0.
typedef struct {
  double low, high;
} wp_interval;

typedef struct {
  bool given;
  wp_interval of[WP_CONSTANT_COUNT];
} wp_intervals;

// Those that a job gives.
typedef struct {
  wp_real of[WP_CONSTANT_COUNT];
  wp_intervals ranges;
} wp_constants;
