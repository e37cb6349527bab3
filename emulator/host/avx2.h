// Lane primitives on AVX2 with F16C. Include lanes.h instead; portable.h documents each one.
#pragma once

#include <immintrin.h>

#define WP_FOR_HOST(name) name##_avx2
enum { WP_SPAN = 8 };
enum { WP_PICK_BYTES = 32, WP_PICKS_WIDE_AT_ONCE = 0 };
typedef __m128i wp_halves;
typedef struct {
  __m256i controls[4];
} wp_picks;

#include "emulator/host/vector_masks.h"

WP_INLINE wp_mask wp_either_nan(wp_floats a, wp_floats b) {
  return (wp_mask)_mm256_cmp_ps(a, b, _CMP_UNORD_Q);
}
WP_INLINE uint32_t wp_mask_bits(wp_mask mask) { return (uint32_t)_mm256_movemask_ps((__m256)mask); }
WP_INLINE uint32_t wp_sign_bits(wp_ints truths) { return wp_mask_bits(truths); }
WP_INLINE wp_floats wp_larger(wp_floats a, wp_floats b) { return _mm256_max_ps(a, b); }

WP_INLINE wp_words wp_select(wp_mask mask, wp_words chosen, wp_words other) {
  return (wp_words)_mm256_blendv_ps((__m256)other, (__m256)chosen, (__m256)mask);
}

WP_INLINE wp_shorts wp_smaller_shorts(wp_shorts a, wp_shorts b) {
  return (wp_shorts)_mm256_min_epi16((__m256i)a, (__m256i)b);
}

WP_INLINE wp_words wp_select_where_greater(wp_shorts a, wp_shorts b, wp_words chosen, wp_words other) {
  return (wp_words)_mm256_blendv_epi8((__m256i)other, (__m256i)chosen, (__m256i)(a > b));
}

WP_INLINE float wp_largest(wp_floats values) {
  __m128 four = _mm_max_ps(_mm256_castps256_ps128(values), _mm256_extractf128_ps(values, 1));
  __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
  return _mm_max_ps(two, _mm_movehdup_ps(two))[0];
}

WP_INLINE int32_t wp_least(wp_ints numbers) {
  __m256i eight = (__m256i)numbers;
  __m128i four = _mm_min_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
  __m128i two = _mm_min_epi32(four, _mm_unpackhi_epi64(four, four));
  return _mm_cvtsi128_si32(_mm_min_epi32(two, _mm_srli_epi64(two, 32)));
}

WP_INLINE wp_floats wp_load_values(wp_dtype dtype, const void *from) {
  if (dtype == WP_FLOAT32) return _mm256_loadu_ps(from);
  __m128i halves = _mm_loadu_si128(from);
  if (dtype == WP_FLOAT16) return _mm256_cvtph_ps(halves);
  return (wp_floats)_mm256_slli_epi32(_mm256_cvtepu16_epi32(halves), 16);
}

WP_INLINE wp_floats wp_pick2(wp_dtype dtype, const void *first, const void *second, wp_ints picks) {
  return _mm256_blendv_ps(_mm256_permutevar8x32_ps(wp_load_values(dtype, first), (__m256i)picks),
                          _mm256_permutevar8x32_ps(wp_load_values(dtype, second), (__m256i)picks),
                          (__m256)((wp_words)picks << 28));
}

WP_INLINE wp_floats wp_load_every_second(wp_dtype dtype, const void *from) {
  if (dtype == WP_FLOAT16) {
    __m256i evens = _mm256_shuffle_epi8((__m256i)wp_load(from), _mm256_set1_epi64x(0x0d0c090805040100));
    return _mm256_cvtph_ps(_mm256_castsi256_si128(_mm256_permute4x64_epi64(evens, 0x08)));
  }
  __m256 evens =
      _mm256_shuffle_ps(_mm256_loadu_ps(from), _mm256_loadu_ps((const float *)from + WP_LANES), 0x88);
  return (wp_floats)_mm256_permute4x64_pd((__m256d)evens, 0xd8);
}

