// The 2-D operator: its own kernels against the reference, and jobs that were written for the 3-D planner.
#include <string.h>

#include "tests/support/pooling.h"
#include "tests/support/random.h"
#include "tests/support/random_jobs.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

// clang-format off
static const struct {
  const char *strategy;
  job_family family;
  int64_t key;  // the lowest of those that some of its jobs must get
  const char *field;  // that some of those must have set
} kinds[] = {
  //                                  channels   outputs                  kernel                     stride
  {"nhwc",       {"narrow",           {1, 16},   {{0}, {1, 9}, {1, 20}},  {{0}, {1, 5}, {1, 5}},     {{0}, {1, 3}, {1, 3}}}, 700001, "isPad"},
  {"nhwc",       {"narrow images",    {1, 3},    {{0}, {1, 3}, {1, 4}},   {{0}, {1, 5}, {1, 5}},     {{0}, {1, 6}, {1, 6}}}, 700001, "isPad"},
  {"nhwc",       {"wide",             {17, 200}, {{0}, {1, 6}, {1, 7}},   {{0}, {1, 6}, {1, 6}},     {{0}, {1, 2}, {1, 2}}}, 800001, "isPad"},
  {"nhwc",       {"cut into rows",    {1, 80},   {{0}, {1, 2}, {1, 2}},   {{0}, {8, 30}, {4, 20}},   {{0}, {1, 9}, {1, 9}}, 16384}, 800001, "isSplitKernel"},
  {"nhwc",       {"cut within rows",  {1, 70},   {{0}, {1, 2}, {1, 2}},   {{0}, {1, 4}, {30, 300}},  {{0}, {1, 2}, {1, 90}}, 16384}, 800001, "isSplitKernel"},
  {"multi_core", {"by rows",          {1, 2},    {{0}, {1, 2}, {1, 2}},   {{0}, {1, 90}, {1, 200}},  {{0}, {1, 90}, {1, 50}}, 16384}, 400001, "kernelBlockFactorH"},
  {"multi_core", {"by columns",       {1, 1},    {{0}, {1, 2}, {1, 2}},   {{0}, {1, 3}, {128, 5000}},{{0}, {1, 3}, {1, 900}}, 16384}, 400001, "splitW"},
  {"gather",     {"planes and rows",  {1, 150},  {{0}, {1, 7}, {1, 40}},  {{0}, {1, 4}, {1, 4}},     {{0}, {1, 3}, {1, 3}}}, 300001, "isPad"},
  {"big_kernel", {"pieces",           {1, 3},    {{0}, {1, 2}, {1, 3}},   {{0}, {1, 30}, {20, 700}}, {{0}, {1, 9}, {1, 90}}, 16384}, 311110, "maxCount"},
  {"simt",       {"threads",          {1, 9},    {{0}, {1, 9}, {1, 20}},  {{0}, {1, 4}, {1, 4}},     {{0}, {1, 3}, {1, 3}}}, 500001, "ceilMode"},
};
// clang-format on

static wp_job draw_job(int kind, uint64_t *random) {
  const char *strategy = kinds[kind].strategy;
  const bool shares_windows = strcmp(strategy, "multi_core") == 0;
  const bool channels_last =
      strcmp(strategy, "nhwc") == 0 || (strcmp(strategy, "simt") == 0 && random_one_in(random, 2));
  const bool padded = !shares_windows && !random_one_in(random, 3);
  wp_job job = random_2d_job(&kinds[kind].family, channels_last, padded, random);
  set_word(job.strategy, strategy);
  const reference_pool pool = reference_from_job(&job);
  if (shares_windows) job.cores.value = wp_min(job.cores.value + wp_shape_elements(&pool.out_shape), 1024);
  return job;
}

static const char *fill_for(int number) {
  return wp_name_at(wp_fill_patterns, number % wp_fill_patterns.count);
}

