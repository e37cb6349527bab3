// Arithmetic over lanes.
#include "emulator/device/simt/warp_loops.h"

WP_INLINE int bytes_of(char letter, bool is_long) {
  return letter == 'l' || (letter != 'w' && is_long) ? 8 : 4;
}

// Which operands have lanes. Each loop is built for each form, so that it loads nothing needlessly.
typedef enum { NEITHER = 0, ONLY_A = 1, ONLY_B = 2, BOTH = 3 } form;

WP_INLINE uint64_t operand(wp_lane_source source, bool has_lanes, int bytes, size_t lane) {
  return has_lanes ? wp_get_lane(source, bytes, lane) : wp_unsigned_of(source.scalar, 8 * bytes);
}

WP_INLINE void compute_in(form given, wp_opcode opcode, const char *signature, bool is_long, void *result,
                          wp_lane_source a, wp_lane_source b, uint64_t warps) {
  const int result_bytes = bytes_of(signature[0], is_long);
  const int bytes = bytes_of(signature[2], is_long);
  WP_EACH_WARP(first, warps) {
    WP_EACH_LANE(i) {
      uint64_t x = operand(a, given & ONLY_A, bytes, first + i);
      uint64_t y = operand(b, given & ONLY_B, bytes, first + i);
      wp_put_element(result, result_bytes, first + i,
                     wp_lane_result(opcode, wp_lane_width(is_long), x, y, 0));
    }
  }
}

// Hosts do this quickly, but may change a NaN's bits. False if there was one.
WP_INLINE bool widen_halves(uint32_t *result, wp_lane_source halves, uint64_t warps) {
  wp_mask nans = wp_first_lanes(0);
  WP_EACH_WARP(first, warps) {
    WP_UNROLL for (size_t lane = first; lane < first + WP_WARP_LANES; lane += WP_LANES) {
      const wp_words words = wp_load((const uint32_t *)halves.lanes + lane) + (uint32_t)halves.scalar;
      const wp_floats floats = wp_load_every_second(WP_FLOAT16, &words);
      nans = wp_or(nans, wp_either_nan(floats, floats));
      wp_store(result + lane, (wp_words)floats);
    }
  }
  return !wp_mask_bits(nans);
}

WP_INLINE void compute(wp_opcode opcode, const char *signature, bool is_long, void *result, wp_lane_source a,
                       wp_lane_source b, uint64_t warps) {
  if (opcode == WP_OP_HALF_TO_FLOAT && widen_halves(result, a, warps)) return;
  const bool is_unary = !signature[3];
  if (is_unary || !b.lanes) {
    compute_in(ONLY_A, opcode, signature, is_long, result, a, b, warps);
  } else if (!a.lanes) {
    compute_in(ONLY_B, opcode, signature, is_long, result, a, b, warps);
  } else {
    compute_in(BOTH, opcode, signature, is_long, result, a, b, warps);
  }
}

WP_INLINE wp_outcome compare_in(form given, wp_opcode opcode, int bytes, uint32_t *result, wp_lane_source a,
                                wp_lane_source b, uint64_t warps) {
  uint32_t somewhere = 0;
  uint32_t everywhere = UINT32_MAX;
  WP_EACH_WARP(first, warps) {
    int32_t truths[WP_WARP_LANES];
    WP_EACH_LANE(i) {
      uint64_t x = operand(a, given & ONLY_A, bytes, first + i);
      uint64_t y = operand(b, given & ONLY_B, bytes, first + i);
      truths[i] = wp_lane_holds(opcode, 8 * bytes, x, y) ? -1 : 0;
    }
    const uint32_t bits = wp_pack_truths(truths);
    result[first / WP_WARP_LANES] = bits;
    somewhere |= bits;
    everywhere &= bits;
  }
  if (!somewhere) return WP_HOLDS_NOWHERE;
  return everywhere == UINT32_MAX ? WP_HOLDS_EVERYWHERE : WP_HOLDS_IN_PLACES;
}

WP_INLINE wp_outcome compare(wp_opcode opcode, int bytes, uint32_t *result, wp_lane_source a,
                             wp_lane_source b, uint64_t warps) {
  if (!b.lanes) return compare_in(ONLY_A, opcode, bytes, result, a, b, warps);
  return a.lanes ? compare_in(BOTH, opcode, bytes, result, a, b, warps)
                 : compare_in(ONLY_B, opcode, bytes, result, a, b, warps);
}

// These make a function for each opcode and width. Where the width changes nothing, the compiler merges the
// two.
#define COMPUTE_FOR(name, signature, bits)                                                      \
  static void name##_##bits(void *result, wp_lane_source a, wp_lane_source b, uint64_t warps) { \
    compute(WP_OP_##name, signature, (bits) == 64, result, a, b, warps);                        \
  }
