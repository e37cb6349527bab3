// A sweep's weighted totals, winners and verdicts, held against the daemon's own `compare`.
#include <stdlib.h>
#include <string.h>

#include "clients/cli/sweep/sample.h"
#include "tests/clients/scratch.h"

#define SWEEP "warpool sweep jobs.jsonl --no-run "
#define BUILT_IN "'" WP_SOURCE_DIR "/emulator/ops/pool/simt/max_pool3d.asc'"

// gather cannot run the last.
static void write_jobs(void) {
  write_text(
      "jobs.jsonl",
      "{\"name\": \"stem\", \"shape\": [1, 64, 8, 28, 28], \"kernel_size\": 3, \"stride\": 2, \"weight\": 3, "
      "\"seed\": 1}\n"
      "{\"name\": \"halve\", \"shape\": [4, 32, 4, 56, 56], \"kernel_size\": 2, \"weight\": 0.5}\n"
      "{\"name\": \"empty\", \"shape\": [0, 2, 4, 4, 4], \"kernel_size\": 2}\n"
      "{\"name\": \"dilated\", \"shape\": [1, 4, 8, 8, 8], \"kernel_size\": 2, \"dilation\": 2}\n");
}

static const double weights[] = {3, 0.5, 1, 1};

static json_t *row_at(const json_t *result, size_t job, size_t variant) {
  return item(result, "rows", job * json_array_size(json_object_get(result, "variants")) + variant);
}

static double weighted_sum(const json_t *result, size_t variant, size_t jobs, const char *key) {
  double sum = 0;
  for (size_t job = 0; job < jobs; job++) sum += weights[job] * wp_real_at(row_at(result, job, variant), key);
  return sum;
}

// What the daemon says of the second variant against the first, on these jobs.
static json_t *ask_daemon(const json_t *result, const size_t variants[2], size_t first_job, size_t end_job) {
  json_t *params = json_pack("{s[[][]] s[]}", "variants", "weights");
  for (size_t job = first_job; job < end_job; job++) {
    for (size_t side = 0; side < 2; side++) {
      json_t *keys = json_copy(json_object_get(row_at(result, job, variants[side]), "job"));
      json_object_del(keys, "seed");
      json_array_append_new(item(params, "variants", side), keys);
    }
    json_array_append_new(json_object_get(params, "weights"), json_real(weights[job]));
  }
  wp_session session;
  wp_session_init(&session);
  json_t *reply = wp_session_ask(&session, "compare", params);
  ck_assert_msg(reply, "%s", wp_text_at(session.failure, "message"));
  json_t *side = json_incref(item(json_object_get(reply, "total"), "variants", 1));
  json_decref(reply);
  json_decref(params);
  wp_session_free(&session);
  return side;
}

// Takes `expected`.
static void assert_same_verdict(const json_t *found, json_t *expected) {
  ck_assert_str_eq(wp_text_at(found, "verdict"), wp_text_at(expected, "verdict"));
  ck_assert_double_eq_tol(wp_real_at(found, "speedup"), wp_real_at(expected, "speedup"), 1e-9);
  ck_assert_str_eq(wp_text_at(json_object_get(found, "decided_by"), "constant"),
                   wp_text_at(json_object_get(expected, "decided_by"), "constant"));
  json_decref(expected);
}

