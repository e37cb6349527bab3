// A stand-in leaves the very bits that its kernel does, in the outputs of the items that it is given and
// nowhere else. A test's loop number is its seed.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/ops/pool/pool.h"
#include "emulator/runtime/launch.h"
#include "tests/support/backward.h"
#include "tests/support/pooling.h"
#include "tests/support/random.h"
#include "tests/support/random_jobs.h"
#include "tests/support/suite.h"

enum { POISON_BYTE = 0xa5 };

typedef struct {
  const wp_job *job;
  wp_plan *plan;
  uint64_t plan_number;
  test_tensor inputs[WP_MAX_INPUTS], executed[WP_MAX_OUTPUTS], fused[WP_MAX_OUTPUTS];
  int64_t *item_of;  // each element of an output
} comparison;

static wp_run_request request_for(const comparison *self, const test_tensor *outputs, wp_isa isa,
                                  wp_slice slice) {
  wp_run_request request = {isa, slice.threads, .plan_number = self->plan_number};
  for (int i = 0; i < self->plan->summary.input_count; i++) request.inputs[i] = self->inputs[i].data;
  for (int i = 0; i < WP_MAX_OUTPUTS && outputs[i].data; i++)
    request.outputs[i] = memset(outputs[i].data, POISON_BYTE, wp_tensor_bytes(&outputs[i].type));
  return request;
}

static void finish(wp_task *task, wp_slice slice) {
  finish_task(task, slice);
  task->destroy(task);
}

// Only a max pool with fixed windows keeps the payload of a NaN.
static bool are_loose_nans(const comparison *self, int output, int64_t element) {
  const wp_dtype dtype = self->fused[output].type.dtype;
  return self->job->shape.given && self->plan->op->variant > WP_POOL_2D &&
         isnan(element_at(dtype, self->fused[output].data, element)) &&
         isnan(element_at(dtype, self->executed[output].data, element));
}

static void compare_items(const comparison *self, wp_range items, wp_isa isa, wp_slice slice) {
  const wp_plan *plan = self->plan;
  const wp_run_request request = request_for(self, self->fused, isa, slice);
  finish(wp_fused_launch_start(plan, items, &request), slice);
  for (int output = 0; output < WP_MAX_OUTPUTS && self->executed[output].data; output++) {
    const int bytes = wp_dtypes[self->fused[output].type.dtype].bytes;
    const int64_t elements = wp_shape_elements(&self->fused[output].type.shape);
    for (int64_t element = 0; element < elements; element++) {
      const int64_t item = self->item_of[element];
      uint64_t found = 0, wanted = 0;
      memcpy(&found, (char *)self->fused[output].data + element * bytes, bytes);
      memcpy(&wanted, (char *)self->executed[output].data + element * bytes, bytes);
      if (item < items.first || item >= items.first + items.count) memset(&wanted, POISON_BYTE, bytes);
      if (found == wanted || are_loose_nans(self, output, element)) continue;
      ck_abort_msg("element %ld of output %d is %#lx, not %#lx, with %ld items from %ld on %s, for%s",
                   element, output, found, wanted, items.count, items.first, wp_isa_names[isa],
                   describe_job(self->job).text);
    }
  }
}

static void fill_input(comparison *self, int number, uint64_t *random) {
  test_tensor *input = &self->inputs[number];
  if (number > 0 && number == self->plan->op->indices_input) {
    wp_fill indices = fill_named("random", *random);
    wp_fill_suit(&indices, self->plan, number);
    tensor_fill(input, indices, one_long_slice);
    return;
  }
  if (!self->job->shape.given || random_one_in(random, 4)) {
    tensor_scramble(input, random);
    return;
  }
  const char *pattern =
      wp_name_at(wp_fill_patterns, (int)random_between(random, 0, wp_fill_patterns.count - 1));
  tensor_fill(input, fill_named(pattern, *random), one_long_slice);
  const wp_dtype_info *type = &wp_dtypes[input->type.dtype];
  // A lone signalling NaN of either sign, so that a quick scan meets it late.
  const uint32_t nan = (type->infinity + 1) | (uint32_t)random_one_in(random, 2) << (8 * type->bytes - 1);
  const int64_t element = random_between(random, 0, wp_shape_elements(&input->type.shape) - 1);
  if (random_one_in(random, 2)) memcpy((char *)input->data + element * type->bytes, &nan, type->bytes);
}

