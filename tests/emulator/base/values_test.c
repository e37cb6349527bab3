// Numbers, names, errors and tensor types.
#include <string.h>

#include "emulator/api/isa.h"
#include "emulator/base/job.h"
#include "tests/support/suite.h"

START_TEST(rounding_and_saturation_hold_at_the_top_of_the_range) {
  ck_assert_int_eq(wp_ceil_div(INT64_MAX, 2), INT64_C(1) << 62);
  ck_assert_int_eq(wp_round_up(33, 32), 64);
  ck_assert_int_eq(wp_round_up(32, 32), 32);
  ck_assert_int_eq(wp_round_down(63, 32), 32);
  ck_assert_int_eq(wp_mul_sat(INT64_C(1) << 31, INT64_C(1) << 31), INT64_C(1) << 62);
  ck_assert_int_eq(wp_mul_sat(INT64_C(1) << 32, INT64_C(1) << 32), INT64_MAX);
  ck_assert_int_eq(wp_add_sat(INT64_MAX - 1, 2), INT64_MAX);
}

START_TEST(names_ignore_case_and_a_miss_lists_the_choices) {
  wp_error error;
  ck_assert_int_eq(wp_name_choose(WP_NAMES(wp_dtypes), "dtype", "BFloat16", &error), WP_BFLOAT16);
  ck_assert_int_eq(wp_name_choose(WP_NAMES(wp_dtypes), "dtype", "float", &error), -1);
  ck_assert_int_eq(error.code, WP_INVALID_ARGUMENT);
  ck_assert_ptr_nonnull(strstr(error.message, "dtype is \"float\"; it must be one of float32, float16,"));
}

START_TEST(the_nearest_key_mends_typos_and_abbreviations) {
  // clang-format off
  static const struct { const char *typed, *meant; } slips[] = {
      {"strides", "stride"}, {"dialation", "dilation"}, {"kernel", "kernel_size"}, {"pad", "padding"},
      {"kernal", "kernel_size"}, {"ceilMode", "ceil_mode"}, {"shpae", "shape"}, {"type", "dtype"},
      {"format", "data_format"}, {"num_cores", "cores"},
      // These are like no key.
      {""}, {"x"}, {"ide"}, {"foo"}, {"colour"}, {"bogus"}, {"device"}, {"layout"}, {"verbose"}, {"store"},
      {"return_indices"}, {"options"}, {"memory_layout_name"}};
  // clang-format on
  for (int i = 0; i < WP_COUNT(slips); i++)
    ck_assert_pstr_eq(wp_name_nearest(wp_job_keys, slips[i].typed), slips[i].meant);
}

START_TEST(an_overfull_error_is_cut_and_can_be_reused) {
  wp_error error;
  wp_error_set(&error, WP_TOO_LARGE, "start");
  for (int i = 0; i < WP_MESSAGE_BYTES; i++) {
    wp_error_append(&error, " %d", i);
    wp_error_add_number(&error, "number", i);
  }
  ck_assert_int_eq(strlen(error.message), WP_MESSAGE_BYTES - 1);
  ck_assert_int_eq(error.detail_count, WP_MAX_DETAILS);
  wp_error_set(&error, WP_NOT_FOUND, "again");
  ck_assert_str_eq(error.message, "again");
  ck_assert_int_eq(error.detail_count, 0);
}

START_TEST(tensor_sizes_are_limited_without_overflow) {
  const int64_t big = INT64_C(1) << 32;
  wp_error error;
  ck_assert(wp_tensor_type_check(&(wp_tensor_type){WP_FLOAT32, {2, {big, 1 << 22}}}, "shape", &error));
  ck_assert(!wp_tensor_type_check(&(wp_tensor_type){WP_INT64, {2, {big, 1 << 22}}}, "shape", &error));
  ck_assert(!wp_tensor_type_check(&(wp_tensor_type){WP_INT8, {3, {0, big, big}}}, "shape", &error));
  ck_assert(!wp_tensor_type_check(&(wp_tensor_type){WP_INT8, {2, {2, -1}}}, "shape", &error));
  ck_assert_str_eq(error.message, "shape is [2, -1]; no extent may be negative");
}

START_TEST(the_longest_shape_is_formatted_whole) {
  wp_shape shape = {WP_MAX_RANK};
  ck_assert_str_eq(wp_format_list(shape.dims, 0).text, "[]");
  for (int axis = 0; axis < WP_MAX_RANK; axis++) shape.dims[axis] = INT64_MIN;
  wp_list_text list = wp_format_shape(&shape);
  ck_assert_int_eq(strlen(list.text), WP_MAX_RANK * strlen("-9223372036854775808, "));
}

START_TEST(the_default_instruction_set_is_the_widest_available) {
  wp_isa widest, named;
  wp_error error;
  ck_assert(wp_isa_choose(NULL, &widest, &error));
  for (wp_isa isa = 0; isa < WP_ISA_COUNT; isa++) {
    ck_assert_int_eq(wp_isa_choose(wp_isa_names[isa], &named, &error), isa <= widest);
  }
  ck_assert(!wp_isa_choose("mmx", &named, &error));
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, rounding_and_saturation_hold_at_the_top_of_the_range);
  tcase_add_test(tests, names_ignore_case_and_a_miss_lists_the_choices);
  tcase_add_test(tests, the_nearest_key_mends_typos_and_abbreviations);
  tcase_add_test(tests, an_overfull_error_is_cut_and_can_be_reused);
  tcase_add_test(tests, tensor_sizes_are_limited_without_overflow);
  tcase_add_test(tests, the_longest_shape_is_formatted_whole);
  tcase_add_test(tests, the_default_instruction_set_is_the_widest_available);
}
