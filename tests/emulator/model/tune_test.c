#include "emulator/model/tune.h"

#include <string.h>

#include "tests/emulator/model/tuning.h"
#include "tests/support/pooling.h"
#include "tests/support/random_jobs.h"
#include "tests/support/tensors.h"

static json_t *tune(const wp_job *job) { return search_job(job, false, one_long_slice); }

static bool has_verdict(const json_t *reply, const char *verdict) {
  return strcmp(text_at(reply, "verdict"), verdict) == 0;
}

static const char *strategy_at(const json_t *reply, const char *key) {
  return text_at(json_object_get(reply, key), "strategy");
}

static wp_job winner_of(const json_t *reply) {
  return job_from_json(json_object_get(json_object_get(reply, "best"), "job"));
}

// Of any candidate; 0 if none chooses them.
static int64_t most_threads(const json_t *reply) {
  int64_t most = 0;
  size_t at;
  json_t *candidate;
  json_array_foreach(json_object_get(reply, "candidates"), at, candidate) {
    most =
        wp_max(most, json_integer_value(json_object_get(json_object_get(candidate, "override"), "threads")));
  }
  return most;
}

static void assert_unspoiled(const json_t *plan) {
  size_t at;
  json_t *hazard;
  json_array_foreach(json_object_get(plan, "hazards"), at, hazard) {
    ck_assert_msg(json_is_false(json_object_get(hazard, "spoils")), "%s", text_at(hazard, "message"));
  }
}

static const job_family families[] = {
    {"layers", {1, 40}, {{1, 4}, {1, 9}, {1, 20}}, {{1, 3}, {1, 3}, {1, 9}}, {{1, 2}, {1, 3}, {1, 4}}},
    {"planes", {100, 300}, {{1, 2}, {2, 6}, {2, 12}}, {{1, 2}, {1, 2}, {1, 2}}, {{1, 2}, {1, 2}, {1, 2}}},
    {"windows", {1, 9}, {{1, 1}, {1, 2}, {1, 2}}, {{1, 6}, {4, 12}, {12, 70}}, {{1, 2}, {1, 3}, {1, 4}}},
};

START_TEST(the_winner_is_never_worse_and_can_be_pasted_back) {
  uint64_t random = _i;
  wp_job job = random_job(&families[0], &random);
  json_t *reply = tune(&job);
  json_t *sliced = search_job(&job, false, (wp_slice){.threads = 1});
  ck_assert(json_equal(reply, sliced));
  json_t *vendor = kept(profile_of(&job));
  ck_assert_double_eq(time_at(reply, "vendor"), estimate_at(vendor, "time_us"));
  ck_assert_double_le(time_at(reply, "best"), time_at(reply, "vendor"));
  wp_job winner = winner_of(reply);
  json_t *best = kept(profile_of(&winner));
  ck_assert_double_eq(time_at(reply, "best"), estimate_at(best, "time_us"));
  ck_assert_int_eq(integer_at(reply, "evaluated"), json_array_size(json_object_get(reply, "candidates")));
  ck_assert_int_eq(has_verdict(reply, "keep"), time_at(reply, "vendor") <= 1.03 * time_at(reply, "best"));
  ck_assert_int_eq(has_verdict(reply, "keep"),
                   json_equal(json_object_get(reply, "best"), json_object_get(reply, "vendor")));
  double previous = 0;
  const json_t *runners_up = json_object_get(reply, "runners_up");
  for (size_t i = 0; i < json_array_size(runners_up); i++) {
    double time_us = json_real_value(json_object_get(json_array_get(runners_up, i), "time_us"));
    ck_assert_double_ge(time_us, previous);
    previous = time_us;
  }
}

