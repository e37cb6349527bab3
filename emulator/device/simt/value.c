#include "emulator/device/simt/value.h"

const uint32_t wp_zero_bits[WP_MAX_WARPS] = {0};

wp_value wp_as_wide(wp_values *values, wp_value value, uint64_t warps) {
  if (!value.vector || value.vector->is_wide) return wp_retain(value);
  wp_vector *wide = wp_new_vector(values, true, warps);
  values->loops->compute[WP_OP_SIGN_EXTEND][0](wide->words, (wp_lane_source){value.vector->words},
                                               (wp_lane_source){0}, warps);
  return (wp_value){value.scalar, wide};
}

wp_value wp_fill_warps(wp_values *values, wp_register_type type, uint64_t *of_each_warp, uint64_t warps) {
  const uint64_t first = of_each_warp[wp_lowest_bit(warps)];
  bool is_uniform = true;
  bool is_wide = false;
  for (uint64_t rest = warps; rest;) {
    uint64_t *own = &of_each_warp[wp_take_bit(&rest)];
    *own -= first;
    is_uniform &= *own == 0;
    is_wide |= type == WP_TYPE_LONG && !wp_fits_word((int64_t)*own);
  }
  if (is_uniform) return wp_uniform(first);
  if (type == WP_TYPE_MASK) {
    wp_vector *mask = wp_new_mask(values);
    for (int warp = 0; warp < WP_MAX_WARPS; warp++)
      mask->words[warp] = (wp_has_bit(warps, warp) && of_each_warp[warp]) ? -1 : 0;
    return (wp_value){first, mask};
  }
  wp_vector *vector = wp_new_vector(values, is_wide, warps);
  values->loops->fill(is_wide, vector->words, of_each_warp, warps);
  return (wp_value){first, vector};
}

// Whether a long's lanes are words once `origin` is taken from them.
static bool lies_near(const wp_values *values, wp_value value, uint64_t origin) {
  return !wp_is_wide(value) && wp_sums_fit_words(values, (int64_t)(value.scalar - origin), value.vector);
}

static wp_value choose_masks(wp_values *values, const uint32_t *bits, wp_value chosen, wp_value other) {
  wp_vector *mask = wp_new_mask(values);
  values->loops->select_masks((uint32_t *)mask->words, bits, wp_source_of(chosen), wp_source_of(other));
  return wp_varying(mask);
}

static void select_into(const wp_values *values, wp_value result, const uint32_t *bits, wp_value chosen,
                        wp_value other, uint64_t warps) {
  chosen.scalar -= result.scalar;
  other.scalar -= result.scalar;
  values->loops->select[result.vector->is_wide](result.vector->words, bits, wp_source_of(chosen),
                                                wp_source_of(other), warps);
}

wp_value wp_choose(wp_values *values, wp_register_type type, const uint32_t *bits, wp_value chosen,
                   wp_value other, uint64_t warps) {
  if (type == WP_TYPE_MASK) return choose_masks(values, bits, chosen, other);
  uint64_t origin = 0;
  if (type == WP_TYPE_LONG && !wp_is_wide(other))
    origin = other.scalar + (uint64_t)wp_span_of(values, other.vector).low;
  bool is_wide =
      type == WP_TYPE_LONG && !(lies_near(values, chosen, origin) && lies_near(values, other, origin));
  wp_value result = {origin, wp_new_vector(values, is_wide, warps)};
  if (!is_wide) {
    select_into(values, result, bits, chosen, other, warps);
    return result;
  }
  chosen = wp_as_wide(values, chosen, warps);
  other = wp_as_wide(values, other, warps);
  select_into(values, result, bits, chosen, other, warps);
  wp_release(values, chosen);
  wp_release(values, other);
  return result;
}

static bool can_overwrite(const wp_values *values, wp_register_type type, wp_value place, wp_value incoming) {
  if (type == WP_TYPE_MASK || !place.vector || place.vector->references > 1) return false;
  if (type == WP_TYPE_WORD) return true;
  if (place.vector->is_wide) return !incoming.vector || incoming.vector->is_wide;
  return lies_near(values, incoming, place.scalar);
}

void wp_blend(wp_values *values, wp_register_type type, wp_value *place, const uint32_t *bits,
              wp_value incoming, uint64_t warps, uint64_t kept_warps) {
  wp_vector *vector = place->vector;
  if (vector == incoming.vector && place->scalar == incoming.scalar) return;
  if (!can_overwrite(values, type, *place, incoming)) {
    wp_assign(values, place, wp_choose(values, type, bits, incoming, *place, warps | kept_warps));
    return;
  }
  select_into(values, *place, bits, incoming, *place, warps);
  wp_drop_windows(values, vector);
  wp_renew(values, vector, warps | kept_warps);
}
