// Loads and stores over lanes. Hosts gather slowly, so offsets are first sorted into cheaper kinds.
#include "emulator/device/simt/warp_loops.h"

enum { WINDOW = 2 * WP_SPAN };  // the elements that one wp_pick2 chooses from

static void confine(int32_t *offsets, uint32_t *bits, wp_lane_source pointers, uint64_t origin,
                    wp_word_span allowed, uint64_t warps) {
  const uint64_t width = (uint64_t)((int64_t)allowed.high - allowed.low);
  pointers.scalar -= origin;
  while (warps) {
    int warp = wp_take_bit(&warps);
    wp_lane_source own = wp_at_warp(pointers, 8, warp);
    int32_t *out = offsets + wp_first_of(warp);
    int32_t inside[WP_WARP_LANES];
    WP_EACH_LANE(i) {
      uint64_t distance = wp_get_lane(own, 8, i);
      inside[i] = distance - (uint64_t)allowed.low <= width ? -1 : 0;
      out[i] = (int32_t)distance & inside[i];
    }
    bits[warp] &= wp_pack_truths(inside);
  }
}

static void spread(int32_t *result, wp_lane_source offsets, uint32_t per_byte, uint32_t per_lane,
                   uint64_t warps) {
  while (warps) {
    int warp = wp_take_bit(&warps);
    wp_lane_source own = wp_at_warp(offsets, 4, warp);
    WP_UNROLL for (uint32_t lane = 0; lane < WP_WARP_LANES; lane += WP_LANES) {
      uint32_t first = (uint32_t)wp_first_of(warp) + lane;
      wp_words offset = wp_load((const uint32_t *)own.lanes + lane) + (uint32_t)own.scalar;
      wp_store(result + first, offset * per_byte + (wp_lane_numbers() + first) * per_lane);
    }
  }
}

static uint64_t find_contiguous(const int32_t *offsets, int bytes, uint64_t warps) {
  uint64_t contiguous = 0;
  while (warps) {
    int warp = wp_take_bit(&warps);
    const int32_t *own = offsets + wp_first_of(warp);
    // This test settles most other warps, and rules out offsets that only wrap into line.
    if ((int64_t)own[WP_WARP_LANES - 1] - own[0] != (WP_WARP_LANES - 1) * bytes) continue;
    wp_words differences = {0};
    WP_UNROLL for (uint32_t lane = 0; lane < WP_WARP_LANES; lane += WP_LANES) {
      differences |= wp_load(own + lane) - (uint32_t)own[0] - (wp_lane_numbers() + lane) * (uint32_t)bytes;
    }
    contiguous |= (uint64_t)(wp_nonzero_lanes(differences) == 0) << warp;
  }
  return contiguous;
}

static uint32_t find_varying_bits(const int32_t *offsets, uint64_t warps) {
  const uint32_t first = (uint32_t)offsets[wp_first_of(wp_lowest_bit(warps))];
  wp_words differences = {0};
  while (warps) {
    const int32_t *own = offsets + wp_first_of(wp_take_bit(&warps));
    WP_UNROLL for (int lane = 0; lane < WP_WARP_LANES; lane += WP_LANES) {
      differences |= wp_load(own + lane) ^ first;
    }
  }
  uint32_t bits = 0;
  for (int lane = 0; lane < WP_LANES; lane++) bits |= differences[lane];
  return bits;
}

// A host vector's windows. Each lane's pick counts on from one window to the next.
typedef struct {
  int32_t picks[WP_LANES];
  int32_t count;
  int32_t starts[WP_LANES - 1];  // as byte offsets
} windows;

// With more windows, loading lane by lane is as fast. Words reach that point sooner in a narrow vector.
enum { MOST_WINDOWS = WP_LANES / 4 + 2, MOST_WORD_WINDOWS = WP_LANES > 8 ? MOST_WINDOWS : 2 };
_Static_assert((int)MOST_WINDOWS < WP_LANES, "the starts must fit");

// Hosts compare only signed words, and 0 is the least once the sign is flipped.
WP_INLINE wp_mask is_zero(wp_words words) {
  return wp_less((wp_ints)(words ^ 0x80000000), (wp_ints)wp_splat(0x80000001));
}

