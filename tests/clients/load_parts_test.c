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
  return (wp_traffic){rate, poisson, 4, seed, 3, cumulative, NULL, 0};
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

START_TEST(recorded_arrivals_are_those_that_would_be_drawn) {
  wp_draw draws[50];
  wp_traffic drawn = three_jobs(1000, true, 7), recorded = three_jobs(0, true, 7);
  wp_traffic_record(&recorded, draws, WP_COUNT(draws));
  recorded.rate = drawn.rate;
  for (int i = 0; i < 2 * WP_COUNT(draws); i++) {
    ck_assert_int_eq(arrival(&recorded, i).time_ns, arrival(&drawn, i).time_ns);
    ck_assert_uint_eq(arrival(&recorded, i).job, arrival(&drawn, i).job);
  }
}

static wp_stretch first(int64_t count) { return (wp_stretch){0, INT64_MAX, count}; }

static const wp_replay *replayed(const wp_chips *chips, const wp_traffic *traffic, wp_stretch stretch) {
  static wp_replay replay;
  ck_assert(wp_chips_replay(chips, traffic, stretch, &replay));
  return &replay;
}

static double mean_us(const wp_chips *chips, const wp_traffic *traffic) {
  return replayed(chips, traffic, first(300000))->latency.sum_ns / 300000 / 1e3;
}

static const double mixed_us[] = {40, 1000, 120};  // of three_jobs, the mean is 100 and the mean square 11200

START_TEST(the_chip_obeys_queueing_theory) {
  const wp_chips one = {1, mixed_us}, three = {3, mixed_us};
  wp_traffic sparse = three_jobs(5000, false, 1), bursty = three_jobs(5000, true, 1);
  wp_traffic closed = three_jobs(0, false, 1);
  ck_assert_double_eq_tol(wp_chips_max_rate(&one, &sparse), 10000, 1e-6);
  ck_assert_double_eq_tol(wp_chips_max_rate(&three, &sparse), 30000, 1e-6);
  ck_assert_double_eq_tol(mean_us(&one, &sparse), 100, 0.5);
  const double pollaczek_khinchine_us = 100 + 0.005 * 11200 / (2 * 0.5);
  ck_assert_double_eq_tol(mean_us(&one, &bursty), pollaczek_khinchine_us, 2);
  ck_assert_double_eq_tol(mean_us(&one, &closed), 4 * 100, 2);  // Little
  ck_assert_double_eq_tol(mean_us(&three, &closed), 4 * 100 / 3.0, 1);
}

// Erlang's C formula, in mean job times.
static double mmc_mean_wait(int servers, double utilization) {
  double load = servers * utilization, blocked = 1;
  for (int n = 1; n <= servers; n++) blocked = load * blocked / (n + load * blocked);
  return blocked / (1 - utilization * (1 - blocked)) / (servers - load);
}

START_TEST(several_chips_wait_as_the_mmc_queue_does) {
  enum { JOBS = 4096, ARRIVALS = 1000000 };
  static const int counts[] = {2, 3, 8};
  static double cumulative[JOBS], exponential_us[JOBS];
  for (int i = 0; i < JOBS; i++) {
    cumulative[i] = i + 1;
    exponential_us[i] = -100 * log((i + 0.5) / JOBS);
  }
  wp_chips chips = {counts[_i], exponential_us};
  wp_traffic traffic = {
      .rate = 0.7 * chips.count * 1e4, .poisson = true, .job_count = JOBS, .cumulative_weights = cumulative};
  double wait_us = replayed(&chips, &traffic, first(ARRIVALS))->waited_ns / ARRIVALS / 1e3;
  ck_assert_double_eq_tol(wait_us / (100 * mmc_mean_wait(chips.count, 0.7)), 1, 0.04);
}

START_TEST(the_chips_agree_with_a_plain_simulation) {
  enum { ARRIVALS = 20000 };
  const wp_chips chips = {_i, mixed_us};
  const wp_traffic traffic = three_jobs(0.97e4 * chips.count, true, (uint64_t)_i);
  double free_ns[16] = {0}, waited_ns = 0;
  for (wp_arrivals next = wp_arrivals_start(&traffic); next.number < ARRIVALS; wp_arrivals_advance(&next)) {
    double *soonest = free_ns;
    for (int chip = 1; chip < chips.count; chip++) {
      if (free_ns[chip] < *soonest) soonest = &free_ns[chip];
    }
    waited_ns += fmax(*soonest - (double)next.time_ns, 0);
    *soonest = fmax(*soonest, (double)next.time_ns) + mixed_us[next.job] * 1e3;
  }
  ck_assert_double_eq_tol(replayed(&chips, &traffic, first(ARRIVALS))->waited_ns / waited_ns, 1, 1e-4);
}

START_TEST(a_stretch_leaves_out_the_warm_up_and_ends_on_time) {
  const wp_chips chip = {1, (const double[]){200, 200, 200}};
  const wp_traffic twice_too_fast = three_jobs(10000, false, 0);  // arrival n waits n x 100 us
  const wp_replay *replay = replayed(&chip, &twice_too_fast, (wp_stretch){1000000, 500000, INT64_MAX});
  ck_assert_int_eq(replay->latency.count, 5);
  ck_assert_double_eq_tol(replay->waited_ns, (10 + 11 + 12 + 13 + 14) * 1e5, 1);
}

START_TEST(a_job_keeps_its_time_centuries_into_a_test) {
  const wp_chips chip = {1, (const double[]){1.5, 1.5, 1.5}};
  const wp_traffic rare = three_jobs(1e-3, false, 0);
  const wp_replay *replay = replayed(&chip, &rare, first(5000000));
  ck_assert_int_eq(replay->latency.max_ns, 1500);
  ck_assert_double_eq(replay->latency.sum_ns, 1500 * 5e6);
}

START_TEST(the_chip_rate_is_the_edge_of_its_target) {
  const wp_chips chips = {_i, (const double[]){100, 100, 100}};
  wp_traffic traffic = three_jobs(1, true, 1);
  ck_assert_double_eq(wp_chips_rate_within(&chips, &traffic, first(100000), 99), 0);
  traffic.rate = wp_chips_rate_within(&chips, &traffic, first(100000), 500);
  ck_assert_double_le(wp_p99_us(&replayed(&chips, &traffic, first(100000))->latency), 500);
  traffic.rate *= 1.002;
  ck_assert_double_gt(wp_p99_us(&replayed(&chips, &traffic, first(100000))->latency), 500);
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
  tcase_add_test(tests, recorded_arrivals_are_those_that_would_be_drawn);
  tcase_add_loop_test(tests, several_chips_wait_as_the_mmc_queue_does, 0, 3);
  tcase_add_loop_test(tests, the_chips_agree_with_a_plain_simulation, 1, 10);
  tcase_add_test(tests, a_stretch_leaves_out_the_warm_up_and_ends_on_time);
  tcase_add_test(tests, a_job_keeps_its_time_centuries_into_a_test);
  tcase_add_loop_test(tests, the_chip_rate_is_the_edge_of_its_target, 1, 4);
  tcase_add_loop_test(tests, the_ramp_finds_a_limit_far_from_its_guess, 0, 5);
  tcase_add_loop_test(tests, the_generator_is_blamed_only_for_its_own_delays, 0, 3);
}
