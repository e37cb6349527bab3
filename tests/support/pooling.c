#include "tests/support/pooling.h"

#include <check.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/random.h"
#include "tests/support/random_jobs.h"
#include "tests/support/reports.h"

// Neither a NaN nor a possible index.
enum { POISON_BYTE = 0xa5 };

pool_case pool_case_create(const wp_job *job, int lead) {
  reference_pool pool = reference_from_job(job);
  wp_tensor_type input = {pool.dtype, {job->shape.count}};
  memcpy(input.shape.dims, job->shape.values, sizeof input.shape.dims);
  return (pool_case){.job = *job,
                     .pool = pool,
                     .input = tensor_create(&input, lead),
                     .values = tensor_create(&(wp_tensor_type){pool.dtype, pool.out_shape}, lead),
                     .indices = tensor_create(&(wp_tensor_type){pool.index_dtype, pool.out_shape}, lead),
                     .fill = "the test's own"};
}

void pool_case_destroy(pool_case *test) {
  tensor_destroy(&test->input);
  tensor_destroy(&test->values);
  tensor_destroy(&test->indices);
}

static void *poisoned_output(const pool_case *test, const test_tensor *tensor,
                             const wp_tensor_type *planned) {
  if (planned->dtype != tensor->type.dtype || !wp_shape_equal(&planned->shape, &tensor->type.shape)) {
    ck_abort_msg("an output is %s %s, not %s %s, for%s", wp_dtypes[planned->dtype].name,
                 wp_format_shape(&planned->shape).text, wp_dtypes[tensor->type.dtype].name,
                 wp_format_shape(&tensor->type.shape).text, describe_job(&test->job).text);
  }
  return memset(tensor->data, POISON_BYTE, wp_tensor_bytes(planned));
}

static void compare_with_profile(const wp_task *run, const wp_job *job) {
  recorder record = recorder_start();
  run->report(run, &record.writer);
  json_t *report = recorder_finish(&record);
  assert_profile_agrees(report, job);
  json_decref(report);
}

int64_t pool_case_run(pool_case *test, wp_isa isa, wp_slice slice) {
  snprintf(test->conditions, sizeof test->conditions, "%s data, %s, %s, %d threads, %s slices", test->fill,
           run_mode_names[test->mode], wp_isa_names[isa], slice.threads, slice.until_ns ? "long" : "short");
  wp_plan *plan = plan_job(&test->job);
  const wp_tensor_type *outputs = wp_plan_summarize(plan)->outputs;
  wp_run_request request = {.isa = isa,
                            .threads = slice.threads,
                            .checked = test->mode == RUN_CHECKED,
                            .no_fused = test->mode == RUN_EXECUTED,
                            .inputs = {test->input.data},
                            .outputs = {poisoned_output(test, &test->values, &outputs[0]),
                                        poisoned_output(test, &test->indices, &outputs[1])}};
  wp_task *task = wp_run_start(plan, &request);
  int64_t slices = finish_task(task, slice);
  if (request.checked) compare_with_profile(task, &test->job);
  task->destroy(task);
  wp_plan_destroy(plan);
  return slices;
}

