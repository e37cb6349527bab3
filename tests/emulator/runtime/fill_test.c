#include <float.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "tests/support/planning.h"
#include "tests/support/reference.h"
#include "tests/support/suite.h"
#include "tests/support/tensors.h"

// Several chunks in every type, and a ragged end.
enum { COUNT = 200003 };

static test_tensor filled(wp_dtype dtype, wp_fill fill) {
  test_tensor tensor = tensor_create(&(wp_tensor_type){dtype, {1, {COUNT}}}, 1);
  tensor_fill(&tensor, fill, one_long_slice);
  return tensor;
}

static wp_fill ranged(double low, double high) {
  return (wp_fill){fill_named("random", 1).pattern, .seed = 1, .has_range = true, low, high};
}

typedef struct {
  double least, most, mean;                                               // of the finite values
  double nans, negative_infinities, zeros, negative_zeros, rises, falls;  // as shares of all
} census;

static census census_of(wp_dtype dtype, wp_fill fill) {
  test_tensor tensor = filled(dtype, fill);
  census found = {.least = INFINITY, .most = -INFINITY};
  double previous = NAN, share = 1.0 / COUNT;
  for (int64_t i = 0; i < COUNT; i++) {
    double value = element_at(dtype, tensor.data, i);
    if (isfinite(value)) {
      found.least = fmin(found.least, value);
      found.most = fmax(found.most, value);
      found.mean += value * share;
    }
    found.nans += isnan(value) ? share : 0;
    found.negative_infinities += value == -INFINITY ? share : 0;
    found.zeros += value == 0 ? share : 0;
    found.negative_zeros += value == 0 && signbit(value) ? share : 0;
    found.rises += value > previous ? share : 0;
    found.falls += value < previous ? share : 0;
    previous = value;
  }
  tensor_destroy(&tensor);
  return found;
}

START_TEST(bytes_depend_on_neither_threads_nor_slices) {
  int patterns = wp_dtypes[_i].float_bytes ? wp_fill_patterns.count : 1;
  for (int pattern = 0; pattern < patterns; pattern++) {
    wp_fill fill = {.pattern = pattern, .seed = 7};
    test_tensor whole = filled(_i, fill), sliced = tensor_create(&whole.type, 0);
    ck_assert_int_gt(tensor_fill(&sliced, fill, (wp_slice){.threads = 3}), 1);
    ck_assert(memcmp(whole.data, sliced.data, wp_tensor_bytes(&whole.type)) == 0);
    tensor_destroy(&whole);
    tensor_destroy(&sliced);
  }
}

// Recorded on x86-64. Users keep seeds, so another host or a later version must not differ.
START_TEST(bytes_are_the_same_on_every_host) {
  uint64_t hash = 0;
  for (wp_dtype dtype = 0; dtype <= WP_COMPLEX64; dtype++) {
    test_tensor tensor = filled(dtype, fill_named("random", 7));
    hash = XXH3_64bits_withSeed(tensor.data, wp_tensor_bytes(&tensor.type), hash);
    tensor_destroy(&tensor);
  }
  ck_assert_uint_eq(hash, 15809738467273968814U);
}

START_TEST(neighbouring_seeds_give_unrelated_data) {
  test_tensor a = filled(WP_FLOAT32, fill_named("random", 0)),
              b = filled(WP_FLOAT32, fill_named("random", 1));
  double covariance = 0;
  for (int64_t i = 0; i < COUNT; i++)
    covariance += element_at(WP_FLOAT32, a.data, i) * element_at(WP_FLOAT32, b.data, i) / COUNT;
  ck_assert_double_eq_tol(covariance, 0, 0.005);
  tensor_destroy(&a);
  tensor_destroy(&b);
}

START_TEST(a_range_is_covered_evenly) {
  census found = census_of(_i, ranged(3, 19));
  ck_assert(found.least >= 3 && found.least < 3.01);
  ck_assert(found.most <= 19 && found.most > 18.99);
  ck_assert_double_eq_tol(found.mean, 11, 0.05);
  ck_assert_double_eq_tol(found.rises, found.falls, 0.01);
}

START_TEST(extreme_ranges_hold) {
  census widest = census_of(WP_FLOAT32, ranged(-FLT_MAX, FLT_MAX));
  ck_assert(widest.nans == 0 && widest.negative_infinities == 0 && widest.most > FLT_MAX / 2);
  census point = census_of(WP_FLOAT32, ranged(0.1, 0.1));
  ck_assert(point.least == 0.1F && point.most == 0.1F);
}

