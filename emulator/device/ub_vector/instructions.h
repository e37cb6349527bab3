// The vector instructions of a chip without vector registers. Each function executes one instruction, which
// reads and writes the UB in repeats of 8 blocks, checks its operands and its active lanes, and counts
// itself.
#pragma once

#include "emulator/api/operands.h"
#include "emulator/device/vector/mask.h"

enum { WP_TRANSPOSED_ROWS = 16 };

// What an instruction covers: the first `lanes` of each repeat, but `last_lanes` of the last.
typedef struct {
  wp_core *core;
  wp_dtype type;
  wp_mask_form form;
  int64_t repeats, lanes, last_lanes;
} wp_repeats;

static inline wp_repeats wp_repeated(wp_core *core, wp_dtype type, int64_t repeats, int64_t lanes) {
  return (wp_repeats){core, type, WP_SCALAR_MASK, repeats, lanes, lanes};
}

// Counter mode: as many repeats as `count` elements take.
static inline wp_repeats wp_counted(wp_core *core, wp_dtype type, int64_t count) {
  const int64_t lanes = wp_vlanes(type);
  const int64_t repeats = wp_ceil_div(count, lanes);
  return (wp_repeats){core, type, WP_COUNTER_MODE, repeats, lanes, count - (repeats - 1) * lanes};
}

typedef struct {
  const wp_ub_buffer *buffer;           // NULL for a scalar
  int64_t at;                           // bytes into the buffer, or the scalar's bits
  int64_t block_stride, repeat_stride;  // in blocks; 0 broadcasts
} wp_ub_operand;

static inline wp_ub_operand wp_strided(const wp_ub_buffer *buffer, int64_t at, int64_t repeat_stride) {
  return (wp_ub_operand){buffer, at, 1, repeat_stride};
}

static inline wp_ub_operand wp_dense(const wp_ub_buffer *buffer, int64_t at) {
  return wp_strided(buffer, at, WP_REPEAT_BLOCKS);
}

static inline wp_ub_operand wp_scalar(int64_t bits) { return (wp_ub_operand){.at = bits}; }

// With a scalar source, a fill.
void wp_ub_copy(wp_repeats work, wp_ub_operand dst, wp_ub_operand src);

// The work's type is the wider of the two, and the narrower operand has half as many blocks in a repeat. A
// NaN keeps its bits.
void wp_ub_cast(wp_repeats work, wp_dtype to, wp_ub_operand dst, wp_dtype from, wp_ub_operand src);

// A sum, a difference, a product, a shift, a minimum or a maximum.
void wp_ub_binary(wp_repeats work, wp_ub_operand dst, wp_ub_operand src0, wp_voperation operation,
                  wp_ub_operand src1);

void wp_ub_and(wp_repeats work, wp_ub_operand dst, wp_ub_operand src0, wp_ub_operand src1);
void wp_ub_or(wp_repeats work, wp_ub_operand dst, wp_ub_operand src0, wp_ub_operand src1);
void wp_ub_not(wp_repeats work, wp_ub_operand dst, wp_ub_operand src);

// Writes a bit for each lane of each repeat, end to end, and 0 for the inactive ones.
void wp_ub_compare(wp_repeats work, wp_ub_operand bits, wp_ub_operand src0, wp_voperation comparison,
                   wp_ub_operand src1);

// Reads such bits. A 1 takes `chosen`.
void wp_ub_select(wp_repeats work, wp_ub_operand dst, wp_ub_operand bits, wp_ub_operand chosen,
                  wp_ub_operand other);

// Of float32 or float16. Each repeat gives two elements, end to end: its maximum, which is a NaN if any lane
// is, in `maxima`, and the first lane that has it in `lanes`.
void wp_ub_reduce_max(wp_repeats work, wp_ub_operand maxima, wp_ub_operand lanes, wp_ub_operand src);

// The 16 blocks of a transposition's repeat: two runs of 8, `half_stride` blocks apart.
typedef struct {
  wp_ub_operand first;
  int64_t half_stride;
} wp_block_list;

// Each repeat transposes 16 x 16 elements of 2 bytes, or twice 8 x 8 of 4. It may move elements that were
// never written, and they stay so.
void wp_ub_transpose(wp_core *core, wp_dtype type, int64_t repeats, wp_block_list dst, wp_block_list src);
