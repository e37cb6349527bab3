#include "emulator/ops/plan.h"
#include "tests/emulator/model/tuning.h"
#include "tests/support/tensors.h"

enum { MOST_JOBS = 8 };

typedef struct {
  wp_job jobs[MOST_JOBS];
  double weights[MOST_JOBS];
  int count;
} job_set;

static void add(job_set *set, wp_job job, double weight) {
  set->jobs[set->count] = job;
  set->weights[set->count++] = weight;
}

static json_t *tune(const job_set *set, wp_slice slice) {
  wp_plan *plans[MOST_JOBS];
  for (int i = 0; i < set->count; i++) plans[i] = plan_job(&set->jobs[i]);
  const wp_rule_workload workload = {(const wp_plan *const *)plans, set->weights, set->count};
  wp_error error;
  wp_task_needs needs;
  ck_assert(wp_tune_rules_check(&workload, &needs, &error));
  json_t *reply = report_of(wp_tune_rules_start(&workload), slice, &error);
  ck_assert_msg(reply, "%s", error.message);
  for (int i = 0; i < set->count; i++) wp_plan_destroy(plans[i]);
  return kept(reply);
}

static double total_under(const job_set *set, wp_rules rules) {
  double total_us = 0;
  for (int i = 0; i < set->count; i++) {
    wp_job job = set->jobs[i];
    job.rules = rules;
    json_t *profile = kept(profile_of(&job));
    total_us += set->weights[i] * estimate_at(profile, "time_us");
  }
  return total_us;
}

// The planner of 2026-02 aims at 64 tiles, which leave 24 of 56 cores idle.
static job_set stems(int count) {
  job_set set = {0};
  for (int i = 0; i < count; i++) {
    add(&set,
        (wp_job){.shape = LIST(1, 64, 8, 28 + 4 * i, 28),
                 .kernel_size = LIST(3),
                 .stride = LIST(2),
                 .padding = LIST(1),
                 .cores = NUMBER(56)},
        1 + i);
  }
  return set;
}

// Its rows are too short for the big kernel, and it is too large for gather.
static wp_job narrow_window(int64_t planes) {
  return (wp_job){.shape = LIST(1, planes, 16, 14, 14), .kernel_size = LIST(16, 14, 14)};
}

START_TEST(the_advised_rules_give_the_promised_total_and_beat_any_one_target) {
  const job_set set = stems(6);
  json_t *reply = tune(&set, one_long_slice);
  json_t *sliced = tune(&set, (wp_slice){.threads = 1});
  ck_assert(json_equal(reply, sliced));
  ck_assert_str_eq(text_at(reply, "verdict"), "better");
  ck_assert_str_eq(text_at(json_array_get(json_object_get(reply, "changes"), 0), "rule"),
                   "gather_tile_target");
  ck_assert_double_eq_tol(time_at(reply, "vendor"), total_under(&set, (wp_rules){0}), 1e-6);
  ck_assert_double_eq_tol(time_at(reply, "best"), total_under(&set, job_from_json(reply).rules), 1e-6);
  for (int64_t target = 16; target <= 4096; target *= 2)
    ck_assert_double_le(time_at(reply, "best"),
                        1.01 * total_under(&set, (wp_rules){.gather_tile_target = NUMBER(target)}));
}

// Only one job gains, so no search without it finds the rule. Nor does a copy of it count as another job.
START_TEST(a_gain_on_one_job_alone_does_not_pass_the_test) {
  const bool two_gain = _i;
  job_set set = {0};
  for (int64_t planes = 1; planes <= 4; planes++)
    add(&set, (wp_job){.shape = LIST(1, planes, 8, 8, 8), .kernel_size = LIST(2), .dilation = LIST(2)}, 1);
  add(&set, narrow_window(256), 1);
  add(&set, narrow_window(two_gain ? 512 : 256), 1);
  json_t *reply = tune(&set, one_long_slice);
  ck_assert_str_eq(text_at(reply, "verdict"), two_gain ? "better" : "keep");
  ck_assert_int_eq(json_object_size(json_object_get(reply, "rules")) > 0, two_gain);
  if (!two_gain)
    ck_assert_double_lt(time_at(json_object_get(reply, "fastest"), "best"), time_at(reply, "vendor") / 2);
}

START_TEST(a_given_rule_is_pinned) {
  job_set set = stems(3);
  set.jobs[1].rules.gather_tile_target = (wp_number)NUMBER(64);
  json_t *reply = tune(&set, one_long_slice);
  ck_assert_ptr_null(json_object_get(json_object_get(reply, "rules"), "gather_tile_target"));
}

// With int64 indices, this revision's big kernel overruns the UB.
START_TEST(no_job_gains_a_hazard_that_spoils) {
  job_set set = {0};
  for (int64_t planes = 64; planes <= 256; planes += 64) {
    wp_job job = {.shape = LIST(1, planes, 32, 32, 8), .kernel_size = LIST(32, 32, 8), .revision = "2026-08"};
    set_word(job.index_dtype, _i ? "int64" : "int32");
    add(&set, job, 1);
  }
  json_t *reply = tune(&set, one_long_slice);
  for (int i = 0; i < set.count; i++) {
    set.jobs[i].rules = job_from_json(reply).rules;
    wp_plan *plan = plan_job(&set.jobs[i]);
    ck_assert_int_eq(wp_plan_spoilers(plan), 0);
    ck_assert_int_eq(strcmp(plan->strategy->name, "big_kernel") != 0, _i);
    wp_plan_destroy(plan);
  }
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, the_advised_rules_give_the_promised_total_and_beat_any_one_target);
  tcase_add_loop_test(tests, a_gain_on_one_job_alone_does_not_pass_the_test, 0, 2);
  tcase_add_test(tests, a_given_rule_is_pinned);
  tcase_add_loop_test(tests, no_job_gains_a_hazard_that_spoils, 0, 2);
}
