// What revision 2026-08 adds, changed thresholds, and tilings that a job imposes.
#include <stdio.h>
#include <string.h>

#include "emulator/ops/plan.h"
#include "tests/support/pooling.h"
#include "tests/support/random.h"
#include "tests/support/random_jobs.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

// clang-format off
static const struct {
  const char *strategy;
  job_family family;
} forced[] = {
  {"ksize_one",    {"small planes",  {1, 900}, {{1, 3}, {1, 4}, {1, 9}},      {{1, 1}, {1, 1}, {1, 1}},    {{1, 1}, {1, 1}, {1, 1}}}},
  {"ksize_one",    {"large planes",  {1, 4},   {{1, 3}, {9, 40}, {20, 90}},   {{1, 1}, {1, 1}, {1, 1}},    {{1, 1}, {1, 1}, {1, 1}}, 16384}},
  {"nc_transpose", {"many planes",   {1, 300}, {{1, 3}, {1, 4}, {1, 6}},      {{1, 3}, {1, 3}, {1, 3}},    {{1, 2}, {1, 3}, {1, 3}}}},
  {"nc_transpose", {"cut planes",    {1, 70},  {{1, 4}, {2, 9}, {9, 50}},     {{1, 2}, {1, 2}, {1, 4}},    {{1, 2}, {1, 2}, {1, 3}}}},
  {"big_kernel",   {"split",         {1, 2},   {{1, 1}, {1, 2}, {1, 3}},      {{1, 5}, {1, 9}, {2, 150}},  {{1, 2}, {1, 2}, {1, 40}}}},
  {"big_kernel",   {"split and cut", {1, 2},   {{1, 1}, {1, 1}, {1, 2}},      {{2, 9}, {5, 40}, {20, 200}},{{1, 2}, {1, 2}, {1, 9}}, 16384}},
};
// clang-format on

// Draws until the strategy can run the job.
static wp_job draw(int row, uint64_t *random) {
  for (;;) {
    wp_job job = random_job(&forced[row].family, random);
    if (strcmp(job.op, "max_pool2d") == 0) continue;
    set_word(job.revision, "2026-08");
    set_word(job.strategy, forced[row].strategy);
    if (strcmp(job.strategy, "big_kernel") == 0) {
      job.cores = (wp_number)NUMBER(random_between(random, 40, 128));
      job.override.cores_per_window = (wp_number){random_one_in(random, 2), random_between(random, 2, 9)};
    }
    wp_error error;
    wp_plan *plan = wp_plan_create(&job, NULL, 0, &error);
    bool wanted = plan && (strcmp(job.strategy, "big_kernel") != 0 || plan->program.after_barrier);
    wp_plan_destroy(plan);
    if (wanted) return job;
    if (!plan) ck_assert_int_eq(error.code, WP_ILLEGAL_TILING);
  }
}

START_TEST(the_new_strategies_and_the_split_equal_the_reference) {
  uint64_t random = _i;
  for (int i = 0; i < 4 * wp_fill_patterns.count; i++) {
    wp_job job = draw(_i, &random);
    assert_plan_pools_correctly(&job, wp_name_at(wp_fill_patterns, i % wp_fill_patterns.count), random);
  }
}

#define LATER .revision = "2026-08"
#define LAYER .shape = LIST(1, 64, 8, 64, 64), .kernel_size = LIST(3), .stride = LIST(2)

// The jobs that make the vendor's kernels go wrong.
static const wp_job triggers[] = {
    {LATER, .shape = LIST(1, 1, 1, 1, 31), .kernel_size = LIST(1, 1, 32), .padding = LIST(0, 0, 1)},
    {LATER, .shape = LIST(1, 33, 1217, 1, 17), .kernel_size = LIST(1217, 1, 17), .ub_bytes = NUMBER(245760)},
    {LATER, .shape = LIST(1, 33, 1, 1, 129), .kernel_size = LIST(1, 1, 129), .index_dtype = "int64"},
    {LATER, .shape = LIST(1, 1, 1, 4096, 16), .kernel_size = LIST(1, 4096, 16)},
    {LATER, .shape = LIST(1, 3073, 2, 8, 16), .kernel_size = LIST(2), .index_dtype = "int64"},
};

START_TEST(the_vendors_defects_are_not_copied) {
  assert_plan_pools_correctly(&triggers[_i], "all_neg_inf", _i);
  assert_plan_pools_correctly(&triggers[_i], "signed_zeros", _i);
}