WP_INLINE void wp_transpose(wp_words rows[WP_LANES]) {
  __m256i pairs[WP_LANES];
  WP_UNROLL for (int i = 0; i < WP_LANES; i += 2) {
    pairs[i] = _mm256_unpacklo_epi32((__m256i)rows[i], (__m256i)rows[i + 1]);
    pairs[i + 1] = _mm256_unpackhi_epi32((__m256i)rows[i], (__m256i)rows[i + 1]);
  }
  WP_UNROLL for (int i = 0; i < 4; i++) {
    __m256i fours[2];
    WP_UNROLL for (int half = 0; half < 2; half++) {
      const __m256i *own = pairs + 4 * half + i / 2;
      fours[half] = i % 2 ? _mm256_unpackhi_epi64(own[0], own[2]) : _mm256_unpacklo_epi64(own[0], own[2]);
    }
    rows[i] = (wp_words)_mm256_permute2x128_si256(fours[0], fours[1], 0x20);
    rows[i + 4] = (wp_words)_mm256_permute2x128_si256(fours[0], fours[1], 0x31);
  }
}

WP_INLINE wp_words wp_multiply_high(wp_words a, uint32_t b) {
  __m256i factor = _mm256_set1_epi32((int)b);
  __m256i even = _mm256_mul_epu32((__m256i)a, factor);
  __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64((__m256i)a, 32), factor);
  return (wp_words)_mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xaa);
}

WP_INLINE wp_halves wp_to_float16(wp_floats values) {
  return _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

WP_INLINE wp_halves wp_upper_halves(wp_words words) {
  __m256i halves = (__m256i)(words >> 16);
  return _mm_packus_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
}

// 16-bit values are picked by their bytes, from each 16 bytes in turn; a control byte of 0x80 gives a zero.
WP_INLINE wp_picks wp_prepare_picks(int bytes, wp_words numbers) {
  if (bytes == 4) return (wp_picks){{(__m256i)numbers, (__m256i)(numbers << 28)}};
  const wp_shorts shorts = (wp_shorts)numbers;
  wp_picks picks;
  for (int16_t part = 0; part < 4; part++)
    picks.controls[part] = (__m256i)(((shorts & 7) * 0x0202 + 0x0100) | (shorts >> 3 != part));
  return picks;
}

WP_INLINE wp_words wp_pick(int bytes, bool wide, const char *from, wp_picks picks) {
  if (bytes == 4) {
    const __m256 low = _mm256_permutevar8x32_ps((__m256)wp_load(from), picks.controls[0]);
    if (!wide) return (wp_words)low;
    const __m256 high = _mm256_permutevar8x32_ps((__m256)wp_load(from + 32), picks.controls[0]);
    return (wp_words)_mm256_blendv_ps(low, high, (__m256)picks.controls[1]);
  }
  __m256i picked = {0};
  const int parts = wide ? 4 : 2;
  WP_UNROLL for (int part = 0; part < parts; part++) {
    const __m256i both = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)from + part));
    picked |= _mm256_shuffle_epi8(both, picks.controls[part]);
  }
  return (wp_words)picked;
}

WP_INLINE wp_words wp_widen_lower(wp_words words) {
  return (wp_words)_mm256_cvtepu32_epi64(_mm256_castsi256_si128((__m256i)words));
}

WP_INLINE void wp_stream(void *to, wp_words words) { _mm256_stream_si256(to, (__m256i)words); }

WP_INLINE wp_words wp_join_halves(wp_halves lower, wp_halves upper) {
  return (wp_words)_mm256_set_m128i(upper, lower);
}

WP_INLINE wp_halves wp_divide_half(wp_halves a, wp_halves b) {
  return _mm256_cvttpd_epi32(_mm256_cvtepi32_pd(a) / _mm256_cvtepi32_pd(b));
}

WP_INLINE wp_ints wp_divide_ints(wp_ints a, wp_ints b) {
  return (wp_ints)wp_join_halves(
      wp_divide_half(_mm256_castsi256_si128((__m256i)a), _mm256_castsi256_si128((__m256i)b)),
      wp_divide_half(_mm256_extracti128_si256((__m256i)a, 1), _mm256_extracti128_si256((__m256i)b, 1)));
}

WP_INLINE wp_words wp_select_where_true(int bytes, const void *conditions, wp_words chosen, wp_words other) {
  __m128i zeros = _mm_cmpeq_epi8(_mm_loadu_si128(conditions), _mm_setzero_si128());
  __m256i mask;
  switch (bytes) {
    case 1: mask = _mm256_cmpeq_epi8(_mm256_loadu_si256(conditions), _mm256_setzero_si256()); break;
    case 2: mask = _mm256_cvtepi8_epi16(zeros); break;
    case 4: mask = _mm256_cvtepi8_epi32(zeros); break;
    default: mask = _mm256_cvtepi8_epi64(zeros);
  }
  return (wp_words)_mm256_blendv_epi8((__m256i)chosen, (__m256i)other, mask);
}

WP_INLINE wp_floats wp_rough_reciprocal(wp_floats values) { return _mm256_rcp_ps(values); }
