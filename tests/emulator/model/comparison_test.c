// Ranges and verdicts, against the estimates that jobs get when they give the constants themselves.
#include "emulator/model/comparison.h"

#include <math.h>

#include "emulator/model/survey.h"
#include "tests/emulator/model/kept.h"
#include "tests/support/random.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

enum { PAIRS = 24, SCENARIOS = 2000 };

static wp_demand demand_of(const wp_job *job) {
  wp_plan *plan = plan_job(job);
  wp_demand demand;
  wp_error error;
  wp_survey survey = {(const wp_plan *[]){plan}, &demand, 1};
  ck_assert_msg(wp_survey_advance(&survey, INT64_MAX, &error) == WP_TASK_DONE, "%s", error.message);
  wp_plan_destroy(plan);
  return demand;
}

static double time_of(const wp_job *job, const char *field) {
  return estimate_at(kept(profile_of(job)), field);
}

static wp_job job_in(wp_job job, const wp_demand *demand, const wp_scenario *scenario) {
  const wp_timing timing = wp_timing_in(&demand->launch.device, scenario);
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) job.constants.of[i] = (wp_real){true, timing.of[i]};
  return job;
}

// Half of the constants are at an end.
static wp_scenario random_scenario(uint64_t *random) {
  wp_scenario scenario;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++)
    scenario.of[i] = (double)wp_clamp(random_between(random, -200, 200), -100, 100) / 100;
  return scenario;
}

static void draw_pair(uint64_t *random, wp_job jobs[2]) {
  static const char *const strategies[] = {"gather", "simt", "nc_transpose", "big_kernel"};
  const int64_t side = 7 * random_between(random, 1, 6);
  jobs[0] = (wp_job){.shape = LIST(1, random_between(random, 1, 2000), 4, side, side),
                     .kernel_size = LIST(random_between(random, 2, 3)),
                     .revision = "2026-08"};
  jobs[1] = jobs[0];
  set_word(jobs[0].strategy, "gather");
  set_word(jobs[1].strategy, RANDOM_ROW(random, strategies));
  jobs[1].override.block_dim = (wp_number)NUMBER(random_between(random, 24, 64));
}

// Returns its verdict.
static wp_verdict_kind check_pair(uint64_t *random) {
  wp_job jobs[2];
  draw_pair(random, jobs);
  const wp_demand demands[] = {demand_of(&jobs[0]), demand_of(&jobs[1])};
  const wp_comparison found = wp_compare_launches(&demands[0], &demands[1]);
  const int faster = found.speedup > 1 ? 1 : 0, slower = 1 - faster;
  ck_assert_int_eq(found.verdict == WP_SAME, fmax(found.speedup, 1 / found.speedup) <= 1.03);
  if (found.verdict == WP_UNDECIDED) {
    wp_job reversed[] = {job_in(jobs[0], demands, &found.reversal.of[WP_FAMILY_950]),
                         job_in(jobs[1], demands, &found.reversal.of[WP_FAMILY_950])};
    ck_assert_double_gt(time_of(&reversed[faster], "time_us"), time_of(&reversed[slower], "time_us"));
    ck_assert_double_eq(reversed->constants.of[found.constant].value, found.reversing_value);
    ck_assert_double_ne(found.reversing_value, found.usual_value);
  }
  const wp_time_range range = wp_time_range_of(&demands[1]);
  for (int i = 0; i < SCENARIOS; i++) {
    const wp_scenario scenario = random_scenario(random);
    const double times[] = {wp_time_in(&demands[0], &scenario), wp_time_in(&demands[1], &scenario)};
    const bool is_decided = found.verdict == WP_BETTER || found.verdict == WP_WORSE;
    if (times[1] < range.low_us || times[1] > range.high_us || (is_decided && times[faster] > times[slower]))
      ck_abort_msg("%g and %g us, for%s", times[0], times[1], describe_job(&jobs[1]).text);
  }
  return found.verdict;
}

START_TEST(no_plausible_constants_reverse_a_verdict_and_some_reverse_the_undecided) {
  uint64_t random = 15;
  int verdicts[WP_UNDECIDED + 1] = {0};
  for (int pair = 0; pair < PAIRS; pair++) verdicts[check_pair(&random)]++;
  ck_assert_int_gt(verdicts[WP_UNDECIDED], 2);
  ck_assert_int_gt(verdicts[WP_BETTER] + verdicts[WP_WORSE], 2);
}

START_TEST(a_range_ends_where_the_constants_do_and_given_ones_are_certain) {
  const wp_job job = {
      .shape = LIST(3, 37, 19, 45, 61), .kernel_size = LIST(3), .stride = LIST(2), .padding = LIST(1)};
  const wp_demand demand = demand_of(&job);
  ck_assert_double_eq(wp_time_range_of(&demand).time_us, time_of(&job, "time_us"));
  for (int end = -1; end <= 1; end += 2) {
    const wp_scenario scenario = wp_scenario_at(end);
    const wp_job certain = job_in(job, &demand, &scenario);
    ck_assert_double_eq_tol(time_of(&certain, "time_us") / time_of(&job, end < 0 ? "low_us" : "high_us"), 1,
                            0.01);
    ck_assert_double_eq(time_of(&certain, "low_us"), time_of(&certain, "high_us"));
  }
}

START_TEST(each_constant_lies_in_its_range_and_has_one_if_it_is_assumed) {
  for (int row = 0; row < wp_chips.count; row++) {
    for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
      const wp_chip *chip = (const wp_chip *)wp_chips.rows + row;
      const wp_constant_range range = wp_range_of(&(wp_device){chip}, i);
      const wp_part part = wp_part_of(i);
      const bool is_optional = part == WP_OF_VECTOR || (!(chip->units & WP_UNIT_SIMT) &&
                                                        (part == WP_OF_SIMT || part == WP_OF_LAUNCH));
      if (is_optional && range.evidence == WP_ABSENT) continue;
      ck_assert_msg(range.low <= range.value && range.value <= range.high && range.high > 0 &&
                        (range.evidence != WP_ASSUMED || range.low < range.high),
                    "%s", wp_name_at(wp_constant_keys, i));
    }
  }
}

// Memory bounds both, so with one scenario for the two chips, no constant would reverse the result.
START_TEST(two_families_constants_move_apart) {
  const wp_demand usual =
      demand_of(&(wp_job){.op = "add", .shapes = {true, 2, {LIST(1 << 28), LIST(1 << 28)}}});
  wp_demand same_family = usual, other_family = usual;
  wp_chip twin = *usual.launch.device.chip;
  twin.family = WP_FAMILY_910B;
  other_family.launch.device.chip = &twin;
  same_family.traffic.read *= 1.4;
  other_family.traffic.read *= 1.4;
  ck_assert_int_eq(wp_compare_launches(&usual, &same_family).verdict, WP_WORSE);
  const wp_comparison found = wp_compare_launches(&usual, &other_family);
  ck_assert_int_eq(found.verdict, WP_UNDECIDED);
  ck_assert_ptr_nonnull(found.chip);
  ck_assert_double_gt(wp_time_in(&usual, &found.reversal.of[WP_FAMILY_950]),
                      wp_time_in(&other_family, &found.reversal.of[WP_FAMILY_910B]));
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, two_families_constants_move_apart);
  tcase_add_test(tests, no_plausible_constants_reverse_a_verdict_and_some_reverse_the_undecided);
  tcase_add_test(tests, a_range_ends_where_the_constants_do_and_given_ones_are_certain);
  tcase_add_test(tests, each_constant_lies_in_its_range_and_has_one_if_it_is_assumed);
}
