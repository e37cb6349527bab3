// Each defect of the vendor's kernels: a job that shows it, and a neighbour that does not.
#include <string.h>

#include "emulator/ops/plan.h"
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
#define GIVEN(...) .tiling = {true, WP_COUNT(((wp_field[]){__VA_ARGS__})), {__VA_ARGS__}}
#define SLICES(count) \
  LATER, .strategy = "big_kernel", .shape = LIST(1, 64, count, 1, 17), .kernel_size = LIST(count, 1, 17)
#define ROWS(count) \
  .shape = LIST(1, 64, 1, count, 2), .kernel_size = LIST(1, count, 2), .strategy = "big_kernel"
#define HALVES LATER, .shape = LIST(1, 64, 1, 1, 40000), .kernel_size = LIST(1, 1, 40000), .dtype = "float16"
#define CUBES .shape = LIST(1, 64, 8, 8, 8), .kernel_size = LIST(2)
#define SPLIT(width) LATER, .shape = LIST(1, 1, 1, 1, width), .kernel_size = LIST(1, 1, 32)
#define TRANSPOSED LATER, .shape = LIST(1, 3074, 4, 32, 32), .kernel_size = LIST(2), .index_dtype = "int64"
#define AVERAGE(side) \
  .op = "avg_pool3d", .shape = LIST(1, 64, side, side, side), .kernel_size = LIST(3), .padding = LIST(1)
#define ADAPTIVE_MAX(planes) \
  .op = "adaptive_max_pool2d", .shape = LIST(planes, 32, 32), .output_size = LIST(3)
#define PADDED_BACKWARD(channels)                                                           \
  .op = "max_pool3d_backward", .shape = LIST(1, 1, 1, 1, channels), .data_format = "NDHWC", \
  .kernel_size = LIST(2), .stride = LIST(1), .padding = LIST(1)
#define SMALL_BACKWARD(planes) \
  .op = "max_pool2d_backward", .shape = LIST(1, planes, 2, 2), .kernel_size = LIST(2)

#define FLAT .op = "max_pool2d", .ub_bytes = NUMBER(245760)
#define PIXELS FLAT, .data_format = "NHWC"
#define SPPF(step) \
  PIXELS, .shape = LIST(16, 20, 20, 256), .kernel_size = LIST(5), .stride = LIST(step), .padding = LIST(2)
#define OVERHANG(height, width) FLAT, .shape = LIST(1, 2, height, width), .ceil_mode = NUMBER(1)
#define ONE_WINDOW(planes, height, width) \
  .shape = LIST(1, planes, height, width), .kernel_size = LIST(height, width)
#define CUT_PIXELS(channels) PIXELS, .shape = LIST(64, 64, 64, channels), .kernel_size = LIST(64)
#define SLIDING(width)                                                                     \
  FLAT, .shape = LIST(1, 1, 65567, width), .kernel_size = LIST(32, 33), .stride = LIST(1), \
        .index_dtype = "int64"
#define DILATED_ROW(width) FLAT, .shape = LIST(1, 1, 1, width), .kernel_size = LIST(1), .dilation = LIST(2)

