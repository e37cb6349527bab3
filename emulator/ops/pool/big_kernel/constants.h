// What both phases of the big kernel know.
#pragma once

#include "emulator/device/divider.h"
#include "emulator/ops/pool/big_kernel/big_kernel.h"

typedef struct {
  wp_window_geometry geometry;
  wp_big_kernel_shares shares;
  wp_dtype dtype;
  int64_t value_bytes, index_bytes;
  int64_t lanes;
  bool loads_by_slice;
  wp_divider by_output[WP_AXES];
  int64_t whole_columns;  // outputs of a row whose windows end inside the input
  wp_ub_buffer input[2], values, indices;
  wp_workspace_layout workspace;
} wp_big_kernel_constants;
_Static_assert(sizeof(wp_big_kernel_constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

static inline const wp_big_kernel_constants *wp_big_kernel_constants_of(const wp_program *program) {
  return (const wp_big_kernel_constants *)program->constants;
}

// Moves results between the start of the result buffers and the outputs, or the workspace's slots.
void wp_move_results(wp_core *core, const wp_big_kernel_constants *self,
                     void (*move)(wp_core *core, const wp_dma *dma), bool in_workspace, wp_range results);

extern const wp_kernel wp_merge_parts_kernel;
