// Property tests: every kernel equals the reference. A test's loop number is its seed.
#include "tests/support/pooling.h"
#include "tests/support/random.h"
#include "tests/support/random_jobs.h"
#include "tests/support/suite.h"

// clang-format off
static const job_family families[] = {
  //                    channels    outputs                           kernel                            stride
  {"small",             {1, 5},     {{1, 5}, {1, 6}, {1, 9}},         {{1, 3}, {1, 4}, {1, 4}},         {{1, 3}, {1, 3}, {1, 4}}},
  {"vector edges",      {1, 3},     {{1, 2}, {1, 3}, {7, 70}},        {{1, 2}, {1, 3}, {1, 5}},         {{1, 2}, {1, 2}, {1, 4}}},
  {"whole-row tiles",   {64, 70},   {{1, 2}, {1, 2}, {14, 67}},       {{1, 2}, {1, 2}, {1, 3}},         {{1, 2}, {1, 2}, {1, 3}}},
  {"whole-plane tiles", {60, 140},  {{1, 4}, {1, 6}, {1, 8}},         {{1, 3}, {1, 3}, {1, 3}},         {{1, 2}, {1, 2}, {1, 2}}},
  {"many tiny planes",  {200, 2500},{{1, 2}, {1, 2}, {1, 3}},         {{1, 2}, {1, 2}, {1, 3}},         {{1, 2}, {1, 2}, {1, 2}}},
  {"channel edges",     {7, 66},    {{1, 2}, {1, 3}, {1, 5}},         {{1, 3}, {1, 3}, {1, 3}},         {{1, 2}, {1, 2}, {1, 2}}},
  {"long rows",         {1, 2},     {{1, 1}, {1, 2}, {250, 6000}},    {{1, 1}, {1, 2}, {1, 4}},         {{1, 1}, {1, 2}, {1, 3}}},
  {"rows of neighbours",{1, 3},     {{1, 3}, {1, 4}, {30, 110}},      {{1, 3}, {1, 3}, {1, 3}},         {{1, 2}, {1, 2}, {1, 2}}},
  {"many channels",     {64, 140},  {{1, 2}, {1, 3}, {1, 9}},         {{1, 3}, {1, 3}, {2, 5}},         {{1, 2}, {1, 2}, {1, 2}}},
  {"deep planes",       {1, 2},     {{60, 200}, {1, 6}, {1, 6}},      {{1, 4}, {1, 2}, {1, 2}},         {{1, 3}, {1, 2}, {1, 2}}},
  {"tall planes",       {1, 2},     {{1, 2}, {60, 400}, {1, 12}},     {{1, 2}, {1, 4}, {1, 3}},         {{1, 2}, {1, 3}, {1, 2}}},
  {"large strides",     {1, 24},    {{1, 2}, {1, 3}, {2, 40}},        {{1, 2}, {1, 2}, {1, 4}},         {{1, 2}, {1, 5}, {5, 70}}},
  {"wide windows",      {1, 4},     {{1, 2}, {1, 3}, {1, 20}},        {{1, 2}, {1, 3}, {14, 135}},      {{1, 2}, {1, 2}, {1, 40}}},
  {"far-apart windows", {1, 9},     {{1, 2}, {1, 2}, {1, 3}},         {{2, 6}, {2, 9}, {5, 40}},        {{2, 6}, {2, 9}, {20, 50}}},
  {"cut into slices",   {1, 2},     {{1, 2}, {1, 2}, {1, 2}},         {{6, 20}, {4, 12}, {8, 40}},      {{1, 4}, {1, 4}, {1, 9}}, 16384},
  {"cut into rows",     {1, 2},     {{1, 2}, {1, 2}, {1, 2}},         {{1, 3}, {12, 40}, {40, 130}},    {{1, 2}, {1, 9}, {1, 30}}, 16384},
  {"cut within rows",   {1, 2},     {{1, 2}, {1, 2}, {1, 3}},         {{1, 2}, {1, 3}, {500, 2600}},    {{1, 2}, {1, 2}, {1, 700}}, 16384},
};
// clang-format on

enum { JOBS_PER_FILL = 4 };

START_TEST(random_jobs_equal_the_reference) {
  uint64_t random = _i;
  for (int i = 0; i < JOBS_PER_FILL * wp_fill_patterns.count; i++) {
    wp_job job = random_job(&families[_i], &random);
    set_word(job.name, families[_i].name);
    if (random_one_in(&random, 2)) set_word(job.revision, "2026-08");
    assert_pools_correctly(&job, wp_name_at(wp_fill_patterns, i % wp_fill_patterns.count), random);
  }
}

