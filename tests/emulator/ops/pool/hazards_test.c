// Each defect of the vendor's kernels: a job that shows it, and a neighbour that does not.
#include <string.h>

#include "tests/support/planning.h"
#include "tests/support/suite.h"

#define FAR_ROWS(width)                                                                        \
  .shape = LIST(1, 1, 1, 2, width), .kernel_size = LIST(1, 2, 1), .stride = LIST(1, 1, width), \
  .index_dtype = "int64"
#define FAR_TAPS(width)                                                                        \
  .shape = LIST(1, 1, 1, 3, width), .kernel_size = LIST(1, 2, 1), .stride = LIST(1, 1, width), \
  .dilation = LIST(1, 2, 1), .index_dtype = "int64"
#define LONG_ROW(width) \
  .shape = LIST(1, 1, 1, width, 1), .kernel_size = LIST(1), .data_format = "NDHWC", .index_dtype = "int64"
#define DILATED_PAIR(width)                                                                 \
  .shape = LIST(1, 1, 1, 1, width), .kernel_size = LIST(1, 1, 2), .padding = LIST(0, 0, 1), \
  .dilation = LIST(1, 1, 2)

#define LATER .revision = "2026-08", .ub_bytes = NUMBER(245760)

static const struct {
  const char *code;
  wp_job trigger, neighbour;
  const char *phrases[MAX_PHRASES];
} hazards[] = {
    {"index_wrap", {FAR_TAPS(1 << 30)}, {FAR_TAPS(1 << 29)}, {"32-bit", "2147483648"}},
    {"dma_gap_wrap", {FAR_ROWS((1 << 30) + 1)}, {FAR_ROWS(1 << 30)}, {"4294967296"}},
    {"extent_wrap", {LONG_ROW(INT64_C(1) << 31)}, {LONG_ROW(INT32_MAX)}, {"2147483648"}},
    {"empty_window", {DILATED_PAIR(1)}, {DILATED_PAIR(2)}, {"axis W", "-inf"}},
    {"idle_cores",
     {.shape = LIST(1, 64, 1, 1, 2), .kernel_size = LIST(1, 1, 2), .cores = NUMBER(56)},
     {.shape = LIST(1, 64, 1, 1, 2), .kernel_size = LIST(1, 1, 2), .cores = NUMBER(64)},
     {"32 of 56"}},
    {"idle_cores",
     {.shape = LIST(1, 1, 1, 1, 32), .kernel_size = LIST(1, 1, 32)},
     {.shape = LIST(1, 64, 1, 1, 32), .kernel_size = LIST(1, 1, 32)},
     {"1 of 64"}},
    {"serial_window",
     {.shape = LIST(1, 1, 1, 104, 16), .kernel_size = LIST(1, 104, 16), .ub_bytes = NUMBER(245760)},
     {.shape = LIST(1, 1, 1, 103, 16), .kernel_size = LIST(1, 103, 16), .ub_bytes = NUMBER(245760)},
     {"1664"}},
    {"empty_part",
     {LATER, .shape = LIST(1, 1, 1, 1, 31), .kernel_size = LIST(1, 1, 32), .padding = LIST(0, 0, 1)},
     {LATER, .shape = LIST(1, 1, 1, 1, 32), .kernel_size = LIST(1, 1, 32)},
     {"31 columns", "32 cores"}},
    {"slice_overrun",
     {LATER, .shape = LIST(1, 64, 1217, 1, 17), .kernel_size = LIST(1217, 1, 17)},
     {LATER, .shape = LIST(1, 64, 1216, 1, 17), .kernel_size = LIST(1216, 1, 17)},
     {"29208", "29184"}},
    {"ub_overrun",
     {LATER, .shape = LIST(1, 64, 1, 1, 32), .kernel_size = LIST(1, 1, 32), .index_dtype = "int64"},
     {LATER, .shape = LIST(1, 64, 1, 1, 32), .kernel_size = LIST(1, 1, 32)},
     {"245824"}},
    {"dma_rows",
     {LATER, .shape = LIST(1, 1, 1, 4096, 16), .kernel_size = LIST(1, 4096, 16)},
     {LATER, .shape = LIST(1, 1, 1, 4095, 16), .kernel_size = LIST(1, 4095, 16)},
     {"4096 rows"}},
    {"missing_wait",
     {LATER, .shape = LIST(1, 3073, 4, 32, 32), .kernel_size = LIST(2), .index_dtype = "int64"},
     {LATER, .shape = LIST(1, 3074, 4, 32, 32), .kernel_size = LIST(2), .index_dtype = "int64"},
     {"one plane"}},
    {"serial_window",
     {LATER, .shape = LIST(1, 1, 32, 32, 8), .kernel_size = LIST(32, 32, 8)},
     {LATER, .shape = LIST(1, 1, 32, 32, 16), .kernel_size = LIST(32, 32, 16)},
     {"8192"}},
};

START_TEST(a_trigger_shows_its_hazard_alone) {
  json_t *plan = plan_fields(&hazards[_i].trigger);
  const json_t *found = json_object_get(plan, "hazards");
  ck_assert_int_eq(json_array_size(found), 1);
  ck_assert_str_eq(text_at(json_array_get(found, 0), "code"), hazards[_i].code);
  assert_mentions(text_at(json_array_get(found, 0), "message"), hazards[_i].phrases);
  json_decref(plan);
}
END_TEST

START_TEST(its_neighbour_is_clean) {
  json_t *plan = plan_fields(&hazards[_i].neighbour);
  const json_t *found = json_object_get(plan, "hazards");
  ck_assert(json_is_array(found));
  ck_assert_msg(json_array_size(found) == 0, "found %s", json_dumps(found, 0));
  json_decref(plan);
}
END_TEST

START_TEST(wrapping_indices_keep_the_key_and_widen_the_arithmetic) {
  json_t *wide = plan_fields(&(wp_job){FAR_TAPS(1 << 30)}),
         *narrow = plan_fields(&(wp_job){FAR_TAPS(1 << 29)});
  ck_assert_int_eq(integer_at(wide, "tiling_key"), 600001);
  ck_assert_int_eq(integer_at(wide, "index_bits"), 64);
  ck_assert_int_eq(integer_at(narrow, "index_bits"), 32);
  json_decref(wide);
  json_decref(narrow);
}
END_TEST

// The vendor accepts these, then wraps an index, loops for ever, or infers an extent of 2^32.
static const struct {
  wp_job job;
  const char *field;
} refused[] = {
    {{.shape = LIST(1, 1, 3, 32768, 32768), .kernel_size = LIST(1), .stride = LIST(2, 32768, 32768)},
     "index_dtype"},
    {{.shape = LIST(1, 1, 1, 1, 1),
      .kernel_size = LIST(1),
      .dilation = LIST(1, 1, 0),
      .data_format = "NDHWC"},
     "dilation"},
    {{.shape = LIST(1, 1, 1, 1, 1), .kernel_size = LIST(1, 1, 2)}, "kernel_size"},
};

START_TEST(a_job_with_no_right_answer_is_refused) {
  wp_error error = refusal_of(&refused[_i].job);
  ck_assert_ptr_nonnull(strstr(error.message, refused[_i].field));
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_trigger_shows_its_hazard_alone, 0, WP_COUNT(hazards));
  tcase_add_loop_test(tests, its_neighbour_is_clean, 0, WP_COUNT(hazards));
  tcase_add_test(tests, wrapping_indices_keep_the_key_and_widen_the_arithmetic);
  tcase_add_loop_test(tests, a_job_with_no_right_answer_is_refused, 0, WP_COUNT(refused));
}