START_TEST(each_strategy_equals_the_reference_and_its_profile) {
  uint64_t random = _i;
  int reached = 0;
  for (int i = 0; i < 18; i++) {
    const wp_job job = draw_job(_i, &random);
    assert_plan_pools_correctly(&job, fill_for(i), random);
    json_t *plan = plan_fields(&job);
    const int64_t key = integer_at(plan, "tiling_key");
    const bool has_key = key >= kinds[_i].key && key < kinds[_i].key + 10;
    if (has_key && integer_at(json_object_get(plan, "tiling"), kinds[_i].field)) reached++;
    json_decref(plan);
  }
  ck_assert_int_ge(reached, 2);
}

static void draw_override(wp_job *job, uint64_t *random) {
  const reference_pool pool = reference_from_job(job);
  const int64_t rows = random_between(random, 1, pool.axes[1].output);
  const int64_t columns = random_between(random, 1, pool.axes[2].output);
  const int64_t channels = random_between(random, 1, pool.channels);
  const int64_t images = job->shape.count == 4 ? job->shape.values[0] : 1;
  if (strcmp(job->strategy, "nhwc") == 0) {
    job->override.tile = (wp_list)LIST(random_between(random, 1, images), rows, columns, channels);
    if (job->ub_bytes.value == 16384) job->override.tile = (wp_list)LIST(1, 1, 1, wp_min(channels, 32));
  } else if (strcmp(job->strategy, "gather") == 0) {
    job->override.tile = (wp_list)LIST(wp_min(channels, 5), rows, columns);
  } else if (strcmp(job->strategy, "simt") == 0) {
    job->override.threads = (wp_number)NUMBER(random_between(random, 1, 700));
    job->override.index_bits = (wp_number){random_one_in(random, 2), 64};
  } else {
    job->override.piece = (wp_number)NUMBER(random_between(random, 1, 500));
    job->override.cores_per_window = (wp_number){random_one_in(random, 2), random_between(random, 1, 3)};
  }
}

START_TEST(an_override_gives_the_reference_or_an_error) {
  uint64_t random = 100 + _i;
  int legal = 0;
  for (int i = 0; i < 12; i++) {
    wp_job job = draw_job(_i, &random);
    draw_override(&job, &random);
    wp_error error;
    wp_plan *plan = wp_plan_create(&job, NULL, 0, &error);
    ck_assert_msg(plan || error.code == WP_ILLEGAL_TILING, "%s, for%s", error.message,
                  describe_job(&job).text);
    if (!plan) continue;
    assert_plan_pools_correctly(&job, fill_for(i), random);
    legal++;
    wp_plan_destroy(plan);
  }
  ck_assert_int_ge(legal, 4);
}

START_TEST(a_plans_own_tiling_runs_when_it_is_given) {
  uint64_t random = 200 + _i;
  for (int i = 0; i < 3; i++) {
    wp_job job = draw_job(_i, &random);
    json_t *plan = plan_fields(&job);
    job.tiling = fields_from_json(json_object_get(plan, "tiling"));
    pool_case test = pool_case_create(&job, 0);
    tensor_fill(&test.input, fill_named("random", random), one_long_slice);
    test.mode = RUN_CHECKED;
    pool_case_run(&test, WP_ISA_PORTABLE, one_long_slice);
    pool_case_verify(&test, 0, wp_shape_elements(&test.pool.out_shape));
    pool_case_destroy(&test);
    json_decref(plan);
  }
}

#define FLAT .op = "max_pool2d", .ub_bytes = NUMBER(245760)
#define PIXELS FLAT, .data_format = "NHWC"

