// The SIMT strategy: one thread per output, reading and writing global memory directly. max_pool3d.asc is its
// kernel.
#pragma once

#include "emulator/ops/pool/pool.h"
#include "emulator/ops/simt_call.h"

extern const wp_strategy wp_simt, wp_simt2d;
extern const wp_kernel wp_simt_rounds;
extern const wp_kernel_build wp_max_pool3d_builds[];

typedef struct {
  int64_t threads, blocks;
  int64_t batch, channels;
  wp_window_geometry geometry;
  int64_t ceil_mode;
} wp_simt_tiling;

#define WP_SIMT_FIELDS                                                                                       \
  "threadNums", "blockNums", "nDim", "cDim", "dInDim", "hInDim", "wInDim", "dOutDim", "hOutDim", "wOutDim",  \
      "kSizeD", "kSizeH", "kSizeW", "stridesD", "stridesH", "stridesW", "padD", "padH", "padW", "dilationD", \
      "dilationH", "dilationW", "ceilMode"

// Sets the plan's index_bits, for a kernel whose arithmetic reaches `largest`.
bool wp_simt_choose_index_bits(wp_plan *plan, wp_number chosen, int64_t largest, wp_error *error);

// Adds the numbers of threads that are worth trying.
void wp_simt_describe_threads(const wp_plan *plan, wp_space *space);
