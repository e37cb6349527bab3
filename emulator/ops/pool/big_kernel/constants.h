// What both phases of the big kernel know.
#pragma once

#include "emulator/ops/pool/big_kernel/big_kernel.h"

typedef struct {
  wp_ub_buffer values, indices;
} wp_result_buffers;

typedef struct {
  wp_window_geometry geometry;
  int first_axis;  // that it has code for
  wp_big_kernel_shares shares;
  bool splits;            // windows among cores, which meet at a barrier
  wp_window_parts parts;  // multi_core's
  wp_dtype dtype;
  int64_t value_bytes, index_bytes;
  wp_dtype lane_type;  // that a piece's values are compared in
  bool loads_by_slice, has_two_accumulators;
  wp_ub_buffer input[2];
  wp_result_buffers results, gathered;  // the second takes a split window's parts
  wp_workspace_layout workspace;
} wp_big_kernel_constants;
_Static_assert(sizeof(wp_big_kernel_constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

static inline const wp_big_kernel_constants *wp_big_kernel_constants_of(const wp_program *program) {
  return (const wp_big_kernel_constants *)program->constants;
}

// A box of a window's taps. In its buffer, rows and slices lie their pitches apart.
typedef struct {
  int64_t origin[WP_AXES], extent[WP_AXES];
  int64_t row_pitch, slice_pitch;
  const wp_ub_buffer *buffer;
  int64_t slot;   // of its window's result
  bool is_first;  // of its window, so it has nothing to merge with
} wp_piece;

// The vector function that finds a loaded piece's winner, and merges it into the result. A piece without
// columns gives -inf and an index that loses every tie.
void wp_reduce_piece(wp_core *core, const wp_big_kernel_constants *self, const wp_piece *piece);

// Moves results between the start of those buffers and the outputs, or the workspace's slots.
void wp_move_results(wp_core *core, const wp_big_kernel_constants *self, const wp_result_buffers *buffers,
                     void (*move)(wp_core *core, const wp_dma *dma), bool in_workspace, wp_range results);

extern const wp_kernel wp_merge_parts_kernel;
