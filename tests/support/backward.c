#include "tests/support/backward.h"

#include <check.h>
#include <string.h>

#include "tests/support/random.h"
#include "tests/support/random_jobs.h"

enum { POISON_BYTE = 0xa5 };

backward_case backward_case_create(const wp_job *job, uint64_t seed) {
  backward_case test = {*job, plan_job(job), reference_from_job(job)};
  const wp_plan_summary *summary = wp_plan_summarize(test.plan);
  test_tensor *const inputs[] = {&test.grad, &test.indices};
  for (int i = 0; i < WP_COUNT(inputs); i++) {
    wp_fill fill = fill_named("random", seed + (uint64_t)i);
    wp_fill_suit(&fill, test.plan, i);
    *inputs[i] = tensor_create(&summary->inputs[i], (int)(seed % 3));
    tensor_fill(inputs[i], fill, one_long_slice);
  }
  test.result = tensor_create(&summary->outputs[0], (int)(seed % 2));
  return test;
}

void backward_case_destroy(backward_case *test) {
  tensor_destroy(&test->grad);
  tensor_destroy(&test->indices);
  tensor_destroy(&test->result);
  wp_plan_destroy(test->plan);
}

bool backward_case_run(backward_case *test, run_mode mode, uint64_t *random, wp_error *error) {
  const wp_slice slice = random_slice(random);
  const wp_run_request request = {
      .isa = random_isa(random),
      .threads = slice.threads,
      .checked = mode == RUN_CHECKED,
      .no_fused = mode == RUN_EXECUTED,
      .inputs = {test->grad.data, test->indices.data},
      .outputs = {memset(test->result.data, POISON_BYTE, wp_tensor_bytes(&test->result.type))}};
  json_t *report = report_of(wp_run_start(test->plan, &request), slice, error);
  if (!report) return false;
  if (request.checked) assert_profile_agrees(report, &test->job);
  json_decref(report);
  return true;
}

void assert_backward_gives(backward_case *test, const void *expected, uint64_t *random) {
  const wp_dtype dtype = test->pool.dtype;
  const size_t bytes = (size_t)wp_dtypes[dtype].bytes;
  const size_t count = (size_t)wp_shape_elements(&test->result.type.shape);
  for (run_mode mode = 0; mode < RUN_MODES; mode++) {
    wp_error error;
    if (!backward_case_run(test, mode, random, &error))
      ck_abort_msg("%s, %s, for%s", error.message, run_mode_names[mode], describe_job(&test->job).text);
    for (size_t i = 0; i < count; i++) {
      if (memcmp((char *)test->result.data + i * bytes, (const char *)expected + i * bytes, bytes) == 0)
        continue;
      ck_abort_msg("element %zu is %.9g, not %.9g, %s, for%s", i,
                   element_at(dtype, test->result.data, (int64_t)i), element_at(dtype, expected, (int64_t)i),
                   run_mode_names[mode], describe_job(&test->job).text);
    }
  }
}

void assert_backward_is_right(backward_case *test, uint64_t *random) {
  test_tensor expected = tensor_create(&test->result.type, 0);
  reference_backward(&test->pool, test->grad.data, test->indices.data, expected.data);
  assert_backward_gives(test, expected.data, random);
  tensor_destroy(&expected);
}

// clang-format off
static const job_family families[] = {
  //                 channels    outputs                        kernel                       stride
  {"small",          {1, 9},     {{1, 5}, {1, 9}, {1, 14}},     {{1, 3}, {1, 4}, {1, 4}},    {{1, 2}, {1, 3}, {1, 3}}},
  {"tiny planes",    {10, 140},  {{1, 5}, {1, 5}, {1, 7}},      {{1, 3}, {2, 3}, {2, 3}},    {{1, 2}, {1, 2}, {1, 2}}},
  {"deep",           {1, 2},     {{9, 30}, {3, 9}, {3, 9}},     {{2, 3}, {2, 3}, {2, 3}},    {{1, 1}, {1, 1}, {1, 2}}},
  {"tall",           {1, 3},     {{1, 3}, {20, 90}, {3, 16}},   {{1, 2}, {2, 4}, {2, 4}},    {{1, 1}, {1, 2}, {1, 2}}},
  {"long rows",      {1, 3},     {{1, 2}, {1, 4}, {60, 700}},   {{1, 2}, {1, 3}, {1, 4}},    {{1, 1}, {1, 2}, {1, 3}}},
  {"overlapping",    {1, 40},    {{1, 2}, {2, 12}, {2, 20}},    {{1, 2}, {3, 16}, {4, 20}},  {{1, 1}, {1, 2}, {1, 2}}, 16384},
  {"large strides",  {1, 9},     {{1, 3}, {1, 4}, {2, 20}},     {{1, 2}, {1, 3}, {1, 4}},    {{2, 4}, {3, 5}, {4, 30}}},
};
static const job_family one_tap =
  {"one tap",        {1, 40},    {{1, 1}, {1, 9}, {1, 90}},     {{1, 1}, {1, 1}, {1, 1}},    {{1, 1}, {1, 1}, {1, 1}}};
// clang-format on

static wp_list random_tile(const wp_job *job, uint64_t *random) {
  const reference_pool pool = reference_from_job(job);
  wp_list tile = {true, 1, {pool.channels_last ? 1 : random_between(random, 1, wp_min(pool.channels, 5))}};
  for (int axis = strstr(job->op, "2d") ? 1 : 0; axis < 3; axis++) {
    const int64_t input = pool.axes[axis].input;
    tile.values[tile.count++] =
        random_one_in(random, 2) ? input : random_between(random, (input + 5) / 6, input);
  }
  if (pool.channels_last)
    tile.values[tile.count++] = pool.channels > 32 ? random_between(random, 9, pool.channels) : pool.channels;
  return tile;
}

wp_job random_backward_job(const char *strategy, uint64_t *random) {
  const bool copies = strcmp(strategy, "ksize_one") == 0, is_nhwc = strcmp(strategy, "nhwc") == 0;
  const bool is_flat = strcmp(strategy, "scatter") != 0 || random_one_in(random, 2);
  const job_family *family = copies ? &one_tap : &RANDOM_ROW(random, families);
  wp_job job;
  do {
    job = random_job(family, random);
  } while (is_flat != (strcmp(job.op, "max_pool2d") == 0) ||
           (!copies && is_nhwc != (job.data_format[0] != '\0')));
  set_word(job.op, is_flat ? "max_pool2d_backward" : "max_pool3d_backward");
  set_word(job.strategy, strategy);
  if (random_one_in(random, 2)) job.cores.value = 1;
  if (!random_one_in(random, 3)) return job;
  job.override.block_dim = (wp_number){random_one_in(random, 2), random_between(random, 1, 90)};
  if (copies) {
    job.override.tile_elements = (wp_number){true, random_between(random, 1, 500)};
  } else {
    job.override.tile = random_tile(&job, random);
  }
  if (is_flat && (is_nhwc || strcmp(strategy, "scatter") == 0) && strcmp(job.index_dtype, "int64") == 0)
    job.override.index_bits = (wp_number){true, 64};
  return job;
}
