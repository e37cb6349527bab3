// The average and adaptive pools. The vendor's planners for them are not modelled, so each has one SIMT
// strategy whose tiling data is warpool's own. A forward is launched as the vendor's SIMT kernel is, and a
// backward as the 3-D max pool's.
#include "emulator/ops/pool/simt/simt.h"
#include "emulator/ops/pool/stand_ins.h"

enum { KEY_SLIDING = 911100, KEY_ADAPTIVE = 100, KEY_64_BITS = 10, FEWER_THREADS = WP_POOL_THREADS / 2 };

typedef struct {
  wp_simt_tiling pool;
  int64_t count_include_pad, divisor_override;  // only an average has these
} family_tiling;

static const char *const fields[] = {WP_SIMT_FIELDS, "countIncludePad", "divisorOverride"};
_Static_assert(WP_COUNT(fields) * sizeof(int64_t) == sizeof(family_tiling), "one name per field");

static const wp_tiling_form average_form = {WP_NAMED(fields), WP_CHOICES(wp_simt_tiling, threads, blocks)};
static const wp_tiling_form max_form = {.fields = fields,
                                        .field_count = sizeof(wp_simt_tiling) / sizeof(int64_t),
                                        WP_CHOICES(wp_simt_tiling, threads, blocks)};

// The longest adaptive window, as the vendor's planners reckon it.
static int64_t longest_window(const wp_window_geometry *geometry, int axis) {
  enum { MOST_MEASURED = 10000 };
  const int64_t output = geometry->output[axis];
  return output > MOST_MEASURED ? wp_ceil_div(geometry->input[axis], output) + 1 : geometry->kernel[axis];
}

static bool has_many_tall_windows(const wp_plan *plan) {
  enum { LEAST_ASPECT = 8, LEAST_TAPS = 64 };
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t height = longest_window(&pool->geometry, WP_H), width = longest_window(&pool->geometry, WP_W);
  return height / width >= LEAST_ASPECT && height * width >= LEAST_TAPS &&
         pool->outputs > WP_POOL_THREADS * plan->device.cores;
}

static int64_t planned_threads(const wp_plan *plan) {
  enum { WIDE_WINDOW = 32 };
  const wp_pool *pool = wp_pool_of(plan);
  if (pool->is_backward) return WP_POOL_THREADS;
  if (!pool->is_adaptive) return FEWER_THREADS;
  if (pool->is_average && pool->axes == 2)
    return has_many_tall_windows(plan) ? WP_POOL_THREADS : wp_min(pool->outputs, FEWER_THREADS);
  if (!pool->is_average && pool->axes == 3 && longest_window(&pool->geometry, WP_W) > WIDE_WINDOW)
    return FEWER_THREADS;
  return WP_POOL_THREADS;
}

static bool is_adaptive_max_2d(const wp_pool *pool) {
  return pool->axes == 2 && !pool->is_average && !pool->is_backward;
}

static int64_t planned_blocks(const wp_plan *plan) {
  enum { INPUTS_PER_BLOCK = 256 };
  const wp_pool *pool = wp_pool_of(plan);
  if (!pool->is_adaptive && !pool->is_backward) return plan->device.cores;
  const int64_t wanted = is_adaptive_max_2d(pool) ? wp_ceil_div(pool->planes * pool->plane, INPUTS_PER_BLOCK)
                                                  : wp_ceil_div(wp_pool_results(pool), plan->threads);
  return wp_min(wanted, plan->device.cores);
}

// The vendor's adaptive planners turn to 64 bits at 2^31 - 1, one short of where they are needed.
static bool turns_long_early(const wp_pool *pool) {
  if (!pool->is_adaptive || pool->is_backward || is_adaptive_max_2d(pool)) return false;
  int64_t largest = wp_max(pool->outputs, pool->is_average ? pool->planes * pool->plane : 0);
  for (int axis = 0; axis < WP_AXES; axis++)
    largest = wp_max(largest, pool->geometry.input[axis] * pool->geometry.output[axis]);
  return largest >= INT32_MAX;
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  if (!wp_simt_choose_index_bits(plan, wp_windows_largest_number(pool), error)) return false;
  if (turns_long_early(pool) && !plan->job.override.index_bits.given) plan->index_bits = 64;
  plan->tiling_key =
      (pool->is_adaptive ? KEY_ADAPTIVE : KEY_SLIDING) + (plan->index_bits == 64 ? KEY_64_BITS : 0);
  plan->threads = wp_number_or(plan->job.override.threads, planned_threads(plan));
  wp_simt_set_tiling(plan, plan->threads, planned_blocks(plan));
  family_tiling *tiling = (family_tiling *)plan->tiling;
  tiling->count_include_pad = pool->count_include_pad;
  tiling->divisor_override = pool->divisor_override;
  return true;
}