// The second run reuses the set-up of the first, which had other data at other addresses.
static void compare_repeat(const comparison *self, wp_isa isa, uint64_t *random) {
  static uint64_t last_number;
  const wp_slice alone = {1, INT64_MAX};
  const wp_range items = {0, self->plan->program.items};
  const int input_count = self->plan->summary.input_count;
  comparison repeat = *self;
  repeat.plan_number = ++last_number;
  comparison first = repeat;
  for (int i = 0; i < input_count; i++) {
    first.inputs[i] = tensor_create(&self->inputs[i].type, 0);
    fill_input(&first, i, random);
  }
  const wp_run_request request = request_for(&first, self->fused, isa, alone);
  finish(wp_fused_launch_start(self->plan, items, &request), alone);
  compare_items(&repeat, items, isa, alone);
  for (int i = 0; i < input_count; i++) tensor_destroy(&first.inputs[i]);
}

static void execute_kernel(const comparison *self, wp_isa isa) {
  wp_run_request request = request_for(self, self->executed, isa, one_long_slice);
  request.no_fused = true;
  finish(wp_run_start(self->plan, &request), one_long_slice);
}

static void find_items(comparison *self) {
  const wp_plan *plan = self->plan;
  const int64_t elements = wp_shape_elements(&plan->summary.outputs[0].shape);
  self->item_of = calloc((size_t)elements, sizeof *self->item_of);
  ck_assert_ptr_nonnull(self->item_of);
  for (int64_t i = 0; i < elements; i++)
    self->item_of[i] = plan->strategy->kernel->item_of(&plan->program, i);
}

// False if the job is refused, or has no fast run.
static bool compare_job(const wp_job *job, uint64_t *random) {
  wp_error error = {0};
  comparison self = {job, wp_plan_create(job, NULL, 0, &error)};
  if (!self.plan || !wp_plan_runs_fast(self.plan, &error)) {
    wp_plan_destroy(self.plan);
    return false;
  }
  const wp_plan_summary *summary = &self.plan->summary;
  for (int i = 0; i < summary->input_count; i++) {
    self.inputs[i] = tensor_create(&summary->inputs[i], (int)random_between(random, 0, 3));
    fill_input(&self, i, random);
  }
  for (int i = 0; i < summary->output_count; i++) {
    self.executed[i] = tensor_create(&summary->outputs[i], 0);
    self.fused[i] = tensor_create(&summary->outputs[i], (int)random_between(random, 0, 3));
  }
  find_items(&self);
  // The payload of an element-wise NaN depends on the instruction set. A pooling kernel's bits do not.
  const bool is_elementwise = job->shapes.given;
  if (!is_elementwise) execute_kernel(&self, random_isa(random));
  for (wp_isa isa = 0; isa < WP_ISA_COUNT; isa++) {
    // A stream of its own, so that the jobs to come are the same whichever sets the host has.
    uint64_t own = (uint64_t)random_between(random, 0, INT32_MAX);
    if (!wp_isa_available(isa)) continue;
    if (is_elementwise) execute_kernel(&self, isa);
    const int64_t items = self.plan->program.items;
    const int64_t first = random_between(&own, 0, items - 1);
    compare_items(&self, (wp_range){0, items}, isa, random_slice(&own));
    compare_items(&self, (wp_range){first, random_between(&own, 1, items - first)}, isa, one_long_slice);
    compare_repeat(&self, isa, &own);
  }
  free(self.item_of);
  for (int i = 0; i < summary->input_count; i++) tensor_destroy(&self.inputs[i]);
  for (int i = 0; i < summary->output_count; i++) {
    tensor_destroy(&self.executed[i]);
    tensor_destroy(&self.fused[i]);
  }
  wp_plan_destroy(self.plan);
  return true;
}