static const struct {
  wp_job job;
  const char *strategy, *field;
  int64_t value;
} changed[] = {
    {{LAYER}, "gather", "usedCoreNum", 64},
    {{LAYER, .rules.gather_row_bytes = NUMBER(12)}, "simt", "threadNums", 256},
    {{LAYER, .rules = {.gather_row_bytes = NUMBER(12), .big_kernel_row_bytes = NUMBER(12)}},
     "big_kernel",
     "coreNums",
     64},
    {{.shape = LIST(1, 56, 1, 1, 4), .kernel_size = LIST(1, 1, 2), .rules.gather_tile_target = NUMBER(7)},
     "gather",
     "highAxisInner",
     8},
    {{LATER, LAYER, .rules.transpose_min_planes = NUMBER(64)}, "nc_transpose", "ncInner", 64},
    {{LATER, .shape = LIST(1, 1, 1, 1, 64), .kernel_size = LIST(1, 1, 64),
      .rules.big_kernel_split = NUMBER(0)},
     "big_kernel",
     "multiCoreNum",
     1},
    {{LATER, LAYER, .strategy = "simt",
      .rules = {.simt_wide_taps = NUMBER(27), .simt_wide_threads = NUMBER(1024)}},
     "simt",
     "threadNums",
     1024},
};

START_TEST(a_changed_rule_moves_the_plan) {
  json_t *plan = plan_fields(&changed[_i].job);
  ck_assert_str_eq(text_at(plan, "strategy"), changed[_i].strategy);
  ck_assert_int_eq(integer_at(json_object_get(plan, "tiling"), changed[_i].field), changed[_i].value);
  json_decref(plan);
}

static const struct {
  wp_job job;
  const char *phrases[MAX_PHRASES];
} refusals[] = {
    {{LAYER, .rules.big_kernel_split = NUMBER(1)}, {"rules.big_kernel_split", "2026-02"}},
    {{LAYER, .rules.gather_ub_divisor = NUMBER(0)}, {"rules.gather_ub_divisor is 0"}},
    {{LAYER, .strategy = "ksize_one"}, {"ksize_one", "2026-02", "2026-08 has it"}},
    {{LAYER, .strategy = "KSIZE_ONE"}, {"2026-08 has it"}},
    {{LATER, LAYER, .strategy = "big_kernel", .override.cores_per_window = NUMBER(2)},
     {"barrier", "the most is 1"}},
    {{LATER, LAYER, .strategy = "nc_transpose", .override.tile = LIST(64, 3, 31, 31)},
     {"transposed", "fits is"}},
    {{LAYER, .tiling = {true, 1, {{"dInput", 9}}}}, {"tiling.dInput is 9", "another job"}},
    {{LAYER, .tiling = {true, 1, {{"isPadded", 0}}}}, {"isPad?"}},
};

START_TEST(bad_rules_splits_and_tilings_are_refused) {
  wp_error error = refusal_of(&refusals[_i].job);
  assert_mentions(error.message, refusals[_i].phrases);
}

START_TEST(a_strategy_that_cannot_run_names_its_rule) {
  wp_error error = refusal_of(&(wp_job){LAYER, .strategy = "gather", .dilation = LIST(2)});
  ck_assert_str_eq(detail_at(&error, "rule").text, "unrunnable");
}

#define SMALL .shape = LIST(1, 70, 5, 9, 14), .cores = NUMBER(5), .ub_bytes = NUMBER(131072)

static const wp_job imposed_on[] = {
    {SMALL, .kernel_size = LIST(3), .stride = LIST(1), .padding = LIST(1),
     .override.tile = LIST(3, 2, 4, 14)},
    {SMALL, .kernel_size = LIST(2), .dtype = "float16", LATER, .strategy = "gather"},
    {SMALL, .kernel_size = LIST(2, 3, 9), .strategy = "big_kernel"},
    {SMALL, .kernel_size = LIST(2), .strategy = "simt"},
    {SMALL, .kernel_size = LIST(1), LATER},
    {SMALL, .kernel_size = LIST(2), LATER, .strategy = "nc_transpose", .index_dtype = "int64"},
    {.shape = LIST(1, 2, 3, 4, 50), .kernel_size = LIST(3, 4, 50), LATER},
};

