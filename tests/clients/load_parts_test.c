// The arithmetic of a load test, against sorted samples and queueing theory.
#include <math.h>
#include <stdlib.h>

#include "clients/cli/load/chip.h"
#include "clients/cli/load/ramp.h"
#include "clients/cli/load/summary.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

static int by_value(const void *a, const void *b) {
  int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

START_TEST(percentiles_are_never_low_and_within_one_percent) {
  enum { COUNT = 4096 };
  uint64_t state = 1;
  int64_t samples[COUNT];
  wp_histogram histogram = {0};
  for (int i = 0; i < COUNT; i++) {
    samples[i] = random_between(&state, 0, (1LL << 39) - 1) << 24 >> random_between(&state, 0, 62);
    wp_histogram_add(&histogram, samples[i]);
  }
  qsort(samples, COUNT, sizeof samples[0], by_value);
  for (int i = 0; i < COUNT; i++) {
    int64_t found = wp_histogram_quantile(&histogram, (i + 1.0) / COUNT);
    ck_assert_int_ge(found, samples[i]);
    ck_assert_int_le(found - samples[i], samples[i] / 100);
  }
  ck_assert_int_eq(wp_histogram_quantile(&histogram, 1), samples[COUNT - 1]);
}

static wp_traffic three_jobs(double rate, bool poisson, uint64_t seed) {
  static const double cumulative[] = {1, 1, 4};  // weights 1, 0 and 3
  return (wp_traffic){rate, poisson, 4, seed, 3, cumulative};
}

static wp_arrivals arrival(const wp_traffic *traffic, int64_t number) {
  wp_arrivals arrivals = wp_arrivals_start(traffic);
  while (arrivals.number < number) wp_arrivals_advance(&arrivals);
  return arrivals;
}

START_TEST(fixed_arrivals_do_not_drift) {
  wp_traffic traffic = three_jobs(30000, false, 0);
  ck_assert_int_eq(arrival(&traffic, 300000).time_ns, 10000000000);
}

START_TEST(a_seed_decides_the_arrivals) {
  wp_traffic first = three_jobs(1000, true, 7), again = first, other = three_jobs(1000, true, 8);
  ck_assert_int_eq(arrival(&first, 100).time_ns, arrival(&again, 100).time_ns);
  ck_assert_int_ne(arrival(&first, 100).time_ns, arrival(&other, 100).time_ns);
  wp_traffic closed = three_jobs(0, false, 7);
  for (int i = 0; i < 100; i++) ck_assert_uint_eq(arrival(&first, i).job, arrival(&closed, i).job);
}

START_TEST(jobs_come_by_weight) {
  wp_traffic traffic = three_jobs(1000, true, 1);
  int counts[3] = {0};
  for (wp_arrivals next = wp_arrivals_start(&traffic); next.number < 100000; wp_arrivals_advance(&next)) {
    counts[next.job]++;
  }
  ck_assert_double_eq_tol(counts[0], 25000, 500);
  ck_assert_int_eq(counts[1], 0);
}

static double mean_us(const wp_traffic *traffic, const double *device_us) {
  wp_histogram latency = {0};
  ck_assert(wp_chip_replay(traffic, device_us, 300000, &latency));
  return latency.sum_ns / (double)latency.count / 1e3;
}

START_TEST(the_chip_obeys_queueing_theory) {
  const double device_us[] = {40, 1000, 120};  // the mean is 100, and the mean square 11200
  wp_traffic sparse = three_jobs(5000, false, 1), bursty = three_jobs(5000, true, 1);
  wp_traffic closed = three_jobs(0, false, 1);
  ck_assert_double_eq_tol(wp_chip_max_rate(&sparse, device_us), 10000, 1e-6);
  ck_assert_double_eq_tol(mean_us(&sparse, device_us), 100, 0.5);
  ck_assert_double_eq_tol(mean_us(&bursty, device_us), 100 + 0.005 * 11200 / (2 * 0.5),
                          2);                                        // Pollaczek-Khinchine
  ck_assert_double_eq_tol(mean_us(&closed, device_us), 4 * 100, 2);  // Little
}

START_TEST(the_chip_rate_is_the_edge_of_its_target) {
  const double device_us[] = {100, 100, 100};
  wp_traffic traffic = three_jobs(1, true, 1);
  ck_assert_double_eq(wp_chip_rate_within(&traffic, device_us, 99), 0);
  traffic.rate = wp_chip_rate_within(&traffic, device_us, 500);
  wp_histogram latency = {0};
  wp_chip_replay(&traffic, device_us, 100000, &latency);
  ck_assert_double_eq_tol((double)wp_histogram_quantile(&latency, 0.99), 495e3, 5e3);
}

START_TEST(the_ramp_finds_a_limit_far_from_its_guess) {
  static const double limits[] = {0, 90, 470, 1000, 9000};
  wp_ramp ramp = wp_ramp_start(1000);
  while (ramp.rate > 0) wp_ramp_advance(&ramp, ramp.rate <= limits[_i]);
  ck_assert_double_le(ramp.passing, limits[_i]);
  ck_assert_double_ge(ramp.passing * 1.05, limits[_i]);
}

START_TEST(the_generator_is_blamed_only_for_its_own_delays) {
  static const struct {
    int64_t cpu_ns, lag_ns;
    bool limited;
  } cases[] = {{100000000, 2000000, false}, {950000000, 0, true}, {100000000, 8000000, true}};
  wp_measurement measured = {.sent = 1000,
                             .elapsed_ns = 1000000000,
                             .cpu_ns = cases[_i].cpu_ns,
                             .errors = json_object(),
                             .messages = json_object()};
  wp_histogram_add(&measured.latency, 10000000);
  wp_histogram_add(&measured.lag, cases[_i].lag_ns);
  json_t *summary = wp_load_summary(&(wp_phase){0}, &measured);
  ck_assert_int_eq(json_is_true(json_object_get(summary, "generator_limited")), cases[_i].limited);
  json_decref(summary);
  json_decref(measured.errors);
  json_decref(measured.messages);
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, percentiles_are_never_low_and_within_one_percent);
  tcase_add_test(tests, fixed_arrivals_do_not_drift);
  tcase_add_test(tests, a_seed_decides_the_arrivals);
  tcase_add_test(tests, jobs_come_by_weight);
  tcase_add_test(tests, the_chip_obeys_queueing_theory);
  tcase_add_test(tests, the_chip_rate_is_the_edge_of_its_target);
  tcase_add_loop_test(tests, the_ramp_finds_a_limit_far_from_its_guess, 0, 5);
  tcase_add_loop_test(tests, the_generator_is_blamed_only_for_its_own_delays, 0, 3);
}