// clang-format off
static const job_family families[] = {
  //                     channels    outputs                          kernel                           stride
  {"small",              {1, 9},     {{1, 5}, {1, 7}, {1, 20}},       {{1, 3}, {1, 4}, {1, 4}},        {{1, 3}, {1, 3}, {1, 4}}},
  {"tiny planes",        {30, 400},  {{1, 3}, {1, 3}, {1, 7}},        {{1, 3}, {1, 3}, {1, 3}},        {{1, 2}, {1, 2}, {1, 2}}},
  {"large slices",       {1, 3},     {{3, 7}, {15, 50}, {15, 70}},    {{2, 3}, {1, 3}, {2, 3}},        {{1, 2}, {1, 2}, {1, 2}}},
  {"many channels",      {14, 70},   {{2, 5}, {2, 5}, {3, 12}},       {{1, 3}, {1, 3}, {1, 4}},        {{1, 2}, {1, 2}, {1, 2}}},
  {"long rows",          {1, 2},     {{1, 2}, {1, 2}, {900, 9000}},   {{1, 2}, {1, 2}, {1, 4}},        {{1, 1}, {1, 2}, {1, 3}}},
  {"overlapping",        {1, 3},     {{2, 6}, {4, 14}, {4, 30}},      {{2, 4}, {3, 7}, {4, 20}},       {{1, 1}, {1, 2}, {1, 2}}},
  {"sliding",            {1, 12},    {{2, 9}, {3, 12}, {3, 20}},      {{1, 7}, {6, 10}, {1, 2}},       {{1, 1}, {1, 2}, {1, 1}}},
  {"depth only",         {1, 6},     {{1, 30}, {1, 5}, {1, 9}},       {{2, 9}, {1, 1}, {1, 1}},        {{1, 4}, {1, 1}, {1, 1}}},
  {"large strides",      {1, 9},     {{1, 3}, {1, 4}, {2, 40}},       {{1, 2}, {1, 3}, {1, 4}},        {{1, 4}, {1, 5}, {4, 40}}},
  {"wide windows",       {1, 5},     {{1, 2}, {1, 2}, {1, 4}},        {{1, 3}, {1, 5}, {14, 300}},     {{1, 2}, {1, 5}, {10, 200}}},
  {"shared windows",     {1, 2},     {{1, 1}, {1, 1}, {1, 2}},        {{2, 9}, {20, 60}, {300, 900}},  {{1, 2}, {1, 2}, {1, 99}}},
  {"one tap",            {1, 40},    {{1, 4}, {1, 9}, {1, 90}},       {{1, 1}, {1, 1}, {1, 1}},        {{1, 1}, {1, 1}, {1, 1}}},
};
// clang-format on

static const char *const strategies[] = {"gather", "nc_transpose", "big_kernel", "ksize_one",
                                         "simt",   "nhwc",         "multi_core"};

static wp_override random_override(const wp_job *job, uint64_t *random) {
  const reference_pool pool = reference_from_job(job);
  wp_override override = {.block_dim = {random_one_in(random, 2), random_between(random, 1, 90)}};
  if (strcmp(job->strategy, "gather") == 0 || strcmp(job->strategy, "nc_transpose") == 0) {
    override.tile = (wp_list){true, 4, {random_between(random, 1, wp_min(pool.channels, 20))}};
    for (int axis = 0; axis < 3; axis++)
      override.tile.values[axis + 1] = random_between(random, 1, wp_min(pool.axes[axis].output, 40));
  }
  if (strcmp(job->strategy, "nhwc") == 0) {
    override.tile = (wp_list)LIST(1, random_between(random, 1, pool.axes[1].output),
                                  random_between(random, 1, wp_min(pool.axes[2].output, 9)),
                                  random_between(random, 1, pool.channels));
  }
  if (strcmp(job->strategy, "big_kernel") == 0 || strcmp(job->strategy, "multi_core") == 0)
    override.piece = (wp_number){true, random_between(random, 60, 900)};
  if (strcmp(job->strategy, "ksize_one") == 0)
    override.tile_elements = (wp_number){true, random_between(random, 1, 500)};
  if (strcmp(job->strategy, "simt") == 0)
    override.threads = (wp_number){true, random_between(random, 8, 2048)};
  return override;
}

