// What a checked launch counts for each warp.
#include "emulator/device/simt/warp_loops.h"

static uint64_t find_differences(const wp_lanes *a, const wp_lanes *b) {
  uint64_t warps = 0;
  for (int warp = 0; warp < WP_MAX_WARPS; warp += WP_LANES)
    warps |= (uint64_t)wp_sign_bits((wp_ints)(wp_load(a->bits + warp) != wp_load(b->bits + warp))) << warp;
  return warps;
}

static wp_lane_count count_lanes(const wp_lanes *active, const wp_lanes *started, uint64_t warps) {
  wp_lane_count count = {0};
  for (; warps; count.warps++) {
    const int warp = wp_take_bit(&warps);
    count.lanes += __builtin_popcount(active->bits[warp]);
    count.divergent_warps += active->bits[warp] != started->bits[warp];
  }
  return count;
}

// The data cache is taken to be direct-mapped, and empty when a block starts. Returns whether the sector has
// yet to arrive, which it also has if another warp has only just asked for it.
WP_INLINE bool look_up(const wp_sector_walk *walk, int64_t sector, wp_sector_count *sum) {
  enum { BUFFER_SPACING = 197, TAG_SHIFT = 52 };  // tensors that are read side by side should not share lines
  if (walk->lines) {
    const uint64_t tag = (uint64_t)sector + walk->buffer * (wp_bit(TAG_SHIFT) + BUFFER_SPACING);
    const uint64_t line = tag & walk->line_mask;
    if (walk->lines[line] == tag) return walk->fetchers[line] == walk->flight;
    walk->lines[line] = tag;
    walk->fetchers[line] = walk->flight;
  }
  sum->fetched_sectors++;
  return true;
}

// These two add a warp's sectors, and return whether any has yet to arrive.
WP_INLINE bool count_contiguous(const wp_sector_walk *walk, int warp, wp_sector_count *sum) {
  const int64_t start = walk->offset + walk->offsets[wp_first_of(warp)];
  const int64_t last = (start + (WP_WARP_LANES - 1) * walk->layout->bytes) >> WP_SECTOR_SHIFT;
  int64_t sector = start >> WP_SECTOR_SHIFT;
  bool fetches = look_up(walk, sector, sum);
  sum->sectors += last - sector + 1;
  while (sector < last) fetches |= look_up(walk, ++sector, sum);
  return fetches;
}

WP_INLINE bool count_scattered(const wp_sector_walk *walk, int warp, wp_sector_count *sum) {
  const int32_t *offsets = walk->offsets + wp_first_of(warp);
  uint64_t lanes =
      wp_lane_of_each_run(walk->bits[warp], wp_run_starts(offsets, (uint32_t)walk->offset, WP_SECTOR_SHIFT));
  int64_t sectors[WP_WARP_LANES];
  int count = 0;
  bool fetches = false;
  for (int64_t greatest = -1; lanes;) {
    const int64_t sector = (walk->offset + offsets[wp_take_bit(&lanes)]) >> WP_SECTOR_SHIFT;
    int known = sector > greatest ? count : 0;
    while (known < count && sectors[known] != sector) known++;
    if (known < count) continue;
    sectors[count++] = sector;
    greatest = wp_max(greatest, sector);
    fetches |= look_up(walk, sector, sum);
  }
  sum->sectors += count;
  return fetches;
}

static wp_sector_count count_traffic(const wp_sector_walk *given, uint64_t warps) {
  const wp_layout_of_lanes layout = *given->layout;
  wp_sector_walk walk = *given;  // copies, which no store to the cache can change
  walk.layout = &layout;
  wp_sector_count sum = {0};
  for (; warps; sum.accesses++) {
    const int warp = wp_take_bit(&warps);
    const bool is_plain = walk.bits[warp] == UINT32_MAX && wp_has_bit(layout.contiguous, warp);
    const bool fetches = is_plain ? count_contiguous(&walk, warp, &sum) : count_scattered(&walk, warp, &sum);
    sum.lanes += __builtin_popcount(walk.bits[warp]);
    sum.fetching_warps |= (uint64_t)fetches << warp;
  }
  return sum;
}

const wp_counting_loops WP_FOR_HOST(wp_counting_loops) = {find_differences, count_lanes, count_traffic};