#define COMPARE_FOR(name, signature, bits)                                                                \
  static wp_outcome name##_##bits(uint32_t *result, wp_lane_source a, wp_lane_source b, uint64_t warps) { \
    return compare(WP_OP_##name, bytes_of((signature)[2], (bits) == 64), result, a, b, warps);            \
  }
#define DEFINE_COMPUTE(name, signature) COMPUTE_FOR(name, signature, 32) COMPUTE_FOR(name, signature, 64)
#define DEFINE_COMPARE(name, signature) COMPARE_FOR(name, signature, 32) COMPARE_FOR(name, signature, 64)
#define ROW(name, signature) [WP_OP_##name] = {name##_32, name##_64},

WP_LANE_OPCODES(DEFINE_COMPUTE)
WP_COMPARE_OPCODES(DEFINE_COMPARE)

WP_INLINE void select_in(form given, int bytes, void *result, const uint32_t *bits, wp_lane_source a,
                         wp_lane_source b, uint64_t warps) {
  WP_EACH_WARP(first, warps) {
    const uint32_t chosen = bits[first / WP_WARP_LANES];
    WP_EACH_LANE(i) {
      uint64_t x = operand(a, given & ONLY_A, bytes, first + i);
      uint64_t y = operand(b, given & ONLY_B, bytes, first + i);
      wp_put_element(result, bytes, first + i, wp_lane_pick(chosen & wp_bit_of_lane[i], x, y, 8 * bytes));
    }
  }
}

WP_INLINE void select_as(int bytes, void *result, const uint32_t *bits, wp_lane_source a, wp_lane_source b,
                         uint64_t warps) {
  if (a.lanes && b.lanes) select_in(BOTH, bytes, result, bits, a, b, warps);
  if (a.lanes && !b.lanes) select_in(ONLY_A, bytes, result, bits, a, b, warps);
  if (!a.lanes && b.lanes) select_in(ONLY_B, bytes, result, bits, a, b, warps);
  if (!a.lanes && !b.lanes) select_in(NEITHER, bytes, result, bits, a, b, warps);
}

static void select_32(void *result, const uint32_t *bits, wp_lane_source a, wp_lane_source b,
                      uint64_t warps) {
  select_as(4, result, bits, a, b, warps);
}

static void select_64(void *result, const uint32_t *bits, wp_lane_source a, wp_lane_source b,
                      uint64_t warps) {
  select_as(8, result, bits, a, b, warps);
}

WP_INLINE wp_words mask_bits(wp_lane_source mask, int warp) {
  wp_words flip = wp_splat(-(uint32_t)mask.scalar);
  return mask.lanes ? wp_load((const uint32_t *)mask.lanes + warp) ^ flip : flip;
}

static void select_masks(uint32_t *result, const uint32_t *bits, wp_lane_source a, wp_lane_source b) {
  for (int warp = 0; warp < WP_MAX_WARPS; warp += WP_LANES) {
    wp_words chosen = wp_load(bits + warp);
    wp_store(result + warp, (chosen & mask_bits(a, warp)) | (~chosen & mask_bits(b, warp)));
  }
}

static void multiply_add(uint32_t *result, const wp_lane_source *operands, uint64_t warps) {
  while (warps) {
    int warp = wp_take_bit(&warps);
    wp_lane_source a = wp_at_warp(operands[0], 4, warp);
    wp_lane_source b = wp_at_warp(operands[1], 4, warp);
    wp_lane_source c = wp_at_warp(operands[2], 4, warp);
    WP_EACH_LANE(i) {
      result[wp_first_of(warp) + i] = (uint32_t)wp_lane_result(WP_OP_FMA, 32, wp_get_lane(a, 4, i),
                                                               wp_get_lane(b, 4, i), wp_get_lane(c, 4, i));
    }
  }
}

static void divide(uint32_t *result, wp_lane_source dividend, const wp_divider *by, bool for_remainder,
                   uint64_t warps) {
  const wp_divider divider = *by;
  WP_EACH_WARP(first, warps) {
    WP_UNROLL for (size_t lane = 0; lane < WP_WARP_LANES; lane += WP_LANES) {
      wp_words x = wp_load((const uint32_t *)dividend.lanes + first + lane) + (uint32_t)dividend.scalar;
      wp_words quotient = (wp_multiply_high(x, (uint32_t)divider.magic) + x) >> divider.shift;
      wp_store(result + first + lane, for_remainder ? x - quotient * (uint32_t)divider.divisor : quotient);
    }
  }
}