START_TEST(totals_are_weighted_and_compared_over_the_same_jobs) {
  write_jobs();
  json_t *result = result_of(0, SWEEP "--compare simt,gather,2026-08 --json");
  static const size_t jobs_run[] = {4, 3, 4};
  for (size_t i = 0; i < 3; i++) {
    const json_t *total = item(result, "totals", i);
    ck_assert_int_eq(wp_integer_at(total, "jobs"), jobs_run[i]);
    ck_assert_double_eq_tol(wp_real_at(total, "time_us"), weighted_sum(result, i, 4, "estimate_us"), 1e-6);
    ck_assert_double_eq_tol(wp_real_at(total, "low_us"), weighted_sum(result, i, 4, "low_us"), 1e-6);
    ck_assert_double_eq_tol(wp_real_at(total, "high_us"), weighted_sum(result, i, 4, "high_us"), 1e-6);
    ck_assert_double_lt(wp_real_at(total, "low_us"), wp_real_at(total, "high_us"));
    ck_assert_str_eq(json_string_value(item(total, "revisions", 0)), i < 2 ? "2026-02" : "2026-08");
    if (i == 0) continue;
    const json_t *against = json_object_get(total, "against_first");
    ck_assert_double_eq_tol(wp_real_at(against, "first_us"),
                            weighted_sum(result, 0, jobs_run[i], "estimate_us"), 1e-6);
    assert_same_verdict(against, ask_daemon(result, (size_t[]){0, i}, 0, jobs_run[i]));
  }
  json_decref(result);
  const char *text = shell(0, SWEEP "--compare simt,gather");
  assert_contains(text, "3 of 4");
  assert_contains(text, "on the 3 that both ran");
  assert_contains(text, "Least total (estimate): simt, which has no rival");
  assert_lacks(strstr(text, "Least total") + 1, "Least total");
  ck_assert(strstr(text, "Weighted total") < strstr(text, "stem"));
}

START_TEST(a_winner_is_held_against_every_other_variant) {
  write_jobs();
  json_t *result = result_of(0, SWEEP "--compare big_kernel,gather,simt,gather+cores=32 --json");
  int undecided = 0;
  for (size_t job = 0; job < 2; job++) {
    size_t fastest = 0;
    for (size_t i = 1; i < 4; i++) {
      assert_same_verdict(item(item(result, "jobs", job), "variants", i),
                          ask_daemon(result, (size_t[]){0, i}, job, job + 1));
      if (wp_row_estimate(row_at(result, job, i)) < wp_row_estimate(row_at(result, job, fastest)))
        fastest = i;
    }
    bool is_reversible = false;
    for (size_t i = 0; i < 4; i++) {
      json_t *expected = ask_daemon(result, (size_t[]){i, fastest}, job, job + 1);
      is_reversible |= json_object_get(expected, "decided_by") != NULL;
      json_decref(expected);
    }
    const json_t *winner = json_object_get(item(result, "jobs", job), "winner");
    ck_assert_int_eq(strcmp(wp_text_at(winner, "verdict"), "undecided") == 0, is_reversible);
    ck_assert_int_eq(json_object_get(winner, "decided_by") != NULL, is_reversible);
    undecided += is_reversible;
  }
  ck_assert_int_gt(undecided, 0);
  json_decref(result);
  assert_contains(shell(0, SWEEP "--compare big_kernel,gather,simt,gather+cores=32"), ", but reversed if ");
}

START_TEST(a_gain_under_three_percent_is_no_win) {
  write_jobs();
  json_t *result = result_of(0, SWEEP "--compare constants.mhz=1650,constants.mhz=1660 --json");
  const json_t *second = item(result, "totals", 1);
  ck_assert_double_lt(wp_real_at(second, "time_us"), wp_real_at(item(result, "totals", 0), "time_us"));
  ck_assert_int_eq(wp_integer_at(second, "wins"), 0);
  ck_assert_str_eq(wp_text_at(json_object_get(result, "winner"), "verdict"), "same");
  ck_assert_uint_eq(json_array_size(json_object_get(json_object_get(result, "winner"), "variants")), 2);
  json_decref(result);
}

START_TEST(the_summary_gives_each_winning_job_in_full) {
  write_jobs();
  const char *command = SWEEP
      "--compare gather,simt+threads=64+cores=2 --grid ub_bytes=$(seq -s, 200000 32 201000) | grep '^ *{'";
  setenv("COMMAND", command, 1);
  ck_assert_str_eq(shell(0, "eval \"$COMMAND\" > winners.jsonl; wc -l < winners.jsonl"), "128\n");
  json_t *plan = result_of(0, "tail -1 winners.jsonl | warpool plan --job - --json");
  ck_assert_int_eq(wp_integer_at(plan, "threads"), 64);
  json_decref(plan);
}