static bool leaves_its_tensor(const wp_error *error) {
  return error->code == WP_DEVICE_FAULT && strcmp(detail_at(error, "check").text, "global_bounds") == 0;
}

// Returns the error, whose code is WP_OK if a checked run of the job ended cleanly. The profile must agree.
static wp_error try_checked(pool_case *test) {
  wp_error error = {0};
  wp_plan *plan = wp_plan_create(&test->job, NULL, 0, &error);
  if (!plan) return error;
  wp_error refusal;
  ck_assert(!wp_plan_runs_fast(plan, &refusal));
  json_t *profile =
      report_of(wp_profile_start(plan, (wp_profile_options){true, true}), one_long_slice, &refusal);
  wp_run_request request = {
      WP_ISA_PORTABLE, 1, {test->input.data}, {test->values.data, test->indices.data}, true};
  json_t *checked = report_of(wp_run_start(plan, &request), one_long_slice, &error);
  const wp_field *field = &test->job.tiling.fields[0];
  ck_assert_msg(!profile || !leaves_its_tensor(&error), "the profile passes %s = %ld", field->name,
                field->value);
  if (checked && json_is_true(json_object_get(profile, "exact"))) {
    ck_assert_msg(json_equal(json_object_get(profile, "counters"),
                             json_object_get(json_object_get(checked, "profile"), "counters")),
                  "the profile miscounts %s = %ld", field->name, field->value);
  }
  json_decref(profile);
  json_decref(checked);
  wp_plan_destroy(plan);
  return error;
}

// A wrong tail or a buffer cut to half must fault. Any other change may also be harmless, or beyond
// launching.
static bool must_fault(const char *name, int64_t planned, int64_t value) {
  bool is_tail =
      strstr(name, "OutputTail") || strcmp(name, "highAxisTail") == 0 || strcmp(name, "ncTail") == 0;
  return (is_tail && (value == planned + 1 || (value == planned - 1 && value > 0))) ||
         (strstr(name, "BufferSize") && value == 0 && planned > 0);
}

START_TEST(a_corrupted_field_gives_a_clean_outcome) {
  wp_plan *plan = plan_job(&imposed_on[_i]);
  pool_case test = pool_case_create(&imposed_on[_i], 0);
  tensor_fill(&test.input, fill_named("random", 1), one_long_slice);
  test.job.tiling = (wp_fields){true, 1};
  wp_field *field = &test.job.tiling.fields[0];
  for (int at = 0; at < plan->tiling_fields.count; at++) {
    const int64_t planned = *wp_plan_words(plan, wp_form_field(plan->form, at));
    const int64_t values[] = {planned, planned + 1, planned - 1, planned / 2,      2 * planned + 7,
                              0,       70000,       INT32_MAX,   INT64_C(1) << 56, INT64_MIN};
    snprintf(field->name, sizeof field->name, "%s", wp_name_at(plan->tiling_fields, at));
    for (int i = 0; i < WP_COUNT(values); i++) {
      field->value = values[i];
      wp_code code = try_checked(&test).code;
      ck_assert_msg(
          code == WP_OK || (values[i] != planned && (code == WP_DEVICE_FAULT || code == WP_ILLEGAL_TILING)),
          "%s = %ld", field->name, values[i]);
      if (must_fault(field->name, planned, values[i]))
        ck_assert_msg(code == WP_DEVICE_FAULT, "%s = %ld did not fault", field->name, values[i]);
      if (i == 0 && at == 0) pool_case_verify(&test, 0, wp_shape_elements(&test.pool.out_shape));
    }
  }
  pool_case_destroy(&test);
  wp_plan_destroy(plan);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, the_new_strategies_and_the_split_equal_the_reference, 0, WP_COUNT(forced));
  tcase_add_loop_test(tests, the_vendors_defects_are_not_copied, 0, WP_COUNT(triggers));
  tcase_add_loop_test(tests, a_changed_rule_moves_the_plan, 0, WP_COUNT(changed));
  tcase_add_loop_test(tests, bad_rules_splits_and_tilings_are_refused, 0, WP_COUNT(refusals));
  tcase_add_test(tests, a_strategy_that_cannot_run_names_its_rule);
  tcase_add_loop_test(tests, a_corrupted_field_gives_a_clean_outcome, 0, WP_COUNT(imposed_on));
}
