// Cutting an extent into pieces, and sharing tiles among blocks. Members are in the order in which the
// vendor's tiling data has them.
#pragma once

#include "emulator/device/kernel.h"

// `outer` pieces of `inner` elements each, but the last has `tail`.
typedef struct {
  int64_t inner, tail, outer;
} wp_cut;

static inline wp_cut wp_cut_of(int64_t extent, int64_t inner) {
  const int64_t outer = wp_ceil_div(extent, inner);
  return (wp_cut){inner, extent - (outer - 1) * inner, outer};
}

// The elements of piece `number`.
static inline wp_range wp_cut_at(wp_cut cut, int64_t number) {
  return (wp_range){number * cut.inner, number == cut.outer - 1 ? cut.tail : cut.inner};
}

// Only a given tiling has such a cut.
static inline bool wp_cut_has_zero(wp_cut cut) { return cut.inner == 0 || cut.tail == 0 || cut.outer == 0; }

// The tiles that the cuts of so many axes make. Saturates.
static inline int64_t wp_count_tiles(const wp_cut *cuts, int axes) {
  int64_t tiles = 1;
  for (int axis = 0; axis < axes; axis++) tiles = wp_mul_sat(tiles, cuts[axis].outer);
  return tiles;
}

typedef struct {
  int64_t per_block, in_last_block, blocks;
} wp_tile_shares;

static inline wp_tile_shares wp_share_tiles(int64_t tiles, int64_t most_blocks) {
  const wp_cut cut = wp_cut_of(tiles, wp_ceil_div(tiles, most_blocks));
  return (wp_tile_shares){cut.inner, cut.tail, cut.outer};
}

static inline wp_range wp_tiles_of_block(wp_tile_shares shares, int64_t block) {
  return wp_equal_share(block, shares.blocks, shares.per_block, shares.in_last_block);
}

// Whether a few such numbers of elements can still be added, and turned into bytes.
static inline bool wp_is_offset(int64_t elements) { return elements <= 2 * WP_MAX_TENSOR_BYTES; }

// How far the shares reach along the first axis, since those of a given tiling may run on past the last tile.
// Saturates.
static inline int64_t wp_reach_of_shares(wp_tile_shares shares, const wp_cut *cuts, int axes) {
  const int64_t shared = wp_add_sat(wp_mul_sat(shares.blocks, shares.per_block), shares.in_last_block);
  const int64_t tiles = wp_count_tiles(cuts, axes);
  if (!wp_is_offset(shared) || !wp_is_offset(tiles)) return INT64_MAX;
  const int64_t pieces = shared / (tiles / cuts[0].outer) + 1;
  return wp_mul_sat(pieces, wp_max(cuts[0].inner, cuts[0].tail));
}
