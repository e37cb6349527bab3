// Property tests: each of the 910B's strategies equals the reference, fused, executed and checked, and its
// exact profiles equal its checked runs. A test's loop number is its seed.
#include "tests/support/pooling.h"
#include "tests/support/random.h"
#include "tests/support/random_jobs.h"
#include "tests/support/suite.h"

enum { UB_BYTES = 196608, SMALL_UB_BYTES = 20000 };

// clang-format off
static const job_family families[] = {
  //                    channels    outputs                         kernel                          stride
  {"small",             {1, 5},     {{1, 4}, {1, 5}, {1, 9}},       {{1, 3}, {1, 4}, {1, 4}},       {{1, 3}, {1, 3}, {1, 4}}},
  {"many planes",       {30, 140},  {{1, 2}, {1, 3}, {1, 18}},      {{1, 2}, {1, 3}, {1, 3}},       {{1, 2}, {1, 2}, {1, 2}}},
  {"long rows",         {1, 9},     {{1, 1}, {1, 2}, {100, 700}},   {{1, 1}, {1, 2}, {1, 4}},       {{1, 1}, {1, 2}, {1, 3}}},
  {"deep planes",       {1, 9},     {{20, 90}, {1, 3}, {1, 3}},     {{1, 4}, {1, 2}, {1, 2}},       {{1, 3}, {1, 2}, {1, 2}}},
  {"large strides",     {1, 70},    {{1, 2}, {1, 2}, {2, 6}},       {{1, 2}, {1, 2}, {1, 4}},       {{1, 2}, {1, 5}, {20, 140}}},
  {"wide padding",      {1, 4},     {{1, 2}, {1, 2}, {1, 30}},      {{1, 2}, {1, 2}, {14, 90}},     {{1, 2}, {1, 2}, {1, 3}}},
  {"nearly full UB",    {1, 9},     {{1, 2}, {1, 2}, {1, 2}},       {{1, 2}, {10, 24}, {10, 30}},   {{1, 2}, {1, 2}, {1, 30}}},
  {"large cubes",       {1, 2},     {{1, 2}, {1, 1}, {1, 2}},       {{6, 20}, {10, 30}, {20, 50}},  {{1, 4}, {1, 4}, {1, 9}}},
  {"long windows",      {1, 2},     {{1, 1}, {1, 2}, {1, 2}},       {{1, 2}, {1, 2}, {500, 14000}}, {{1, 2}, {1, 2}, {1, 700}}},
};
// clang-format on

static const struct {
  const char *name;
  bool is_dilated, fits_small_ub;
} strategies[] = {
    {"no_expand_indices"},       {"big_kernel", false, true}, {"no_split", true, true},
    {"split_d", true, true},     {"split_h", true, true},     {"split_w", true, true},
    {"huge_kernel", true, true},
};

static bool can_plan(const wp_job *job) {
  wp_error error;
  wp_plan *plan = wp_plan_create(job, NULL, 0, &error);
  wp_plan_destroy(plan);
  return plan != NULL;
}

static bool is_dilated(const wp_job *job) {
  for (int axis = 0; axis < job->dilation.count; axis++) {
    if (job->dilation.values[axis] > 1) return true;
  }
  return false;
}

static wp_job draw_job(const job_family *family, int strategy, uint64_t *random) {
  wp_job job;
  do {
    job = random_job(family, random);
  } while (job.data_format[0] || is_dilated(&job) != strategies[strategy].is_dilated);
  set_word(job.name, family->name);
  set_word(job.chip, "ascend910b");
  set_word(job.strategy, strategies[strategy].name);
  job.override.block_dim = (wp_number){random_one_in(random, 4), random_between(random, 1, 200)};
  job.ub_bytes.value =
      strategies[strategy].fits_small_ub && random_one_in(random, 3) ? SMALL_UB_BYTES : UB_BYTES;
  return job;
}

START_TEST(random_jobs_equal_the_reference) {
  uint64_t random = _i;
  int runs = 0;
  for (int i = 0; i < WP_COUNT(families) * wp_fill_patterns.count; i++) {
    const wp_job job = draw_job(&families[i % WP_COUNT(families)], _i % WP_COUNT(strategies), &random);
    if (!can_plan(&job)) continue;
    assert_plan_pools_correctly(&job, wp_name_at(wp_fill_patterns, i / WP_COUNT(families)), random);
    runs++;
  }
  ck_assert_int_ge(runs, 10);
}

