// Lane primitives on AVX-512 (F, BW, DQ, VL). Include lanes.h instead; portable.h documents each one.
#pragma once

#include <immintrin.h>

#define WP_FOR_HOST(name) name##_avx512
enum { WP_SPAN = 16 };
enum { WP_PICK_BYTES = 64, WP_PICKS_WIDE_AT_ONCE = 1 };
typedef __mmask16 wp_mask;
typedef __m256i wp_halves;
typedef wp_words wp_picks;

static const __mmask32 UPPER_HALVES = 0xaaaaaaaa;

WP_INLINE wp_mask wp_greater(wp_floats a, wp_floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ); }
WP_INLINE wp_mask wp_equal(wp_floats a, wp_floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
WP_INLINE wp_mask wp_either_nan(wp_floats a, wp_floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q); }
WP_INLINE wp_mask wp_less(wp_ints a, wp_ints b) { return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b); }
WP_INLINE wp_mask wp_at_least(wp_words a, wp_words b) {
  return _mm512_cmpge_epu32_mask((__m512i)a, (__m512i)b);
}
WP_INLINE wp_mask wp_or(wp_mask a, wp_mask b) { return _kor_mask16(a, b); }
WP_INLINE uint32_t wp_mask_bits(wp_mask mask) { return mask; }
WP_INLINE uint32_t wp_sign_bits(wp_ints truths) { return _mm512_movepi32_mask((__m512i)truths); }
WP_INLINE wp_floats wp_larger(wp_floats a, wp_floats b) { return _mm512_max_ps(a, b); }
WP_INLINE float wp_largest(wp_floats values) { return _mm512_reduce_max_ps(values); }
WP_INLINE int32_t wp_least(wp_ints numbers) { return _mm512_reduce_min_epi32((__m512i)numbers); }

WP_INLINE wp_words wp_select(wp_mask mask, wp_words chosen, wp_words other) {
  return (wp_words)_mm512_mask_mov_epi32((__m512i)other, mask, (__m512i)chosen);
}

WP_INLINE wp_mask wp_number_not_above(wp_floats a, wp_floats b) {
  return _mm512_mask_cmp_ps_mask(_mm512_cmp_ps_mask(a, a, _CMP_ORD_Q), a, b, _CMP_NGT_UQ);
}

WP_INLINE wp_shorts wp_smaller_shorts(wp_shorts a, wp_shorts b) {
  return (wp_shorts)_mm512_min_epi16((__m512i)a, (__m512i)b);
}

WP_INLINE wp_shorts wp_raise_where_equal(wp_shorts numbers, wp_shorts a, wp_shorts b) {
  return (wp_shorts)_mm512_mask_add_epi16((__m512i)numbers, _mm512_cmpeq_epi16_mask((__m512i)a, (__m512i)b),
                                          (__m512i)numbers, _mm512_set1_epi16(1));
}

WP_INLINE wp_words wp_select_where_greater(wp_shorts a, wp_shorts b, wp_words chosen, wp_words other) {
  return (wp_words)_mm512_mask_mov_epi16((__m512i)other, _mm512_cmpgt_epi16_mask((__m512i)a, (__m512i)b),
                                         (__m512i)chosen);
}

WP_INLINE wp_floats wp_load_values(wp_dtype dtype, const void *from) {
  if (dtype == WP_FLOAT32) return _mm512_loadu_ps(from);
  __m256i halves = _mm256_loadu_si256(from);
  if (dtype == WP_FLOAT16) return _mm512_cvtph_ps(halves);
  return (wp_floats)_mm512_maskz_permutexvar_epi16(UPPER_HALVES, (__m512i)(wp_lane_numbers() << 16),
                                                   _mm512_castsi256_si512(halves));
}

WP_INLINE wp_floats wp_pick2(wp_dtype dtype, const void *first, const void *second, wp_ints picks) {
  if (dtype == WP_FLOAT32)
    return _mm512_permutex2var_ps(_mm512_loadu_ps(first), (__m512i)picks, _mm512_loadu_ps(second));
  // Picking first leaves one vector to widen, not two.
  __m256i a = _mm256_loadu_si256(first);
  __m256i b = _mm256_loadu_si256(second);
  wp_ints upper = ((picks & 15) | (picks & 16) << 1) << 16;
  return (wp_floats)_mm512_maskz_permutex2var_epi16(UPPER_HALVES, _mm512_castsi256_si512(a), (__m512i)upper,
                                                    _mm512_castsi256_si512(b));
}

WP_INLINE wp_picks wp_prepare_picks(int bytes, wp_words numbers) {
  (void)bytes;
  return numbers;
}

WP_INLINE wp_words wp_pick(int bytes, bool wide, const char *from, wp_picks picks) {
  const __m512i numbers = (__m512i)picks;
  const __m512i low = _mm512_loadu_si512(from);
  if (!wide)
    return (wp_words)(bytes == 4 ? _mm512_permutexvar_epi32(numbers, low)
                                 : _mm512_permutexvar_epi16(numbers, low));
  const __m512i high = _mm512_loadu_si512(from + 64);
  return (wp_words)(bytes == 4 ? _mm512_permutex2var_epi32(low, numbers, high)
                               : _mm512_permutex2var_epi16(low, numbers, high));
}

WP_INLINE wp_floats wp_load_every_second(wp_dtype dtype, const void *from) {
  if (dtype == WP_FLOAT16) return _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)wp_load(from)));
  return wp_pick2(dtype, from, (const char *)from + WP_VECTOR_BYTES, (wp_ints)wp_lane_numbers() * 2);
}

