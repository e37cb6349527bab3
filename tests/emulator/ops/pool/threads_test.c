// The SIMT kernels of the average and adaptive pools and of every backward, against the reference.
#include <math.h>
#include <string.h>

#include "tests/support/pooling.h"
#include "tests/support/random.h"
#include "tests/support/random_jobs.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

static const char *const operators[] = {"avg_pool2d",
                                        "avg_pool3d",
                                        "avg_pool2d_backward",
                                        "avg_pool3d_backward",
                                        "adaptive_avg_pool2d",
                                        "adaptive_avg_pool3d",
                                        "adaptive_avg_pool2d_backward",
                                        "adaptive_avg_pool3d_backward",
                                        "adaptive_max_pool2d",
                                        "adaptive_max_pool3d",
                                        "adaptive_max_pool2d_backward",
                                        "adaptive_max_pool3d_backward",
                                        "max_pool2d_backward",
                                        "max_pool3d_backward"};

static void append(wp_list *list, int64_t value) {
  list->given = true;
  list->values[list->count++] = value;
}

static void draw_axis(wp_job *job, int64_t longest, uint64_t *random) {
  const int64_t input = random_between(random, 1, longest);
  append(&job->shape, input);
  if (strstr(job->op, "adaptive")) {
    append(&job->output_size, random_between(random, 1, random_one_in(random, 4) ? 2 * input + 1 : input));
    return;
  }
  const int64_t kernel = random_between(random, 1, 5);
  append(&job->kernel_size, kernel);
  append(&job->stride, random_between(random, 1, kernel + 1));
  const int64_t padding = random_between(random, 0, kernel / 2);
  append(&job->padding, padding);
  if (strstr(job->op, "max")) append(&job->dilation, random_between(random, 1, padding ? 1 : 3));
}

// It may be invalid.
static wp_job draw_job(const char *op, uint64_t *random) {
  static const char *const dtypes[] = {"float32", "float16", "bfloat16"};
  wp_job job = {.strategy = "simt", .cores = NUMBER(random_between(random, 1, 9))};
  append(&job.shape, random_between(random, 1, 2));
  append(&job.shape, random_between(random, 1, 5));
  set_word(job.op, op);
  set_word(job.dtype, RANDOM_ROW(random, dtypes));
  if (strstr(op, "3d")) draw_axis(&job, 5, random);
  draw_axis(&job, 9, random);
  draw_axis(&job, 20, random);
  if (strstr(op, "max")) set_word(job.index_dtype, random_one_in(random, 2) ? "int32" : "int64");
  if (strcmp(op, "max_pool3d_backward") == 0 && random_one_in(random, 2)) set_word(job.data_format, "NDHWC");
  if (!strstr(op, "adaptive")) job.ceil_mode = (wp_number)NUMBER(random_one_in(random, 2));
  if (strncmp(op, "avg", 3) == 0) {
    job.count_include_pad = (wp_number)NUMBER(random_one_in(random, 2));
    job.divisor_override = (wp_number){random_one_in(random, 4), random_between(random, -3, 7)};
  }
  job.override.threads = (wp_number){random_one_in(random, 2), random_between(random, 1, 2048)};
  job.override.block_dim = (wp_number){random_one_in(random, 3), random_between(random, 1, 20)};
  return job;
}

typedef struct {
  const wp_job *job;
  const wp_plan_summary *summary;
  test_tensor inputs[2], wanted[2];
} trial;

// Values whose sums depend on their order, or with `has_specials` any bits at all.
static void fill(test_tensor *tensor, bool has_specials, uint64_t *random) {
  if (has_specials) {
    tensor_scramble(tensor, random);
    return;
  }
  for (int64_t i = 0; i < wp_shape_elements(&tensor->type.shape); i++)
    set_element(tensor->type.dtype, tensor->data, i, (double)random_between(random, -9999, 9999) / 77);
}

static void pool_forward(const reference_pool *pool, const void *x, void *values, void *indices) {
  for (int64_t i = 0; i < wp_shape_elements(&pool->out_shape); i++) {
    const reference_result result = reference_output(pool, x, i);
    set_element(pool->dtype, values, i, result.value);
    if (indices) set_element(pool->index_dtype, indices, i, (double)result.index);
  }
}

static trial prepare_trial(const wp_job *job, const wp_plan *plan, uint64_t *random) {
  trial made = {job, wp_plan_summarize(plan)};
  const reference_pool pool = reference_from_job(job);
  for (int i = 0; i < made.summary->input_count; i++)
    made.inputs[i] = tensor_create(&made.summary->inputs[i], 0);
  for (int i = 0; i < made.summary->output_count; i++)
    made.wanted[i] = tensor_create(&made.summary->outputs[i], 0);
  ck_assert(wp_shape_equal(&made.wanted[0].type.shape, pool.is_backward ? &pool.in_shape : &pool.out_shape));
  if (pool.is_backward) {  // its indices are those of some forward
    fill(&made.wanted[0], false, random);
    pool_forward(&pool, made.wanted[0].data, made.inputs[0].data, made.inputs[1].data);
  }
  fill(&made.inputs[0], random_one_in(random, 4), random);
  if (pool.is_backward)
    reference_backward(&pool, made.inputs[0].data, made.inputs[1].data, made.wanted[0].data);
  else
    pool_forward(&pool, made.inputs[0].data, made.wanted[0].data, made.wanted[1].data);
  return made;
}

