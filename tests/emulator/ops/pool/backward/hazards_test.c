// Each defect of the vendor's backward kernels: a job that shows it, and a neighbour that does not.
#include <string.h>

#include "tests/support/backward.h"
#include "tests/support/suite.h"

#define DEEP .op = "max_pool3d_backward", .ub_bytes = NUMBER(245760)
#define FLAT .op = "max_pool2d_backward", .ub_bytes = NUMBER(245760)
#define NHWC FLAT, .data_format = "NHWC"
#define PAIRS(step, gap) .kernel_size = LIST(2), .stride = LIST(step), .dilation = LIST(gap)
#define STEM .kernel_size = LIST(3), .stride = LIST(2), .padding = LIST(1)
#define PADDED_PAIR(width)                                                                        \
  DEEP, .shape = LIST(1, 1, 1, 1, width), .kernel_size = LIST(1, 1, 2), .padding = LIST(0, 0, 1), \
        .dilation = LIST(1, 1, 2)
#define LONG_ROWS(width)                                                                   \
  DEEP, .shape = LIST(1, 1, 1, 3, width), .kernel_size = LIST(1, 2, 1), .stride = LIST(1), \
        .index_dtype = "int64"
#define GLOBAL(planes, edge) .shape = LIST(1, planes, edge, edge), .kernel_size = LIST(edge)
#define ROW(width)                                                                         \
  FLAT, .shape = LIST(1, 1, 1, width), .kernel_size = LIST(1024, 8), .stride = LIST(1, 8), \
        .padding = LIST(512, 0), .strategy = "scalar"
#define TALL(height) \
  FLAT, .shape = LIST(1, 1, height, 128), .kernel_size = LIST(110, 128), .stride = LIST(1, 128)

static const struct {
  const char *code;
  wp_job trigger, neighbour;
  bool cannot_run;  // it is too large, or its forward's indices are refused
} hazards[] = {
    {"stray_index", {PADDED_PAIR(1)}, {PADDED_PAIR(2)}, true},
    {"dma_gap_wrap", {LONG_ROWS((1 << 29) + (1 << 20))}, {LONG_ROWS(1 << 29)}, true},
    {"missing_kernel",
     {NHWC, STEM, .shape = LIST(32, 28, 28, 1)},
     {NHWC, STEM, .shape = LIST(64, 28, 28, 1)}},
    {"lane_collision",
     {FLAT, PAIRS(1, 2), .shape = LIST(1, 64, 32, 32)},
     {FLAT, PAIRS(1, 1), .shape = LIST(1, 64, 32, 32)}},
    {"lane_collision",
     {NHWC, PAIRS(1, 2), .shape = LIST(64, 8, 8, 2)},
     {NHWC, PAIRS(1, 2), .shape = LIST(64, 8, 8, 33)}},
    {"box_overrun",
     {FLAT, PAIRS(1, 2), .shape = LIST(1, 1, 64, 64)},
     {FLAT, PAIRS(1, 2), .shape = LIST(1, 64, 64, 64)}},
    // Its windows need pieces of rows.
    {"box_overrun",
     {.op = "max_pool2d_backward",
      .ub_bytes = NUMBER(16384),
      .shape = LIST(1, 1, 3, 2400),
      .kernel_size = LIST(1, 2),
      .stride = LIST(1),
      .dilation = LIST(1, 1100)},
     {.op = "max_pool2d_backward",
      .ub_bytes = NUMBER(16384),
      .shape = LIST(1, 1, 3, 2400),
      .kernel_size = LIST(1, 2),
      .stride = LIST(1)}},
    {"missed_windows",
     {NHWC, PAIRS(1, 2), .shape = LIST(1, 32, 32, 64)},
     {NHWC, PAIRS(1, 1), .shape = LIST(1, 32, 32, 64)}},
    {"missed_windows",
     {FLAT, PAIRS(1, 2), .shape = LIST(1, 1, 400, 128), .strategy = "scalar"},
     {FLAT, PAIRS(1, 1), .shape = LIST(1, 1, 400, 128), .strategy = "scalar"}},
    {"stray_store",
     {FLAT, PAIRS(2, 2), .shape = LIST(1, 4, 64, 64)},
     {FLAT, PAIRS(2, 1), .shape = LIST(1, 4, 64, 64)}},
    {"stray_store", {FLAT, GLOBAL(64, 128)}, {FLAT, GLOBAL(64, 120)}},
    {"ub_overrun",
     {NHWC, .shape = LIST(1, 16, 16, 64), .kernel_size = LIST(16), .stride = LIST(1)},
     {NHWC, .shape = LIST(1, 16, 16, 64), .kernel_size = LIST(15), .stride = LIST(1)}},
    // This one needs pieces too.
    {"ub_overrun",
     {NHWC, .shape = LIST(1, 16, 16, 64), .kernel_size = LIST(16), .stride = LIST(1), .padding = LIST(8)},
     {NHWC, .shape = LIST(1, 16, 16, 8), .kernel_size = LIST(16), .stride = LIST(1), .padding = LIST(8)}},
    {"ub_overrun",
     {.op = "max_pool2d_backward", GLOBAL(64, 16), .ub_bytes = NUMBER(16384 + 4)},
     {.op = "max_pool2d_backward", GLOBAL(64, 16), .ub_bytes = NUMBER(16384)}},
    {"wrong_burst", {ROW(30720)}, {ROW(15360)}},
    {"box_overread", {TALL(200)}, {TALL(120)}},
    {"scattered_tile",
     {FLAT, GLOBAL(64, 16), .override.tile = LIST(2, 8, 16)},
     {FLAT, GLOBAL(64, 16), .override.tile = LIST(1, 8, 16)}},
    {"idle_cores",
     {DEEP, .shape = LIST(1, 3, 16, 32, 32), .kernel_size = LIST(2)},
     {DEEP, .shape = LIST(1, 64, 16, 32, 32), .kernel_size = LIST(2)}},
};