START_TEST(a_resumed_sweep_gives_the_same_verdicts) {
  write_jobs();
  setenv("FILE", _i ? "r.csv" : "r.jsonl", 1);
  const char *command =
      "sed -i /empty/d jobs.jsonl;" SWEEP "--compare auto,tuned,constants.step_cycles=30,source=" BUILT_IN
      " --json --out $FILE";
  json_t *fresh = result_of(0, "%s", command);
  json_t *resumed = result_of(0, "%s", command);
  ck_assert_int_eq(wp_integer_at(resumed, "resumed"), 12);
  ck_assert_int_eq(wp_integer_at(resumed, "estimated_again"), 0);
  assert_same_at(fresh, resumed, "totals");
  assert_same_at(fresh, resumed, "jobs");
  char *text = json_dumps(resumed, 0);
  assert_lacks(text, "unjudged");
  free(text);
  json_decref(fresh);
  json_decref(resumed);
}

START_TEST(a_users_kernel_is_judged_as_the_built_in_one_is) {
  write_jobs();
  json_t *result = result_of(0, SWEEP "--compare gather,simt,source=" BUILT_IN " --json");
  const json_t *own = json_object_get(item(result, "totals", 2), "against_first");
  const json_t *built_in = json_object_get(item(result, "totals", 1), "against_first");
  ck_assert_str_eq(wp_text_at(built_in, "verdict"), "undecided");
  ck_assert_str_eq(wp_text_at(own, "verdict"), "undecided");
  json_decref(result);
}

START_TEST(kept_rows_without_a_range_are_estimated_again_for_the_totals) {
  write_jobs();
  json_t *fresh = result_of(0, SWEEP "--compare simt --json --out r.jsonl");
  json_t *resumed =
      result_of(0, "sed -i s/low_us/mine/ r.jsonl; " SWEEP "--compare simt --json --out r.jsonl");
  ck_assert_int_eq(wp_integer_at(resumed, "estimated_again"), 4);
  ck_assert_ptr_null(json_object_get(item(resumed, "rows", 0), "low_us"));
  ck_assert_str_eq(wp_text_at(item(resumed, "rows", 0), "revision"), "2026-02");
  assert_same_at(fresh, resumed, "totals");
  json_decref(fresh);
  json_decref(resumed);
}

START_TEST(a_total_too_large_for_a_request_is_judged_on_a_sample) {
  shell(0,
        "for n in $(seq 2100); do echo \"{\\\"shape\\\": [1, $n, 2, 8, 8], \\\"kernel_size\\\": 2}\"; done > "
        "jobs.jsonl");
  const char *text = shell(
      0, SWEEP "--compare constants.launch_us=1,constants.launch_us=1.5 --verdicts totals | sed -n '1,8p'");
  assert_contains(text, "(judged on a sample of ");
  assert_lacks(text, "unjudged");
}