START_TEST(it_explains_the_gain_and_counts_rejections) {
  json_t *reply = tune(&small_jobs[SMALL_UB]);
  ck_assert_int_gt(integer_at(json_object_get(reply, "rejected"), "ub_capacity"), 0);
  reply = tune(&small_jobs[TALL_WINDOW]);
  ck_assert_str_eq(strategy_at(reply, "vendor"), "simt");
  ck_assert_str_eq(strategy_at(reply, "best"), "big_kernel");
  assert_mentions(text_at(json_object_get(reply, "best"), "passed_over"),
                  (const char *[MAX_PHRASES]){"a window row has 64 bytes"});
  ck_assert_str_eq(text_at(json_array_get(json_object_get(reply, "differences"), 0), "counter"), "launch_us");
}

// A piece of 192 values holds the window's 170, but not its ten slices once each is filled to a block.
START_TEST(a_tiling_that_would_overrun_on_the_chip_is_rejected) {
  const wp_job job = {.shape = LIST(1, 200, 20, 1, 17),
                      .kernel_size = LIST(10, 1, 17),
                      .revision = "2026-08",
                      .strategy = "big_kernel"};
  json_t *reply = tune(&job);
  ck_assert_int_gt(integer_at(json_object_get(reply, "rejected"), "slice_overrun"), 0);
  wp_job winner = winner_of(reply);
  json_t *plan = kept(plan_fields(&winner));
  assert_unspoiled(plan);
}

// The job with nothing of its winner but the strategy and the tiling data.
static wp_job with_tiling_of(wp_job job, const json_t *plan) {
  set_word(job.strategy, text_at(plan, "strategy"));
  job.tiling = fields_from_json(json_object_get(plan, "tiling"));
  return job;
}

static void check_winner(const wp_job *job, const json_t *reply) {
  const wp_job winner = winner_of(reply);
  json_t *plan = kept(plan_fields(&winner));
  const wp_job given = with_tiling_of(*job, plan);
  json_t *adopted = kept(plan_fields(&given));
  json_t *profile = kept(profile_of(&given));
  ck_assert_msg(estimate_at(profile, "time_us") == time_at(reply, "best"), "%s", describe_job(&winner).text);
  ck_assert_int_eq(integer_at(adopted, "tiling_key"), integer_at(plan, "tiling_key"));
  ck_assert_int_eq(json_array_size(json_object_get(plan, "kernel_changes")), 0);
  if (!has_verdict(reply, "keep")) assert_unspoiled(adopted);
  pool_case test = pool_case_create(&given, 0);
  tensor_fill(&test.input, fill_named("random", 1), one_long_slice);
  wp_plan *checked = plan_job(&given);
  const wp_run_request request = {.threads = 1,
                                  .inputs = {test.input.data},
                                  .outputs = {test.values.data, test.indices.data},
                                  .checked = true};
  wp_error error;
  json_t *run = kept(report_of(wp_run_start(checked, &request), one_long_slice, &error));
  ck_assert_msg(run, "%s, for%s", error.message, describe_job(&winner).text);
  pool_case_verify(&test, 0, wp_shape_elements(&checked->summary.outputs[0].shape));
  wp_plan_destroy(checked);
  pool_case_destroy(&test);
}

START_TEST(a_winners_tiling_data_alone_runs_rightly_at_the_promised_cost) {
  uint64_t random = _i;
  int advised = 0;
  for (int round = 0; round < 4 * WP_COUNT(families); round++) {
    wp_job job = random_job(&families[round % WP_COUNT(families)], &random);
    set_word(job.revision, _i ? "2026-08" : "2026-02");
    json_t *reply = tune(&job);
    check_winner(&job, reply);
    if (!has_verdict(reply, "keep")) advised++;
  }
  ck_assert_int_gt(advised, 0);
}

#define FLAT .op = "max_pool2d"

static const wp_job flat_jobs[] = {
    {FLAT, .strategy = "gather", .shape = LIST(2, 64, 14, 14), .kernel_size = LIST(2)},
    {FLAT, .strategy = "multi_core", .shape = LIST(1, 2, 6, 900), .kernel_size = LIST(6, 900)},
    {FLAT, .strategy = "big_kernel", .shape = LIST(1, 70, 40, 40), .kernel_size = LIST(40)},
    {FLAT, .strategy = "nhwc", .shape = LIST(2, 30, 30, 3), .data_format = "NHWC", .kernel_size = LIST(3),
     .padding = LIST(1)},
    {FLAT, .strategy = "nhwc", .shape = LIST(2, 20, 20, 64), .data_format = "NHWC", .kernel_size = LIST(5),
     .stride = LIST(1), .padding = LIST(2)},
    {FLAT, .strategy = "simt", .shape = LIST(1, 8, 30, 30), .kernel_size = LIST(2), .dilation = LIST(2)},
};