START_TEST(pooling_stand_ins_equal_their_kernels) {
  uint64_t random = _i;
  int compared[WP_COUNT(strategies)] = {0};
  for (int round = 0; round < 4 * WP_COUNT(families); round++) {
    const job_family *family = &families[round % WP_COUNT(families)];
    for (int i = 0; i < WP_COUNT(strategies); i++) {
      const bool is_nhwc = strcmp(strategies[i], "nhwc") == 0;
      wp_job job = is_nhwc || strcmp(strategies[i], "multi_core") == 0
                       ? random_2d_job(family, is_nhwc, is_nhwc && round % 2, &random)
                       : random_job(family, &random);
      set_word(job.name, family->name);
      set_word(job.strategy, strategies[i]);
      if (i % 2 || random_one_in(&random, 2)) set_word(job.revision, "2026-08");
      if (random_one_in(&random, 2)) job.override = random_override(&job, &random);
      compared[i] += compare_job(&job, &random);
    }
  }
  for (int i = 0; i < WP_COUNT(strategies); i++)
    ck_assert_msg(compared[i] > 0, "no job had %s", strategies[i]);
}

START_TEST(backward_stand_ins_equal_their_kernels) {
  static const char *const names[] = {"scatter", "nhwc", "scalar", "ksize_one"};
  uint64_t random = _i;
  for (int compared = 0; compared < 12;) {
    wp_job job = random_backward_job(names[_i], &random);
    job.dilation = (wp_list){0};  // which could leave a window empty
    compared += compare_job(&job, &random);
  }
}

// Their results are cleared in many stretches: in whole planes, in parts of one, and across gaps.
static const wp_job large_backwards[] = {
    {.op = "max_pool2d_backward",
     .shape = LIST(9, 13, 40, 64),
     .data_format = "NHWC",
     .kernel_size = LIST(3),
     .stride = LIST(2),
     .padding = LIST(1)},
    {.op = "max_pool3d_backward",
     .shape = LIST(1, 1, 7, 90, 700),
     .kernel_size = LIST(2),
     .dtype = "float16"},
    {.op = "max_pool2d_backward",
     .shape = LIST(1, 2, 23, 9000),
     .kernel_size = LIST(2),
     .stride = LIST(5, 3)},
};

START_TEST(a_large_backward_equals_its_kernel) {
  uint64_t random = _i;
  ck_assert(compare_job(&large_backwards[_i], &random));
}

// Turns a max pool's job into one of another operator, which may refuse it.
static void change_operator(wp_job *job, const char *kind, const char *way, uint64_t *random) {
  const reference_pool pool = reference_from_job(job);
  const int axes = strstr(job->op, "2d") ? 2 : 3;
  snprintf(job->op, sizeof job->op, "%s_pool%dd%s", kind, axes, way);
  if (strcmp(kind, "max") == 0) return;
  job->dilation = (wp_list){0};
  if (strstr(kind, "avg")) job->index_dtype[0] = '\0';
  if (strcmp(kind, "avg") == 0) {
    job->count_include_pad = (wp_number){true, random_one_in(random, 2)};
    job->divisor_override = (wp_number){random_one_in(random, 4), random_between(random, -3, 7)};
    return;
  }
  job->kernel_size = job->stride = job->padding = (wp_list){0};
  job->ceil_mode = (wp_number){0};
  job->output_size = (wp_list){true, axes};
  for (int axis = 0; axis < axes; axis++)
    job->output_size.values[axis] = pool.axes[3 - axes + axis].output + random_between(random, 0, 2);
}

