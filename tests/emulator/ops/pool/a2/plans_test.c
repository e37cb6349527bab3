// The 910B's contract, hazards and overrides. Its planned fields are in planner_test.c.
#include <string.h>

#include "tests/support/pooling.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

#define A2 .chip = "ascend910b"

#define ROW(width, taps) .shape = LIST(1, 1, 1, 1, width), .kernel_size = LIST(1, 1, taps)
#define DILATED_W .dilation = LIST(1, 1, 2)
#define SLICES(depth)                                                                  \
  .shape = LIST(1, 1, depth, 20, 20), .kernel_size = LIST(2), .stride = LIST(1, 2, 2), \
  .dilation = LIST(2, 1, 1)
#define LONG_WINDOW(planes) .shape = LIST(1, planes, 1, 1, 4001), .kernel_size = LIST(1, 1, 2001), DILATED_W
#define MANY_OUTPUTS .shape = LIST(1, 4096, 1055, 1055, 32), .kernel_size = LIST(32), .stride = LIST(1)
#define CUBES .shape = LIST(1, 64, 8, 8, 8), .kernel_size = LIST(2)
#define ONE_TAP .override.piece = NUMBER(1)

// Each trigger has a job like it that is free of the hazard.
static const struct {
  const char *code, *strategy;
  wp_job trigger, twin;
  bool is_too_large;  // to run
} hazards[] = {
    {"count_wrap", "big_kernel", {A2, MANY_OUTPUTS}, {A2, MANY_OUTPUTS, .revision = "2026-08"}, true},
    {"missing_barrier", "no_expand_indices", {A2, CUBES}, {A2, CUBES, .revision = "2026-08"}},
    {"padding_index",
     "no_expand_indices",
     {A2, ROW(32, 18), .stride = LIST(1), .padding = LIST(0, 0, 9), .dtype = "float16"},
     {A2, ROW(32, 18), .stride = LIST(1), .padding = LIST(0, 0, 8), .dtype = "float16"}},
    {"padding_index",
     "no_expand_indices",
     {A2, .shape = LIST(1, 64, 1, 1, 200), .kernel_size = LIST(1, 1, 66), .stride = LIST(32),
      .padding = LIST(0, 0, 33)},
     {A2, .shape = LIST(1, 48, 1, 1, 200), .kernel_size = LIST(1, 1, 66), .stride = LIST(32),
      .padding = LIST(0, 0, 33)}},
    {"nan_overrun", "big_kernel", {A2, ROW(3000, 3000)}, {A2, ROW(2560, 2560)}},
    {"nan_overrun",
     "big_kernel",
     {A2, ROW(3000, 3000), .override.piece = NUMBER(2688)},
     {A2, ROW(3000, 3000), .override.piece = NUMBER(2560)}},
    {"dma_gap_wrap",
     "split_d",
     {A2, .shape = LIST(1, 2, 1 << 21, 32, 17), .kernel_size = LIST(1, 1, 2), DILATED_W},
     {A2, .shape = LIST(1, 2, 1 << 21, 32, 16), .kernel_size = LIST(1, 1, 2), DILATED_W},
     true},
    {"idle_cores", "no_expand_indices", {A2, CUBES}, {A2, CUBES, .cores = NUMBER(4)}},
    {"ub_overrun", "no_expand_indices", {A2, CUBES, .ub_bytes = NUMBER(65536)}, {A2, CUBES}},
    {"ub_overrun",
     "big_kernel",
     {A2, ROW(2000, 2000), .ub_bytes = NUMBER(136672)},
     {A2, ROW(2000, 2000), .ub_bytes = NUMBER(136704)}},
    {"skipped_dilation", "huge_kernel", {A2, LONG_WINDOW(1)}, {A2, LONG_WINDOW(1), ONE_TAP}},
    {"ub_overrun", "huge_kernel", {A2, LONG_WINDOW(1)}, {A2, LONG_WINDOW(1), .override.piece = NUMBER(500)}},
    {"slot_overrun", "huge_kernel", {A2, LONG_WINDOW(384)}, {A2, LONG_WINDOW(8)}},
    {"slot_overrun",
     "split_w",
     {A2, ROW(100000, 2), DILATED_W, .cores = NUMBER(51)},
     {A2, ROW(100000, 2), DILATED_W, .cores = NUMBER(50)}},
    {"index_rounding",
     "no_split",
     {A2, .shape = LIST(1, 1, 1, 3, 41), .kernel_size = LIST(1, 2, 41), .dilation = LIST(1, 2, 1)},
     {A2, .shape = LIST(1, 1, 1, 3, 40), .kernel_size = LIST(1, 2, 40), .dilation = LIST(1, 2, 1)}},
    {"index_rounding",
     "huge_kernel",
     {A2, .shape = LIST(1, 1, 61, 31, 31), .kernel_size = LIST(31), .dilation = LIST(2, 1, 1)},
     {A2, .shape = LIST(1, 1, 35, 18, 18), .kernel_size = LIST(18), .dilation = LIST(2, 1, 1)}},
    {"padding_index",
     "no_split",
     {A2, ROW(4, 2), .stride = LIST(1), .padding = LIST(0, 0, 1), DILATED_W},
     {A2, ROW(12, 4), .stride = LIST(2), .padding = LIST(0, 0, 2), DILATED_W}},
    {"box_overread", "split_d", {A2, SLICES(11)}, {A2, SLICES(11), .override.tile = LIST(1, 3, 10, 10)}},
    {"address_wrap",
     "split_w",
     {A2, ROW(2, 8), .stride = LIST(1), .padding = LIST(0, 0, 4), .dilation = LIST(1, 2, 1),
      .strategy = "split_w", .override.tile = LIST(1, 1, 1, 2)},
     {A2, ROW(2, 8), .stride = LIST(1), .padding = LIST(0, 0, 4), .dilation = LIST(1, 2, 1),
      .strategy = "split_w", .override.tile = LIST(1, 1, 1, 1)}},
    {"address_wrap",
     "split_w",
     {A2, .shape = LIST(1, 5, 1, 1, 1 << 30), .kernel_size = LIST(1, 1, 2), DILATED_W},
     {A2, .shape = LIST(1, 4, 1, 1, 1 << 30), .kernel_size = LIST(1, 1, 2), DILATED_W},
     true},
};

