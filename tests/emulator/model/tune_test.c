#include <math.h>

#include "emulator/model/estimate.h"
#include "emulator/model/profiler.h"
#include "tests/support/random_jobs.h"
#include "tests/support/reference.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"
#include "tests/support/tensors.h"

static json_t *tune(const wp_job *job, wp_slice slice) {
  wp_plan *plan = plan_job(job);
  wp_error error = {0};
  json_t *reply = report_of(wp_tune_start(plan, true), slice, &error);
  wp_plan_destroy(plan);
  ck_assert_msg(reply, "%s, for%s", error.message, describe_job(job).text);
  return reply;
}

static double time_at(const json_t *reply, const char *key) {
  return json_real_value(json_object_get(json_object_get(reply, key), "time_us"));
}

// Infinite if the tiling is illegal.
static double time_of(wp_job job, const char *strategy, wp_override override, wp_profiler *profiler) {
  set_word(job.strategy, strategy);
  job.override = override;
  wp_error error;
  wp_plan *plan = wp_plan_create(&job, NULL, 0, &error);
  if (!plan) return INFINITY;
  wp_profiler_begin(profiler, plan, WP_FULL_BUDGET);
  ck_assert_int_eq(wp_profiler_advance(profiler, INT64_MAX, &error), WP_TASK_DONE);
  double time_us = wp_estimate_of(&profiler->profile).time_us;
  wp_plan_destroy(plan);
  return time_us;
}

// Every tile, piece and number of whole warps, on every number of cores.
static double true_best(const wp_job *job) {
  const reference_pool pool = reference_from_job(job);
  const reference_axis *axes = pool.axes;
  const int64_t extents[] = {pool.channels, axes[0].output, axes[1].output, axes[2].output};
  wp_profiler profiler;
  wp_plan *plan = plan_job(job);
  ck_assert(wp_profiler_init(&profiler, &plan->device));
  wp_plan_destroy(plan);
  double best = INFINITY;
  for (wp_number blocks = NUMBER(1); blocks.value <= job->cores.value; blocks.value++) {
    for (int64_t number = 0; number < 2 * extents[0] * extents[1] * extents[2] * extents[3]; number++) {
      wp_override tiled = {.tile = {true, 4}, .double_buffer = NUMBER(number % 2), .block_dim = blocks};
      for (int64_t axis = 0, rest = number / 2; axis < 4; rest /= extents[axis++])
        tiled.tile.values[axis] = rest % extents[axis] + 1;
      best = fmin(best, time_of(*job, "gather", tiled, &profiler));
    }
    for (int64_t piece = 1; piece <= axes[0].kernel * axes[1].kernel * axes[2].kernel; piece++) {
      best = fmin(best, time_of(*job, "big_kernel",
                                (wp_override){.piece = NUMBER(piece), .block_dim = blocks}, &profiler));
    }
  }
  for (int64_t threads = 32; threads <= 2048; threads += 32) {
    best = fmin(best, time_of(*job, "simt", (wp_override){.threads = NUMBER(threads)}, &profiler));
  }
  wp_profiler_release(&profiler);
  return best;
}

static const wp_job enumerable[] = {
    {.shape = LIST(1, 6, 8, 20, 44),
     .kernel_size = LIST(3),
     .stride = LIST(2),
     .padding = LIST(1),
     .cores = NUMBER(4),
     .ub_bytes = NUMBER(32768)},
    {.shape = LIST(1, 3, 2, 14, 150),
     .kernel_size = LIST(1, 3, 3),
     .stride = LIST(1),
     .dtype = "float16",
     .cores = NUMBER(2),
     .ub_bytes = NUMBER(16384)},
    {.shape = LIST(1, 50, 4, 7, 7),
     .kernel_size = LIST(3),
     .stride = LIST(1),
     .padding = LIST(1),
     .cores = NUMBER(3),
     .index_dtype = "int64"},
    {.shape = LIST(1, 5, 10, 33, 60),
     .kernel_size = LIST(2),
     .ceil_mode = NUMBER(1),
     .cores = NUMBER(1),
     .ub_bytes = NUMBER(20000)},
    {.shape = LIST(1, 3, 1, 104, 16),
     .kernel_size = LIST(1, 104, 16),
     .cores = NUMBER(8),
     .ub_bytes = NUMBER(245760)},
    {.shape = LIST(1, 4, 4, 16, 256), .kernel_size = LIST(2, 4, 64), .cores = NUMBER(7)},
    {.shape = LIST(1, 64, 1, 1, 2), .kernel_size = LIST(1, 1, 2), .cores = NUMBER(56)},
};

START_TEST(the_best_is_within_two_percent_of_the_true_best) {
  json_t *reply = tune(&enumerable[_i], one_long_slice);
  ck_assert_double_le(time_at(reply, "best"), 1.02 * true_best(&enumerable[_i]));
  json_decref(reply);
}
END_TEST