// The SIMT machine is slow to take long windows.
static bool is_quick(const wp_job *job) {
  wp_plan *plan = wp_plan_create(job, NULL, 0, &(wp_error){0});
  const bool quick = plan && plan->summary.taps < 400000 && wp_pool_window_taps(wp_pool_of(plan)) < 2000;
  wp_plan_destroy(plan);
  return quick;
}

static const wp_job long_jobs[] = {
    {.op = "adaptive_avg_pool2d",
     .shape = LIST(1, 19, 270, 530),
     .output_size = LIST(1, 2),
     .override.threads = NUMBER(5)},
    {.op = "adaptive_max_pool2d",
     .shape = LIST(1, 3, 1, 140001),
     .output_size = LIST(1, 2),
     .dtype = "float16"},
    {.op = "adaptive_avg_pool2d_backward", .shape = LIST(1, 2, 1, 1), .output_size = LIST(270, 270)},
};

START_TEST(a_sum_of_several_steps_equals_its_kernel) {
  uint64_t random = _i;
  ck_assert(compare_job(&long_jobs[_i], &random));
}

static const struct {
  const char *kind, *way;
} other_pools[] = {
    {"avg", "_backward"},          {"avg", ""},          {"adaptive_avg", "_backward"}, {"adaptive_avg", ""},
    {"adaptive_max", "_backward"}, {"adaptive_max", ""}, {"max", "_backward"}};

START_TEST(the_other_pools_stand_ins_equal_their_simt_kernels) {
  uint64_t random = _i;
  int compared = 0;
  for (int round = 0; round < 3 * WP_COUNT(families); round++) {
    wp_job job = random_job(&families[round % WP_COUNT(families)], &random);
    change_operator(&job, other_pools[_i].kind, other_pools[_i].way, &random);
    set_word(job.strategy, "simt");
    if (is_quick(&job)) compared += compare_job(&job, &random);
  }
  ck_assert_int_ge(compared, WP_COUNT(families) / 2);
}

static const char *const strategies_of_the_910b[] = {
    "no_expand_indices", "big_kernel", "no_split", "split_d", "split_h", "split_w", "huge_kernel"};

START_TEST(the_910bs_stand_ins_equal_their_kernels) {
  enum { JOBS = 12, MOST_OUTPUTS = 3000 };
  uint64_t random = _i;
  for (int compared = 0, drawn = 0; compared < JOBS; drawn++) {
    ck_assert_int_lt(drawn, 5000);
    wp_job job = random_job(&families[drawn % WP_COUNT(families)], &random);
    const reference_pool pool = reference_from_job(&job);
    set_word(job.chip, "ascend910b");
    set_word(job.strategy, strategies_of_the_910b[_i]);
    job.ub_bytes.given = false;
    if (wp_shape_elements(&pool.out_shape) <= MOST_OUTPUTS && is_quick(&job))
      compared += compare_job(&job, &random);
  }
}

START_TEST(elementwise_stand_ins_equal_their_kernels) {
  uint64_t random = _i;
  for (int round = 0; round < 10; round++) {
    const wp_job job = random_elementwise_job(_i, &random);
    ck_assert(compare_job(&job, &random));
  }
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, backward_stand_ins_equal_their_kernels, 0, 4);
  tcase_add_loop_test(tests, a_large_backward_equals_its_kernel, 0, WP_COUNT(large_backwards));
  tcase_add_loop_test(tests, pooling_stand_ins_equal_their_kernels, 0, 3);
  tcase_add_loop_test(tests, the_910bs_stand_ins_equal_their_kernels, 0, WP_COUNT(strategies_of_the_910b));
  tcase_add_loop_test(tests, the_other_pools_stand_ins_equal_their_simt_kernels, 0, WP_COUNT(other_pools));
  tcase_add_loop_test(tests, a_sum_of_several_steps_equals_its_kernel, 0, WP_COUNT(long_jobs));
  tcase_add_loop_test(tests, elementwise_stand_ins_equal_their_kernels, 0, elementwise_kind_count);
}
