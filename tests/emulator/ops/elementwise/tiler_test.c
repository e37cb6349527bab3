#include "emulator/ops/plan.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"
#include "tests/support/tensors.h"

#define SHAPES(...) .shapes = {true, WP_COUNT(((wp_list[]){__VA_ARGS__})), {__VA_ARGS__}}

static const struct {
  wp_job job;
  struct {
    const char *name;
    int64_t value;
  } fields[6];
} tilings[] = {
    // The vendor's own published case.
    {{.op = "div", .dtype = "float16", SHAPES(LIST(204800), LIST(204800)), .ub_bytes = NUMBER(245760)},
     {{"tileElements", 3200}, {"usedCoreNum", 32}, {"liveBuffers", 9}}},
    {{.op = "add", SHAPES(LIST(4, 1, 100), {true})},
     {{"mergedRank", 1}, {"tileElements", 128}, {"usedCoreNum", 2}}},
    {{.op = "add", SHAPES(LIST(6, 5, 40, 500), LIST(6, 5, 1, 1))},
     {{"mergedRank", 2}, {"splitAxis", 1}, {"splitFactor", 10560}, {"splitTail", 9440}, {"tileCount", 60}}},
    {{.op = "maximum", SHAPES(LIST(2049, 513), LIST(1, 513))},
     {{"splitAxis", 0}, {"splitFactor", 20}, {"usedCoreNum", 52}}},
    {{.op = "add", SHAPES(LIST(9, 1024), LIST(1024))}, {{"broadcastInUb", 1}, {"liveBuffers", 8}}},
    {{.op = "add", .dtype = "float16", SHAPES(LIST(9, 48), LIST(9, 1))},
     {{"broadcastInUb", 1}, {"usedCoreNum", 1}}},
};

START_TEST(tilings_follow_the_vendors_rules) {
  json_t *plan = plan_fields(&tilings[_i].job);
  for (int i = 0; tilings[_i].fields[i].name; i++) {
    ck_assert_int_eq(integer_at(json_object_get(plan, "tiling"), tilings[_i].fields[i].name),
                     tilings[_i].fields[i].value);
  }
  json_decref(plan);
}

static const struct {
  wp_job job;
  wp_code code;
  const char *phrases[MAX_PHRASES];
} refusals[] = {
    {{.op = "div", SHAPES(LIST(2, 3), LIST(4))}, WP_INVALID_ARGUMENT, {"[2, 3]", "[4]", "3 and 4"}},
    {{.op = "div", .dtype = "int64", SHAPES(LIST(2), LIST(2))}, WP_INVALID_ARGUMENT, {"int64", "complex64"}},
    {{.op = "select", SHAPES(LIST(2), LIST(2))}, WP_INVALID_ARGUMENT, {"2 shapes", "takes 3"}},
    {{.op = "add"}, WP_INVALID_ARGUMENT, {"shapes is missing"}},
    {{.op = "add", SHAPES(LIST(2), LIST(2)), .kernel_size = LIST(2)},
     WP_INVALID_ARGUMENT,
     {"kernel_size", "add"}},
    {{SHAPES(LIST(2), LIST(2)), .kernel_size = LIST(2)}, WP_INVALID_ARGUMENT, {"shapes", "max_pool3d"}},
    {{.op = "add", SHAPES(LIST(1L << 40, 1), LIST(1L << 40))}, WP_INVALID_ARGUMENT, {"output", "2^56"}},
    {{.op = "add", SHAPES(LIST(2), LIST(2)), .override.tile_elements = NUMBER(20000)},
     WP_ILLEGAL_TILING,
     {"6 buffers of 80000", "fits is 10560"}},
};

START_TEST(bad_jobs_are_refused_with_their_numbers) {
  wp_error error = refusal_of(&refusals[_i].job);
  ck_assert_int_eq(error.code, refusals[_i].code);
  assert_mentions(error.message, refusals[_i].phrases);
}

START_TEST(mismatched_dtypes_are_both_named) {
  wp_error error;
  const wp_tensor_type types[] = {{WP_INT8, {1, {2}}}, {WP_FLOAT16, {1, {2}}}, {WP_FLOAT32, {1, {2}}}};
  ck_assert_ptr_null(wp_plan_create(&(wp_job){.op = "add"}, types + 1, 2, &error));
  assert_mentions(error.message, (const char *[MAX_PHRASES]){"inputs[0] is float16", "inputs[1] is float32"});
  ck_assert_ptr_null(wp_plan_create(&(wp_job){.op = "select"}, types, 3, &error));
  assert_mentions(error.message, (const char *[MAX_PHRASES]){"int8", "bool"});
}

// The vendor runs a small broadcast on a few cores only.
START_TEST(tuning_spreads_a_small_broadcast) {
  wp_plan *plan = plan_job(&(wp_job){.op = "div", SHAPES(LIST(300, 100), LIST(100))});
  wp_error error = {0};
  json_t *reply = report_of(wp_tune_start(plan, (wp_tune_options){0}), one_long_slice, &error);
  ck_assert_double_gt(json_real_value(json_object_get(reply, "speedup")), 1.5);
  json_decref(reply);
  wp_plan_destroy(plan);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, tilings_follow_the_vendors_rules, 0, WP_COUNT(tilings));
  tcase_add_loop_test(tests, bad_jobs_are_refused_with_their_numbers, 0, WP_COUNT(refusals));
  tcase_add_test(tests, mismatched_dtypes_are_both_named);
  tcase_add_test(tests, tuning_spreads_a_small_broadcast);
}