START_TEST(each_2d_strategy_is_searched_and_its_winner_runs) {
  json_t *reply = tune(&flat_jobs[_i]);
  ck_assert_str_eq(strategy_at(reply, "best"), flat_jobs[_i].strategy);
  ck_assert_int_gt(integer_at(reply, "evaluated"), 2);
  check_winner(&flat_jobs[_i], reply);
}

static const wp_job dilated = {.shape = LIST(1, 64, 8, 28, 28),
                               .kernel_size = LIST(2),
                               .stride = LIST(1),
                               .dilation = LIST(2),
                               .dtype = "float16"};

START_TEST(only_threads_that_a_key_offers_are_searched) {
  wp_job job = dilated;
  set_word(job.revision, _i ? "2026-08" : "2026-02");
  ck_assert_int_eq(most_threads(tune(&job)), _i ? 512 : 0);
  ck_assert_int_eq(most_threads(search_job(&job, true, one_long_slice)), 2048);
  job.override.threads = (wp_number)NUMBER(_i ? 512 : 256);
  json_t *plan = kept(plan_fields(&job));
  job.override.threads.given = false;
  const wp_job given = with_tiling_of(job, plan);
  json_t *adopted = kept(plan_fields(&given));
  ck_assert_int_eq(integer_at(adopted, "threads"), _i ? 512 : 256);
  ck_assert_int_eq(integer_at(adopted, "tiling_key"), _i ? 600101 : 600001);
}

START_TEST(no_warp_without_a_result_is_advised) {
  const int64_t planes = _i ? 100 : 6;
  const wp_job job = {.op = "adaptive_avg_pool2d",
                      .shape = LIST(1, planes, 8, 8),
                      .output_size = LIST(1),
                      .cores = NUMBER(1)};
  json_t *reply = tune(&job);
  ck_assert_int_eq(most_threads(reply), _i ? 128 : 32);
  ck_assert(has_verdict(reply, "keep"));
}

// The vendor's plan is spoiled here, but that excuses no candidate.
START_TEST(a_hazard_of_the_vendors_plan_is_not_inherited) {
  const wp_job job = {.shape = LIST(1, 33, 1, 1, 129),
                      .kernel_size = LIST(1, 1, 129),
                      .index_dtype = "int64",
                      .revision = "2026-08"};
  json_t *reply = tune(&job);
  ck_assert_int_gt(integer_at(json_object_get(reply, "rejected"), "ub_overrun"), 0);
  const json_t *unspoiled = json_object_get(reply, has_verdict(reply, "keep") ? "fastest" : "best");
  ck_assert_ptr_nonnull(unspoiled);
  assert_unspoiled(unspoiled);
}

START_TEST(a_forced_strategy_limits_the_search_but_not_the_baseline) {
  wp_job job = small_jobs[SMALL_UB];
  json_t *planned = kept(profile_of(&job));
  set_word(job.strategy, "big_kernel");
  json_t *reply = tune(&job);
  ck_assert_str_eq(strategy_at(reply, "best"), "big_kernel");
  ck_assert_double_eq(time_at(reply, "vendor"), estimate_at(planned, "time_us"));
  ck_assert(has_verdict(reply, "keep"));
}

