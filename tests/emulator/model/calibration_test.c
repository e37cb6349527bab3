// Fits to the times of a chip whose constants were planted.
#include <math.h>
#include <string.h>

#include "emulator/model/calibration/candidates.h"
#include "emulator/model/calibration/findings.h"
#include "emulator/model/survey.h"
#include "tests/emulator/model/kept.h"
#include "tests/support/random.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

enum { JOBS = 30, UNSEEN = 60, FIRST_UNSEEN = 5000, SEEDS = 4 };
static const char *const revisions[] = {"2026-02", "2026-08"};

typedef struct {
  int count;
  wp_plan *plans[UNSEEN];
  wp_demand demands[UNSEEN];
  double measured_us[UNSEEN];
} job_set;

static job_set timed, unseen;

static void release_jobs(void) {
  while (timed.count > 0) wp_plan_destroy(timed.plans[--timed.count]);
  while (unseen.count > 0) wp_plan_destroy(unseen.plans[--unseen.count]);
}

static void profile_all(job_set *set) {
  wp_error error;
  wp_survey survey = {(const wp_plan *const *)set->plans, set->demands, set->count};
  ck_assert_msg(wp_survey_advance(&survey, INT64_MAX, &error) == WP_TASK_DONE, "%s", error.message);
}

static void add_suggested(job_set *set, const char *revision) {
  wp_suggestion suggestion = {.count = JOBS};
  wp_error error;
  set_word(suggestion.job.revision, revision);
  ck_assert(wp_suggestion_check(&suggestion, &error));
  json_t *report = kept(report_of(wp_suggest_start(&suggestion), (wp_slice){1, INT64_MAX}, &error));
  const json_t *jobs = json_object_get(report, "jobs");
  ck_assert_int_eq(json_array_size(jobs), JOBS);
  for (size_t i = 0; i < JOBS; i++) {
    const json_t *keys = json_array_get(jobs, i);
    ck_assert(!json_object_get(keys, "strategy") && !json_object_get(keys, "override"));
    ck_assert_str_eq(text_at(keys, "revision"), revision);
    const wp_job job = job_from_json(keys);
    set->plans[set->count++] = plan_job(&job);
  }
  profile_all(set);
}

// They are not among those from which jobs are suggested.
static void add_others(job_set *set, const char *revision, int count) {
  wp_job device = {0};
  set_word(device.revision, revision);
  for (int number = FIRST_UNSEEN; set->count < count; number++) {
    const wp_job job = wp_candidate_job(&device, number);
    set->plans[set->count] = wp_plan_create(&job, NULL, 0, &(wp_error){0});
    if (set->plans[set->count]) set->count++;
  }
  profile_all(set);
}

static wp_timing usual_timing(const job_set *set) {
  return wp_timing_in(&set->plans[0]->device, &(wp_scenario){0});
}

// Anywhere in their ranges, but for `strays` of them that are half as much again.
static wp_timing plant(const job_set *set, int strays, uint64_t *random) {
  const wp_device *device = &set->plans[0]->device;
  wp_scenario scenario;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++)
    scenario.of[i] = (double)random_between(random, -100, 100) / 100;
  wp_timing timing = wp_timing_in(device, &scenario);
  for (int stray = 0; stray < strays; stray++) {
    const int64_t i = random_between(random, 0, WP_CONSTANT_COUNT - 1);
    timing.of[i] = 1.5 * wp_range_of(device, i).high;
  }
  return timing;
}

// The sum of three even draws is nearly normal, here with a deviation of 3%.
static void measure(job_set *set, const wp_timing *timing, uint64_t *random) {
  for (int job = 0; job < set->count; job++) {
    double noise = 0;
    for (int i = 0; i < 3; i++) noise += (double)random_between(random, -300, 300) / 1e4;
    set->measured_us[job] = wp_time_with(&set->demands[job], timing) * (1 + noise);
  }
}

