// Moves boxes of a tensor with the 910B's DMA, which has one loop.
#pragma once

#include "emulator/ops/pool/a2/kernels/sequences.h"

typedef enum { WP_BY_PLANE, WP_BY_SLICE, WP_BY_ROW, WP_TRANSFER_LOOPS } wp_transfer_loop;

// Runs of `length` neighbouring elements. All is in elements.
typedef struct {
  int slot;
  int64_t at, length;
  wp_dma_loop loops[WP_TRANSFER_LOOPS];
  wp_transfer_loop along;  // the loop that a DMA takes
} wp_transfer;

// The earliest of those with the most turns.
wp_transfer_loop wp_longest_loop(const wp_transfer *box);

// Fills each run with -inf to the ends of its blocks, so `to` may start inside one.
void wp_transfer_in(wp_core *core, const wp_transfer *box, wp_rows to);

// Results of another type than the tensor's are cast, and go through `staging` some planes at a time.
void wp_transfer_out(wp_core *core, const wp_transfer *box, wp_dtype type, wp_rows from,
                     const wp_ub_buffer *staging);