START_TEST(a_defect_is_flagged_and_results_stay_right) {
  json_t *plan = plan_fields(&hazards[_i].trigger), *twin = plan_fields(&hazards[_i].twin);
  ck_assert_str_eq(text_at(plan, "strategy"), hazards[_i].strategy);
  ck_assert_str_eq(text_at(twin, "strategy"), hazards[_i].strategy);
  ck_assert_ptr_nonnull(hazard_in(plan, hazards[_i].code));
  ck_assert_ptr_null(hazard_in(twin, hazards[_i].code));
  json_decref(plan);
  json_decref(twin);
  if (hazards[_i].is_too_large) return;
  assert_plan_pools_correctly(&hazards[_i].trigger, "random", (uint64_t)_i);
  assert_plan_pools_correctly(&hazards[_i].trigger, "all_neg_inf", (uint64_t)_i);
}

static const struct {
  wp_job job;
  const char *phrases[MAX_PHRASES];
} refusals[] = {
    {{A2, CUBES, .data_format = "NDHWC"}, {"NDHWC", "ascend910b"}},
    {{A2, ROW(INT64_C(1) << 31, 2)}, {"2147483648", "int32"}},
    {{A2, ROW(INT64_C(1) << 31, 2), .index_dtype = "int64"}, {"2147483648", "int32"}},
    {{A2, CUBES, .op = "avg_pool3d"},
     {"avg_pool3d", "no planner", "ascend910b; that chip runs max_pool3d, max_pool2d"}},
    {{A2, CUBES, .strategy = "simt"}, {"no_expand_indices", "on chip ascend910b"}},
    {{A2, CUBES, .rules.gather_row_bytes = NUMBER(256)}, {"no such rule", "on chip ascend910b"}},
    {{A2, .shape = LIST(1, 4, 8, 8), .op = "adaptive_max_pool2d", .output_size = LIST(2)}, {"no planner"}},
    {{A2, CUBES, .source = {true}}, {"source", "SIMT unit"}},
    {{A2, CUBES, .strategy = "split_d"}, {"dilation"}},
    {{A2, SLICES(11), .override.tile = LIST(1, 2, 5, 10)}, {"whole slices", "[1, 2, 10, 10]"}},
    {{A2, SLICES(11), .override.tile = LIST(1, 9, 10, 10)}, {"188416", "at most 4 outputs"}},
    {{A2, LONG_WINDOW(1), .override.piece = NUMBER(2001)}, {"188416", "largest piece"}},
    {{A2, .shape = LIST(1, 65, 8, 8, 8), .kernel_size = LIST(2), .override.tile = LIST(65, 1, 1, 1)},
     {"65", "64"}},
    {{A2, CUBES, .override.tile = LIST(64, 4, 4, 4)}, {"188160", "largest tile"}},
};

