// Runs of instructions that the 910B's kernels share.
#pragma once

#include "emulator/device/turns.h"
#include "emulator/ops/pool/a2/a2.h"

// Rows of elements in the UB. Each starts on a block.
typedef struct {
  const wp_ub_buffer *buffer;
  wp_dtype type;
  int64_t at, pitch;  // in elements
} wp_rows;

static inline int64_t wp_block_elements(wp_dtype type) { return WP_BLOCK_BYTES / wp_dtypes[type].bytes; }

// Copies the first `length` elements of `count` rows, or casts them if the types differ.
void wp_move_rows(wp_core *core, wp_rows to, wp_rows from, int64_t count, int64_t length);
void wp_fill_rows(wp_core *core, wp_rows to, int64_t bits, int64_t count, int64_t length);

// Of whole blocks. One side is a multiple of 16.
void wp_transpose_rows(wp_core *core, wp_rows to, wp_rows from, int64_t count, int64_t length);

// The best tap of each lane so far, or the next one to try.
typedef struct {
  wp_ub_operand values, indices;
} wp_best_taps;

// A later tap wins if it is greater than the best so far, or a NaN. `masks` are two arrays of bits.
void wp_take_tap(wp_repeats values, wp_repeats indices, const wp_best_taps *best, const wp_best_taps *tap,
                 const wp_ub_operand masks[2]);