static bool same_value(double a, double b) {
  return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

void pool_case_expect(const pool_case *test, int64_t element, reference_result expected) {
  double value = element_at(test->pool.dtype, test->values.data, element);
  int64_t index = (int64_t)element_at(test->pool.index_dtype, test->indices.data, element);
  if (same_value(value, expected.value) && index == expected.index) return;
  ck_abort_msg("output %" PRId64 " is %g at %" PRId64 ", not %g at %" PRId64 ", with %s, for%s", element,
               value, index, expected.value, expected.index, test->conditions, describe_job(&test->job).text);
}

void pool_case_verify(const pool_case *test, int64_t first, int64_t count) {
  for (int64_t i = first; i < first + count; i++) {
    pool_case_expect(test, i, reference_output(&test->pool, test->input.data, i));
  }
}

static bool is_undilated(const reference_pool *pool) {
  const reference_axis *axes = pool->axes;
  return axes[0].dilation == 1 && axes[1].dilation == 1 && axes[2].dilation == 1;
}

static bool can_stage_windows(const reference_pool *pool) {
  return !pool->channels_last && is_undilated(pool);
}

static bool is_2d(const pool_case *test) { return strcmp(test->job.op, "max_pool2d") == 0; }

static bool can_share_windows(const pool_case *test) {
  const reference_axis *axes = test->pool.axes;
  return is_2d(test) && can_stage_windows(&test->pool) && axes[1].padding == 0 && axes[2].padding == 0 &&
         wp_shape_elements(&test->pool.out_shape) <= wp_number_or(test->job.cores, 64);
}

// Gather also needs room for one window: three copies at most, and the buffers for its results.
static bool can_gather(const pool_case *test) {
  const reference_axis *axes = test->pool.axes;
  int64_t row_bytes = wp_round_up(axes[2].kernel * wp_dtypes[test->pool.dtype].bytes, 32);
  int64_t window_bytes = wp_mul_sat(axes[0].kernel * axes[1].kernel, row_bytes);
  int64_t ub_bytes = test->job.ub_bytes.given ? test->job.ub_bytes.value : 253952;
  return can_stage_windows(&test->pool) && window_bytes <= (ub_bytes - 2 * (32 + 128)) / 3;
}

static void check_strategy(pool_case *test, const char *strategy, const reference_result *expected,
                           uint64_t *random) {
  set_word(test->job.strategy, strategy);
  int64_t count = wp_shape_elements(&test->pool.out_shape);
  for (test->mode = 0; test->mode < RUN_MODES; test->mode++) {
    const wp_isa drawn = random_isa(random);
    for (wp_isa isa = 0; isa < WP_ISA_COUNT; isa++) {
      const wp_slice slice = random_slice(random);
      if (test->mode == RUN_FUSED ? !wp_isa_available(isa) : isa != drawn) continue;
      pool_case_run(test, isa, slice);
      for (int64_t i = 0; i < count; i++) pool_case_expect(test, i, expected[i]);
    }
  }
}

// Than those that check_job forces on any job that they can run.
static bool planner_takes_another(pool_case *test) {
  static const char *const forced[] = {"simt", "big_kernel", "multi_core", "nhwc"};
  set_word(test->job.strategy, "auto");
  wp_plan *plan = plan_job(&test->job);
  const bool is_another = wp_name_find(WP_NAMES(forced), wp_plan_summarize(plan)->strategy) < 0;
  wp_plan_destroy(plan);
  return is_another;
}

static void check_job(const wp_job *job, const char *fill, uint64_t seed, bool every_strategy) {
  uint64_t random = seed;
  pool_case test = pool_case_create(job, random_one_in(&random, 2) ? 0 : (int)random_between(&random, 1, 7));
  test.fill = fill;
  tensor_fill(&test.input, fill_named(fill, seed), one_long_slice);
  int64_t count = wp_shape_elements(&test.pool.out_shape);
  reference_result *expected = calloc(count + 1, sizeof *expected);
  ck_assert_ptr_nonnull(expected);
  for (int64_t i = 0; i < count; i++) expected[i] = reference_output(&test.pool, test.input.data, i);
  if (every_strategy) {
    check_strategy(&test, "simt", expected, &random);
    if (can_stage_windows(&test.pool)) check_strategy(&test, "big_kernel", expected, &random);
    if (can_share_windows(&test)) check_strategy(&test, "multi_core", expected, &random);
    if (is_2d(&test) && test.pool.channels_last && is_undilated(&test.pool))
      check_strategy(&test, "nhwc", expected, &random);
    if (can_gather(&test))
      check_strategy(&test, "gather", expected, &random);
    else if (planner_takes_another(&test))
      check_strategy(&test, "auto", expected, &random);
  } else {
    check_strategy(&test, job->strategy, expected, &random);
  }
  free(expected);
  pool_case_destroy(&test);
}

void assert_pools_correctly(const wp_job *job, const char *fill, uint64_t seed) {
  check_job(job, fill, seed, true);
}

void assert_plan_pools_correctly(const wp_job *job, const char *fill, uint64_t seed) {
  check_job(job, fill, seed, false);
}