// The triggers of the vendor's defects, with the data that shows each.
static const struct {
  wp_job job;
  const char *hazard, *fill;
} hard_jobs[] = {
    {{PIXELS, .shape = LIST(1, 20, 20, 256), .kernel_size = LIST(5), .stride = LIST(1), .padding = LIST(2),
      .cores = NUMBER(4)},
     "shifted_window",
     "random"},
    {{FLAT, .shape = LIST(1, 2, 33, 32), .kernel_size = LIST(32), .ceil_mode = NUMBER(1)},
     "unclipped_window",
     "ascending"},
    {{FLAT, .shape = LIST(1, 16, 171, 171), .kernel_size = LIST(171)}, "unset_index", "all_neg_inf"},
    {{PIXELS, .shape = LIST(1, 64, 32, 64), .kernel_size = LIST(32)}, "unset_index", "all_neg_inf"},
    {{PIXELS, .shape = LIST(1, 64, 64, 1), .kernel_size = LIST(64)}, "result_overrun", "random"},
    {{PIXELS, .shape = LIST(1, 64, 32, 64), .kernel_size = LIST(32), .index_dtype = "int64"},
     "scratch_overrun",
     "random"},
    {{FLAT, .shape = LIST(1, 1, 72, 32), .kernel_size = LIST(72, 32), .cores = NUMBER(72)},
     "slot_overrun",
     "ascending"},
    {{FLAT, .shape = LIST(1, 1, 2, 30016), .kernel_size = LIST(2, 30016), .cores = NUMBER(2)},
     "nan_overrun",
     "nan_mix"},
    {{PIXELS, .shape = LIST(1, 3, 5, 19), .kernel_size = LIST(INT32_MAX), .stride = LIST(1),
      .padding = LIST(INT32_MAX / 2)},
     "result_overrun",
     "random"},
};

START_TEST(a_job_with_a_hazard_still_gives_the_reference) {
  json_t *plan = plan_fields(&hard_jobs[_i].job);
  ck_assert_ptr_nonnull(hazard_in(plan, hard_jobs[_i].hazard));
  json_decref(plan);
  assert_plan_pools_correctly(&hard_jobs[_i].job, hard_jobs[_i].fill, _i);
}

START_TEST(a_long_scan_takes_several_steps) {
  const int64_t channels = _i ? 40 : 8;  // wide or narrow
  const wp_job job = {PIXELS,
                      .shape = LIST(1, 30, 30, channels),
                      .kernel_size = LIST(_i ? 19 : 23),
                      .stride = LIST(1),
                      .padding = LIST(_i ? 0 : 9),
                      .dtype = "float16",
                      .cores = NUMBER(1)};
  json_t *profile = profile_of(&job);
  json_t *plan = plan_fields(&job);
  ck_assert_int_gt(integer_at(json_object_get(profile, "counters"), "steps"),
                   integer_at(json_object_get(plan, "tiling"), "normalCoreProcessNum"));
  json_decref(profile);
  json_decref(plan);
  assert_plan_pools_correctly(&job, "ties", _i);
}

#define LAYER FLAT, .shape = LIST(2, 8, 40, 40), .kernel_size = LIST(3, 2), .padding = LIST(1)
#define CHANNELS_LAST PIXELS, .shape = LIST(2, 9, 9, 8), .kernel_size = LIST(2)
#define ONE_WINDOW FLAT, .shape = LIST(1, 1, 40, 40), .kernel_size = LIST(40)

static const struct {
  wp_job job;
  const char *strategy;
} older_jobs[] = {
    {{LAYER, .override.tile = LIST(1, 1, 4, 21)}, "gather"},
    {{LAYER, .rules.gather_row_bytes = NUMBER(8)}, "simt"},
    {{LAYER, .revision = "2026-08", .override.threads = NUMBER(512)}, "simt"},
    {{CHANNELS_LAST, .override.threads = NUMBER(64)}, "simt"},
    {{FLAT, .shape = LIST(1, 20, 30, 30), .kernel_size = LIST(30), .override.tile = LIST(2, 1, 1, 1)},
     "gather"},
    {{ONE_WINDOW, .dtype = "float16", .override.piece = NUMBER(40000)}, "big_kernel"},
    {{ONE_WINDOW, .revision = "2026-08", .strategy = "big_kernel", .override.cores_per_window = NUMBER(4)},
     "big_kernel"},
};

