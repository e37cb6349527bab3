// The gather strategy: stage a tile's input box in the UB, and give each vector lane one output.
#pragma once

#include "emulator/ops/pool/tiles.h"

extern const wp_strategy wp_gather, wp_gather2d;
extern const wp_kernel wp_gather_kernel;

typedef struct {
  wp_tile_grid grid;
  int64_t input_bytes, value_bytes, index_bytes;  // of one buffer each
  int64_t padded;
  int64_t dilation[WP_AXES];
} wp_gather_tiling;

bool wp_gather_takes_shape(const wp_pool *pool, wp_note *reason);
