// What a register holds: a scalar, plus a shared vector unless every lane has the same.
//
// Adding a uniform value changes only the scalar, so a loop that steps through memory keeps its vectors, and
// with them all that has been found out about them. A long keeps 32-bit lanes for as long as they span
// little.
#pragma once

#include "emulator/device/simt/loops.h"
#include "emulator/device/simt/slab.h"

typedef struct wp_vector wp_vector;
struct wp_vector {
  int references;
  bool is_mask;
  bool is_wide;     // its lanes are longs; words are signed where they stand for longs
  uint64_t warps;   // whose lanes mean something
  uint64_t serial;  // changes whenever the lanes do
  // What has been found out about those lanes.
  struct {
    bool span, varying_bits;
    uint8_t layout_bytes;  // the size of the elements that `layout` is for, or 0
  } known;
  wp_word_span span;
  uint32_t varying_bits;
  wp_vector *windows;  // where the layout's lie, or NULL
  wp_layout_of_lanes layout;
  _Alignas(64) int32_t words[];  // of a mask, the bits of each warp
};

// A word's lane is the sum in 32 bits, a long's the sum in 64, and a mask's the exclusive or.
typedef struct {
  uint64_t scalar;
  wp_vector *vector;
} wp_value;

// The vectors of one batch.
typedef struct {
  const wp_value_loops *loops;
  wp_slab vectors, masks;
  uint64_t last_serial;
  int64_t wide_vectors;  // made so far, which tells a profile what it costs
  int keepsakes;         // vectors that are kept only to save work
} wp_values;

enum { WP_MAX_KEEPSAKES = 48 };

static inline size_t wp_vector_bytes(int lanes) {
  return sizeof(wp_vector) + (size_t)lanes * sizeof(uint64_t);
}
static inline size_t wp_mask_bytes(void) { return sizeof(wp_vector) + WP_MAX_WARPS * sizeof(uint32_t); }

// For lanes that have just changed.
static inline void wp_renew(wp_values *values, wp_vector *vector, uint64_t warps) {
  vector->warps = warps;
  vector->serial = ++values->last_serial;
  vector->windows = NULL;
  memset(&vector->known, 0, sizeof vector->known);
}

static inline wp_vector *wp_new_vector(wp_values *values, bool is_wide, uint64_t warps) {
  wp_vector *vector = wp_slab_take(&values->vectors);
  vector->references = 1;
  vector->is_mask = false;
  vector->is_wide = is_wide;
  values->wide_vectors += is_wide;
  wp_renew(values, vector, warps);
  return vector;
}

static inline wp_vector *wp_new_mask(wp_values *values) {
  wp_vector *mask = wp_slab_take(&values->masks);
  mask->references = 1;
  mask->is_mask = true;
  return mask;
}

static inline void wp_drop_windows(wp_values *values, wp_vector *vector) {
  if (!vector->windows) return;
  wp_slab_give(&values->vectors, vector->windows);
  vector->windows = NULL;
  values->keepsakes--;
}

static inline wp_value wp_retain(wp_value value) {
  if (value.vector) value.vector->references++;
  return value;
}

static inline void wp_release(wp_values *values, wp_value value) {
  wp_vector *vector = value.vector;
  if (!vector || --vector->references > 0) return;
  wp_drop_windows(values, vector);
  wp_slab_give(vector->is_mask ? &values->masks : &values->vectors, vector);
}

// Takes over the reference that `value` carries.
static inline void wp_assign(wp_values *values, wp_value *place, wp_value value) {
  wp_release(values, *place);
  *place = value;
}

static inline wp_value wp_uniform(uint64_t scalar) { return (wp_value){scalar, NULL}; }
static inline wp_value wp_varying(wp_vector *vector) { return (wp_value){0, vector}; }
static inline uint64_t wp_serial_of(wp_value value) { return value.vector ? value.vector->serial : 0; }
static inline bool wp_is_wide(wp_value value) { return value.vector && value.vector->is_wide; }

extern const uint32_t wp_zero_bits[WP_MAX_WARPS];

// Not for a long with 32-bit lanes.
static inline wp_lane_source wp_source_of(wp_value value) {
  return (wp_lane_source){value.vector ? value.vector->words : NULL, value.scalar};
}

// A mask's lanes are these bits, exclusive-or wp_flip_of.
static inline const uint32_t *wp_bits_of(wp_value mask) {
  return mask.vector ? (const uint32_t *)mask.vector->words : wp_zero_bits;
}

static inline uint32_t wp_flip_of(wp_value mask) { return -(uint32_t)mask.scalar; }

static inline uint64_t wp_lane_of(wp_value value, wp_register_type type, int lane) {
  const wp_vector *vector = value.vector;
  if (!vector) return value.scalar;
  if (type == WP_TYPE_MASK)
    return wp_has_bit(wp_bits_of(value)[lane / WP_WARP_LANES], lane % WP_WARP_LANES) ^ value.scalar;
  if (type == WP_TYPE_WORD) return (uint32_t)(value.scalar + (uint64_t)vector->words[lane]);
  return value.scalar +
         (vector->is_wide ? ((const uint64_t *)vector->words)[lane] : (uint64_t)vector->words[lane]);
}

// Of a vector of words, or of none.
static inline wp_word_span wp_span_of(const wp_values *values, wp_vector *vector) {
  if (!vector) return (wp_word_span){0, 0};
  if (!vector->known.span) vector->span = values->loops->measure(vector->words, vector->warps);
  vector->known.span = true;
  return vector->span;
}

static inline int64_t wp_width_of(wp_word_span span) { return (int64_t)span.high - span.low; }

static inline bool wp_fits_word(int64_t number) { return number == (int32_t)number; }

// Whether `scalar` plus each lane of a vector of words is a signed word. The first test spares measuring the
// lanes where none could be, and keeps the sums from overflowing.
static inline bool wp_sums_fit_words(const wp_values *values, int64_t scalar, wp_vector *vector) {
  if (!wp_fits_word(scalar / 4)) return false;
  const wp_word_span span = wp_span_of(values, vector);
  return scalar + span.low >= INT32_MIN && scalar + span.high <= INT32_MAX;
}

// Each of these gives a value with a reference of its own, and leaves those of its operands alone.

// The same long, wide or uniform.
wp_value wp_as_wide(wp_values *values, wp_value value, uint64_t warps);

// `of_each_warp` is changed.
wp_value wp_fill_warps(wp_values *values, wp_register_type type, uint64_t *of_each_warp, uint64_t warps);

// Lanes whose bit is set take `chosen`.
wp_value wp_choose(wp_values *values, wp_register_type type, const uint32_t *bits, wp_value chosen,
                   wp_value other, uint64_t warps);

// Replaces the lanes of `place` whose bit is set. Those lie in `warps`, and the lanes that stay in
// `kept_warps`.
void wp_blend(wp_values *values, wp_register_type type, wp_value *place, const uint32_t *bits,
              wp_value incoming, uint64_t warps, uint64_t kept_warps);