START_TEST(a_refusal_gives_its_reason) {
  assert_mentions(refusal_of(&refusals[_i].job).message, refusals[_i].phrases);
}

START_TEST(int64_and_two_dimensions_keep_the_tiling_of_the_3d_int32_job) {
  json_t *plain = plan_fields(&(wp_job){A2, .shape = LIST(2, 40, 1, 30, 30), .kernel_size = LIST(1, 3, 3)});
  json_t *plan = plan_fields(&(wp_job){A2, .op = "max_pool2d", .shape = LIST(2, 40, 30, 30),
                                       .kernel_size = LIST(3), .index_dtype = "int64"});
  ck_assert(json_equal(json_object_get(plain, "tiling"), json_object_get(plan, "tiling")));
  ck_assert_str_eq(text_at(plan, "planned_as"), "max_pool3d");
  ck_assert_ptr_null(json_object_get(plain, "notes"));
  ck_assert_ptr_nonnull(strstr(json_string_value(json_array_get(json_object_get(plan, "notes"), 0)), "cast"));
  json_decref(plain);
  json_decref(plan);
}

START_TEST(the_estimate_includes_the_cast) {
  json_t *narrow = profile_of(&(wp_job){A2, CUBES});
  json_t *wide = profile_of(&(wp_job){A2, CUBES, .index_dtype = "int64"});
  ck_assert_double_gt(estimate_at(wide, "launch_us"), 2 * estimate_at(narrow, "launch_us"));
  json_decref(narrow);
  json_decref(wide);
}

START_TEST(a_back_pad_that_wraps_is_unsigned_and_sets_the_key) {
  json_t *plan = plan_fields(&(wp_job){A2, ROW(3, 1), .stride = LIST(1, 1, 5), .ceil_mode = NUMBER(true)});
  ck_assert_str_eq(text_at(json_object_get(plan, "tiling"), "pr"), "18446744073709551610");
  ck_assert_int_eq(integer_at(plan, "tiling_key"), 300002);
  json_decref(plan);
}

START_TEST(a_count_that_wraps_is_not_taken_for_too_few_outputs) {
  json_t *plan = plan_fields(&(wp_job){A2, MANY_OUTPUTS});
  ck_assert_ptr_null(hazard_in(plan, "idle_cores"));
  json_decref(plan);
}

START_TEST(a_part_has_its_own_cores) {
  json_t *plan = plan_fields(&(wp_job){.chip = "ascend910b3", SLICES(11)});
  ck_assert_str_eq(text_at(plan, "chip"), "Ascend910B3");
  ck_assert_int_eq(integer_at(plan, "block_dim"), 40);
  ck_assert_ptr_nonnull(
      strstr(json_string_value(json_array_get(json_object_get(plan, "notes"), 0)), "graph"));
  json_decref(plan);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_defect_is_flagged_and_results_stay_right, 0, WP_COUNT(hazards));
  tcase_add_loop_test(tests, a_refusal_gives_its_reason, 0, WP_COUNT(refusals));
  tcase_add_test(tests, int64_and_two_dimensions_keep_the_tiling_of_the_3d_int32_job);
  tcase_add_test(tests, the_estimate_includes_the_cast);
  tcase_add_test(tests, a_back_pad_that_wraps_is_unsigned_and_sets_the_key);
  tcase_add_test(tests, a_count_that_wraps_is_not_taken_for_too_few_outputs);
  tcase_add_test(tests, a_part_has_its_own_cores);
}
