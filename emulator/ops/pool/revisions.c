// A revision of the vendor's planner is an order of strategies, a set of thresholds, and a few traits of its
// kernels.
#include "emulator/ops/catalog.h"
#include "emulator/ops/pool/a2/a2.h"
#include "emulator/ops/pool/big_kernel/big_kernel.h"
#include "emulator/ops/pool/gather/gather.h"
#include "emulator/ops/pool/ksize_one/ksize_one.h"
#include "emulator/ops/pool/nc_transpose/nc_transpose.h"
#include "emulator/ops/pool/nhwc/nhwc.h"
#include "emulator/ops/pool/simt/simt.h"

#define IS(value) \
  { true, value }

static const wp_pool_traits first_traits = {0};
static const wp_pool_traits later_traits = {
    .lanes_by_value = true, .rounds_strides_up = true, .loads_by_slice = true};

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

#define MAX_POOL_3D_PLANNERS                                                                              \
  {"3510",                                                                                                \
   WP_REVISION_2026_02,                                                                                   \
   {&wp_gather, &wp_big_kernel, &wp_simt},                                                                \
   {                                                                                                      \
       .gather_row_bytes = IS(128),                                                                       \
       .gather_ub_divisor = IS(16),                                                                       \
       .gather_tile_target = IS(64),                                                                      \
       .gather_shape_rules = IS(false),                                                                   \
       .big_kernel_row_bytes = IS(128),                                                                   \
       .big_kernel_min_buffer = IS(1024),                                                                 \
   },                                                                                                     \
   &first_traits,                                                                                         \
   rule_ranges},                                                                                          \
  {                                                                                                       \
    "3510", WP_REVISION_2026_08, {&wp_ksize_one, &wp_nc_transpose, &wp_gather, &wp_big_kernel, &wp_simt}, \
        {                                                                                                 \
            .transpose_max_taps = IS(128),                                                                \
            .transpose_min_planes = IS(3072),                                                             \
            .transpose_min_outputs = IS(32),                                                              \
            .gather_row_bytes = IS(128),                                                                  \
            .gather_ub_divisor = IS(4),                                                                   \
            .gather_tile_target = IS(0),                                                                  \
            .gather_shape_rules = IS(true),                                                               \
            .big_kernel_row_bytes = IS(64),                                                               \
            .big_kernel_min_buffer = IS(1024),                                                            \
            .big_kernel_split = IS(true),                                                                 \
            .simt_wide_threads = IS(512),                                                                 \
            .simt_wide_taps = IS(64),                                                                     \
        },                                                                                                \
        &later_traits, rule_ranges                                                                        \
  }

// On the 910B one operator serves two and three dimensions, and its revisions differ only in defects.
#define A2_PLANNER(revision)                                                          \
  {                                                                                   \
    "2201", revision, {&wp_no_expand, &wp_a2_big_kernel, &wp_no_split,   &wp_split_d, \
                       &wp_split_h,   &wp_split_w,       &wp_huge_kernel},            \
        .traits = &wp_a2_traits                                                       \
  }
#define A2_PLANNERS A2_PLANNER(WP_REVISION_2026_02), A2_PLANNER(WP_REVISION_2026_08)

const wp_planner wp_max_pool_planners[] = {MAX_POOL_3D_PLANNERS, A2_PLANNERS, {0}};

// For an adaptive max pool, where the 950 runs the 3-D one.
const wp_planner wp_equal_window_planners[] = {MAX_POOL_3D_PLANNERS, {0}};

static const wp_pool_traits flat_traits = {.is_flat = true};

// The 2-D operator's planner is the same in both.
#define MAX_POOL_2D(revision)                                                                 \
  {                                                                                           \
    "3510", revision, {&wp_gather2d, &wp_multi_core, &wp_big_kernel2d, &wp_nhwc, &wp_simt2d}, \
        {.gather_row_bytes = IS(128),                                                         \
         .gather_ub_divisor = IS(32),                                                         \
         .gather_tile_target = IS(0),                                                         \
         .big_kernel_row_bytes = IS(129),                                                     \
         .big_kernel_min_buffer = IS(1024)},                                                  \
        &flat_traits, rule_ranges, wp_max_pool2d_screen, .follows_override = true             \
  }

const wp_planner wp_max_pool2d_planners[] = {
    MAX_POOL_2D(WP_REVISION_2026_02), MAX_POOL_2D(WP_REVISION_2026_08), A2_PLANNERS, {0}};

bool wp_pool_take_rules(const wp_plan *plan, wp_pool *pool, wp_error *error) {
  pool->rules = plan->planner->rules;
  if (plan->planner->traits) pool->traits = *(const wp_pool_traits *)plan->planner->traits;
  for (int row = 0; row < wp_rule_keys.count; row++) {
    const wp_job_key *key = (const wp_job_key *)wp_rule_keys.rows + row;
    const wp_number *changed = (const wp_number *)((const char *)&plan->job + key->offset);
    wp_number *rule = (wp_number *)((char *)&pool->rules + key->offset - offsetof(wp_job, rules));
    if (!changed->given) continue;
    if (!rule->given) {
      wp_error_set(error, WP_INVALID_ARGUMENT,
                   "rules.%s is given, but revision %s has no such rule for %s on chip %s", key->name,
                   wp_revision_names[plan->planner->revision], plan->op->name, plan->device.chip->name);
      wp_mark_unavailable(error, "rules");
      return false;
    }
    int64_t least = rule == &pool->rules.gather_ub_divisor || rule == &pool->rules.simt_wide_threads;
    int64_t most = rule == &pool->rules.simt_wide_threads ? WP_MAX_THREADS : INT32_MAX;
    if (changed->value < least || changed->value > most) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "rules.%s is %ld; it must be from %ld to %ld", key->name,
                     changed->value, least, most);
    }
    *rule = *changed;
  }
  return true;
}
