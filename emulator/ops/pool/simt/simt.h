// The SIMT strategies: one thread for each element of the result, reading and writing global memory directly.
// The max pool's kernel is max_pool3d.asc, and the others' include windows.asc.h.
#pragma once

#include "emulator/ops/pool/pool.h"
#include "emulator/ops/simt_call.h"

extern const wp_strategy wp_simt, wp_simt2d, wp_backward_simt, wp_backward_simt_2d;
extern const wp_kernel wp_simt_rounds;
extern const wp_kernel_build wp_max_pool3d_builds[], wp_max_pool_backward_builds[],
    wp_adaptive_max_pool_builds[];
extern const wp_kernel_build wp_avg_pool_builds[], wp_avg_pool_backward_builds[];

enum { WP_POOL_THREADS = 1024 };  // the most that windows.asc.h starts

typedef struct {
  int64_t threads, blocks;
  int64_t batch, channels;
  wp_window_geometry geometry;
  int64_t ceil_mode;
} wp_simt_tiling;

#define WP_SIMT_FIELDS                                                                                       \
  "threadNums", "blockNums", "nDim", "cDim", "dInDim", "hInDim", "wInDim", "dOutDim", "hOutDim", "wOutDim",  \
      "kSizeD", "kSizeH", "kSizeW", "stridesD", "stridesH", "stridesW", "padD", "padH", "padW", "dilationD", \
      "dilationH", "dilationW", "ceilMode"

// Rows of wp_placed_field. The first is for a member of the geometry.
#define WP_SIMT_HW(h, w, member) WP_HW_FIELDS(wp_simt_tiling, h, w, geometry.member)
#define WP_SIMT_JOB_2D                                                                     \
  WP_FIELD(wp_simt_tiling, "nDim", batch), WP_FIELD(wp_simt_tiling, "cDim", channels),     \
      WP_SIMT_HW("hInDim", "wInDim", input), WP_SIMT_HW("hOutDim", "wOutDim", output),     \
      WP_SIMT_HW("kSizeH", "kSizeW", kernel), WP_SIMT_HW("stridesH", "stridesW", stride),  \
      WP_SIMT_HW("padH", "padW", padding), WP_SIMT_HW("dilationH", "dilationW", dilation), \
      WP_FIELD(wp_simt_tiling, "ceilMode", ceil_mode)

// Sets the plan's tiling, and its block_dim to the override's or else to `blocks`.
void wp_simt_set_tiling(wp_plan *plan, int64_t threads, int64_t blocks);

// Checks the override's threads, and sets index_bits for a kernel whose arithmetic reaches `largest`.
bool wp_simt_choose_index_bits(wp_plan *plan, int64_t largest, wp_error *error);

// A bound on the numbers that windows.asc.h forms.
int64_t wp_windows_largest_number(const wp_pool *pool);

// Whether the vendor's key names 64-bit arithmetic. Its planners go by the result's size alone.
bool wp_simt_has_long_key(const wp_plan *plan);

// Notes where the vendor's kernel, with that many threads compiled in, is not the one that the plan asks for.
void wp_simt_note_kernel_changes(wp_plan *plan, int64_t vendors_threads);

// Adds the numbers of threads that are worth trying.
void wp_simt_describe_threads(const wp_plan *plan, wp_space *space);