WP_INLINE void fill_warp(int bytes, void *result, int warp, uint64_t value) {
  WP_EACH_LANE(i) wp_put_element(result, bytes, wp_first_of(warp) + i, value);
}

static void fill(bool is_long, void *result, const uint64_t *of_each_warp, uint64_t warps) {
  while (warps) {
    int warp = wp_take_bit(&warps);
    if (is_long) {
      fill_warp(8, result, warp, of_each_warp[warp]);
    } else {
      fill_warp(4, result, warp, of_each_warp[warp]);
    }
  }
}

// A group is `width` neighbouring lanes. A lane that would look outside its own looks at itself, but an
// exclusive-or may look into earlier ones.
WP_INLINE uint32_t lane_to_read(wp_shuffle kind, uint32_t self, uint32_t argument, uint32_t width) {
  uint32_t last = (width - 1) % WP_WARP_LANES;
  uint32_t place = self & last;
  uint32_t group = self - place;
  if (kind == WP_SHUFFLE_INDEX) return group | (argument & last);
  if (kind == WP_SHUFFLE_UP) return argument > place ? self : self - argument;
  if (kind == WP_SHUFFLE_DOWN) return argument > last - place ? self : self + argument;
  return (self ^ argument) > group + last ? self : self ^ argument;
}

static void shuffle(wp_shuffle kind, uint32_t *result, const wp_lane_source *operands,
                    const wp_lanes *active) {
  bool is_one_pattern = !operands[1].lanes && !operands[2].lanes;
  uint32_t from[WP_WARP_LANES];
  for (uint64_t warps = active->warps; warps;) {
    bool needs_pattern = !is_one_pattern || warps == active->warps;
    int warp = wp_take_bit(&warps);
    wp_lane_source values = wp_at_warp(operands[0], 4, warp);
    wp_lane_source arguments = wp_at_warp(operands[1], 4, warp);
    wp_lane_source widths = wp_at_warp(operands[2], 4, warp);
    for (uint32_t i = 0; needs_pattern && i < WP_WARP_LANES; i++) {
      from[i] =
          lane_to_read(kind, i, (uint32_t)wp_get_lane(arguments, 4, i), (uint32_t)wp_get_lane(widths, 4, i)) %
          WP_WARP_LANES;
    }
    uint32_t offered[WP_WARP_LANES];
    uint32_t bits = active->bits[warp];
    WP_EACH_LANE(i) {
      offered[i] = (uint32_t)wp_lane_pick(bits & wp_bit_of_lane[i], wp_get_lane(values, 4, i), 0, 32);
    }
    for (size_t i = 0; i < WP_WARP_LANES; i++) result[wp_first_of(warp) + i] = offered[from[i]];
  }
}

static wp_word_span measure(const int32_t *words, uint64_t warps) {
  int32_t low[WP_WARP_LANES];
  int32_t high[WP_WARP_LANES];
  WP_EACH_LANE(i) {
    low[i] = INT32_MAX;
    high[i] = INT32_MIN;
  }
  WP_EACH_WARP(first, warps) {
    const int32_t *warp = words + first;
    WP_EACH_LANE(i) {
      low[i] = warp[i] < low[i] ? warp[i] : low[i];
      high[i] = warp[i] > high[i] ? warp[i] : high[i];
    }
  }
  wp_word_span span = {INT32_MAX, INT32_MIN};
  for (size_t i = 0; i < WP_WARP_LANES; i++) {
    span.low = low[i] < span.low ? low[i] : span.low;
    span.high = high[i] > span.high ? high[i] : span.high;
  }
  return span;
}

static void split(wp_lanes *lanes, wp_lanes *rest, const uint32_t *bits, uint32_t flip) {
  uint64_t kept_warps = 0;
  uint64_t other_warps = 0;
  for (int warp = 0; warp < WP_MAX_WARPS; warp += WP_LANES) {
    wp_words all = wp_load(lanes->bits + warp);
    wp_words kept = all & (wp_load(bits + warp) ^ flip);
    wp_store(lanes->bits + warp, kept);
    wp_store(rest->bits + warp, all ^ kept);
    kept_warps |= wp_nonzero_lanes(kept) << warp;
    other_warps |= wp_nonzero_lanes(all ^ kept) << warp;
  }
  lanes->warps = kept_warps;
  rest->warps = other_warps;
}

const wp_value_loops WP_FOR_HOST(wp_value_loops) = {{WP_LANE_OPCODES(ROW)},
                                                    {WP_COMPARE_OPCODES(ROW)},
                                                    {select_32, select_64},
                                                    select_masks,
                                                    multiply_add,
                                                    divide,
                                                    fill,
                                                    shuffle,
                                                    measure,
                                                    split};
