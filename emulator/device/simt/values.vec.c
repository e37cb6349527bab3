// Arithmetic over lanes.
#include "emulator/device/simt/warp_loops.h"

WP_INLINE int bytes_of(char letter, bool is_long) {
  return letter == 'l' || (letter != 'w' && is_long) ? 8 : 4;
}

WP_INLINE void compute_as(wp_opcode opcode, const char *signature, bool is_long, void *result,
                          const wp_source *operands, uint64_t warps) {
  const int result_bytes = bytes_of(signature[0], is_long);
  const int bytes = bytes_of(signature[2], is_long);
  const wp_source sources[] = {operands[0], operands[1], operands[2]};
  while (warps) {
    int warp = wp_take_bit(&warps);
    wp_source a = wp_at_warp(sources[0], bytes, warp);
    wp_source b = wp_at_warp(sources[1], bytes, warp);
    wp_source c = wp_at_warp(sources[2], bytes, warp);
    char *out = (char *)result + wp_first_of(warp) * (size_t)result_bytes;
    WP_EACH_LANE(i) {
      wp_put_element(out, result_bytes, i,
                     wp_lane_result(opcode, is_long ? 64 : 32, wp_get_lane(a, bytes, i),
                                    wp_get_lane(b, bytes, i), wp_get_lane(c, bytes, i)));
    }
  }
}

WP_INLINE void compare_as(wp_opcode opcode, const char *signature, bool is_long, uint32_t *result,
                          const wp_source *operands, uint64_t warps) {
  const int bytes = bytes_of(signature[2], is_long);
  const wp_source sources[] = {operands[0], operands[1]};
  while (warps) {
    int warp = wp_take_bit(&warps);
    wp_source a = wp_at_warp(sources[0], bytes, warp);
    wp_source b = wp_at_warp(sources[1], bytes, warp);
    int32_t truths[WP_WARP_LANES];
    WP_EACH_LANE(i) {
      truths[i] =
          wp_lane_holds(opcode, 8 * bytes, wp_get_lane(a, bytes, i), wp_get_lane(b, bytes, i)) ? -1 : 0;
    }
    result[warp] = wp_pack_truths(truths);
  }
}

WP_INLINE bool has_two_widths(const char *signature) {
  return signature[0] == 'T' || signature[0] == 'A' || signature[2] == 'T';
}