START_TEST(an_override_for_the_3d_planners_choice_picks_its_strategy) {
  json_t *plan = plan_fields(&older_jobs[_i].job);
  ck_assert_str_eq(text_at(plan, "strategy"), older_jobs[_i].strategy);
  ck_assert_int_eq(
      json_array_size(json_object_get(plan, "kernel_changes")),
      older_jobs[_i].job.override.threads.given || older_jobs[_i].job.override.cores_per_window.given);
  json_decref(plan);
  assert_plan_pools_correctly(&older_jobs[_i].job, "ties", _i);
}

static const struct {
  wp_job job;
  const char *phrases[MAX_PHRASES];
} refusals[] = {
    {{LAYER, .strategy = "nc_transpose"},
     {"only max_pool3d has the strategy nc_transpose", "kernel_size [1, 3, 2]", "padding [0, 1, 1]"}},
    {{CHANNELS_LAST, .strategy = "ksize_one"}, {"only max_pool3d", "NDHWC for NHWC"}},
    {{LAYER, .rules.gather_shape_rules = NUMBER(0)},
     {"only max_pool3d has rules.gather_shape_rules", "a depth of 1"}},
    {{LAYER, .override.tile_elements = NUMBER(64)}, {"only max_pool3d has override.tile_elements"}},
    {{LAYER, .tiling = {true, 1, {{"dInput", 1}}}}, {"only max_pool3d has tiling data with a depth"}},
    {{LAYER, .strategy = "nhwc"}, {"it needs NHWC"}},
    {{LAYER, .strategy = "multi_core"}, {"padding is [1, 1]"}},
    {{LAYER, .override.tile = LIST(1, 2, 1, 1)}, {"override.tile", "[16, 1, 14, 21]"}},
    {{CHANNELS_LAST, .override.tile = LIST(1, 1, 1, 9)}, {"[images, h, w, channels]", "[2, 4, 4, 8]"}},
    {{PIXELS, .shape = LIST(1, 99, 99, 64), .kernel_size = LIST(3), .override.tile = LIST(1, 33, 33, 64)},
     {"bytes of UB", "fits is [1, 1, 33, 64]"}},
};

START_TEST(a_refusal_says_what_to_write) {
  assert_mentions(refusal_of(&refusals[_i].job).message, refusals[_i].phrases);
}

START_TEST(both_revisions_plan_alike) {
  uint64_t random = 300 + _i;
  wp_job job = draw_job(_i, &random);
  job.strategy[0] = '\0';
  json_t *first = plan_fields(&job);
  set_word(job.revision, "2026-08");
  json_t *later = plan_fields(&job);
  json_object_set(later, "revision", json_object_get(first, "revision"));
  ck_assert(json_equal(first, later));
  json_decref(first);
  json_decref(later);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, each_strategy_equals_the_reference_and_its_profile, 0, WP_COUNT(kinds));
  tcase_add_loop_test(tests, an_override_gives_the_reference_or_an_error, 0, WP_COUNT(kinds));
  tcase_add_loop_test(tests, a_plans_own_tiling_runs_when_it_is_given, 0, WP_COUNT(kinds));
  tcase_add_loop_test(tests, both_revisions_plan_alike, 0, WP_COUNT(kinds));
  tcase_add_loop_test(tests, a_job_with_a_hazard_still_gives_the_reference, 0, WP_COUNT(hard_jobs));
  tcase_add_loop_test(tests, a_long_scan_takes_several_steps, 0, 2);
  tcase_add_loop_test(tests, an_override_for_the_3d_planners_choice_picks_its_strategy, 0,
                      WP_COUNT(older_jobs));
  tcase_add_loop_test(tests, a_refusal_says_what_to_write, 0, WP_COUNT(refusals));
}