// False if one host vector of offsets needs too many windows.
WP_INLINE bool cover(windows *found, const int32_t *offsets, int log2_bytes) {
  wp_words all = wp_load(offsets);
  wp_words chosen = {0};
  uint32_t left = (1U << WP_LANES) - 1;
  int count = 0;
  const int most = log2_bytes == 2 ? MOST_WORD_WINDOWS : MOST_WINDOWS;
  for (; left && count < most; count++) {
    found->starts[count] = offsets[wp_lowest_bit(left)];
    wp_words distance = all - (uint32_t)found->starts[count];
    wp_mask inside = is_zero(distance & ~((WINDOW - 1U) << log2_bytes));
    chosen = wp_select(inside, (distance >> log2_bytes) + (uint32_t)(count * WINDOW), chosen);
    left &= ~wp_mask_bits(inside);
  }
  found->count = count;
  wp_store(found->picks, chosen);
  return !left;
}

static void find_windows(wp_layout_of_lanes *layout, int32_t *space, const int32_t *offsets, uint64_t warps) {
  layout->windows = space;
  if (WP_SPAN == 1 || (layout->bytes != 2 && layout->bytes != 4)) return;
  const int log2_bytes = __builtin_ctz((unsigned)layout->bytes);
  for (int misses = 0; warps && misses < 2;) {
    int warp = wp_take_bit(&warps);
    bool is_covered = true;
    for (size_t lane = wp_first_of(warp); is_covered && lane < wp_first_of(warp + 1); lane += WP_LANES)
      is_covered = cover((windows *)space + lane / WP_LANES, offsets + lane, log2_bytes);
    misses = is_covered ? 0 : misses + 1;
    layout->windowed |= (uint64_t)is_covered << warp;
  }
}

WP_INLINE wp_words pick(int bytes, const char *window, wp_ints picks) {
  wp_words bits =
      (wp_words)wp_pick2(bytes == 4 ? WP_FLOAT32 : WP_BFLOAT16, window, window + WP_SPAN * bytes, picks);
  return bytes == 4 ? bits : bits >> 16;
}

// The counts repeat from one turn of a kernel's loop to the next, so the host learns to predict them.
WP_INLINE void load_windows(int bytes, uint32_t *result, const wp_addresses *from, uint64_t warps) {
  const char *base = from->base;
  for (wp_warp_stretch stretch; wp_take_stretch(&warps, &stretch);) {
    const windows *own = (const windows *)from->layout->windows + stretch.first_lane / WP_LANES;
    for (size_t lane = stretch.first_lane; lane < stretch.end; lane += WP_LANES, own++) {
      wp_ints picks = (wp_ints)wp_load(own->picks);
      wp_words values = pick(bytes, base + own->starts[0], picks);
      WP_UNROLL for (int i = 1; i < MOST_WINDOWS; i++) {
        if (i == own->count) break;
        wp_mask is_earlier = wp_less(picks, (wp_ints)wp_splat((uint32_t)(i * WINDOW)));
        values = wp_select(is_earlier, values, pick(bytes, base + own->starts[i], picks));
      }
      wp_store(result + lane, values);
    }
  }
}

WP_INLINE void load_as(int bytes, void *result, const wp_addresses *from, uint64_t warps) {
  const int lane_bytes = bytes == 8 ? 8 : 4;
  const wp_layout_of_lanes *layout = from->layout;
  const char *base = from->base;
  for (uint64_t rest = warps & layout->contiguous; rest;) {
    size_t first = wp_first_of(wp_take_bit(&rest));
    const char *elements = base + from->offsets[first];
    WP_EACH_LANE(i) wp_put_element(result, lane_bytes, first + i, wp_get_element(elements, bytes, i));
  }
  if (bytes == 2 || bytes == 4) load_windows(bytes, result, from, warps & layout->windowed);
  for (uint64_t rest = warps & ~(layout->contiguous | layout->windowed); rest;) {
    size_t first = wp_first_of(wp_take_bit(&rest));
    const int32_t *offsets = from->offsets + first;
    if (bytes == 4) {
      WP_UNROLL for (size_t i = 0; i < WP_WARP_LANES; i += WP_GATHERED_WORDS) {
        wp_gather_words((uint32_t *)result + first + i, base, offsets + i);
      }
      continue;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < WP_WARP_LANES; i++)
      wp_put_element(result, lane_bytes, first + i, wp_get_element(base + offsets[i], bytes, 0));
  }
}

static void load(void *result, const wp_addresses *from, uint64_t warps) {
  switch (from->layout->bytes) {
    case 1: load_as(1, result, from, warps); break;
    case 2: load_as(2, result, from, warps); break;
    case 4: load_as(4, result, from, warps); break;
    default: load_as(8, result, from, warps);
  }
}

