// The built-in SIMT kernels: the widths of their arithmetic, and the max pool's profiles beside its checked
// runs.
#include <math.h>

#include "tests/support/pooling.h"
#include "tests/support/random.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

#define HUGE_X .shape = LIST(1, 4, 1 << 15, 1 << 15)

static const wp_job wrapping[] = {
    // A plane index, the number of outputs, a window's reach, and the step past its last tap.
    {.shape = LIST(1, 1, 1, 3, 1 << 30),
     .kernel_size = LIST(1, 2, 1),
     .stride = LIST(1, 1, 1 << 30),
     .dilation = LIST(1, 2, 1)},
    {.shape = LIST(1, 268435457, 1, 1, 1), .kernel_size = LIST(2), .stride = LIST(1), .padding = LIST(1)},
    {.shape = LIST(1, 1, 1, 1, 4),
     .kernel_size = LIST(1, 1, 3),
     .stride = LIST(INT32_MAX),
     .dilation = LIST(1, 1, 1 << 30),
     .ceil_mode = NUMBER(1)},
    {.shape = LIST(1, 1, 1, 1, 4), .kernel_size = LIST(1), .dilation = LIST(INT32_MAX)},
    // The other kernels.
    {.op = "avg_pool2d", HUGE_X, .kernel_size = LIST(2)},
    {.op = "avg_pool2d_backward", HUGE_X, .kernel_size = LIST(2)},
    {.op = "max_pool2d_backward", HUGE_X, .kernel_size = LIST(2)},
    {.op = "adaptive_max_pool2d", HUGE_X, .output_size = LIST(10000)},
    {.op = "adaptive_avg_pool2d", .shape = LIST(1, 1, 1, 70000), .output_size = LIST(1, 50000)},
};

START_TEST(narrow_index_arithmetic_wraps_and_wide_does_not) {
  wp_job job = wrapping[_i];
  const bool is_max_pool3d = !job.op[0];
  set_word(job.strategy, "simt");
  if (is_max_pool3d) set_word(job.index_dtype, "int64");
  json_decref(profile_of(&job));
  job.override.index_bits = (wp_number)NUMBER(32);
  wp_plan *plan = plan_job(&job);
  wp_error error;
  ck_assert_ptr_null(report_of(wp_profile_start(plan, (wp_profile_options){0}), one_long_slice, &error));
  ck_assert_str_eq(detail_at(&error, "check").text, "index_wrap");
  if (is_max_pool3d) ck_assert_str_eq(detail_at(&error, "file").text, "max_pool3d.asc");
  ck_assert(!wp_plan_runs_fast(plan, &error));
  ck_assert_int_eq(error.code, WP_ILLEGAL_TILING);
  wp_plan_destroy(plan);
}

// Small tensors, with attributes on either side of what 32 bits hold.
START_TEST(huge_attributes_give_right_results) {
  static const int64_t sizes[] = {1, 2, 3, 40000, (1 << 30) - 1, 1 << 30, INT32_MAX - 3, INT32_MAX};
  uint64_t random = (uint64_t)_i + 1;
  for (int valid = 0; valid < 20;) {
    wp_job job = {.shape = LIST(2, 3, 3, 2, 4),
                  .kernel_size = LIST(0, 0, 0),
                  .stride = LIST(0, 0, 0),
                  .padding = LIST(0, 0, 0),
                  .dilation = LIST(0, 0, 0),
                  .ceil_mode = NUMBER(1),
                  .index_dtype = "int64",
                  .strategy = "simt"};
    for (int axis = 0; axis < 3; axis++) {
      job.kernel_size.values[axis] = random_between(&random, 1, 3);
      job.padding.values[axis] = random_between(&random, 0, job.kernel_size.values[axis] / 2);
      job.stride.values[axis] = RANDOM_ROW(&random, sizes);
      job.dilation.values[axis] = RANDOM_ROW(&random, sizes);
    }
    wp_error error;
    wp_plan *plan = wp_plan_create(&job, NULL, 0, &error);
    if (!plan) continue;
    wp_plan_destroy(plan);
    assert_plan_pools_correctly(&job, "random", (uint64_t)valid++);
  }
}

// Along one axis, the taps inside the input of all windows.
static double taps_along(int64_t input, int64_t kernel, int64_t stride, int64_t padding) {
  double taps = 0;
  for (int64_t start = -padding; start + kernel <= input + padding; start += stride)
    taps += (double)(wp_min(start + kernel, input) - wp_max(start, 0));
  return taps;
}

// Cubes, up to nearly the largest tensor that there may be.
static const struct {
  int64_t planes, side, kernel, stride, padding, threads;
  double tolerance;
} huge[] = {{1, 400, 400, 400, 0, 256, 0},           {1 << 18, 3000, 3000, 3000, 0, 256, 0},
            {1 << 18, 3000, 3000, 3000, 0, 2048, 0}, {INT64_C(1) << 44, 8, 2, 2, 0, 256, 0},
            {4096, 200, 7, 1, 3, 2048, 0.05},        {2, 2000, 1000, 7, 400, 256, 0.5}};