START_TEST(every_combination_of_types_layout_and_fill_equals_the_reference) {
  for (int combination = 0; combination < 4 * wp_fill_patterns.count; combination++) {
    wp_job job = {
        .shape = LIST(2, 5, 4, 7, 19), .kernel_size = LIST(3), .stride = LIST(2), .padding = LIST(1)};
    set_word(job.dtype, wp_dtypes[_i].name);
    set_word(job.index_dtype, combination & 1 ? "int64" : "int32");
    set_word(job.data_format, combination & 2 ? "NDHWC" : "NCDHW");
    assert_pools_correctly(&job, wp_name_at(wp_fill_patterns, combination / 4), combination);
  }
}

static const wp_job extremes[] = {
    {"huge kernel over a small input", .shape = LIST(1, 3, 2, 3, 5), .kernel_size = LIST(INT32_MAX),
     .stride = LIST(1), .padding = LIST(INT32_MAX / 2)},
    {"the same, channels last", .shape = LIST(1, 2, 3, 5, 19), .data_format = "NDHWC",
     .kernel_size = LIST(INT32_MAX), .stride = LIST(1), .padding = LIST(INT32_MAX / 2)},
    {"huge stride", .shape = LIST(2, 40, 3, 3, 5), .kernel_size = LIST(2), .stride = LIST(INT32_MAX)},
    {"huge kernel and stride", .shape = LIST(1, 2, 3, 3, 5), .kernel_size = LIST(INT32_MAX),
     .ceil_mode = NUMBER(1)},
    {"huge dilation", .shape = LIST(1, 2, 3, 3, 5), .kernel_size = LIST(2), .stride = LIST(INT32_MAX),
     .dilation = LIST(INT32_MAX - 1), .ceil_mode = NUMBER(1)},
    {"more results than the big kernel buffers", .shape = LIST(1, 1, 1, 3, 1100),
     .kernel_size = LIST(1, 1, 33), .stride = LIST(1), .cores = NUMBER(1)},
    {"16-bit offsets near their limit", .shape = LIST(1, 64, 1, 1, 60000), .dtype = "float16",
     .kernel_size = LIST(1, 1, 2), .stride = LIST(1, 1, 50), .ub_bytes = NUMBER(262144)},
    {"a million taps in a cube", .shape = LIST(1, 1, 100, 100, 101), .kernel_size = LIST(100),
     .stride = LIST(1)},
    {"two million taps in a row", .shape = LIST(1, 1, 1, 1, 2000003), .dtype = "bfloat16",
     .kernel_size = LIST(1, 1, 2000003)},
    {"a million taps in a column", .shape = LIST(1, 1, 1000003, 1, 1), .dtype = "float16",
     .kernel_size = LIST(1000003, 1, 1)},
};

START_TEST(extreme_jobs_equal_the_reference) {
  assert_pools_correctly(&extremes[_i], "random", _i);
  assert_pools_correctly(&extremes[_i], _i % 2 ? "nan_mix" : "ascending", _i);
}

static const char *const long_window_strategies[] = {"big_kernel", "simt"};

START_TEST(a_run_can_pause_and_be_dropped_inside_one_window) {
  wp_job job = {.shape = LIST(1, 1, 200, 200, 200), .dtype = "float16", .kernel_size = LIST(200)};
  set_word(job.strategy, long_window_strategies[_i / 2]);
  pool_case test = pool_case_create(&job, 0);
  wp_plan *plan = plan_job(&job);
  wp_task *task = wp_run_start(
      plan,
      &(wp_run_request){
          WP_ISA_PORTABLE, 1, {test.input.data}, {test.values.data, test.indices.data}, .no_fused = _i % 2});
  wp_error error;
  ck_assert_int_eq(task->advance(task, (wp_slice){.threads = 1}, &error), WP_TASK_RUNNING);
  task->destroy(task);
  wp_plan_destroy(plan);
  pool_case_destroy(&test);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, random_jobs_equal_the_reference, 0, WP_COUNT(families));
  tcase_add_loop_test(tests, every_combination_of_types_layout_and_fill_equals_the_reference, WP_FLOAT32,
                      WP_BFLOAT16 + 1);
  tcase_add_loop_test(tests, extreme_jobs_equal_the_reference, 0, WP_COUNT(extremes));
  tcase_add_loop_test(tests, a_run_can_pause_and_be_dropped_inside_one_window, 0,
                      2 * WP_COUNT(long_window_strategies));
}