static const struct {
  const char *code;
  wp_job trigger, neighbour;
  const char *phrases[MAX_PHRASES];
} hazards[] = {
    {"index_wrap", {FAR_TAPS(1 << 30)}, {FAR_TAPS(1 << 29)}, {"32-bit", "2147483648"}},
    {"index_wrap", {ADAPTIVE_MAX(1 << 21)}, {ADAPTIVE_MAX((1 << 21) - 1)}, {"32-bit", "2147483648"}},
    {"index_wrap", {PADDED_BACKWARD(1 << 30)}, {PADDED_BACKWARD(1 << 29)}, {"grad has 8589934592"}},
    {"index_wrap", {SMALL_BACKWARD((1 << 29) - 1)}, {SMALL_BACKWARD((1 << 29) - 16384)}, {"last stride"}},
    {"dropped_padding", {AVERAGE(3)}, {AVERAGE(4)}, {"axis D", "2 taps there in place of 3"}},
    {"dropped_padding",
     {AVERAGE(3)},
     {AVERAGE(3), .count_include_pad = NUMBER(false)},
     {"count_include_pad"}},
    {"dropped_padding", {AVERAGE(3)}, {AVERAGE(3), .divisor_override = NUMBER(5)}, {"divisors"}},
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
    {"dma_rows", {ROWS(4096)}, {ROWS(4095)}, {"4096 rows"}},
    {"index_wrap",
     {FAR_TAPS(1 << 30), .override.index_bits = NUMBER(32)},
     {FAR_TAPS(1 << 30), .override.index_bits = NUMBER(64)},
     {"32-bit"}},
    // The 2-D operator's
    {"shifted_window", {SPPF(1)}, {SPPF(2), .cores = NUMBER(16)}, {"axis W", "padding 2"}},
    {"unclipped_window",
     {OVERHANG(33, 32), .kernel_size = LIST(32)},
     {OVERHANG(32, 33), .kernel_size = LIST(32)},
     {"axis H", "by 31"}},
    {"unclipped_window",
     {OVERHANG(4, 257), .kernel_size = LIST(4, 256)},
     {OVERHANG(4, 512), .kernel_size = LIST(4, 256)},
     {"axis W", "by 255"}},
    {"unset_index", {FLAT, ONE_WINDOW(64, 171, 171)}, {FLAT, ONE_WINDOW(64, 170, 170)}, {"29241", "29184"}},
    {"unset_index",
     {PIXELS, .shape = LIST(1, 64, 32, 64), .kernel_size = LIST(32), .cores = NUMBER(2)},
     {PIXELS, .shape = LIST(2, 32, 32, 64), .kernel_size = LIST(32), .cores = NUMBER(2)},
     {"index 0"}},
    {"result_overrun", {CUT_PIXELS(1)}, {CUT_PIXELS(64)}, {"256 bytes", "of 32"}},
    {"scratch_overrun",
     {CUT_PIXELS(128), .dtype = "float16", .override.tile = LIST(1, 1, 1, 64),
      GIVEN({"maxValueBufferSize", 256})},
     {CUT_PIXELS(128)},
     {"byte 1024"}},
    {"slot_overrun",
     {FLAT, ONE_WINDOW(1, 72, 32), .cores = NUMBER(72)},
     {FLAT, ONE_WINDOW(1, 64, 32), .cores = NUMBER(72)},
     {"72 cores", "for 64"}},
    {"nan_overrun",
     {FLAT, ONE_WINDOW(1, 64, 30016)},
     {FLAT, ONE_WINDOW(1, 64, 30016), .dtype = "float16"},
     {"30208", "30016"}},
    {"count_wrap", {SLIDING(65568)}, {SLIDING(65567)}, {"4294967296", "one of 0"}},
    {"index_wrap",
     {DILATED_ROW(INT32_MAX - 256 * 64 + 2)},
     {DILATED_ROW(INT32_MAX - 256 * 64 + 1)},
     {"last stride", "2147483648"}},
    {"serial_window",
     {FLAT, .shape = LIST(8, 64, 32, 32), .kernel_size = LIST(32)},
     {FLAT, .shape = LIST(8, 64, 33, 33), .kernel_size = LIST(33)},
     {"1024 taps"}},
    // Given numbers cause a hazard that the plan lacks, or avoid one that it has.
    {"slice_overrun",
     {SLICES(1000), GIVEN({"maxCount", 20480})},
     {SLICES(1217), GIVEN({"maxCount", 20480})},
     {"24000", "20480"}},
    {"dma_rows",
     {ROWS(5000), GIVEN({"maxCount", 8192})},
     {ROWS(5000), GIVEN({"maxCount", 8190})},
     {"4096 rows"}},
    {"index_wrap",
     {HALVES, GIVEN({"maxCount", 32896})},
     {HALVES, GIVEN({"maxCount", 32768})},
     {"32896", "16 bits"}},
    {"ub_overrun",
     {SLICES(8), GIVEN({"maxCount", 29696})},
     {SLICES(8), .index_dtype = "int64", GIVEN({"maxCount", 29120})},
     {"245824"}},
    {"ub_overrun",
     {CUBES, GIVEN({"inputBufferSize", 1 << 17})},
     {CUBES, GIVEN({"inputBufferSize", 1 << 16})},
     {"buffers take"}},
    {"empty_part",
     {SPLIT(32), GIVEN({"multiCoreNum", 20})},
     {SPLIT(32), GIVEN({"multiCoreNum", 16})},
     {"32 columns", "20 cores"}},
    {"missing_wait", {TRANSPOSED, GIVEN({"ncTail", 1})}, {TRANSPOSED, GIVEN({"ncTail", 3})}, {"one plane"}},
    {"idle_cores", {CUBES, GIVEN({"usedCoreNum", 32})}, {CUBES, GIVEN({"usedCoreNum", 64})}, {"32 of 64"}},
    {"dma_gap_wrap",
     {FAR_ROWS((1 << 30) + 1), GIVEN({"hOutputInner", 1})},
     {FAR_ROWS(1 << 30), GIVEN({"hOutputInner", 1})},
     {"4294967296"}},
};

START_TEST(a_trigger_shows_its_hazard_alone) {
  json_t *plan = plan_fields(&hazards[_i].trigger);
  const json_t *found = json_object_get(plan, "hazards");
  ck_assert_int_eq(json_array_size(found), 1);
  ck_assert_str_eq(text_at(json_array_get(found, 0), "code"), hazards[_i].code);
  assert_mentions(text_at(json_array_get(found, 0), "message"), hazards[_i].phrases);
  static const char *const harmless[] = {"idle_cores", "serial_window", "empty_window"};
  ck_assert(json_equal(json_object_get(json_array_get(found, 0), "spoils"),
                       json_boolean(wp_name_find(WP_NAMES(harmless), hazards[_i].code) < 0)));
  json_decref(plan);
}