START_TEST(an_override_pins_its_knob) {
  wp_job job = small_jobs[TINY_PLANES];
  job.override = (wp_override){.double_buffer = NUMBER(false), .block_dim = NUMBER(2)};
  json_t *reply = tune(&job);
  ck_assert_int_gt(integer_at(reply, "evaluated"), 10);
  size_t at;
  json_t *candidate;
  json_array_foreach(json_object_get(reply, "candidates"), at, candidate) {
    ck_assert_int_eq(integer_at(json_object_get(candidate, "override"), "block_dim"), 2);
    ck_assert(json_is_false(json_object_get(json_object_get(candidate, "override"), "double_buffer")));
  }
  const json_t *changes = json_object_get(json_object_get(reply, "best"), "kernel_changes");
  ck_assert_int_eq(json_array_size(changes), 1);
  ck_assert_str_eq(text_at(json_array_get(changes, 0), "code"), "double_buffer");
  ck_assert_int_eq(json_object_size(json_object_get(json_object_get(reply, "vendor"), "override")), 0);
}

enum { ENTRANTS = 2, VENDORS = -1 };
static const struct {
  struct {
    double time_us;  // the vendor's is 100
    wp_verdict_kind verdict;
    int64_t steps;
    bool changes_kernel;
  } entrants[ENTRANTS];
  int advised;
} finals[] = {
    {{{98, WP_SAME}, {120, WP_WORSE}}, VENDORS},
    {{{98, WP_SAME}, {120, WP_UNDECIDED}}, VENDORS},
    {{{50, WP_UNDECIDED}, {90, WP_BETTER}}, 1},
    {{{50, WP_UNDECIDED}, {98, WP_SAME}}, 0},
    {{{50, WP_BETTER, 9}, {50 + 1e-12, WP_BETTER, 8}}, 1},
    {{{50, WP_BETTER, 1, true}, {51, WP_BETTER}}, 1},
    {{{50, WP_BETTER, 1, true}, {55, WP_BETTER}}, 0},
};

START_TEST(the_advice_prefers_a_sure_gain_fewer_steps_and_the_same_kernel) {
  static wp_tuning tuning;
  wp_candidate candidates[ENTRANTS];
  tuning.finalist_count = ENTRANTS;
  for (int i = 0; i < ENTRANTS; i++) {
    const __auto_type entrant = finals[_i].entrants[i];
    candidates[i] = (wp_candidate){
        .changes_kernel = entrant.changes_kernel, .time_us = entrant.time_us, .steps = entrant.steps};
    tuning.finalists[i] =
        (wp_finalist){&candidates[i], .comparison = {entrant.verdict, 100 / entrant.time_us}};
  }
  wp_tuning_advise(&tuning);
  ck_assert_int_eq(tuning.advised ? tuning.advised->candidate - candidates : VENDORS, finals[_i].advised);
}

START_TEST(an_empty_batch_has_nothing_to_tune) {
  json_t *reply = tune(&(wp_job){.shape = LIST(0, 1, 2, 2, 2), .kernel_size = LIST(2)});
  ck_assert_int_eq(integer_at(reply, "evaluated"), 0);
  ck_assert_str_eq(strategy_at(reply, "best"), "none");
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, the_winner_is_never_worse_and_can_be_pasted_back, 0, 8);
  tcase_add_test(tests, it_explains_the_gain_and_counts_rejections);
  tcase_add_test(tests, a_tiling_that_would_overrun_on_the_chip_is_rejected);
  tcase_add_loop_test(tests, a_winners_tiling_data_alone_runs_rightly_at_the_promised_cost, 0, 2);
  tcase_add_loop_test(tests, only_threads_that_a_key_offers_are_searched, 0, 2);
  tcase_add_loop_test(tests, no_warp_without_a_result_is_advised, 0, 2);
  tcase_add_test(tests, a_hazard_of_the_vendors_plan_is_not_inherited);
  tcase_add_loop_test(tests, each_2d_strategy_is_searched_and_its_winner_runs, 0, WP_COUNT(flat_jobs));
  tcase_add_test(tests, a_forced_strategy_limits_the_search_but_not_the_baseline);
  tcase_add_test(tests, an_override_pins_its_knob);
  tcase_add_loop_test(tests, the_advice_prefers_a_sure_gain_fewer_steps_and_the_same_kernel, 0,
                      WP_COUNT(finals));
  tcase_add_test(tests, an_empty_batch_has_nothing_to_tune);
}