START_TEST(a_profile_counts_the_taps_of_any_size_of_job) {
  const int64_t side = huge[_i].side;
  json_t *profile = profile_of(&(wp_job){.shape = LIST(huge[_i].planes, side, side, side),
                                         .dtype = "float16",
                                         .kernel_size = LIST(huge[_i].kernel),
                                         .stride = LIST(huge[_i].stride),
                                         .padding = LIST(huge[_i].padding),
                                         .index_dtype = "int64",
                                         .strategy = "simt",
                                         .override.threads = NUMBER(huge[_i].threads)});
  const double taps =
      (double)huge[_i].planes * pow(taps_along(side, huge[_i].kernel, huge[_i].stride, huge[_i].padding), 3);
  ck_assert(json_is_false(json_object_get(profile, "exact")));
  ck_assert_double_eq_tol((double)counter_at(profile, "gm_read_bytes") / (2 * taps), 1,
                          huge[_i].tolerance + 1e-6);
  json_decref(profile);
}

#define LAYER .shape = LIST(2, 24, 16, 40, 40), .kernel_size = LIST(3), .stride = LIST(1), .padding = LIST(1)

static const wp_job sampled[] = {
    {LAYER},
    {LAYER, .data_format = "NDHWC", .dtype = "bfloat16"},
    {LAYER, .override = {.threads = NUMBER(96), .block_dim = NUMBER(40000)}},
    {LAYER, .override = {.threads = NUMBER(2048), .block_dim = NUMBER(3)}},
    {.shape = LIST(1, 70, 20, 60, 300),
     .kernel_size = LIST(19, 50, 200),
     .stride = LIST(2, 9, 90),
     .padding = LIST(1, 4, 0)},
};

START_TEST(a_sampled_profile_is_near_a_checked_run) {
  wp_job job = sampled[_i];
  set_word(job.strategy, "simt");
  pool_case test = pool_case_create(&job, 0);
  wp_plan *plan = plan_job(&job);
  wp_run_request request = {.threads = 1,
                            .inputs = {test.input.data},
                            .outputs = {test.values.data, test.indices.data},
                            .checked = true};
  wp_error error;
  ck_assert(wp_isa_choose(NULL, &request.isa, &error));
  json_t *report = report_of(wp_run_start(plan, &request), one_long_slice, &error);
  ck_assert_msg(report, "%s", error.message);
  const json_t *run = json_object_get(report, "profile");
  json_t *profile = profile_of(&job);
  ck_assert(json_is_false(json_object_get(profile, "exact")));
  static const char *const counters[] = {"gm_read_bytes", "gm_write_bytes", "warp_instructions",
                                         "warp_sectors", "warps"};
  for (int i = 0; i < WP_COUNT(counters); i++)
    ck_assert_double_eq_tol((double)counter_at(profile, counters[i]) / (double)counter_at(run, counters[i]),
                            1, 0.05);
  ck_assert_double_eq_tol(estimate_at(profile, "time_us") / estimate_at(run, "time_us"), 1, 0.15);
  json_decref(profile);
  json_decref(report);
  wp_plan_destroy(plan);
  pool_case_destroy(&test);
}

static double spills_per_instruction(int64_t threads, int64_t index_bits) {
  json_t *profile = profile_of(&(wp_job){
      LAYER, .strategy = "simt", .override = {.threads = NUMBER(threads), .index_bits = NUMBER(index_bits)}});
  const double share =
      (double)counter_at(profile, "warp_spills") / (double)counter_at(profile, "warp_instructions");
  json_decref(profile);
  return share;
}

START_TEST(registers_spill_with_many_threads_and_more_in_64_bits) {
  ck_assert_double_eq(spills_per_instruction(512, 64), 0);
  ck_assert_double_eq(spills_per_instruction(1024, 32), 0);
  ck_assert_double_gt(spills_per_instruction(1025, 32), 0);
  ck_assert_double_gt(spills_per_instruction(2048, 64), spills_per_instruction(2048, 32));
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, narrow_index_arithmetic_wraps_and_wide_does_not, 0, WP_COUNT(wrapping));
  tcase_add_loop_test(tests, huge_attributes_give_right_results, 0, 4);
  tcase_add_loop_test(tests, a_profile_counts_the_taps_of_any_size_of_job, 0, WP_COUNT(huge));
  tcase_add_loop_test(tests, a_sampled_profile_is_near_a_checked_run, 0, WP_COUNT(sampled));
  tcase_add_test(tests, registers_spill_with_many_threads_and_more_in_64_bits);
}
