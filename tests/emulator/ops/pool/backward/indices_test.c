// An index outside its window fails the job in every mode, and the error names the first.
#include "tests/support/backward.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#define FLAT .op = "max_pool2d_backward", .kernel_size = LIST(3), .stride = LIST(2), .padding = LIST(1)
#define DEEP .op = "max_pool3d_backward", .kernel_size = LIST(2), .dilation = LIST(1, 2, 1)

static const wp_job jobs[] = {
    {FLAT, .shape = LIST(2, 9, 90, 101)},
    {FLAT, .shape = LIST(2, 3, 9, 11), .strategy = "simt", .index_dtype = "int64"},
    {FLAT, .shape = LIST(2, 3, 9, 11), .strategy = "scalar"},
    {FLAT, .shape = LIST(2, 45, 31, 37), .data_format = "NHWC", .index_dtype = "int64"},
    {.op = "max_pool2d_backward", .shape = LIST(2, 3, 9, 11), .kernel_size = LIST(1)},
    {DEEP, .shape = LIST(2, 3, 6, 9, 11), .index_dtype = "int64"},
    {DEEP, .shape = LIST(2, 6, 9, 11, 3), .data_format = "NDHWC"},
    {.op = "adaptive_max_pool2d_backward", .shape = LIST(2, 3, 9, 11), .output_size = LIST(4, 3)},
    {.op = "adaptive_max_pool3d_backward", .shape = LIST(3, 5, 9, 11), .output_size = LIST(2, 4, 13)},
};

// Just before or just after the element's window along one axis, or far outside the plane.
static int64_t stray_index(const backward_case *test, int64_t element, uint64_t *random) {
  const reference_pool *pool = &test->pool;
  const int64_t valid = (int64_t)element_at(pool->index_dtype, test->indices.data, element);
  if (random_one_in(random, 4))
    return pool->index_dtype == WP_INT64 ? valid + (INT64_C(1) << 32) : valid + INT32_MIN;
  int64_t window = element / (pool->channels_last ? pool->channels : 1), pitch = 1;
  const int chosen = (int)random_between(random, 0, 2);
  for (int i = 2; i > chosen; i--) {
    window /= pool->axes[i].output;
    pitch *= pool->axes[i].input;
  }
  const reference_axis axis = pool->axes[chosen];
  window %= axis.output;
  const int64_t first =
      pool->is_adaptive ? window * axis.input / axis.output : window * axis.stride - axis.padding;
  const int64_t end = pool->is_adaptive ? wp_ceil_div((window + 1) * axis.input, axis.output)
                                        : first + (axis.kernel - 1) * axis.dilation + 1;
  const int64_t outside = random_one_in(random, 2) ? wp_max(first, 0) - 1 : wp_min(end, axis.input);
  return valid + (outside - valid / pitch % axis.input) * pitch;
}

START_TEST(the_first_stray_index_is_named) {
  uint64_t random = _i;
  for (int round = 0; round < 12; round++) {
    backward_case test = backward_case_create(&jobs[_i], random);
    if (round == 0) assert_backward_is_right(&test, &random);
    const int64_t last = wp_shape_elements(&test.indices.type.shape) - 1;
    const int64_t ends[] = {last, 0};
    const int64_t first = round < WP_COUNT(ends) ? ends[round] : random_between(&random, 0, last);
    set_element(test.pool.index_dtype, test.indices.data, first, (double)stray_index(&test, first, &random));
    if (first < last)
      set_element(test.pool.index_dtype, test.indices.data, random_between(&random, first + 1, last), -1);
    for (run_mode mode = 0; mode < RUN_MODES; mode++) {
      wp_error error;
      ck_assert(!backward_case_run(&test, mode, &random, &error));
      ck_assert_int_eq(error.code, WP_INVALID_ARGUMENT);
      ck_assert_int_eq(detail_at(&error, "element").number, first);
      assert_mentions(error.message, (const char *[MAX_PHRASES]){"an index lies outside its window"});
    }
    backward_case_destroy(&test);
  }
}

#define GAPPED \
  .op = "max_pool2d_backward", .kernel_size = LIST(1, 2), .padding = LIST(0, 1), .dilation = LIST(1, 2)

static const struct {
  wp_job job;
  int64_t element, index;
  const char *why;
} strays[] = {
    {{FLAT, .shape = LIST(2, 3, 8, 8)},
     26,
     -1,
     "[0, 1, 2, 2] of the indices: it is -1; a plane's indices are 0 to 63"},
    {{FLAT, .shape = LIST(2, 3, 8, 8), .index_dtype = "int64"},
     26,
     64,
     "it is 64; a plane's indices are 0 to 63"},
    {{FLAT, .shape = LIST(2, 3, 8, 8)}, 27, 5, "it is 5; on axis H that is 0, and the window reaches 3 to 5"},
    {{FLAT, .shape = LIST(2, 8, 8, 3), .data_format = "NHWC"},
     34,
     28,
     "it is 28; on axis W that is 4, and the window reaches 5 to 7"},
    {{DEEP, .shape = LIST(1, 1, 4, 3, 2)},
     1,
     0,
     "it is 0; on axis D that is 0, and the window reaches 2 to 3"},
    {{GAPPED, .shape = LIST(1, 1, 1, 1)},
     0,
     1,
     "0 to 0; on axis W, dilation leaves the window no tap inside the input"},
};

START_TEST(the_error_says_what_is_wrong_with_the_index) {
  uint64_t random = _i;
  backward_case test = backward_case_create(&strays[_i].job, random);
  set_element(test.pool.index_dtype, test.indices.data, strays[_i].element, (double)strays[_i].index);
  for (run_mode mode = 0; mode < RUN_MODES; mode++) {
    wp_error error;
    ck_assert(!backward_case_run(&test, mode, &random, &error));
    assert_mentions(error.message, (const char *[MAX_PHRASES]){strays[_i].why});
  }
  backward_case_destroy(&test);
}

START_TEST(the_check_is_sliced) {
  backward_case test = backward_case_create(&(wp_job){FLAT, .shape = LIST(1, 16, 256, 256)}, 0);
  const int64_t last = wp_shape_elements(&test.indices.type.shape) - 1;
  set_element(WP_INT32, test.indices.data, last, -1);
  const wp_run_request request = {.threads = 1,
                                  .inputs = {test.grad.data, test.indices.data},
                                  .outputs = {test.result.data},
                                  .no_fused = true};
  wp_task *task = wp_run_start(test.plan, &request);
  for (int slice = 0; slice < 10; slice++)
    ck_assert_int_eq(task->advance(task, (wp_slice){1, 0}, &(wp_error){0}), WP_TASK_RUNNING);
  task->destroy(task);
  backward_case_destroy(&test);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, the_first_stray_index_is_named, 0, WP_COUNT(jobs));
  tcase_add_loop_test(tests, the_error_says_what_is_wrong_with_the_index, 0, WP_COUNT(strays));
  tcase_add_test(tests, the_check_is_sliced);
}