// Most are jobs on which the vendor's kernel goes wrong.
static const wp_job hard_jobs[] = {
    {"many outputs start in the padding", .shape = LIST(1, 1, 1, 1, 32), .dtype = "float16",
     .kernel_size = LIST(1, 1, 18), .stride = LIST(1), .padding = LIST(0, 0, 9)},
    {"two taps of a dilated axis in a piece", .shape = LIST(1, 1, 1, 1, 4001),
     .kernel_size = LIST(1, 1, 2001), .dilation = LIST(1, 1, 2)},
    {"a tap number that a reciprocal rounds down", .shape = LIST(1, 1, 1, 3, 41),
     .kernel_size = LIST(1, 2, 41), .dilation = LIST(1, 2, 1)},
    {"a first real tap past 0", .shape = LIST(1, 1, 1, 1, 4), .kernel_size = LIST(1, 1, 2), .stride = LIST(1),
     .padding = LIST(0, 0, 1), .dilation = LIST(1, 1, 2)},
    {"a short last tile", .shape = LIST(1, 1, 11, 20, 20), .kernel_size = LIST(2), .stride = LIST(1, 2, 2),
     .dilation = LIST(2, 1, 1)},
    {"an empty window", .shape = LIST(1, 3, 1, 2, 1), .kernel_size = LIST(1, 1, 2), .padding = LIST(0, 0, 1),
     .dilation = LIST(1, 1, 2)},
    {"an empty window, in pieces", .shape = LIST(1, 3, 1, 2, 1), .kernel_size = LIST(1, 1, 2),
     .padding = LIST(0, 0, 1), .dilation = LIST(1, 1, 2), .strategy = "huge_kernel"},
    {"two windows that fill the work buffer", .shape = LIST(1, 8, 1, 1301, 1),
     .kernel_size = LIST(1, 1300, 1), .stride = LIST(1), .dilation = LIST(2, 1, 1)},
    {"one window that fills it", .shape = LIST(1, 8, 1, 1, 1936), .kernel_size = LIST(1, 1, 1936),
     .dilation = LIST(2, 1, 1)},
    {"whole slices", .shape = LIST(1, 2, 40, 21, 21), .kernel_size = LIST(30, 21, 21), .stride = LIST(5)},
    {"whole rows", .shape = LIST(1, 2, 40, 25, 21), .kernel_size = LIST(30, 21, 21), .stride = LIST(3)},
    {"a huge kernel over a small input", .shape = LIST(1, 3, 2, 3, 5), .kernel_size = LIST(INT32_MAX),
     .stride = LIST(1), .padding = LIST(INT32_MAX / 2)},
    {"a huge stride", .shape = LIST(2, 40, 3, 3, 5), .kernel_size = LIST(2), .stride = LIST(INT32_MAX)},
    {"a huge dilation", .shape = LIST(1, 2, 3, 3, 5), .kernel_size = LIST(2), .stride = LIST(INT32_MAX),
     .dilation = LIST(INT32_MAX - 1), .ceil_mode = NUMBER(1)},
};

START_TEST(hard_jobs_equal_the_reference) {
  wp_job job = hard_jobs[_i];
  set_word(job.chip, "ascend910b");
  for (int fill = 0; fill < wp_fill_patterns.count; fill++)
    assert_plan_pools_correctly(&job, wp_name_at(wp_fill_patterns, fill), _i + fill);
}

static const char *const with_small_tiles[] = {"no_expand_indices", "big_kernel", "split_w", "huge_kernel"};

START_TEST(indices_past_the_precision_of_float32_are_exact) {
  wp_job job = {.shape = LIST(1, 1, 1, 4100, 4099),
                .dtype = "float16",
                .chip = "ascend910b",
                .kernel_size = LIST(1, 2, 3),
                .stride = LIST(1, 4097, 4095),
                .dilation = LIST(1, _i < 2 ? 1 : 2, 1)};
  set_word(job.strategy, with_small_tiles[_i]);
  pool_case test = pool_case_create(&job, 0);
  test.mode = RUN_CHECKED;
  pool_case_run(&test, WP_ISA_PORTABLE, one_long_slice);
  pool_case_verify(&test, 0, 4);
  ck_assert_double_gt(element_at(WP_INT32, test.indices.data, 3), 1 << 24);
  pool_case_destroy(&test);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, random_jobs_equal_the_reference, 0, WP_COUNT(strategies));
  tcase_add_loop_test(tests, hard_jobs_equal_the_reference, 0, WP_COUNT(hard_jobs));
  tcase_add_loop_test(tests, indices_past_the_precision_of_float32_are_exact, 0, WP_COUNT(with_small_tiles));
}
