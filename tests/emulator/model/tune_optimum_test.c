// A search against trying every tiling.
#include <math.h>

#include "emulator/model/estimate.h"
#include "emulator/model/profiler.h"
#include "tests/emulator/model/tuning.h"
#include "tests/support/reference.h"
#include "tests/support/tensors.h"

typedef struct {
  wp_job job;
  wp_profiler profiler;
  double least_us, least_with_changes_us;
} enumeration;

// NULL if the tiling is illegal.
static wp_plan *plan_with(const enumeration *all, const char *strategy, wp_override override) {
  wp_job job = all->job;
  set_word(job.strategy, strategy);
  job.override = override;
  return wp_plan_create(&job, NULL, 0, &(wp_error){0});
}

// By the counters of the last profile.
static void judge(enumeration *all, const wp_plan *plan) {
  const double time_us = wp_estimate_of(&(wp_profile){wp_facts_of_plan(plan), all->profiler.cores}).time_us;
  if (!plan->kernel_changes) all->least_us = fmin(all->least_us, time_us);
  all->least_with_changes_us = fmin(all->least_with_changes_us, time_us);
}

// False if it is illegal.
static bool try_tiling(enumeration *all, const char *strategy, wp_override override) {
  wp_plan *plan = plan_with(all, strategy, override);
  if (!plan) return false;
  wp_error error;
  wp_profiler_begin(&all->profiler, plan, WP_FULL_BUDGET);
  if (wp_profiler_advance(&all->profiler, INT64_MAX, &error) != WP_TASK_DONE)
    ck_abort_msg("%s", error.message);
  judge(all, plan);
  wp_plan_destroy(plan);
  return true;
}

// A second set of buffers changes only what overlaps, so one profile serves both.
static void try_tile(enumeration *all, wp_list tile, wp_number blocks) {
  wp_override override = {tile, .double_buffer = NUMBER(false), .block_dim = blocks};
  if (!try_tiling(all, "gather", override)) return;
  override.double_buffer.value = true;
  wp_plan *doubled = plan_with(all, "gather", override);
  if (doubled) judge(all, doubled);
  wp_plan_destroy(doubled);
}

// Every tile, piece and number of whole warps, on every number of cores.
static enumeration enumerate(const wp_job *job) {
  const reference_pool pool = reference_from_job(job);
  const reference_axis *axes = pool.axes;
  const wp_shape outputs = {4, {pool.channels, axes[0].output, axes[1].output, axes[2].output}};
  enumeration all = {*job, .least_us = INFINITY, .least_with_changes_us = INFINITY};
  wp_plan *plan = plan_job(job);
  ck_assert(wp_profiler_init(&all.profiler, plan, WP_FULL_BUDGET));
  wp_plan_destroy(plan);
  for (wp_number blocks = NUMBER(1); blocks.value <= job->cores.value; blocks.value++) {
    for (int64_t number = 0; number < wp_shape_elements(&outputs); number++) {
      wp_list tile = {true, outputs.rank};
      for (int64_t axis = 0, rest = number; axis < outputs.rank; axis++) {
        tile.values[axis] = rest % outputs.dims[axis] + 1;
        rest /= outputs.dims[axis];
      }
      try_tile(&all, tile, blocks);
    }
    for (int64_t piece = 1; piece <= axes[0].kernel * axes[1].kernel * axes[2].kernel; piece++)
      try_tiling(&all, "big_kernel", (wp_override){.piece = NUMBER(piece), .block_dim = blocks});
  }
  for (int64_t threads = WP_WARP_LANES; threads <= WP_MAX_THREADS; threads += WP_WARP_LANES)
    try_tiling(&all, "simt", (wp_override){.threads = NUMBER(threads)});
  wp_profiler_release(&all.profiler);
  return all;
}

static double least_found_us(const wp_job *job, bool kernel_changes) {
  json_t *reply = search_job(job, kernel_changes, one_long_slice);
  const json_t *runner_up = json_array_get(json_object_get(reply, "runners_up"), 0);
  return fmin(time_at(reply, json_object_get(reply, "fastest") ? "fastest" : "best"),
              json_real_value(json_object_get(runner_up, "time_us")));
}

START_TEST(the_fastest_is_within_two_percent_of_the_true_best) {
  const enumeration all = enumerate(&small_jobs[_i]);
  ck_assert_double_le(least_found_us(&small_jobs[_i], false), 1.02 * all.least_us);
  ck_assert_double_le(least_found_us(&small_jobs[_i], true), 1.02 * all.least_with_changes_us);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, the_fastest_is_within_two_percent_of_the_true_best, 0, WP_COUNT(small_jobs));
}
