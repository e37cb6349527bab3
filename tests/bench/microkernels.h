// Small kernels that do what the chip did in published measurements.
#pragma once

#include "tests/support/custom_kernel.h"

void plan_empty_kernel(custom_plan *custom, int64_t blocks, wp_launch_kind kind);

// Loads a matrix `passes` times, in tiles of rows, and computes nothing.
typedef struct {
  int64_t rows, row_bytes;
  int64_t tile_rows, tile_row_bytes;
  int64_t passes;
} read_job;

void plan_read_kernel(custom_plan *custom, int64_t blocks, read_job job);

// Each thread reads `width` bytes of every input and writes as many, in a grid-stride loop.
typedef struct {
  int64_t bytes, width;
  int64_t threads;
  int inputs;
} thread_job;

void plan_thread_kernel(custom_plan *custom, int64_t blocks, thread_job job);