static const job_family layers = {
    "layers", {1, 40}, {{1, 4}, {1, 9}, {1, 20}}, {{1, 3}, {1, 3}, {1, 9}}, {{1, 2}, {1, 3}, {1, 4}}};

START_TEST(the_winner_is_never_worse_and_can_be_pasted_back) {
  uint64_t random = _i;
  wp_job job = random_job(&layers, &random);
  json_t *reply = tune(&job, one_long_slice);
  json_t *sliced = tune(&job, (wp_slice){.threads = 1});
  ck_assert(json_equal(reply, sliced));
  json_t *vendor = profile_of(&job);
  ck_assert_double_eq(time_at(reply, "vendor"), estimate_at(vendor, "time_us"));
  ck_assert_double_le(time_at(reply, "best"), time_at(reply, "vendor"));
  wp_job winner = job_from_json(json_object_get(json_object_get(reply, "best"), "job"));
  json_t *best = profile_of(&winner);
  ck_assert_double_eq(time_at(reply, "best"), estimate_at(best, "time_us"));
  ck_assert_int_eq(integer_at(reply, "evaluated"), json_array_size(json_object_get(reply, "candidates")));
  double previous = time_at(reply, "best");
  const json_t *runners_up = json_object_get(reply, "runners_up");
  for (size_t i = 0; i < json_array_size(runners_up); i++) {
    double time_us = json_real_value(json_object_get(json_array_get(runners_up, i), "time_us"));
    ck_assert_double_ge(time_us, previous);
    previous = time_us;
  }
  json_decref(reply);
  json_decref(sliced);
  json_decref(vendor);
  json_decref(best);
}
END_TEST

START_TEST(it_explains_the_gain_and_counts_rejections) {
  json_t *reply = tune(&enumerable[0], one_long_slice);
  ck_assert_int_gt(integer_at(json_object_get(reply, "rejected"), "ub_capacity"), 0);
  json_decref(reply);
  reply = tune(&enumerable[4], one_long_slice);
  ck_assert_str_eq(text_at(json_object_get(reply, "vendor"), "strategy"), "simt");
  ck_assert_str_eq(text_at(json_object_get(reply, "best"), "strategy"), "big_kernel");
  ck_assert_int_gt(json_array_size(json_object_get(reply, "differences")), 0);
  json_decref(reply);
}
END_TEST

// A piece of 192 values holds the window's 170, but not its ten slices once each is filled to a block.
START_TEST(a_tiling_that_would_overrun_on_the_chip_is_rejected) {
  const wp_job job = {.shape = LIST(1, 200, 20, 1, 17),
                      .kernel_size = LIST(10, 1, 17),
                      .revision = "2026-08",
                      .strategy = "big_kernel"};
  json_t *reply = tune(&job, one_long_slice);
  ck_assert_int_gt(integer_at(json_object_get(reply, "rejected"), "slice_overrun"), 0);
  wp_job winner = job_from_json(json_object_get(json_object_get(reply, "best"), "job"));
  json_t *plan = plan_fields(&winner);
  size_t at;
  json_t *hazard;
  json_array_foreach(json_object_get(plan, "hazards"), at, hazard)
      ck_assert(json_is_false(json_object_get(hazard, "spoils")));
  json_decref(plan);
  json_decref(reply);
}
END_TEST

START_TEST(a_forced_strategy_limits_the_search) {
  wp_job job = enumerable[4];
  set_word(job.strategy, "simt");
  json_t *reply = tune(&job, one_long_slice);
  ck_assert_str_eq(text_at(json_object_get(reply, "best"), "strategy"), "simt");
  json_decref(reply);
}
END_TEST

START_TEST(an_empty_batch_has_nothing_to_tune) {
  json_t *reply = tune(&(wp_job){.shape = LIST(0, 1, 2, 2, 2), .kernel_size = LIST(2)}, one_long_slice);
  ck_assert_int_eq(integer_at(reply, "evaluated"), 0);
  ck_assert_str_eq(text_at(json_object_get(reply, "best"), "strategy"), "none");
  json_decref(reply);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, the_best_is_within_two_percent_of_the_true_best, 0, WP_COUNT(enumerable));
  tcase_add_loop_test(tests, the_winner_is_never_worse_and_can_be_pasted_back, 0, 8);
  tcase_add_test(tests, it_explains_the_gain_and_counts_rejections);
  tcase_add_test(tests, a_tiling_that_would_overrun_on_the_chip_is_rejected);
  tcase_add_test(tests, a_forced_strategy_limits_the_search);
  tcase_add_test(tests, an_empty_batch_has_nothing_to_tune);
}
