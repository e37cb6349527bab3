// What the *.vec.c files share. Their inner loops cover one warp, and are left for the compiler to vectorise.
#pragma once

#include "emulator/device/simt/loops.h"
#include "emulator/host/lanes.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument
#define WP_EACH_LANE(lane) _Pragma("omp simd") for (size_t lane = 0; lane < WP_WARP_LANES; lane++)

// A table, since not every host can shift each lane by a count of its own.
static const uint32_t wp_bit_of_lane[WP_WARP_LANES] = {
    1U << 0,  1U << 1,  1U << 2,  1U << 3,  1U << 4,  1U << 5,  1U << 6,  1U << 7,
    1U << 8,  1U << 9,  1U << 10, 1U << 11, 1U << 12, 1U << 13, 1U << 14, 1U << 15,
    1U << 16, 1U << 17, 1U << 18, 1U << 19, 1U << 20, 1U << 21, 1U << 22, 1U << 23,
    1U << 24, 1U << 25, 1U << 26, 1U << 27, 1U << 28, 1U << 29, 1U << 30, 1U << 31};

WP_INLINE size_t wp_first_of(int warp) { return (size_t)warp * WP_WARP_LANES; }

static const uint64_t wp_no_lanes[WP_WARP_LANES] = {0};

// The same operand from one warp's first lane on, with lanes even if it is uniform.
WP_INLINE wp_lane_source wp_at_warp(wp_lane_source source, int bytes, int warp) {
  source.lanes = source.lanes ? (const char *)source.lanes + wp_first_of(warp) * (size_t)bytes
                              : (const char *)wp_no_lanes;
  return source;
}

WP_INLINE uint64_t wp_get_lane(wp_lane_source source, int bytes, size_t lane) {
  if (bytes == 8) return ((const uint64_t *)source.lanes)[lane] + source.scalar;
  return ((const uint32_t *)source.lanes)[lane] + (uint32_t)source.scalar;
}

// The lanes of neighbouring warps.
typedef struct {
  size_t first_lane, end;
} wp_warp_stretch;

// Takes the first stretch out of `*warps`. False if there is none.
WP_INLINE bool wp_take_stretch(uint64_t *warps, wp_warp_stretch *stretch) {
  const uint64_t all = *warps;
  if (!all) return false;
  const uint64_t carried = all + (all & -all);  // a carry from its first warp stops just past its last
  *warps &= carried;
  *stretch = (wp_warp_stretch){wp_first_of(wp_lowest_bit(all)),
                               wp_first_of(carried ? wp_lowest_bit(carried) : WP_MAX_WARPS)};
  return true;
}

// Runs a statement for each of the warps, with `first` as its first lane.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument
#define WP_EACH_WARP(first, warps)                                    \
  for (wp_warp_stretch stretch; wp_take_stretch(&(warps), &stretch);) \
    for (size_t first = stretch.first_lane; first < stretch.end; first += WP_WARP_LANES)
// NOLINTEND(bugprone-macro-parentheses)

WP_INLINE uint64_t wp_nonzero_lanes(wp_words words) { return wp_sign_bits((wp_ints)(words != 0)); }

// Packs a warp's truth values, each 0 or -1, into one bit a lane.
WP_INLINE uint32_t wp_pack_truths(const int32_t *truths) {
  uint32_t bits = 0;
  for (int lane = 0; lane < WP_WARP_LANES; lane += WP_LANES)
    bits |= wp_sign_bits((wp_ints)wp_load(truths + lane)) << lane;
  return bits;
}

// Marks the lanes of a warp whose (offset + shift) >> log2 differs from that of the lane before. The word
// before a vector's first belongs to its header, so it can be read.
WP_INLINE uint32_t wp_run_starts(const int32_t *offsets, uint32_t shift, int log2) {
  uint32_t bits = 1;
  WP_UNROLL for (int lane = 0; lane < WP_WARP_LANES; lane += WP_LANES) {
    wp_words changes = ((wp_load(offsets + lane) + shift) ^ (wp_load(offsets + lane - 1) + shift)) >> log2;
    bits |= (uint32_t)wp_nonzero_lanes(changes) << lane;
  }
  return bits;
}
