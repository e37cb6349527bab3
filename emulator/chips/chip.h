// The chips that can be emulated.
#pragma once

#include "emulator/base/job.h"

enum {
  WP_BLOCK_BYTES = 32,  // the UB is addressed in blocks
  WP_REGISTER_BYTES = 256,
  WP_WARP_LANES = 32,
  WP_SECTOR_SHIFT = 7,
  WP_SECTOR_BYTES = 1 << WP_SECTOR_SHIFT,  // a warp moves global memory in these
  WP_MAX_CORES = 1024,
  WP_MAX_BLOCKS = 65535,
  WP_MAX_THREADS = 2048,
  WP_MIN_UB_BYTES = 16384,
  WP_MAX_UB_BYTES = 262144,
};

// A vector kernel that calls a SIMT function costs more to start than a kernel of either kind alone.
typedef enum { WP_LAUNCH_PLAIN, WP_LAUNCH_MIXED, WP_LAUNCH_KINDS } wp_launch_kind;

typedef struct {
  double fixed_us, block_us;
} wp_launch_cost;

// Latencies are in cycles, as is the time for which one of each thing occupies its pipe.
typedef struct {
  const char *name;
  int64_t cores;
  int64_t ub_bytes;        // usable by a kernel
  int64_t simt_registers;  // for all of a block's threads
  double mhz;
  wp_launch_cost launch[WP_LAUNCH_KINDS];
  double hbm_bytes_per_us, write_back_bytes_per_us, l2_bytes_per_us, l2_bytes;
  double barrier_us;
  double step_cycles;
  double dma_issue_cycles, dma_row_cycles, dma_bytes_per_cycle, dma_latency;
  double function_cycles, dual_issue_cycles, store_cycles, gather_cycles, conflict_cycles, divide_cycles,
      reduction_cycles;
  double warp_schedulers, warp_instruction_latency, fetch_latency, sector_cycles;
} wp_chip;

extern const wp_names wp_chips;

// A chip as one job configures it.
typedef struct {
  const wp_chip *chip;
  int64_t cores;
  int64_t ub_bytes;
} wp_device;

bool wp_device_for(const wp_job *job, wp_device *device, wp_error *error);
