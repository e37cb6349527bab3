// The strategies of a max pool's backward that go through the UB. Their tiles cut the result, which has the
// forward's `input` extents, and they load the gradients and indices of the windows over each tile.
#pragma once

#include "emulator/ops/pool/pool.h"

extern const wp_strategy wp_backward_scatter, wp_backward_scatter_2d, wp_backward_nhwc, wp_backward_scalar,
    wp_backward_ksize_one;

wp_stand_in wp_backward_chunks_stand_in;  // ksize_one
wp_stand_in wp_backward_tiles_stand_in;   // the others
bool wp_backward_tiles_can_fuse(const wp_plan *plan);
