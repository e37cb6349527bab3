// Lane primitives for *.vec.c files, which are compiled once per host instruction set.
//
// Each instruction set's header gives the same names:
//   WP_VECTOR_BYTES   width of a host vector
//   WP_SPAN           consecutive values that wp_pick2 can choose from in each of its sources
//   WP_FOR_HOST(name) a symbol that is unique to this build
//   wp_mask           one truth value per 32-bit lane
// Floating-point values are held as float32, which is exact, unless a vector holds 16-bit lanes.
#pragma once

#include <math.h>
#include <string.h>

#include "emulator/base/numbers.h"
#include "emulator/base/tensor.h"

// Forced inlining and unrolling make sanitizer builds many times slower to compile.
#ifdef WP_SANITIZED
#define WP_INLINE static inline
#define WP_UNROLL
#else
#define WP_INLINE static inline __attribute__((always_inline))
#define WP_UNROLL _Pragma("GCC unroll 16")
#endif

#if defined(WP_HOST_AVX512)
#define WP_VECTOR_BYTES 64
#elif defined(WP_HOST_AVX2)
#define WP_VECTOR_BYTES 32
#else
#define WP_VECTOR_BYTES 16
#endif

enum { WP_LANES = WP_VECTOR_BYTES / 4, WP_CACHE_LINE = 64 };
enum { WP_PREFETCH_BYTES = 4096 };  // hardware prefetchers stop at the end of a page

// Exactly host width: compilers split wider types into scalar code.
typedef float wp_floats __attribute__((vector_size(WP_VECTOR_BYTES)));
typedef int32_t wp_ints __attribute__((vector_size(WP_VECTOR_BYTES)));
typedef uint32_t wp_words __attribute__((vector_size(WP_VECTOR_BYTES)));
typedef uint64_t wp_pairs __attribute__((vector_size(WP_VECTOR_BYTES)));
typedef int16_t wp_shorts __attribute__((vector_size(WP_VECTOR_BYTES)));
typedef uint16_t wp_unsigned_shorts __attribute__((vector_size(WP_VECTOR_BYTES)));

WP_INLINE wp_words wp_load(const void *from) {
  wp_words words;
  memcpy(&words, from, sizeof words);
  return words;
}

WP_INLINE void wp_store(void *to, wp_words words) { memcpy(to, &words, sizeof words); }
WP_INLINE wp_words wp_splat(uint32_t word) { return (wp_words){0} + word; }
WP_INLINE wp_floats wp_lowest(void) { return (wp_floats)wp_splat(0xff800000); }
WP_INLINE int wp_value_bytes(wp_dtype dtype) { return dtype == WP_FLOAT32 ? 4 : 2; }

WP_INLINE wp_words wp_lane_numbers(void) {
  static const uint32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return wp_load(numbers);
}

#if defined(WP_HOST_AVX512)
#include "emulator/host/avx512.h"
#elif defined(WP_HOST_AVX2)
#include "emulator/host/avx2.h"
#else
#include "emulator/host/portable.h"
#endif

WP_INLINE wp_floats wp_select_values(wp_mask mask, wp_floats chosen, wp_floats other) {
  return (wp_floats)wp_select(mask, (wp_words)chosen, (wp_words)other);
}

#if defined(WP_HOST_AVX512) || defined(WP_HOST_AVX2)
// In assembly, so that the compiler cannot swap the operands, and of two NaNs `a` is kept.
WP_INLINE wp_floats wp_add_floats(wp_floats a, wp_floats b) {
  wp_floats sum;
  __asm__("vaddps %2, %1, %0" : "=v"(sum) : "v"(a), "v"(b));
  return sum;
}
#endif

enum { WP_GATHERED_WORDS = 8 };

// Copies that many words from byte offsets. Blending broadcasts is faster than the host's own gather.
WP_INLINE void wp_gather_words(uint32_t *to, const char *base, const int32_t *offsets) {
#if defined(WP_HOST_AVX512) || defined(WP_HOST_AVX2)
  __m256i words[WP_GATHERED_WORDS];
  WP_UNROLL for (int i = 0; i < WP_GATHERED_WORDS; i++) {
    words[i] = _mm256_broadcastd_epi32(_mm_loadu_si32(base + offsets[i]));
  }
  WP_UNROLL for (int i = 0; i < WP_GATHERED_WORDS; i += 2) {
    words[i] = _mm256_blend_epi32(words[i], words[i + 1], 0xaa);
  }
  const __m256i lower = _mm256_blend_epi32(words[0], words[2], 0xcc);
  const __m256i upper = _mm256_blend_epi32(words[4], words[6], 0xcc);
  _mm256_storeu_si256((__m256i *)to, _mm256_blend_epi32(lower, upper, 0xf0));
#else
  WP_UNROLL for (int i = 0; i < WP_GATHERED_WORDS; i++) { memcpy(to + i, base + offsets[i], sizeof *to); }
#endif
}

// Holds a vector in a register. Compilers would rather load it again for each use, even across cache lines.
WP_INLINE wp_floats wp_pin(wp_floats values) {
#ifdef __x86_64__
  __asm__("" : "+v"(values));
#endif
  return values;
}

WP_INLINE wp_mask wp_first_lanes(int count) {
  return wp_less((wp_ints)wp_lane_numbers(), (wp_ints)wp_splat((uint32_t)count));
}