static json_t *calibrate_in(const job_set *set, const wp_constants *known, int64_t until_ns) {
  wp_measurements measurements = {(const wp_plan *const *)set->plans, set->measured_us, set->count};
  wp_error error;
  ck_assert_msg(wp_measurements_check(&measurements, known, &error), "%s", error.message);
  json_t *report = report_of(wp_calibrate_start(&measurements), (wp_slice){1, until_ns}, &error);
  ck_assert_msg(report, "%s", error.message);
  return kept(report);
}

static json_t *calibrate(const job_set *set) { return calibrate_in(set, &(wp_constants){0}, INT64_MAX); }

// NULL for a constant that the chip lacks.
static const json_t *row_of(const json_t *report, wp_constant constant) {
  const json_t *rows = json_object_get(report, "fitted");
  for (size_t i = 0; i < json_array_size(rows); i++) {
    const json_t *row = json_array_get(rows, i);
    if (strcmp(text_at(row, "constant"), wp_name_at(wp_constant_keys, (int)constant)) == 0) return row;
  }
  return NULL;
}

static double fitted_at(const json_t *report, wp_constant constant, const char *key) {
  return json_number_value(json_object_get(row_of(report, constant), key));
}

static double time_in(const json_t *report, size_t job, const char *key) {
  return json_number_value(json_object_get(json_array_get(json_object_get(report, "jobs"), job), key));
}

static const char *status_of(const json_t *report, wp_constant constant) {
  return text_at(row_of(report, constant), "status");
}

// `subject` is a part of the message, and `job` is -1 for a warning of none.
static bool warns(const json_t *report, const char *code, const char *subject, int job) {
  const json_t *warnings = json_object_get(report, "warnings");
  for (size_t i = 0; i < json_array_size(warnings); i++) {
    const json_t *warning = json_array_get(warnings, i);
    if (strcmp(text_at(warning, "code"), code) == 0 && strstr(text_at(warning, "message"), subject) &&
        (job < 0 || integer_at(warning, "job") == job))
      return true;
  }
  return false;
}

static wp_timing fitted_timing(const json_t *report) {
  wp_timing timing;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) timing.of[i] = fitted_at(report, i, "value");
  return timing;
}

// That nine jobs in ten stay within.
static double error_on(const job_set *set, const wp_timing *guess, const wp_timing *truth) {
  double errors[UNSEEN];
  for (int job = 0; job < set->count; job++)
    errors[job] = fabs(wp_time_with(&set->demands[job], guess) / wp_time_with(&set->demands[job], truth) - 1);
  return wp_quantile(errors, set->count, 0.9);
}

START_TEST(suggested_jobs_with_noise_predict_unseen_ones) {
  add_suggested(&timed, revisions[_i]);
  add_others(&unseen, revisions[_i], UNSEEN);
  const wp_timing usual = usual_timing(&timed);
  int within_range = 0, planted_count = 0;
  for (int seed = 0; seed < SEEDS; seed++) {
    uint64_t random = (uint64_t)seed;
    const wp_timing planted = plant(&timed, seed % 2 ? 3 : 0, &random);
    measure(&timed, &planted, &random);
    json_t *report = calibrate(&timed);
    const wp_timing fitted = fitted_timing(report);
    const double before = error_on(&unseen, &usual, &planted);
    const double after = error_on(&unseen, &fitted, &planted);
    ck_assert_msg(before > 0.1 && after < 0.1, "seed %d: the error goes from %g to %g", seed, before, after);
    for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
      if (!row_of(report, i)) continue;
      planted_count++;
      if (fitted_at(report, i, "low") <= planted.of[i] && planted.of[i] <= fitted_at(report, i, "high"))
        within_range++;
    }
  }
  ck_assert_int_gt(within_range, planted_count * 85 / 100);
}

