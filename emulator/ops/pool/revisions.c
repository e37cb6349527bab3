// A revision of the vendor's planner is an order of strategies, a set of thresholds, and a few traits of its
// kernels.
#include "emulator/ops/pool/a2/a2.h"
#include "emulator/ops/pool/backward/backward.h"
#include "emulator/ops/pool/big_kernel/big_kernel.h"
#include "emulator/ops/pool/gather/gather.h"
#include "emulator/ops/pool/ksize_one/ksize_one.h"
#include "emulator/ops/pool/nc_transpose/nc_transpose.h"
#include "emulator/ops/pool/nhwc/nhwc.h"
#include "emulator/ops/pool/simt/simt.h"

#define IS(value) \
  { true, value }

// big_kernel_min_buffer is left out, since it depends on the chip and not on the job's shape.
static const wp_rule_range rule_ranges[] = {
    {"transpose_max_taps", 4, 512, .from_zero = true},
    {"transpose_min_planes", 48, 49152},
    {"transpose_min_outputs", 1, 4096},
    {"gather_row_bytes", 8, 1024, .from_zero = true},
    {"gather_ub_divisor", 1, 256},
    {"gather_tile_target", 16, 4096, .from_zero = true},
    {"gather_shape_rules", 1, 1, .from_zero = true},
    {"big_kernel_row_bytes", 4, 1024},
    {"big_kernel_split", 1, 1, .from_zero = true},
    {"simt_wide_threads", 256, WP_MAX_THREADS, .changes_kernel = true},
    {"simt_wide_taps", 1, 1024},
    {0},
};

static const wp_planner first_3d = {
    .architecture = "3510",
    .revision = WP_REVISION_2026_02,
    .strategies = {&wp_gather, &wp_big_kernel, &wp_simt},
    .rules = {.gather_row_bytes = IS(128),
              .gather_ub_divisor = IS(16),
              .gather_tile_target = IS(64),
              .gather_shape_rules = IS(false),
              .big_kernel_row_bytes = IS(128),
              .big_kernel_min_buffer = IS(1024)},
    .rule_ranges = rule_ranges,
};

static const wp_pool_traits later_traits = {
    .lanes_by_value = true, .rounds_strides_up = true, .loads_by_slice = true};

static const wp_planner later_3d = {
    .architecture = "3510",
    .revision = WP_REVISION_2026_08,
    .strategies = {&wp_ksize_one, &wp_nc_transpose, &wp_gather, &wp_big_kernel, &wp_simt},
    .rules = {.transpose_max_taps = IS(128),
              .transpose_min_planes = IS(3072),
              .transpose_min_outputs = IS(32),
              .gather_row_bytes = IS(128),
              .gather_ub_divisor = IS(4),
              .gather_tile_target = IS(0),
              .gather_shape_rules = IS(true),
              .big_kernel_row_bytes = IS(64),
              .big_kernel_min_buffer = IS(1024),
              .big_kernel_split = IS(true),
              .simt_wide_threads = IS(512),
              .simt_wide_taps = IS(64)},
    .traits = &later_traits,
    .rule_ranges = rule_ranges,
};

// The 2-D operator's planner is the same in both.
static const wp_pool_traits flat_traits = {.is_flat = true};
#define MAX_POOL_2D                                                                     \
  .strategies = {&wp_gather2d, &wp_multi_core, &wp_big_kernel2d, &wp_nhwc, &wp_simt2d}, \
  .rules = {.gather_row_bytes = IS(128),                                                \
            .gather_ub_divisor = IS(32),                                                \
            .gather_tile_target = IS(0),                                                \
            .big_kernel_row_bytes = IS(129),                                            \
            .big_kernel_min_buffer = IS(1024)},                                         \
  .traits = &flat_traits, .rule_ranges = rule_ranges, .screen = wp_max_pool2d_screen,   \
  .follows_override = true
static const wp_planner first_2d = {"3510", WP_REVISION_2026_02, MAX_POOL_2D};
static const wp_planner later_2d = {"3510", WP_REVISION_2026_08, MAX_POOL_2D};

// On the 910B one operator serves two and three dimensions, and its revisions differ only in defects.
#define MAX_POOL_A2                                                             \
  .strategies = {&wp_no_expand, &wp_a2_big_kernel, &wp_no_split,   &wp_split_d, \
                 &wp_split_h,   &wp_split_w,       &wp_huge_kernel},            \
  .traits = &wp_a2_traits
static const wp_planner first_a2 = {"2201", WP_REVISION_2026_02, MAX_POOL_A2};
static const wp_planner later_a2 = {"2201", WP_REVISION_2026_08, MAX_POOL_A2};

// Only one revision of the backwards is known.
static const wp_planner backward_3d = {
    "3510", WP_REVISION_2026_08, {&wp_backward_scatter, &wp_backward_simt}};
static const wp_planner backward_2d = {"3510",
                                       WP_REVISION_2026_08,
                                       {&wp_backward_ksize_one, &wp_backward_simt_2d, &wp_backward_scatter_2d,
                                        &wp_backward_nhwc, &wp_backward_scalar}};

const wp_planner *const wp_max_pool_planners[] = {&first_3d, &later_3d, &first_a2, &later_a2, NULL};
const wp_planner *const wp_max_pool2d_planners[] = {&first_2d, &later_2d, &first_a2, &later_a2, NULL};
const wp_planner *const wp_equal_window_planners[] = {&first_3d, &later_3d, NULL};
const wp_planner *const wp_max_pool3d_backward_planners[] = {&backward_3d, NULL};
const wp_planner *const wp_max_pool2d_backward_planners[] = {&backward_2d, NULL};
