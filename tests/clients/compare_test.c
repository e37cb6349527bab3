#include "clients/cli/compare.h"

#include <math.h>

#include "clients/c/json.h"
#include "tests/clients/scratch.h"

static const struct {
  wp_dtype dtype;
  uint64_t got, expected;
  const char *kind, *shown;
} pairs[] = {
    {WP_FLOAT32, 0x80000000, 0, "zero_sign", "-0 (0x80000000)"},
    {WP_FLOAT32, 0x7fc00000, 0xff800001, "nan_payload", "nan (0x7fc00000)"},
    {WP_FLOAT32, 0x7f800000, 0x7fc00000, "real", "inf (0x7f800000)"},
    {WP_FLOAT16, 0x7e00, 0x7c01, "nan_payload", "nan (0x7e00)"},
    {WP_FLOAT16, 0xbe00, 0x3e00, "real", "-1.5 (0xbe00)"},
    {WP_FLOAT16, 0x0001, 0x8000, "real", "5.96046448e-08 (0x0001)"},
    {WP_BFLOAT16, 0x7e00, 0x7c01, "real", "4.25352959e+37 (0x7e00)"},
    {WP_COMPLEX32, 0x80003c00, 0x00003c00, "zero_sign", "1-0i (0x80003c00)"},
    {WP_COMPLEX32, 0x80003c00, 0x00004000, "real", "1-0i (0x80003c00)"},
    {WP_UINT64, UINT64_MAX, 1, "real", "18446744073709551615"},
};

static const json_t *listed(const json_t *report, size_t position, const char *key) {
  return json_object_get(item(report, "differences", position), key);
}

START_TEST(a_difference_is_real_or_harmless) {
  wp_tensor_type type = {pairs[_i].dtype, {1, {1}}};
  json_t *report = wp_compare(&(wp_tensor_view){type, &pairs[_i].got},
                              &(wp_tensor_view){type, &pairs[_i].expected}, (wp_allowance){0});
  ck_assert_int_eq(wp_integer_at(report, pairs[_i].kind), 1);
  ck_assert_str_eq(json_string_value(listed(report, 0, "got")), pairs[_i].shown);
  json_decref(report);
}

static const struct {
  wp_dtype dtype;
  uint32_t dividend, divisor, quotient, chip;
  const char *kind;
} divisions[] = {
    {WP_FLOAT32, 0x00800000, 0x40800000, 0x00200000, 0, "flushed_subnormal"},  // 2^-126 / 4
    {WP_FLOAT32, 0x00800000, 0x40800000, 0x00200000, 0x00200001, "real"},
    {WP_FLOAT32, 0x00800000, 0x3f800000, 0x00800000, 0, "real"},               // nothing is subnormal
    {WP_FLOAT32, 0x00400000, 0x00800000, 0x3f000000, 0, "flushed_subnormal"},  // 2^-127 / 2^-126
    {WP_FLOAT32, 0x00400000, 0x00800000, 0x3f000000, 0x7f800000, "real"},
    {WP_FLOAT32, 0x3f800000, 0x80400000, 0xff000000, 0xff800000, "flushed_subnormal"},  // 1 / -2^-127
    {WP_FLOAT32, 0x3f800000, 0x80400000, 0xff000000, 0x7f800000, "real"},
    {WP_FLOAT32, 0x00400000, 0x00400000, 0x3f800000, 0x7fffffff, "flushed_subnormal"},
    {WP_FLOAT32, 0, 0x00400000, 0, 0x7fffffff, "flushed_subnormal"},
    {WP_FLOAT32, 0x00400000, 0x00400000, 0x3f800000, 0, "real"},
    {WP_BFLOAT16, 0x0080, 0x4080, 0x0020, 0, "flushed_subnormal"},
    {WP_BFLOAT16, 0x3f80, 0x8040, 0xff00, 0xff80, "flushed_subnormal"},
    {WP_BFLOAT16, 0x0080, 0x3f80, 0x0080, 0, "real"},
};

