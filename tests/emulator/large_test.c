// Jobs past the reach of 32 bits. The largest takes 12.5 GiB.
#include "emulator/base/half.h"
#include "tests/support/pooling.h"
#include "tests/support/suite.h"

static const int64_t two_to_31 = INT64_C(1) << 31;
static const char *const strategies[] = {"gather", "big_kernel", "simt"};
static const wp_slice team = {4, INT64_MAX};

static void run_with(pool_case *test, const char *strategy) {
  set_word(test->job.strategy, strategy);
  pool_case_run(test, wp_isa_fastest(), team);
}

static pool_case full_plane(wp_list kernel_size) {
  wp_job job = {.shape = LIST(1, 1, 33, 8192, 8192),
                .dtype = "float16",
                .index_dtype = "int64",
                .kernel_size = kernel_size};
  return pool_case_create(&job, 0);
}

START_TEST(indices_pass_2_to_31_in_a_full_plane) {
  pool_case test = full_plane((wp_list)LIST(1, 16, 16));
  tensor_fill(&test.input, fill_named("random", 1), team);
  const int64_t slice = 512 * 512;
  for (int i = 0; i < WP_COUNT(strategies); i++) {
    run_with(&test, strategies[i]);
    pool_case_verify(&test, 31 * slice, 2 * slice);  // either side of index 2^31
    for (int64_t sample = 0; sample < 31 * slice; sample += 101) pool_case_verify(&test, sample, 1);
    ck_assert_int_gt(((int64_t *)test.indices.data)[33 * slice - 1], two_to_31);
  }
  pool_case_destroy(&test);
}

START_TEST(one_window_holds_more_than_2_to_31_taps) {
  pool_case test = full_plane((wp_list)LIST(33, 8192, 8192));
  uint16_t *input = test.input.data;
  input[5] = wp_float_to_float16(1);
  input[two_to_31 + 77] = input[two_to_31 + 99999] = wp_float_to_float16(2);
  run_with(&test, "big_kernel");
  pool_case_expect(&test, 0, (reference_result){2, two_to_31 + 77});
  pool_case_destroy(&test);
}

// Few outputs, so the vendor's key says 32 bits; and rows that lie more than 2^32 bytes apart.
START_TEST(a_small_job_reaches_far_into_its_plane) {
  wp_job job = {.shape = LIST(1, 1, 1, 3, (1 << 30) + 1),
                .index_dtype = "int64",
                .kernel_size = LIST(1, 3, 1),
                .stride = LIST(1, 1, (1 << 30) + 1)};
  pool_case test = pool_case_create(&job, 0);
  ((float *)test.input.data)[two_to_31 + 2] = 1;
  run_with(&test, strategies[_i]);
  pool_case_expect(&test, 0, (reference_result){1, two_to_31 + 2});
  pool_case_destroy(&test);
}

// Windows within a slice, and windows through all of them. Only the pages that they touch take memory.
START_TEST(indices_pass_2_to_32_in_a_sparse_plane) {
  wp_job job = {.shape = LIST(1, 1, 6, 32768, 32768),
                .dtype = "float16",
                .index_dtype = "int64",
                .kernel_size = LIST(_i ? 6 : 1, 2, 2),
                .stride = LIST(1, 8192, 2)};
  pool_case test = pool_case_create(&job, 0);
  ((uint16_t *)test.input.data)[(INT64_C(5) << 30) + 32769] = wp_float_to_float16(1);
  run_with(&test, "auto");
  pool_case_verify(&test, 0, wp_shape_elements(&test.pool.out_shape));
  pool_case_destroy(&test);
}

START_TEST(simt_writes_more_than_2_to_31_outputs) {
  wp_job job = {.shape = LIST(1, 268435457, 1, 1, 1),
                .dtype = "float16",
                .kernel_size = LIST(2),
                .stride = LIST(1),
                .padding = LIST(1),
                .strategy = "simt"};
  json_t *plan = plan_fields(&job);
  ck_assert_int_eq(integer_at(plan, "tiling_key"), 600011);
  json_decref(plan);
  pool_case test = pool_case_create(&job, 0);
  tensor_fill(&test.input, fill_named("random", 1), team);
  run_with(&test, "simt");
  // Each of a plane's eight windows holds its one element.
  const uint16_t *input = test.input.data, *values = test.values.data;
  const int32_t *indices = test.indices.data;
  int64_t count = wp_shape_elements(&test.pool.out_shape), wrong = 0;
  for (int64_t i = 0; i < count; i++) wrong += values[i] != input[i / 8] || indices[i] != 0;
  ck_assert_int_gt(count, two_to_31);
  ck_assert_int_eq(wrong, 0);
  pool_case_destroy(&test);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_small_job_reaches_far_into_its_plane, 0, WP_COUNT(strategies));
  tcase_add_test(tests, indices_pass_2_to_31_in_a_full_plane);
  tcase_add_test(tests, one_window_holds_more_than_2_to_31_taps);
  tcase_add_loop_test(tests, indices_pass_2_to_32_in_a_sparse_plane, 0, 2);
  tcase_add_test(tests, simt_writes_more_than_2_to_31_outputs);
}