WP_INLINE void store_as(int bytes, const wp_addresses *to, wp_lane_source values, const uint32_t *bits,
                        uint64_t warps) {
  const int lane_bytes = bytes == 8 ? 8 : 4;
  const uint64_t contiguous = to->layout->contiguous;
  char *base = to->base;
  while (warps) {
    int warp = wp_take_bit(&warps);
    wp_lane_source own = wp_at_warp(values, lane_bytes, warp);
    const int32_t *offsets = to->offsets + wp_first_of(warp);
    if (bits[warp] == UINT32_MAX && wp_has_bit(contiguous, warp)) {
      char *elements = base + offsets[0];
      WP_EACH_LANE(i) wp_put_element(elements, bytes, i, wp_get_lane(own, lane_bytes, i));
      continue;
    }
    for (uint64_t lanes = bits[warp]; lanes;) {
      size_t i = (size_t)wp_take_bit(&lanes);
      wp_put_element(base + offsets[i], bytes, 0, wp_get_lane(own, lane_bytes, i));
    }
  }
}

static void store(const wp_addresses *to, wp_lane_source values, const uint32_t *bits, uint64_t warps) {
  switch (to->layout->bytes) {
    case 1: store_as(1, to, values, bits, warps); break;
    case 2: store_as(2, to, values, bits, warps); break;
    case 4: store_as(4, to, values, bits, warps); break;
    default: store_as(8, to, values, bits, warps);
  }
}

WP_INLINE int stamp_as(wp_access_kind kind, bool is_read, wp_stamp_rules rules, const wp_shadow *shadow,
                       int64_t first, uint64_t bits, uint64_t stamp, uint64_t step) {
  uint64_t *writers = shadow->writers + first;
  uint64_t *last = is_read ? shadow->last + first : NULL;
  uint64_t *others = is_read ? shadow->others + first : NULL;
  uint64_t doubts = 0;
  uint64_t unwritten = 0;
  uint64_t own[WP_WARP_LANES];
  uint64_t active[WP_WARP_LANES];
  for (size_t i = 0; i < WP_WARP_LANES; i++) {
    own[i] = stamp + i * step;
    active[i] = wp_truth(bits & wp_bit_of_lane[i]);
    wp_cell cell = {writers[i], is_read ? last[i] : 0, is_read ? others[i] : 0};
    wp_cell rivals = wp_rivals_in(&rules, cell, own[i], kind);
    doubts |= (rivals.writer | rivals.last | rivals.other | wp_needs_a_value(&rules, cell)) & active[i];
    unwritten += wp_truth(cell.writer == 0) & active[i] & 1;
  }
  if (doubts) return -1;
  WP_EACH_LANE(i) {
    if (kind == WP_PLAIN_WRITE) writers[i] = wp_either(active[i], own[i], writers[i]);
    if (kind == WP_PLAIN_WRITE || !is_read) continue;
    wp_cell after = wp_after_access(&rules, (wp_cell){writers[i], last[i], others[i]}, own[i], kind);
    last[i] = wp_either(active[i], after.last, last[i]);
    others[i] = wp_either(active[i], after.other, others[i]);
  }
  return (int)unwritten;
}

static int stamp_warp(const wp_stamp_rules *rules, const wp_shadow *shadow, int64_t cell, uint32_t bits,
                      uint64_t stamp, uint64_t step) {
  switch (wp_kind_of(stamp)) {
    case WP_PLAIN_WRITE:
      if (!shadow->last) return stamp_as(WP_PLAIN_WRITE, false, *rules, shadow, cell, bits, stamp, step);
      return stamp_as(WP_PLAIN_WRITE, true, *rules, shadow, cell, bits, stamp, step);
    case WP_PLAIN_READ: return stamp_as(WP_PLAIN_READ, true, *rules, shadow, cell, bits, stamp, step);
    case WP_ATOMIC_ACCESS: return stamp_as(WP_ATOMIC_ACCESS, true, *rules, shadow, cell, bits, stamp, step);
    default: return -1;
  }
}

static void find_runs(uint32_t *starts, const int32_t *offsets, uint32_t shift, int log2, uint64_t warps) {
  while (warps) {
    int warp = wp_take_bit(&warps);
    starts[warp] = wp_run_starts(offsets + wp_first_of(warp), shift, log2);
  }
}

const wp_memory_loops WP_FOR_HOST(wp_memory_loops) = {
    confine, spread, find_contiguous, find_varying_bits, find_windows, load, store, stamp_warp, find_runs};