static bool adopt(wp_plan *plan) {
  const wp_simt_tiling *tiling = (const wp_simt_tiling *)plan->tiling;
  plan->threads = tiling->threads;
  plan->block_dim = tiling->blocks;
  return plan->threads >= 1 && plan->threads <= WP_MAX_THREADS;
}

// The vendor's planner cuts the kernel of an axis with one output down to the input, whatever its strategy.
static void flag_dropped_padding(wp_plan *plan, const wp_pool *pool) {
  if (!pool->count_include_pad || pool->divisor_override) return;
  const wp_window_geometry *geometry = &pool->geometry;
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (geometry->output[axis] > 1 || geometry->padding[axis] == 0) continue;
    wp_plan_flag(plan, WP_HAZARD_DROPPED_PADDING,
                 "axis %c has one output, so the vendor's planner drops its padding, which count_include_pad "
                 "needs; the chip's divisors count %ld taps there in place of %ld",
                 wp_axis_letter(axis), geometry->kernel[axis] - geometry->padding[axis],
                 geometry->kernel[axis]);
  }
}

static void review_average(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  if (pool->axes == 3 && !pool->is_adaptive) flag_dropped_padding(plan, pool);
}

static void review_adaptive_max(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t largest = wp_windows_largest_number(pool);
  if (pool->axes == 2 && largest > INT32_MAX) {
    wp_plan_flag(
        plan, WP_HAZARD_INDEX_WRAP,
        "this job's arithmetic reaches %ld, but the vendor's kernel has only 32-bit arithmetic, and wraps",
        largest);
  }
}

#define SIMT(builds, oblivious)                                                                       \
  .name = "simt", .summary = "one thread per element of the result, straight from global memory",     \
  .units = WP_UNIT_SIMT, .admits_all = "it is the only strategy that is modelled", .tile = tile_job,  \
  .adopt = adopt, .overrides = {"threads", "index_bits"}, .describe_space = wp_simt_describe_threads, \
  .kernel = &wp_simt_rounds, .can_fuse = wp_can_fuse_results, .stand_in = wp_results_stand_in,        \
  .simt = &(const wp_simt_kernel) {                                                                   \
    builds, .is_oblivious = (oblivious)                                                               \
  }

static const wp_strategy average = {SIMT(wp_avg_pool_builds, true), .forms = {&average_form},
                                    .review = review_average};
static const wp_strategy average_backward = {SIMT(wp_avg_pool_backward_builds, true),
                                             .forms = {&average_form}};
static const wp_strategy adaptive_max = {SIMT(wp_adaptive_max_pool_builds, true), .forms = {&max_form},
                                         .review = review_adaptive_max};
static const wp_strategy adaptive_max_backward = {SIMT(wp_max_pool_backward_builds, false),
                                                  .forms = {&max_form}};

#define OWN(revision, strategy) (&(const wp_planner){"3510", revision, {&(strategy)}, .is_own = true})
#define IN_BOTH_REVISIONS(strategy) OWN(WP_REVISION_2026_02, strategy), OWN(WP_REVISION_2026_08, strategy)

const wp_planner *const wp_average_planners[] = {IN_BOTH_REVISIONS(average), NULL};
const wp_planner *const wp_average_backward_planners[] = {IN_BOTH_REVISIONS(average_backward), NULL};
const wp_planner *const wp_adaptive_max_planners[] = {IN_BOTH_REVISIONS(adaptive_max), NULL};
const wp_planner *const wp_adaptive_max_backward_planners[] = {IN_BOTH_REVISIONS(adaptive_max_backward),
                                                               NULL};