START_TEST(a_sample_keeps_the_ratio_of_the_totals_and_every_heavy_job) {
  enum { JOBS = 5000, MOST = 200, HEAVY = 1234 };
  wp_sweep *sweep = calloc(1, sizeof *sweep);
  sweep->variants.count = 2;
  sweep->workload = (wp_workload){JOBS, JOBS, calloc(JOBS, sizeof(wp_workload_job))};
  sweep->cells = calloc((size_t)2 * JOBS, sizeof(wp_sweep_cell));
  json_t *row = json_pack("{s{}}", "job");
  for (size_t job = 0; job < JOBS; job++) {
    sweep->workload.jobs[job].weight = job == HEAVY ? 500 : (double)(1 + job % 3);
    for (size_t i = 0; i < 2; i++) {
      double us = (double)(1 + job * (i ? 37 : 11) % (i ? 53 : 101));
      sweep->cells[2 * job + i] = (wp_sweep_cell){row, .has_estimate = true, .estimate = {us, us, us}};
    }
  }
  wp_duel duel = wp_duel_begin(sweep, 0, JOBS, 0, 1);
  wp_sample sample = {calloc(JOBS, sizeof(wp_sampled_job))};
  wp_sample_draw(&sample, sweep, &duel, MOST);
  ck_assert(!sample.is_whole && sample.count <= MOST);
  double sums[2] = {0};
  bool has_heavy = false;
  for (const wp_sampled_job *each = sample.jobs; each < sample.jobs + sample.count; each++) {
    sums[0] += each->weight * each->baseline->estimate.time_us;
    sums[1] += each->weight * each->candidate->estimate.time_us;
    has_heavy |= each->baseline == wp_sweep_cell_at(sweep, HEAVY, 0);
  }
  ck_assert(has_heavy);
  ck_assert_double_eq_tol(sums[0] / sums[1] / wp_real_at(duel.outcome, "speedup"), 1, 0.01);
  json_decref(duel.outcome);
  json_decref(row);
  free(sample.jobs);
  free(sweep->cells);
  free(sweep->workload.jobs);
  free(sweep);
}

START_TEST(a_verdict_that_was_not_sought_is_never_a_win) {
  write_jobs();
  assert_contains(shell(0, SWEEP "--compare gather,simt --verdicts none"), "unjudged");
  assert_contains(shell(2, SWEEP "--verdicts some"), "--verdicts");
}

START_TEST(choices_give_each_job_its_own_keys) {
  write_jobs();
  shell(0,
        "echo '{\"mine\": [{\"strategy\": \"simt\", \"threads\": 64, \"cores\": 8}, null, {}, {\"strategy\": "
        "\"gather\"}]}' > c.json");
  shell(0, SWEEP "--choices c.json --compare given,mine --out r.csv");
  json_t *result = result_of(0, SWEEP "--choices c.json --compare given,mine --out r.csv --json");
  ck_assert_int_eq(wp_integer_at(result, "resumed"), 8);
  const json_t *job = json_object_get(row_at(result, 0, 1), "job");
  ck_assert_int_eq(wp_integer_at(job, "cores"), 8);
  ck_assert_int_eq(wp_integer_at(json_object_get(job, "override"), "threads"), 64);
  ck_assert_double_eq(wp_row_estimate(row_at(result, 1, 1)), wp_row_estimate(row_at(result, 1, 0)));
  ck_assert_str_eq(wp_row_error(row_at(result, 3, 1)), "illegal_tiling");
  json_decref(result);
  assert_contains(
      shell(2, "sed -i s/64/32/ c.json;" SWEEP "--choices c.json --compare given,mine --out r.csv"),
      "defined differently");
  assert_contains(shell(2, SWEEP "--choices c.json --compare mine+cores=8"), "must stand alone");
  assert_contains(shell(2, SWEEP "--choices c.json --grid cores=1,2"), "has 4 choices, but there are 8 jobs");
  assert_contains(shell(2, "echo '{\"v\": [7]}' |" SWEEP "--choices -"), "in v[0]");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, totals_are_weighted_and_compared_over_the_same_jobs);
  tcase_add_test(tests, a_winner_is_held_against_every_other_variant);
  tcase_add_test(tests, a_gain_under_three_percent_is_no_win);
  tcase_add_test(tests, the_summary_gives_each_winning_job_in_full);
  tcase_add_loop_test(tests, a_resumed_sweep_gives_the_same_verdicts, 0, 2);
  tcase_add_test(tests, a_users_kernel_is_judged_as_the_built_in_one_is);
  tcase_add_test(tests, kept_rows_without_a_range_are_estimated_again_for_the_totals);
  tcase_add_test(tests, a_total_too_large_for_a_request_is_judged_on_a_sample);
  tcase_add_test(tests, a_sample_keeps_the_ratio_of_the_totals_and_every_heavy_job);
  tcase_add_test(tests, a_verdict_that_was_not_sought_is_never_a_win);
  tcase_add_test(tests, choices_give_each_job_its_own_keys);
}
