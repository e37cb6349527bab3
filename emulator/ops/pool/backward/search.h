// The vendor's search for a tile, which scatter and nhwc share.
#pragma once

#include "emulator/ops/pool/backward/tiling.h"

// What a search goes by.
typedef struct {
  const wp_pool *pool;
  wp_window_geometry geometry;  // the 2-D planners ignore dilation
  int64_t whole[WP_POOLING_RANK];
  int64_t lanes;
  int64_t room, cores;
} wp_backward_search;

wp_backward_search wp_backward_search_for(const wp_plan *plan);

// Sizes saturate.
wp_backward_buffers wp_search_buffers(const wp_backward_search *search, const int64_t tile[WP_POOLING_RANK]);

// Returns whether windows may straddle the tiles, so that the kernel must check each index against its tile.
bool wp_search_tile(const wp_backward_search *search, int64_t tile[WP_POOLING_RANK]);

// Whether any window leaves the input.
bool wp_search_finds_padding(const wp_backward_search *search);
