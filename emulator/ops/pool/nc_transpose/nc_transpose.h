// The nc_transpose strategy: transpose a tile so that each lane is one plane, and scan with aligned loads.
#pragma once

#include "emulator/device/vector/instructions.h"
#include "emulator/ops/pool/tiles.h"

extern const wp_strategy wp_nc_transpose;
extern const wp_kernel wp_nc_transpose_kernel;

typedef struct {
  wp_tile_grid grid;
  int64_t input_bytes, transposed_bytes, value_bytes, index_bytes;  // of the buffers
  int64_t padded;
  int64_t delta_bytes, cast_bytes;
} wp_nc_transpose_tiling;