START_TEST(a_trigger_has_its_hazard_planned_or_given) {
  wp_job job = hazards[_i].trigger;
  json_t *planned = plan_fields(&job);
  const json_t *hazard = hazard_in(planned, hazards[_i].code);
  ck_assert_ptr_nonnull(hazard);
  ck_assert_int_eq(json_is_true(json_object_get(hazard, "spoils")),
                   strcmp(hazards[_i].code, "idle_cores") != 0);
  job.tiling = fields_from_json(json_object_get(planned, "tiling"));
  json_t *given = plan_fields(&job);
  ck_assert_ptr_nonnull(hazard_in(given, hazards[_i].code));
  ck_assert_int_eq(integer_at(given, "tiling_key"), integer_at(planned, "tiling_key"));
  json_decref(given);
  json_decref(planned);
}

START_TEST(its_neighbour_does_not) {
  json_t *plan = plan_fields(&hazards[_i].neighbour);
  ck_assert_ptr_null(hazard_in(plan, hazards[_i].code));
  json_decref(plan);
}

START_TEST(a_trigger_still_runs_right) {
  uint64_t random = _i;
  json_decref(profile_of(&hazards[_i].trigger));
  if (hazards[_i].cannot_run) return;
  backward_case test = backward_case_create(&hazards[_i].trigger, random);
  assert_backward_is_right(&test, &random);
  backward_case_destroy(&test);
}

static const struct {
  wp_job job;
  const char *phrases[MAX_PHRASES];
} refusals[] = {
    {{FLAT, GLOBAL(1, 16), .revision = "2026-02"}, {"has only 2026-08"}},
    {{FLAT, GLOBAL(1, 16), .strategy = "nhwc"}, {"needs NHWC"}},
    {{FLAT, GLOBAL(1, 16), .override.tile = LIST(1, 17, 1)}, {"[planes, h, w]", "[1, 16, 16]"}},
    {{FLAT, GLOBAL(1, 200), .override.tile = LIST(1, 200, 200)}, {"40000", "15360"}},
    {{FLAT, STEM, .shape = LIST(1, 1, 200, 200), .override.tile = LIST(1, 200, 200)},
     {"bytes of UB", "245760"}},
    {{FLAT, STEM, .shape = LIST(1, 1, 200, 200), .override.index_bits = NUMBER(64)}, {"int64"}},
    {{NHWC, STEM, .shape = LIST(1, 9, 9, 8), .override.tile = LIST(1, 9, 9, 4)}, {"4 of the 8 channels"}},
    {{DEEP, .shape = LIST(1, 1, 64, 64, 64), .kernel_size = LIST(32), .stride = LIST(1),
      .strategy = "scatter"},
     {"bytes of UB"}},
};

START_TEST(a_refusal_names_its_cause) {
  assert_mentions(refusal_of(&refusals[_i].job).message, refusals[_i].phrases);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_trigger_has_its_hazard_planned_or_given, 0, WP_COUNT(hazards));
  tcase_add_loop_test(tests, its_neighbour_does_not, 0, WP_COUNT(hazards));
  tcase_add_loop_test(tests, a_trigger_still_runs_right, 0, WP_COUNT(hazards));
  tcase_add_loop_test(tests, a_refusal_names_its_cause, 0, WP_COUNT(refusals));
}