// Makes a loop for each opcode and width.
#define CASE(loop, name, signature)                                  \
  case WP_OP_##name:                                                 \
    if (has_two_widths(signature) && is_long) {                      \
      loop(WP_OP_##name, signature, true, result, operands, warps);  \
    } else {                                                         \
      loop(WP_OP_##name, signature, false, result, operands, warps); \
    }                                                                \
    break;
#define COMPUTE_CASE(name, signature) CASE(compute_as, name, signature)
#define COMPARE_CASE(name, signature) CASE(compare_as, name, signature)

static void compute(wp_opcode opcode, bool is_long, void *result, const wp_source *operands, uint64_t warps) {
  switch (opcode) {
    WP_LANE_OPCODES(COMPUTE_CASE)
    default: break;
  }
}

static void compare(wp_opcode opcode, bool is_long, uint32_t *result, const wp_source *operands,
                    uint64_t warps) {
  switch (opcode) {
    WP_COMPARE_OPCODES(COMPARE_CASE)
    default: break;
  }
}

WP_INLINE void select_as(int bytes, void *result, const uint32_t *bits, const wp_source *operands,
                         uint64_t warps) {
  const wp_source sources[] = {operands[0], operands[1]};
  while (warps) {
    int warp = wp_take_bit(&warps);
    wp_source a = wp_at_warp(sources[0], bytes, warp);
    wp_source b = wp_at_warp(sources[1], bytes, warp);
    char *out = (char *)result + wp_first_of(warp) * (size_t)bytes;
    uint32_t chosen = bits[warp];
    WP_EACH_LANE(i) {
      wp_put_element(out, bytes, i,
                     wp_lane_pick(chosen & wp_lane_bits[i], wp_get_lane(a, bytes, i),
                                  wp_get_lane(b, bytes, i), 8 * bytes));
    }
  }
}

static void select_lanes(bool is_long, void *result, const uint32_t *bits, const wp_source *operands,
                         uint64_t warps) {
  if (is_long) select_as(8, result, bits, operands, warps);
  if (!is_long) select_as(4, result, bits, operands, warps);
}

static void divide(uint32_t *result, wp_source dividend, const wp_divider *by, bool for_remainder,
                   uint64_t warps) {
  const wp_divider divider = *by;
  while (warps) {
    size_t first = wp_first_of(wp_take_bit(&warps));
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
    if (is_long) fill_warp(8, result, warp, of_each_warp[warp]);
    if (!is_long) fill_warp(4, result, warp, of_each_warp[warp]);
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

static void shuffle(wp_shuffle kind, uint32_t *result, const wp_source *operands, const wp_lanes *active) {
  bool is_one_pattern = !operands[1].lane_mask && !operands[2].lane_mask;
  uint32_t from[WP_WARP_LANES];
  for (uint64_t warps = active->warps; warps;) {
    bool needs_pattern = !is_one_pattern || warps == active->warps;
    int warp = wp_take_bit(&warps);
    wp_source values = wp_at_warp(operands[0], 4, warp);
    wp_source arguments = wp_at_warp(operands[1], 4, warp);
    wp_source widths = wp_at_warp(operands[2], 4, warp);
    for (uint32_t i = 0; needs_pattern && i < WP_WARP_LANES; i++) {
      from[i] =
          lane_to_read(kind, i, (uint32_t)wp_get_lane(arguments, 4, i), (uint32_t)wp_get_lane(widths, 4, i)) %
          WP_WARP_LANES;
    }
    uint32_t offered[WP_WARP_LANES];
    uint32_t bits = active->bits[warp];
    WP_EACH_LANE(i)
    offered[i] = (uint32_t)wp_lane_pick(bits & wp_lane_bits[i], wp_get_lane(values, 4, i), 0, 32);
    for (size_t i = 0; i < WP_WARP_LANES; i++) result[wp_first_of(warp) + i] = offered[from[i]];
  }
}

static wp_span measure(const int32_t *words, uint64_t warps) {
  int32_t low[WP_WARP_LANES];
  int32_t high[WP_WARP_LANES];
  WP_EACH_LANE(i) low[i] = INT32_MAX, high[i] = INT32_MIN;
  while (warps) {
    const int32_t *warp = words + wp_first_of(wp_take_bit(&warps));
    WP_EACH_LANE(i) {
      low[i] = warp[i] < low[i] ? warp[i] : low[i];
      high[i] = warp[i] > high[i] ? warp[i] : high[i];
    }
  }
  wp_span span = {INT32_MAX, INT32_MIN};
  for (size_t i = 0; i < WP_WARP_LANES; i++) {
    span.low = low[i] < span.low ? low[i] : span.low;
    span.high = high[i] > span.high ? high[i] : span.high;
  }
  return span;
}

WP_INLINE uint64_t nonzero_bits(wp_words words) { return wp_sign_bits((wp_ints)(words != 0)); }

static void split(wp_lanes *lanes, wp_lanes *rest, const uint32_t *bits, uint32_t flip) {
  uint64_t kept_warps = 0;
  uint64_t other_warps = 0;
  for (int warp = 0; warp < WP_MAX_WARPS; warp += WP_LANES) {
    wp_words all = wp_load(lanes->bits + warp);
    wp_words kept = all & (wp_load(bits + warp) ^ flip);
    wp_store(lanes->bits + warp, kept);
    wp_store(rest->bits + warp, all ^ kept);
    kept_warps |= nonzero_bits(kept) << warp;
    other_warps |= nonzero_bits(all ^ kept) << warp;
  }
  lanes->warps = kept_warps;
  rest->warps = other_warps;
}

const wp_value_loops WP_FOR_HOST(wp_value_loops) = {compute, compare, select_lanes, divide,
                                                    fill,    shuffle, measure,      split};