START_TEST(a_flush_explains_only_the_value_that_it_gives) {
  wp_tensor_type type = {divisions[_i].dtype, {1, {1}}};
  const wp_tensor_view operands[] = {{type, &divisions[_i].dividend}, {type, &divisions[_i].divisor}};
  json_t *report = wp_compare(&(wp_tensor_view){type, &divisions[_i].quotient},
                              &(wp_tensor_view){type, &divisions[_i].chip}, (wp_allowance){operands});
  ck_assert_int_eq(wp_integer_at(report, divisions[_i].kind), 1);
  json_decref(report);
}

START_TEST(real_differences_are_listed_first) {
  static float got[3][1000];
  static float expected[3][1000];
  for (int i = 0; i < 500; i++) expected[0][i] = -0.0F;
  expected[2][999] = 1;
  wp_tensor_type type = {WP_FLOAT32, {2, {3, 1000}}};
  json_t *report =
      wp_compare(&(wp_tensor_view){type, got}, &(wp_tensor_view){type, expected}, (wp_allowance){0});
  ck_assert(wp_integer_at(report, "real") == 1 && wp_integer_at(report, "zero_sign") == 500);
  ck_assert_uint_eq(json_array_size(json_object_get(report, "differences")), WP_LISTED_DIFFERENCES);
  json_t *last = json_pack("[ii]", 2, 999);
  ck_assert(json_equal(listed(report, 0, "coordinate"), last));
  json_decref(last);
  json_decref(report);
}

START_TEST(indices_compare_by_value_across_widths) {
  wp_tensor_view narrow = {{WP_INT32, {2, {1, 3}}}, (int32_t[]){-1, 5, 7}};
  wp_tensor_view wide = {{WP_INT64, {1, {3}}}, (int64_t[]){-1, 5, 7 + (INT64_C(1) << 32)}};
  wp_error error;
  ck_assert(wp_compare_check(&narrow.type, &wide.type, "f", &error));
  json_t *report = wp_compare(&narrow, &wide, (wp_allowance){0});
  ck_assert(wp_integer_at(report, "real") == 1 && json_integer_value(listed(report, 0, "element")) == 2);
  json_decref(report);
  ck_assert(!wp_compare_check(&narrow.type, &(wp_tensor_type){WP_FLOAT32, {2, {1, 3}}}, "f", &error));
  ck_assert(!wp_compare_check(&narrow.type, &(wp_tensor_type){WP_INT32, {2, {3, 1}}}, "f", &error));
  assert_contains(error.message, "f holds int32 [3, 1]");
}

START_TEST(a_tolerance_excuses_only_near_numbers) {
  const wp_tensor_type type = {WP_FLOAT32, {1, {5}}};
  const wp_tensor_view got = {type, (float[]){1 + 0x1p-22F, -0x1p-149F, 104, INFINITY, NAN}};
  const wp_tensor_view expected = {type, (float[]){1, 0x1p-149F, 100, 1, 1}};
  json_t *report = wp_compare(&got, &expected, (wp_allowance){0});
  ck_assert_int_eq(wp_integer_at(report, "real"), 5);
  ck_assert(json_integer_value(listed(report, 0, "ulps")) == 2 &&
            json_integer_value(listed(report, 1, "ulps")) == 2);
  ck_assert(!listed(report, 3, "ulps") && !listed(report, 4, "ulps"));
  json_t *largest = json_pack("{sf sf si}", "absolute", 4.0, "relative", 2.0, "ulps", 4 << 17);
  ck_assert(json_equal(json_object_get(report, "largest"), largest));
  json_decref(largest);
  json_decref(report);
  const wp_allowance allowances[] = {{.rtol = 1e-6}, {.atol = 1e-6}, {.atol = 1e30}};
  for (int i = 0; i < WP_COUNT(allowances); i++) {
    report = wp_compare(&got, &expected, allowances[i]);
    ck_assert(wp_integer_at(report, "within_tolerance") == i + 1 && wp_integer_at(report, "real") == 4 - i);
    json_decref(report);
  }
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_tolerance_excuses_only_near_numbers);
  tcase_add_loop_test(tests, a_difference_is_real_or_harmless, 0, WP_COUNT(pairs));
  tcase_add_loop_test(tests, a_flush_explains_only_the_value_that_it_gives, 0, WP_COUNT(divisions));
  tcase_add_test(tests, real_differences_are_listed_first);
  tcase_add_test(tests, indices_compare_by_value_across_widths);
}
