// The fused routine for a max pool's backward: each gradient is added where its index points.
#pragma once

#include "emulator/base/scatter_order.h"
#include "emulator/fused/pool/pool.h"

// Says how the plan orders a tile that so many windows reach.
typedef void wp_order_of_tile(const void *plan, const int64_t windows[WP_AXES], wp_scatter_order *order);

typedef struct {
  wp_pooling pooling;  // the forward's
  bool is_adaptive;
  bool copies;  // each element's one term is copied, and so keeps its sign of zero
  // Without `order_of`, the terms of every element are added in the order of their windows.
  wp_order_of_tile *order_of;
  const void *plan;
  int64_t tile[WP_POOLING_RANK];  // that `order_of` speaks of
} wp_unpooling;

// False for planes past 2^31 - 1 elements, with their channels, and for windows that overlap by the ten
// thousand.
bool wp_can_fuse_unpooling(const wp_unpooling *unpooling);

// For one that can be fused. Sets the job up to compute its `wanted` elements of the result, which is
// [planes, D, H, W, channels].
void wp_fuse_unpooling(const wp_unpooling *unpooling, wp_fused_job *job);
