// What the host computes for each vector instruction, on all of a register's lanes. There is one table for
// each host instruction set.
#pragma once

#include "emulator/api/isa.h"
#include "emulator/chips/chip.h"

typedef struct {
  _Alignas(64) char bytes[WP_REGISTER_BYTES];
} wp_vreg;

typedef enum {
  WP_V_ADD,
  WP_V_SUBTRACT,
  WP_V_MULTIPLY,
  WP_V_MULTIPLY_HIGH,  // this and the shift are unsigned
  WP_V_SHIFT_RIGHT,
  WP_V_DIVIDE,
  WP_V_MIN,
  WP_V_MAX,
  WP_V_MAX_KEEPING,
  WP_V_EQUAL,  // comparisons set every bit of a lane, or none
  WP_V_NOT_EQUAL,
  WP_V_GREATER,
  WP_V_OPERATIONS
} wp_voperation;

// The result may be an operand.
typedef void wp_binary_loop(wp_vreg *result, const wp_vreg *a, const wp_vreg *b);

// Converts as many values as a register holds of the wider type. The two may not overlap.
typedef void wp_cast_loop(wp_vreg *result, const void *values);

// For offsets and values of one width.
typedef struct {
  void (*gather)(wp_vreg *result, const char *values, const wp_vreg *offsets, int count);
  // Sets each of `count` lanes to its distance from the first, and the others to 0. Returns the largest
  // offset, read as unsigned.
  uint32_t (*survey)(wp_vreg *distances, const wp_vreg *offsets, int count);
} wp_gather_loops;

// A bit for each lane, lowest first.
typedef struct {
  uint64_t words[2];
} wp_lane_bits;

// For a repeat of an instruction that works on the UB, with lanes of one width.
typedef struct {
  wp_lane_bits (*pack)(const wp_vreg *flags);
  void (*select)(wp_vreg *result, const char *bits, const wp_vreg *chosen, const wp_vreg *other);
  int (*first_maximum)(const wp_vreg *floats, int count);                             // a NaN is the greatest
  void (*transpose)(char *ub, const int64_t *to_blocks, const int64_t *from_blocks);  // one square
} wp_repeat_loops;

// An entry is NULL where no kernel has a use for it.
typedef struct {
  wp_binary_loop *binary[WP_V_OPERATIONS][WP_DTYPE_COUNT];
  wp_binary_loop *and_bits, *or_bits;
  wp_cast_loop *cast[WP_DTYPE_COUNT][WP_DTYPE_COUNT];               // from, to
  wp_cast_loop *cast_keeping_nans[WP_DTYPE_COUNT][WP_DTYPE_COUNT];  // where that one would quieten them
  void (*ramp[WP_DTYPE_COUNT])(wp_vreg *result, int64_t first);
  void (*add_scalar[WP_DTYPE_COUNT])(wp_vreg *result, const wp_vreg *a, int64_t b);
  void (*fill)(wp_vreg *result, uint64_t bits);
  void (*load)(wp_vreg *result, const char *from);
  void (*select)(wp_vreg *result, const wp_vreg *flags, const wp_vreg *chosen, const wp_vreg *other);
  wp_gather_loops gather16, gather32;
  wp_repeat_loops repeat16, repeat32;
  bool (*holds)(const wp_vreg *halves, int count, uint16_t bits);  // in any of the first 16-bit lanes
} wp_vector_loops;

static inline const wp_repeat_loops *wp_repeat_loops_of(const wp_vector_loops *loops, wp_dtype type) {
  return wp_dtypes[type].bytes == 2 ? &loops->repeat16 : &loops->repeat32;
}

extern const wp_vector_loops wp_vector_loops_portable, wp_vector_loops_avx2, wp_vector_loops_avx512;

static inline const wp_vector_loops *wp_vector_loops_for(wp_isa isa) {
#ifdef __x86_64__
  if (isa == WP_ISA_AVX512) return &wp_vector_loops_avx512;
  if (isa == WP_ISA_AVX2) return &wp_vector_loops_avx2;
#endif
  (void)isa;
  return &wp_vector_loops_portable;
}
