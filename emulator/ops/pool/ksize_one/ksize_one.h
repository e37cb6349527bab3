// The ksize_one strategy: windows of one tap, so the values are a copy and the indices a ramp.
#pragma once

#include "emulator/device/dma.h"
#include "emulator/ops/pool/ksize_one/copy_grid.h"
#include "emulator/ops/pool/pool.h"

extern const wp_strategy wp_ksize_one;
extern const wp_kernel wp_ksize_one_kernel;

typedef struct {
  int64_t input[WP_AXES], output[WP_AXES], padding[WP_AXES];
  int64_t planes;
  wp_copy_grid grid;
  int64_t value_bytes, index_bytes;  // of one buffer each
} wp_ksize_one_tiling;