START_TEST(its_neighbour_is_clean) {
  json_t *plan = plan_fields(&hazards[_i].neighbour);
  const json_t *found = json_object_get(plan, "hazards");
  ck_assert(json_is_array(found));
  ck_assert_msg(json_array_size(found) == 0, "found %s", json_dumps(found, 0));
  json_decref(plan);
}

START_TEST(a_plans_own_tiling_has_the_same_hazards_when_it_is_given) {
  wp_job job = hazards[_i].trigger;
  json_t *planned = plan_fields(&job);
  job.tiling = fields_from_json(json_object_get(planned, "tiling"));
  json_t *given = plan_fields(&job);
  ck_assert(json_equal(json_object_get(given, "hazards"), json_object_get(planned, "hazards")));
  json_decref(given);
  json_decref(planned);
}

// It has 2^45 windows along a row, and only the first has cores.
START_TEST(a_given_split_of_a_huge_job_is_judged_at_once) {
  json_t *plan = plan_fields(&(wp_job){SPLIT(INT64_C(1) << 50), .index_dtype = "int64",
                                       GIVEN({"coreNums", 1}, {"multiCoreNum", 2}, {"maxCount", 1024})});
  ck_assert_uint_eq(json_array_size(json_object_get(plan, "hazards")), 0);
  json_decref(plan);
}

START_TEST(given_shares_beyond_any_count_are_refused) {
  const int64_t most = INT64_C(1) << 56;
  wp_error error = refusal_of(&(wp_job){SPLIT(32), GIVEN({"coreNums", most}, {"blockFactor", most})});
  ck_assert_int_eq(error.code, WP_ILLEGAL_TILING);
}

static const struct {
  wp_job job;
  const char *fields[2];
} unread[] = {
    {{CUBES}},
    {{CUBES, .strategy = "simt"}, {"threadNums"}},
    {{SPLIT(32)}, {"blockFactor", "blockTail"}},
    {{SPLIT(32), GIVEN({"multiCoreNum", 1})}},
};

START_TEST(a_plan_lists_the_fields_that_the_vendors_kernel_never_reads) {
  json_t *plan = plan_fields(&unread[_i].job);
  const json_t *found = json_object_get(plan, "unread_fields");
  const wp_names expected = wp_names_until_null(unread[_i].fields, WP_COUNT(unread[_i].fields));
  ck_assert_int_eq(json_array_size(found), expected.count);
  for (int i = 0; i < expected.count; i++)
    ck_assert_str_eq(text_at(json_array_get(found, i), "field"), wp_name_at(expected, i));
  json_decref(plan);
}

START_TEST(a_users_kernel_is_not_judged_as_the_vendors) {
  wp_plan *plan = plan_job(&(wp_job){FAR_TAPS(1 << 30)});
  ck_assert(plan->hazard_count == 1 && plan->unread_count == 1);
  plan->has_source = true;
  wp_plan_review(plan);
  ck_assert(plan->hazard_count == 0 && plan->unread_count == 0);
  wp_plan_destroy(plan);
}

START_TEST(wrapping_indices_keep_the_key_and_widen_the_arithmetic) {
  json_t *wide = plan_fields(&(wp_job){FAR_TAPS(1 << 30)}),
         *narrow = plan_fields(&(wp_job){FAR_TAPS(1 << 29)});
  ck_assert_int_eq(integer_at(wide, "tiling_key"), 600001);
  ck_assert_int_eq(integer_at(wide, "index_bits"), 64);
  ck_assert_int_eq(integer_at(narrow, "index_bits"), 32);
  json_decref(wide);
  json_decref(narrow);
}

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

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_trigger_shows_its_hazard_alone, 0, WP_COUNT(hazards));
  tcase_add_loop_test(tests, its_neighbour_is_clean, 0, WP_COUNT(hazards));
  tcase_add_loop_test(tests, a_plans_own_tiling_has_the_same_hazards_when_it_is_given, 0, WP_COUNT(hazards));
  tcase_add_test(tests, a_given_split_of_a_huge_job_is_judged_at_once);
  tcase_add_loop_test(tests, a_plan_lists_the_fields_that_the_vendors_kernel_never_reads, 0,
                      WP_COUNT(unread));
  tcase_add_test(tests, a_users_kernel_is_not_judged_as_the_vendors);
  tcase_add_test(tests, given_shares_beyond_any_count_are_refused);
  tcase_add_test(tests, wrapping_indices_keep_the_key_and_widen_the_arithmetic);
  tcase_add_loop_test(tests, a_job_with_no_right_answer_is_refused, 0, WP_COUNT(refused));
}
