// The vendor's SIMT strategies for a max pool's backward. Their tiling data only describes the job, and their
// kernel is max_pool_backward.asc.
#include "emulator/ops/pool/simt/simt.h"
#include "emulator/ops/pool/stand_ins.h"

enum { KEY_3D = 257, KEY_CHANNELS_LAST = 512, KEY_2D = 900, KEY_64_BITS = 1, SMALL_2D = 256 };

#define AXES(d, h, w, member) WP_DHW_FIELDS(wp_simt_tiling, d, h, w, geometry.member)

static const wp_placed_field fields_3d[] = {
    WP_FIELD(wp_simt_tiling, "nDim", batch),    WP_FIELD(wp_simt_tiling, "cDim", channels),
    AXES("dInDim", "hInDim", "wInDim", input),  AXES("dOutDim", "hOutDim", "wOutDim", output),
    AXES("kSizeD", "kSizeH", "kSizeW", kernel), AXES("strideD", "strideH", "strideW", stride),
    AXES("padD", "padH", "padW", padding),      AXES("dilationD", "dilationH", "dilationW", dilation),
};
static const wp_placed_field fields_2d[] = {WP_SIMT_JOB_2D};

static const wp_tiling_form form_3d = {WP_PLACED(fields_3d)};
static const wp_tiling_form form_2d = {WP_PLACED(fields_2d)};

static bool admits_2d(const wp_plan *plan, wp_note *reason) {
  const wp_window_geometry *geometry = &wp_pool_of(plan)->geometry;
  const int64_t taps = wp_volume(geometry->kernel), windows = wp_volume(geometry->output);
  const bool is_small = taps < SMALL_2D && windows < SMALL_2D;
  return wp_verdict(is_small, reason, "a plane has %ld windows of %ld taps; both %s under %d", windows, taps,
                    is_small ? "are" : "must be", SMALL_2D);
}

static int64_t short_key(const wp_pool *pool) {
  if (pool->axes == 2) return KEY_2D;
  return KEY_3D + (pool->channels_last ? KEY_CHANNELS_LAST : 0);
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  if (!wp_simt_choose_index_bits(plan, wp_windows_largest_number(pool), error)) return false;
  plan->tiling_key = short_key(pool) + (wp_simt_has_long_key(plan) ? KEY_64_BITS : 0);
  plan->threads = wp_number_or(plan->job.override.threads, WP_POOL_THREADS);
  const int64_t cores = plan->device.cores, rounds = wp_ceil_div(wp_pool_results(pool), plan->threads);
  wp_simt_set_tiling(plan, plan->threads, pool->axes == 2 ? cores : wp_min(rounds, cores));
  return true;
}

// The tiling holds no choice.
static bool adopt(wp_plan *plan) {
  (void)plan;
  return true;
}

static void review(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t elements = wp_pool_results(pool);
  wp_simt_note_kernel_changes(plan, WP_POOL_THREADS);
  if (wp_simt_has_long_key(plan)) return;
  if (pool->outputs - 1 > UINT32_MAX) {
    wp_plan_flag(plan, WP_HAZARD_INDEX_WRAP,
                 "the key picks 32-bit arithmetic for the result's %ld elements, but grad has %ld; the "
                 "vendor's kernel wraps and reads the wrong ones",
                 elements, pool->outputs);
  }
  const int64_t past_last = elements - 1 + plan->threads * plan->block_dim;
  if (pool->axes == 2 && past_last > INT32_MAX) {
    wp_plan_flag(plan, WP_HAZARD_INDEX_WRAP,
                 "the vendor's kernel numbers the result's %ld elements in a signed 32-bit word, which its "
                 "last stride takes to %ld; it wraps and writes out of bounds",
                 elements, past_last);
  }
}

static void describe_wider_space(const wp_plan *plan, wp_space *space) {
  // Wider arithmetic is never faster, but the vendor's key can be too narrow.
  if (wp_windows_largest_number(wp_pool_of(plan)) > INT32_MAX / 2)
    wp_knob_add(wp_space_add_number(space, offsetof(wp_override, index_bits)), 64);
  wp_simt_describe_threads(plan, space);
}

// The vendor's kernel has its threads compiled in, and its key can be too narrow.
static void say_what_runs(const wp_plan *plan, wp_simt_call *call) {
  call->request.fills_launch_bound = true;
  if (plan->index_bits == 64) call->request.tiling_key = (uint64_t)short_key(wp_pool_of(plan)) + KEY_64_BITS;
}

static const wp_simt_kernel built_in = {wp_max_pool_backward_builds, .adjust = say_what_runs};

#define BACKWARD_SIMT                                                                               \
  .name = "simt", .summary = "one thread per element of the gradient, straight from global memory", \
  .units = WP_UNIT_SIMT, .tile = tile_job, .adopt = adopt, .review = review,                        \
  .overrides = {"threads", "index_bits"}, .describe_wider_space = describe_wider_space,             \
  .kernel = &wp_simt_rounds, .can_fuse = wp_can_fuse_results, .stand_in = wp_results_stand_in,      \
  .simt = &built_in

const wp_strategy wp_backward_simt = {BACKWARD_SIMT, .forms = {&form_3d}, .admits_all = "it runs every job"};
const wp_strategy wp_backward_simt_2d = {BACKWARD_SIMT, .forms = {&form_2d}, .can_run = wp_pool_is_planar,
                                         .admits = admits_2d};