static void assert_same(const test_tensor *got, const test_tensor *wanted, const wp_job *job, run_mode mode) {
  for (int64_t i = 0; i < wp_shape_elements(&got->type.shape); i++) {
    const double a = element_at(got->type.dtype, got->data, i),
                 b = element_at(got->type.dtype, wanted->data, i);
    if (isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b)) continue;
    ck_abort_msg("element %ld is %.9g, not %.9g, %s, for%s", i, a, b, run_mode_names[mode],
                 describe_job(job).text);
  }
}

static void run_trial(const trial *test, const wp_plan *plan, run_mode mode, uint64_t *random) {
  const wp_slice slice = random_slice(random);
  wp_run_request request = {.isa = random_isa(random),
                            .threads = slice.threads,
                            .checked = mode == RUN_CHECKED,
                            .no_fused = mode == RUN_EXECUTED,
                            .inputs = {test->inputs[0].data, test->inputs[1].data}};
  test_tensor outputs[2];
  const int count = test->summary->output_count;
  for (int i = 0; i < count; i++) {
    outputs[i] = tensor_create(&test->wanted[i].type, 0);
    request.outputs[i] = memset(outputs[i].data, 0xa5, (size_t)wp_tensor_bytes(&outputs[i].type));
  }
  wp_task *task = wp_run_start(plan, &request);
  finish_task(task, slice);
  task->destroy(task);
  for (int i = 0; i < count; i++) {
    assert_same(&outputs[i], &test->wanted[i], test->job, mode);
    tensor_destroy(&outputs[i]);
  }
}

// False if the job is invalid.
static bool check_job(const wp_job *job, uint64_t *random) {
  wp_error error;
  wp_plan *plan = wp_plan_create(job, NULL, 0, &error);
  if (!plan) {
    ck_assert_msg(strstr(error.message, "kernel_size is"), "%s", error.message);
    return false;
  }
  trial test = prepare_trial(job, plan, random);
  for (run_mode mode = 0; mode < RUN_MODES; mode++) run_trial(&test, plan, mode, random);
  for (int i = 0; i < test.summary->input_count; i++) tensor_destroy(&test.inputs[i]);
  for (int i = 0; i < test.summary->output_count; i++) tensor_destroy(&test.wanted[i]);
  wp_plan_destroy(plan);
  return true;
}

START_TEST(random_jobs_give_the_references_bits_in_both_widths) {
  uint64_t random = (uint64_t)_i + 1;
  for (int valid = 0; valid < 24;) {
    wp_job job = draw_job(operators[_i], &random);
    job.override.index_bits = (wp_number)NUMBER(valid % 2 ? 64 : 32);
    if (check_job(&job, &random)) valid++;
  }
}

// Small tensors, with attributes on either side of what 32 bits hold.
START_TEST(huge_attributes_give_right_results) {
  static const char *const sliding[] = {"avg_pool2d", "avg_pool2d_backward", "max_pool2d_backward"};
  static const int64_t sizes[] = {1, 2, 46341, (1 << 30) - 1, 1 << 30, INT32_MAX - 3, INT32_MAX};
  uint64_t random = (uint64_t)_i + 1;
  for (int valid = 0; valid < 40;) {
    wp_job job = {.shape = LIST(2, 3, 3, 4), .ceil_mode = NUMBER(valid % 2), .strategy = "simt"};
    set_word(job.op, sliding[_i]);
    for (int axis = 0; axis < 2; axis++) {
      const int64_t kernel = RANDOM_ROW(&random, sizes);
      append(&job.kernel_size, kernel);
      append(&job.padding, kernel / 2);
      append(&job.stride, RANDOM_ROW(&random, sizes));
    }
    if (check_job(&job, &random)) valid++;
  }
}

START_TEST(an_adaptive_max_that_divides_is_right_with_each_strategy) {
  static const char *const strategies[] = {"gather", "big_kernel", "simt", "nc_transpose"};
  wp_job job = {.op = "adaptive_max_pool2d",
                .shape = LIST(2, 40, 6, 12),
                .output_size = LIST(2, 3),
                .revision = "2026-08"};
  set_word(job.strategy, strategies[_i]);
  uint64_t random = 1;
  ck_assert(check_job(&job, &random));
}

// The vendor's struct has no field for them.
START_TEST(a_max_pools_backward_starts_the_threads_of_its_override) {
  json_t *profile = profile_of(&(wp_job){.op = "max_pool3d_backward",
                                         .shape = LIST(1, 4, 8, 8, 8),
                                         .kernel_size = LIST(2),
                                         .strategy = "simt",
                                         .override = {.threads = NUMBER(96), .block_dim = NUMBER(2)}});
  ck_assert_int_eq(counter_at(profile, "warps"), 6);
  json_decref(profile);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, random_jobs_give_the_references_bits_in_both_widths, 0, WP_COUNT(operators));
  tcase_add_loop_test(tests, huge_attributes_give_right_results, 0, 3);
  tcase_add_loop_test(tests, an_adaptive_max_that_divides_is_right_with_each_strategy, 0, 4);
  tcase_add_test(tests, a_max_pools_backward_starts_the_threads_of_its_override);
}