START_TEST(integers_are_zero_only_in_a_stated_range) {
  ck_assert(census_of(_i, fill_named("random", 1)).zeros == 0);
  ck_assert_double_eq_tol(census_of(_i, ranged(0, 1)).zeros, 0.5, 0.01);
}

START_TEST(booleans_take_both_values) {
  census found = census_of(WP_BOOL, fill_named("random", 1));
  ck_assert(found.most == 1);
  ck_assert_double_eq_tol(found.zeros, 0.5, 0.01);
}

START_TEST(stress_patterns_hold_what_they_promise) {
  census ties = census_of(_i, fill_named("ties", 1));
  ck_assert_double_eq_tol(ties.rises + ties.falls, 0.75, 0.01);
  census nans = census_of(_i, fill_named("nan_mix", 1));
  ck_assert_double_eq_tol(nans.nans, 1.0 / 8, 0.01);
  ck_assert_double_eq_tol(nans.negative_infinities, 1.0 / 32, 0.01);
  census zeros = census_of(_i, fill_named("signed_zeros", 1));
  ck_assert_double_eq_tol(zeros.zeros, 1, 1e-9);
  ck_assert_double_eq_tol(zeros.negative_zeros, 0.5, 0.01);
  ck_assert_double_eq_tol(census_of(_i, fill_named("all_neg_inf", 1)).negative_infinities, 1, 1e-9);
  ck_assert_double_eq_tol(census_of(_i, fill_named("neg_inf_mix", 1)).negative_infinities, 15.0 / 16, 0.01);
  ck_assert_double_eq_tol(census_of(_i, fill_named("ascending", 1)).rises, 1, 1e-4);
  ck_assert_double_eq_tol(census_of(_i, fill_named("descending", 1)).falls, 1, 1e-4);
}

static const struct {
  const char *pattern;
  wp_dtype dtype;
  bool has_range;
  double low, high;
  const char *phrases[MAX_PHRASES];
} refusals[] = {
    {"nan_mix", WP_INT32, false, 0, 0, {"fill", "nan_mix", "floating-point", "int32"}},
    {"ties", WP_FLOAT32, true, 0, 1, {"range", "ties", "random"}},
    {"random", WP_FLOAT32, true, 2, 1, {"range", "[2, 1]", "lower first"}},
    {"random", WP_FLOAT32, true, 0, NAN, {"range", "nan"}},
    {"random", WP_FLOAT16, true, 0, 70000, {"range", "70000", "65504"}},
    {"random", WP_UINT8, true, -1, 5, {"range", "-1", "0 to 255"}},
    {"random", WP_INT32, true, 0.5, 5, {"range", "0.5", "integers"}},
};

START_TEST(what_a_type_cannot_hold_is_refused) {
  wp_fill fill = {fill_named(refusals[_i].pattern, 0).pattern, 0, refusals[_i].has_range, refusals[_i].low,
                  refusals[_i].high};
  wp_error error;
  ck_assert(!wp_fill_check(&fill, refusals[_i].dtype, &error));
  assert_mentions(error.message, refusals[_i].phrases);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, bytes_depend_on_neither_threads_nor_slices, 0, WP_DTYPE_COUNT);
  tcase_add_loop_test(tests, a_range_is_covered_evenly, WP_FLOAT32, WP_INT64 + 1);
  tcase_add_loop_test(tests, a_range_is_covered_evenly, WP_INT16, WP_UINT64 + 1);
  tcase_add_loop_test(tests, integers_are_zero_only_in_a_stated_range, WP_INT16, WP_UINT64 + 1);
  tcase_add_loop_test(tests, integers_are_zero_only_in_a_stated_range, WP_INT8, WP_INT64 + 1);
  tcase_add_loop_test(tests, stress_patterns_hold_what_they_promise, WP_FLOAT32, WP_BFLOAT16 + 1);
  tcase_add_loop_test(tests, what_a_type_cannot_hold_is_refused, 0, WP_COUNT(refusals));
  tcase_add_test(tests, bytes_are_the_same_on_every_host);
  tcase_add_test(tests, neighbouring_seeds_give_unrelated_data);
  tcase_add_test(tests, extreme_ranges_hold);
  tcase_add_test(tests, booleans_take_both_values);
}
