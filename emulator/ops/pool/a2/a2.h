// Max pooling on the 910B (Atlas A2): its seven strategies, and the tilings that their kernels read.
//
// The chip's indices are int32, and every buffer is planned for those. Where the job's are int64, they are
// widened afterwards.
#pragma once

#include "emulator/device/ub_vector/instructions.h"
#include "emulator/ops/pool/big_kernel/big_kernel.h"
#include "emulator/ops/pool/tiles.h"

extern const wp_strategy wp_no_expand, wp_a2_big_kernel, wp_no_split, wp_split_d, wp_split_h, wp_split_w,
    wp_huge_kernel;
extern const wp_kernel wp_no_expand_kernel, wp_a2_big_kernel_kernel, wp_split_kernel, wp_huge_kernel_kernel;
extern const wp_pool_traits wp_a2_traits;

enum {
  WP_A2_SELECT_BYTES = 8192,   // of the UB, that the select instruction keeps for itself
  WP_A2_PIECE_VALUES = 10240,  // that big_kernel loads at once
  WP_A2_SCRATCH_BYTES = 5632,  // that it needs beside them
  WP_A2_SHARE_ENTRIES = 50,
  WP_A2_WORD_BYTES = 4,
};

// The chip has no bfloat16 arithmetic, so that type is widened.
static inline wp_dtype wp_a2_compute_type(wp_dtype type) { return type == WP_BFLOAT16 ? WP_FLOAT32 : type; }

static inline int64_t wp_a2_compute_bytes(const wp_pool *pool) {
  return wp_dtypes[wp_a2_compute_type(pool->dtype)].bytes;
}

static inline int64_t wp_a2_usable_bytes(const wp_plan *plan) {
  return plan->device.ub_bytes - WP_A2_SELECT_BYTES;
}

// For each value of big_kernel's piece: itself, its cast to float32, and a float32 of the ramp.
static inline int64_t wp_a2_bytes_per_value(const wp_pool *pool) {
  return pool->value_bytes + 2 * (int64_t)sizeof(float);
}

// The inputs, padding included, under that many neighbouring windows.
static inline int64_t wp_a2_span(const wp_window_geometry *geometry, int axis, int64_t outputs) {
  return wp_span(outputs, geometry->stride[axis], wp_window_reach(geometry, axis));
}

// no_expand_indices. The kernel has two of each buffer.
typedef struct {
  wp_tile_grid grid;
  int64_t tiles;
  int64_t input_bytes, value_bytes, index_bytes, template_bytes, mask_bytes;
  int64_t pad_back[WP_AXES];  // unsigned, and never read by the kernel
  int64_t planes;
} wp_no_expand_tiling;

// Where each core would start, if tiles rather than planes were shared. No kernel reads it.
typedef struct {
  int64_t tiles_per_core, cores_with_one_more;
  int64_t first_input[WP_AXES][WP_A2_SHARE_ENTRIES], first_output[WP_AXES][WP_A2_SHARE_ENTRIES];
  int64_t planes[WP_A2_SHARE_ENTRIES], first_plane[WP_A2_SHARE_ENTRIES];
} wp_share_table;

typedef struct {
  int64_t box[WP_AXES];                             // the inputs under a tile, or under a piece of a window
  int64_t scratch_words, input_words, value_words;  // sizeUb1, sizeUb2 and sizeValues
} wp_split_sizes;

enum { WP_UNCUT = -1 };  // for the cut axis of no_split

// What the vendor's planner gives a kernel, and what follows from that. It fits in a program's constants.
typedef struct {
  wp_tile_grid grid;  // its tiles have `lanes` planes; its shares are unused, and it knows no dilation
  wp_window_geometry geometry;
  int cut_axis;             // a tile has one output on the axes before it, and all of them after it
  int64_t lanes;            // the planes in a group, which share a block
  int64_t stored;           // the box's positions as they lie in the UB
  int64_t piece[WP_AXES];   // the taps that the box holds of a window: all of them, but for huge_kernel
  int64_t beyond[WP_AXES];  // how far the last window reaches past the input
  int64_t lowest;           // the bits of a float32 -inf
  int64_t planes_per_core, planes_left;
  wp_split_sizes sizes;
} wp_split_layout;

// The four split strategies, and huge_kernel, whose tiles are one output.
typedef struct {
  wp_split_layout layout;
  wp_share_table table;
} wp_split_tiling;