WP_INLINE void wp_transpose(wp_words rows[WP_LANES]) {
  __m512i pairs[WP_LANES];
  __m512i fours[WP_LANES];
  WP_UNROLL for (int i = 0; i < WP_LANES; i += 2) {
    pairs[i] = _mm512_unpacklo_epi32((__m512i)rows[i], (__m512i)rows[i + 1]);
    pairs[i + 1] = _mm512_unpackhi_epi32((__m512i)rows[i], (__m512i)rows[i + 1]);
  }
  WP_UNROLL for (int i = 0; i < WP_LANES; i += 2) {
    const int first = i / 4 * 4 + i / 2 % 2;
    fours[i] = _mm512_unpacklo_epi64(pairs[first], pairs[first + 2]);
    fours[i + 1] = _mm512_unpackhi_epi64(pairs[first], pairs[first + 2]);
  }
  WP_UNROLL for (int i = 0; i < 4; i++) {
    const __m512i evens[2] = {_mm512_shuffle_i32x4(fours[i], fours[i + 4], 0x88),
                              _mm512_shuffle_i32x4(fours[i + 8], fours[i + 12], 0x88)};
    const __m512i odds[2] = {_mm512_shuffle_i32x4(fours[i], fours[i + 4], 0xdd),
                             _mm512_shuffle_i32x4(fours[i + 8], fours[i + 12], 0xdd)};
    rows[i] = (wp_words)_mm512_shuffle_i32x4(evens[0], evens[1], 0x88);
    rows[i + 4] = (wp_words)_mm512_shuffle_i32x4(odds[0], odds[1], 0x88);
    rows[i + 8] = (wp_words)_mm512_shuffle_i32x4(evens[0], evens[1], 0xdd);
    rows[i + 12] = (wp_words)_mm512_shuffle_i32x4(odds[0], odds[1], 0xdd);
  }
}

WP_INLINE wp_words wp_multiply_high(wp_words a, uint32_t b) {
  __m512i factor = _mm512_set1_epi32((int)b);
  __m512i even = _mm512_mul_epu32((__m512i)a, factor);
  __m512i odd = _mm512_mul_epu32(_mm512_srli_epi64((__m512i)a, 32), factor);
  return (wp_words)_mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB);
}

WP_INLINE wp_halves wp_to_float16(wp_floats values) {
  return _mm512_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

WP_INLINE wp_halves wp_upper_halves(wp_words words) { return _mm512_cvtepi32_epi16((__m512i)(words >> 16)); }

WP_INLINE wp_words wp_widen_lower(wp_words words) {
  return (wp_words)_mm512_cvtepu32_epi64(_mm512_castsi512_si256((__m512i)words));
}

WP_INLINE void wp_store_halves(void *to, wp_halves halves, int count) {
  if (count >= WP_LANES) {
    _mm256_storeu_si256(to, halves);
  } else {
    _mm256_mask_storeu_epi16(to, (wp_mask)((1U << count) - 1), halves);
  }
}

WP_INLINE void wp_stream(void *to, wp_words words) { _mm512_stream_si512(to, (__m512i)words); }

WP_INLINE void wp_store_bytes(void *to, wp_words words, int bytes) {
  _mm512_mask_storeu_epi8(to, _bzhi_u64(UINT64_MAX, (unsigned)bytes), (__m512i)words);
}

WP_INLINE wp_words wp_join_halves(wp_halves lower, wp_halves upper) {
  return (wp_words)_mm512_inserti64x4(_mm512_castsi256_si512(lower), upper, 1);
}

WP_INLINE wp_halves wp_divide_half(wp_halves a, wp_halves b) {
  return _mm512_cvttpd_epi32(_mm512_cvtepi32_pd(a) / _mm512_cvtepi32_pd(b));
}

WP_INLINE wp_ints wp_divide_ints(wp_ints a, wp_ints b) {
  return (wp_ints)wp_join_halves(
      wp_divide_half(_mm512_castsi512_si256((__m512i)a), _mm512_castsi512_si256((__m512i)b)),
      wp_divide_half(_mm512_extracti64x4_epi64((__m512i)a, 1), _mm512_extracti64x4_epi64((__m512i)b, 1)));
}

WP_INLINE wp_words wp_select_where_true(int bytes, const void *conditions, wp_words chosen, wp_words other) {
  __m512i a = (__m512i)chosen;
  __m512i b = (__m512i)other;
  if (bytes == 1)
    return (wp_words)_mm512_mask_mov_epi8(
        b, _mm512_cmpneq_epi8_mask(_mm512_loadu_si512(conditions), _mm512_setzero_si512()), a);
  if (bytes == 2)
    return (wp_words)_mm512_mask_mov_epi16(
        b, _mm256_cmpneq_epi8_mask(_mm256_loadu_si256(conditions), _mm256_setzero_si256()), a);
  __mmask16 holds = _mm_cmpneq_epi8_mask(_mm_loadu_si128(conditions), _mm_setzero_si128());
  return (wp_words)(bytes == 4 ? _mm512_mask_mov_epi32(b, holds, a)
                               : _mm512_mask_mov_epi64(b, (__mmask8)holds, a));
}

WP_INLINE wp_floats wp_rough_reciprocal(wp_floats values) { return _mm512_rcp14_ps(values); }