START_TEST(a_stray_constant_and_a_wrong_unit_are_named) {
  add_others(&timed, revisions[0], UNSEEN);
  wp_timing planted = usual_timing(&timed);
  planted.of[WP_LAUNCH_US] *= 4;
  measure(&timed, &planted, &(uint64_t){1});
  timed.measured_us[3] *= 1000;
  timed.measured_us[8] /= 5;
  json_t *report = calibrate(&timed);
  ck_assert(warns(report, "outlier", "another unit", 3));
  ck_assert(warns(report, "outlier", "check the job", 8));
  ck_assert(warns(report, "out_of_range", "launch_us is 4.", -1));
  ck_assert_double_le(fitted_at(report, WP_LAUNCH_US, "low"), planted.of[WP_LAUNCH_US]);
  ck_assert_double_ge(fitted_at(report, WP_LAUNCH_US, "high"), planted.of[WP_LAUNCH_US]);
  const wp_timing fitted = fitted_timing(report);
  ck_assert_double_lt(error_on(&timed, &fitted, &planted), 0.05);
}

// They launch as many blocks each, so nothing tells a launch's fixed cost from its blocks'.
static void add_launches(job_set *set) {
  wp_job job = {.op = "add", .shapes = {true, 2, {LIST(4096), LIST(4096)}}, .override.block_dim = NUMBER(64)};
  while (set->count < 12) set->plans[set->count++] = plan_job(&job);
  profile_all(set);
}

START_TEST(what_the_times_leave_open_keeps_its_range) {
  add_launches(&timed);
  const wp_timing usual = usual_timing(&timed);
  measure(&timed, &usual, &(uint64_t){2});
  const wp_constants known = {
      .of[WP_DMA_LATENCY] = {true, 170},
      .ranges = {true, {[WP_LAUNCH_US] = {0.5, 2}, [WP_LAUNCH_BLOCK_US] = {0.001, 0.03}}}};
  json_t *report = calibrate_in(&timed, &known, INT64_MAX);
  ck_assert_str_eq(status_of(report, WP_LAUNCH_US), "tied");
  ck_assert_double_gt(fitted_at(report, WP_LAUNCH_US, "high"), 2 * fitted_at(report, WP_LAUNCH_US, "low"));
  ck_assert_str_eq(status_of(report, WP_FETCH_LATENCY), "unseen");
  const wp_constant_range range = wp_range_of(&timed.plans[0]->device, WP_FETCH_LATENCY);
  ck_assert_double_eq(fitted_at(report, WP_FETCH_LATENCY, "low"), range.low);
  ck_assert_double_eq(fitted_at(report, WP_FETCH_LATENCY, "high"), range.high);
  ck_assert_str_eq(status_of(report, WP_DMA_LATENCY), "fixed");
  ck_assert_double_eq(fitted_timing(report).of[WP_DMA_LATENCY], 170);
  ck_assert(warns(report, "few_jobs", "12 jobs", -1));
}

START_TEST(a_jobs_own_time_never_reaches_its_held_out_estimate) {
  add_others(&timed, revisions[0], 12);
  const wp_timing usual = usual_timing(&timed);
  measure(&timed, &usual, &(uint64_t){3});
  json_t *first = calibrate(&timed);
  json_t *sliced = calibrate_in(&timed, &(wp_constants){0}, 0);
  ck_assert(json_equal(first, sliced));
  timed.measured_us[5] *= 1.1;
  json_t *second = calibrate(&timed);
  ck_assert_double_eq(time_in(first, 5, "held_out_us"), time_in(second, 5, "held_out_us"));
  ck_assert_double_ne(time_in(first, 5, "fitted_us"), time_in(second, 5, "fitted_us"));
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, release_jobs);
  tcase_add_loop_test(tests, suggested_jobs_with_noise_predict_unseen_ones, 0, WP_COUNT(revisions));
  tcase_add_test(tests, a_stray_constant_and_a_wrong_unit_are_named);
  tcase_add_test(tests, what_the_times_leave_open_keeps_its_range);
  tcase_add_test(tests, a_jobs_own_time_never_reaches_its_held_out_estimate);
}
