// `warpool load` against the real daemon. Times are only ever bounded from below.
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/clients/scratch.h"
#include "tests/support/daemon.h"

static json_t *result;

static void forget_result(void) { json_decref(result); }

static void write_jobs(void) {
  write_text("jobs.jsonl",
             "{\"name\": \"tiny\", \"shape\": [1, 1, 4, 4, 4], \"kernel_size\": 2, \"weight\": 3}\n"
             "{\"name\": \"wide\", \"shape\": [1, 4, 8, 16, 16], \"kernel_size\": 3, \"fill\": \"ties\"}\n");
}

static pid_t start_load(const char *flags) {
  char command[256];
  snprintf(command, sizeof command, "exec warpool load jobs.jsonl --json --warmup 0 %s >result.json", flags);
  pid_t pid = fork();
  ck_assert_int_ge(pid, 0);
  if (pid > 0) return pid;
  execl("/bin/sh", "sh", "-c", command, NULL);
  _exit(127);
}

static void finish_load(pid_t pid, int status) {
  ck_assert_int_eq(wait_for_exit(pid), status);
  forget_result();
  result = json_load_file("result.json", 0, NULL);
  ck_assert_ptr_nonnull(result);
}

static void load(int status, const char *flags) { finish_load(start_load(flags), status); }

// By keys and list positions, as in "runs.0.sent".
static json_t *at(const char *path) {
  json_t *value = result;
  for (const char *step = path; *step;) {
    size_t length = strcspn(step, ".");
    value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
                                 : json_object_getn(value, step, length);
    step += length + (step[length] == '.');
  }
  ck_assert_msg(value, "the result has no %s", path);
  return value;
}

static double number(const char *path) { return json_number_value(at(path)); }
static const char *text(const char *path) { return json_string_value(at(path)); }

static test_daemon use_daemon(const char *flag) {
  test_daemon daemon = daemon_start(flag);
  setenv("WARPOOL_SERVER", daemon.address, 1);
  return daemon;
}

// The command starts to catch SIGTERM just before its first request.
static void wait_until_measuring(pid_t pid) {
  shell_with(0, "until grep -q '^SigCgt:.*4...$' /proc/%d/status; do sleep 0.01; done", (int)pid);
  usleep(100000);
}

START_TEST(an_open_loop_sends_its_plan_and_leaves_no_socket) {
  shell(0, "mkdir sockets");
  setenv("TMPDIR", "sockets", 1);
  load(0, "--rate 2k --duration 100ms --connections 3 --report page.html");
  ck_assert_double_eq(number("completed"), 200);
  ck_assert_double_eq(number("runs.0.planned_rate"), 2000);
  ck_assert_double_eq_tol(number("achieved_rate") * number("duration_s"), 200, 1e-6);
  ck_assert_double_ge(number("duration_s"), 0.1);
  ck_assert_uint_eq(json_object_size(at("errors")), 0);
  ck_assert_double_gt(number("run_us.mean"), 0);
  ck_assert_double_gt(number("latency_us.mean"), number("run_us.mean"));
  ck_assert(json_is_true(at("chip.estimate")));
  shell(0, "rmdir sockets && grep -q achieved_rate page.html");
}

START_TEST(the_chip_figures_follow_the_variant_and_repeat) {
  static const char flags[] =
      "--requests 300 --in-flight 7 --connections 2 --compare auto,simt --return tensors";
  load(0, flags);
  ck_assert_str_eq(text("runs.1.variant"), "simt");
  ck_assert_double_eq(number("runs.1.completed"), 300);
  double mean_us = number("runs.1.chip.latency_us.mean");
  ck_assert_double_ne(number("runs.0.chip.latency_us.mean"), mean_us);
  load(0, flags);
  ck_assert_double_eq(number("runs.1.chip.latency_us.mean"), mean_us);
}

START_TEST(a_job_that_a_variant_cannot_run_stays_in_the_mix) {
  shell(0, "echo '{\"name\": \"huge\", \"shape\": [1, 1, 48, 48, 48], \"kernel_size\": 48}' >>jobs.jsonl");
  load(0, "--requests 50 --compare gather");
  ck_assert_double_eq(number("completed"), 50);
  ck_assert_uint_eq(json_array_size(at("fallbacks")), 1);
  assert_contains(text("fallbacks.0"), "huge");
  shell(0, "sed -i 1,2d jobs.jsonl");
  load(0, "--requests 5 --compare gather,simt");
  assert_contains(text("skipped.0"), "gather can run no job");
  load(1, "--requests 5 --compare gather");
  ck_assert_str_eq(text("error.code"), "illegal_tiling");
}

START_TEST(a_job_never_falls_back_to_another_chip) {
  shell(0, "echo '{\"shape\": [1, 8, 4, 8, 8], \"kernel_size\": 2}' >jobs.jsonl");
  load(0, "--no-run --rate 1k --requests 50 --compare chip=ascend910b");
  shell(0, "echo '{\"op\": \"add\", \"shapes\": [[4], [4]]}' >>jobs.jsonl");
  load(2, "--no-run --rate 1k --requests 50 --compare chip=ascend910b");
  assert_contains(text("error.message"), "no planner for chip ascend910b");
}

// Only 4 requests can be in flight during the stall, so counting from the actual send would hide it.
START_TEST(a_stall_shows_in_the_open_loop_percentiles) {
  test_daemon daemon = use_daemon(NULL);
  pid_t pid = start_load("--rate 1000 --requests 1500 --in-flight 4");
  wait_until_measuring(pid);
  kill(daemon.pid, SIGSTOP);
  usleep(500000);
  kill(daemon.pid, SIGCONT);
  finish_load(pid, 0);
  ck_assert_double_eq(number("completed"), 1500);
  ck_assert_double_ge(number("latency_us.max"), 450e3);
  ck_assert_double_ge(number("latency_us.p99"), 435e3);
  ck_assert_double_ge(number("latency_us.p90"), 300e3);
  daemon_stop(&daemon);
}

START_TEST(an_early_end_keeps_what_was_measured) {
  static const struct {
    bool to_daemon;
    int signal, status;
    const char *flags, *ended;
  } ends[] = {
      {false, SIGINT, 1, "--rate 1000 --duration 1h", "interrupted"},
      {true, SIGKILL, 3, "--rate 1000 --duration 1h --connections 2", "disconnected"},
      {true, SIGSTOP, 1, "--rate 1000 --duration 1h --timeout 1", "timed_out"},
  };
  test_daemon daemon = use_daemon(NULL);
  pid_t pid = start_load(ends[_i].flags);
  wait_until_measuring(pid);
  kill(ends[_i].to_daemon ? daemon.pid : pid, ends[_i].signal);
  finish_load(pid, ends[_i].status);
  ck_assert_str_eq(text("ended"), ends[_i].ended);
  ck_assert_double_gt(number("completed"), 0);
  ck_assert_int_eq(number("failed") > 0, ends[_i].to_daemon);
  if (ends[_i].signal == SIGSTOP) ck_assert_double_ge(number("latency_us.p90"), 500e3);
  daemon_kill(&daemon);
}

START_TEST(errors_are_counted_by_code_and_held_to_a_threshold) {
  test_daemon daemon = use_daemon("--max-taps=1000");  // too few for the job "wide"
  load(1, "--requests 400");
  ck_assert_double_eq_tol(number("errors.too_large"), 100, 30);
  ck_assert_double_eq(number("completed") + number("errors.too_large"), 400);
  load(0, "--requests 400 --max-errors 40%");
  load(1, "--requests 400 --max-errors 40");
  daemon_stop(&daemon);
}

START_TEST(a_test_in_which_nothing_completes_fails) {
  test_daemon daemon = use_daemon("--max-taps=1");
  load(1, "--requests 20 --max-errors 100% --max-p99 1s");
  ck_assert_str_eq(text("violations.0"), "no request completed");
  load(1, "--ramp --duration 20ms --max-errors 100% --max-p99 1s");
  ck_assert_str_eq(text("violations.0"), "no request completed");
  daemon_stop(&daemon);
}

START_TEST(overload_is_not_hidden) {
  load(1, "--rate 10000k --duration 300ms --in-flight 1");
  ck_assert(json_is_false(at("passed")));
  assert_contains(text("violations.0"), "never sent");
  ck_assert_double_gt(number("unsent"), 0);
  ck_assert_double_eq(number("sent") + number("unsent"), 3e6);
  ck_assert_double_ge(number("latency_us.p99"), 1e6);
}

START_TEST(a_ramp_lists_its_steps_by_rate) {
  load(1, "--ramp --max-p99 0.01us --duration 20ms");
  ck_assert_double_eq(number("max_rate"), 0);
  ck_assert_double_lt(number("runs.0.steps.0.planned_rate"), number("runs.0.steps.1.planned_rate"));
  ck_assert_double_gt(number("runs.0.steps.0.latency_us.p99"), 0.01);
}

START_TEST(host_and_chip_figures_stand_apart) {
  load(0, "--rate 1000 --requests 20 --chips 2");
  ck_assert_str_eq(text("judged"), "host");
  ck_assert(json_equal(at("host.latency_us"), at("latency_us")));
  ck_assert_double_eq(number("chip.requests"), 20);
  ck_assert_double_eq_tol(number("chip.max_rate") * number("chip.mean_job_us"), 2e6, 1e-3);
  const char *printed = shell(0, "warpool load jobs.jsonl --requests 20 --warmup 0 --compare auto,simt");
  const char *host_part = strstr(printed, "ON THIS HOST (measured)");
  ck_assert_ptr_eq(strstr(printed, "ON 1 CHIP (estimate)"), printed);
  ck_assert_ptr_nonnull(host_part);
  ck_assert(strstr(printed, "host microseconds") > host_part);
  assert_lacks(host_part, "estimate");
}

__attribute__((format(printf, 2, 3))) static void queue(int status, const char *format, ...) {
  char flags[180] = "--no-run ";
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(flags + strlen(flags), sizeof flags - strlen(flags), format, arguments);
  va_end(arguments);
  load(status, flags);
}

// Leaves one job in the file, and returns its estimate in microseconds.
static double keep_one_job(void) {
  shell(0, "sed -i 1d jobs.jsonl");
  queue(0, "--requests 1");
  json_t *profile = result_of(0, "warpool profile jobs.jsonl --json");
  const json_t *estimate = json_object_get(profile, "estimate");
  ck_assert(json_equal(json_object_get(estimate, "time_us"), at("chip.mean_job_us")));
  ck_assert(json_equal(json_object_get(estimate, "low_us"), at("chip.at_low_us.mean_job_us")));
  ck_assert(json_equal(json_object_get(estimate, "high_us"), at("chip.at_high_us.mean_job_us")));
  json_decref(profile);
  return number("chip.mean_job_us");
}

START_TEST(no_run_waits_as_the_md1_queue_does) {
  const double job_us = keep_one_job(), utilization = (const double[]){0.3, 0.8}[_i];
  queue(0, "--rate %.17g --arrivals poisson --requests 1000000", utilization * 1e6 / job_us);
  const double wait_us = utilization * job_us / (2 * (1 - utilization));
  ck_assert_double_eq(number("chip.requests"), 1e6);
  ck_assert_double_eq_tol(number("chip.utilization"), utilization, 1e-9);
  ck_assert_double_eq_tol(number("chip.mean_wait_us"), wait_us, 0.03 * wait_us);
  ck_assert_double_eq_tol(number("chip.latency_us.mean"), job_us + wait_us, 0.03 * wait_us);
}

START_TEST(no_run_runs_nothing_and_takes_jobs_of_any_size) {
  test_daemon daemon = use_daemon("--max-taps=1");  // it would refuse any run
  shell(0, "echo '{\"shape\": [512, 512, 64, 256, 256], \"kernel_size\": 2}' >>jobs.jsonl");  // 4 TiB
  assert_contains(shell(1, "warpool load jobs.jsonl"), "--no-run needs no tensors");
  queue(0, "--rate 0.01 --compare auto,simt");
  ck_assert_str_eq(text("judged"), "chip");
  ck_assert_double_gt(number("runs.0.chip.p99_us"), 1e6);
  ck_assert_ptr_null(json_object_get(at("runs.0"), "host"));
  ck_assert_ptr_null(json_object_get(at("runs.0"), "latency_us"));
  daemon_stop(&daemon);
}

START_TEST(a_seed_decides_the_whole_of_a_no_run) {
  shell(0,
        "for run in 1a 1b 2a; do warpool load jobs.jsonl --no-run --rate 90k --chips 3 --arrivals poisson "
        "--max-p99 1s --seed ${run%?} >$run || exit; done; cmp 1a 1b && ! cmp 1a 2a");
}

START_TEST(a_utilization_of_one_fails_whatever_the_latency) {
  const double full_rate = 1e6 / keep_one_job();
  queue(0, "--rate %.17g", 0.999 * full_rate);
  queue(1, "--rate %.17g --max-p99 3600s", full_rate);
  ck_assert_uint_eq(json_array_size(at("violations")), 1);
  assert_contains(text("violations.0"), "utilization is 1.00");
  queue(0, "--rate %.17g --chips 4", 3 * full_rate);
  ck_assert_double_eq_tol(number("chip.utilization"), 0.75, 1e-9);
  queue(0, "--chips 4");  // a closed loop cannot overload them
  ck_assert_double_eq_tol(number("chip.achieved_rate"), 4 * full_rate, 1e-3);
  ck_assert_double_eq(number("chip.mean_wait_us"), 0);
}

START_TEST(thresholds_judge_the_chip_and_each_end_of_its_range) {
  const double job_us = keep_one_job();
  queue(0, "--rate 10 --duration 1m --max-p99 %.17gus --min-rate 10", 1.001 * job_us);
  ck_assert_double_eq(number("chip.requests"), 600);
  ck_assert(json_is_false(at("chip.at_high_us.passed")));
  ck_assert_double_eq(number("chip.at_high_us.rate_within_p99"), 0);
  queue(1, "--rate 10 --max-p99 %.17gus", 0.999 * job_us);
  assert_contains(text("violations.0"), "--max-p99 allows");
  ck_assert(json_is_true(at("chip.at_low_us.passed")));
  assert_contains(shell_with(0, "warpool load jobs.jsonl --no-run --rate 10 --max-p99 %fus", 1.001 * job_us),
                  "passed on the estimate, but would fail at the slow end");
}

START_TEST(a_no_run_ramp_finds_the_edge_of_the_target) {
  const double target_us = 5 * keep_one_job();
  queue(0, "--ramp --arrivals poisson --chips 2 --max-p99 %.17gus", target_us);
  const double highest = number("max_rate");
  ck_assert_double_eq(number("chip.rate_within_p99"), highest);
  ck_assert_double_eq(number("planned_rate"), highest);
  ck_assert_double_gt(number("chip.at_low_us.rate_within_p99"), highest);
  ck_assert_double_lt(number("chip.at_high_us.rate_within_p99"), highest);
  ck_assert_uint_gt(json_array_size(at("steps")), 10);
  for (size_t i = 0; i < json_array_size(at("steps")); i++) {
    const json_t *step = json_array_get(at("steps"), i);
    ck_assert_int_eq(json_is_true(json_object_get(step, "passed")),
                     json_number_value(json_object_get(step, "planned_rate")) <= highest);
  }
  queue(0, "--rate %.17g --arrivals poisson --chips 2 --max-p99 %.17gus", highest, target_us);
  queue(1, "--rate %.17g --arrivals poisson --chips 2 --max-p99 %.17gus", 1.002 * highest, target_us);
  queue(1, "--ramp --arrivals poisson --chips 2 --max-p99 %.17gus --min-rate %f", target_us, 1.01 * highest);
}

START_TEST(a_timed_ramp_cannot_pass_by_missing_the_slow_jobs) {
  queue(0, "--rate 1");
  const double between_us = (number("chip.latency_us.p50") + number("chip.latency_us.max")) / 2;
  for (int seed = 0; seed < 4; seed++)
    queue(1, "--ramp --duration 10ms --seed %d --max-p99 %fus", seed, between_us);
  assert_contains(text("violations.0"), "no rate of the ramp passed");
}

START_TEST(the_ranking_is_that_of_the_weighted_mix) {
  shell(0, "echo '{\"shape\": [32, 64, 8, 56, 56], \"kernel_size\": 2, \"weight\": 0.01}' >>jobs.jsonl");
  queue(0, "--compare cores=1,auto,given");
  ck_assert_str_eq(text("ranking.order.2"), "cores=1");
  ck_assert_str_eq(text("ranking.comparisons.0.verdict"), "same");
  assert_contains(text("ranking.summary"), "auto and given are level");
  ck_assert_double_eq_tol(number("ranking.comparisons.1.speedup"),
                          number("runs.0.chip.mean_job_us") / number("runs.1.chip.mean_job_us"), 0.01);
}

START_TEST(an_undecided_ranking_names_its_constant) {
  shell(0, "echo '{\"shape\": [8, 64, 8, 28, 28], \"kernel_size\": 3, \"stride\": 2}' >jobs.jsonl");
  queue(0, "--compare gather,simt");
  ck_assert(json_is_true(at("ranking.undecided")));
  ck_assert_str_eq(text("ranking.comparisons.0.verdict"), "undecided");
  const char *printed = shell(0, "warpool load jobs.jsonl --no-run --compare gather,simt");
  assert_contains(printed, "undecided between");
  assert_contains(printed, text("ranking.comparisons.0.decided_by.constant"));
}

START_TEST(a_mix_too_long_to_compare_is_ranked_by_its_ranges) {
  shell(0, "yes \"$(head -1 jobs.jsonl)\" | head -2049 >many && mv many jobs.jsonl");
  queue(0, "--compare auto,given --requests 1");
  ck_assert_str_eq(text("ranking.comparisons.0.verdict"), "undecided");
  assert_contains(text("ranking.comparisons.0.by_ranges"), "4096 jobs");
}

static const struct {
  int status;
  const char *flags, *says;
} uses[] = {
    {0, "--requests 20 --max-p99 100s --min-rate 0.01", "ON 1 CHIP (estimate)"},
    {1, "--requests 20 --max-p99 0.01us", "--max-p99 allows 0.01 us"},
    {1, "--requests 20 --min-rate 9000k", "--min-rate asks for 9000000"},
    {1, "--rate 1 --duration 20ms --min-rate 2", "--min-rate asks for 2"},
    {2, "--max-p99 5", "with a unit"},
    {2, "--rate nan", "--rate is \"nan\""},
    {2, "--rate 0", "--rate is \"0\""},
    {2, "--duration 3weeks", "--duration is \"3weeks\""},
    {2, "--connections 0", "--connections is 0"},
    {2, "--rate 5 --arrivals bursts", "poisson"},
    {2, "--arrivals poisson", "add --rate"},
    {2, "--ramp", "needs a target"},
    {2, "--ramp --max-p99 1ms --rate 5", "leave out --rate"},
    {2, "--ramp --max-p99 1ms --requests 5", "leave out --requests"},
    {2, "--no-run --chips 0", "--chips is 0"},
    {2, "--no-run --chips 1025", "1024"},
    {2, "--no-run --connections 2", "--connections means nothing with --no-run"},
    {2, "--no-run --timeout 1", "--timeout means nothing"},
    {2, "--no-run --return digest", "--return means nothing"},
    {2, "--no-run --max-errors 1", "--max-errors means nothing"},
    {2, "--no-run --rate 5 --in-flight 2", "--in-flight means nothing"},
    {2, "--no-run --rate 1000k --duration 1h", "the most is 100000000"},
    {2, "--no-run --ramp --max-p99 1ms --duration 1000h", "the most is 100000000"},
    {1, "--no-run --rate 20000k", "the queue grows without end"},
    {1, "--no-run --rate 5 --min-rate 6", "--min-rate asks for 6"},
    {2, "missing.jsonl", "missing.jsonl"},
    {3, "--server unix:nobody", "cannot connect"},
};

START_TEST(each_use_has_its_status_and_message) {
  assert_contains(shell_with(uses[_i].status, "warpool load jobs.jsonl --warmup 10ms %s", uses[_i].flags),
                  uses[_i].says);
}

START_TEST(each_variant_names_its_revision) {
  shell(0, "echo '{\"shape\": [1, 2, 4, 4, 4], \"kernel_size\": 2}' > job.json");
  const char *text = shell(0, "warpool load job.json --no-run --compare auto,simt+2026-08 | tr -s ' '");
  assert_contains(text, " auto 2026-02 ");
  assert_contains(text, " simt+2026-08 2026-08 ");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_checked_fixture(tests, write_jobs, forget_result);
  tcase_add_test(tests, an_open_loop_sends_its_plan_and_leaves_no_socket);
  tcase_add_test(tests, the_chip_figures_follow_the_variant_and_repeat);
  tcase_add_test(tests, a_job_that_a_variant_cannot_run_stays_in_the_mix);
  tcase_add_test(tests, a_job_never_falls_back_to_another_chip);
  tcase_add_test(tests, a_stall_shows_in_the_open_loop_percentiles);
  tcase_add_loop_test(tests, an_early_end_keeps_what_was_measured, 0, 3);
  tcase_add_test(tests, errors_are_counted_by_code_and_held_to_a_threshold);
  tcase_add_test(tests, a_test_in_which_nothing_completes_fails);
  tcase_add_test(tests, overload_is_not_hidden);
  tcase_add_test(tests, a_ramp_lists_its_steps_by_rate);
  tcase_add_test(tests, host_and_chip_figures_stand_apart);
  tcase_add_test(tests, no_run_runs_nothing_and_takes_jobs_of_any_size);
  tcase_add_test(tests, a_seed_decides_the_whole_of_a_no_run);
  tcase_add_test(tests, a_utilization_of_one_fails_whatever_the_latency);
  tcase_add_test(tests, thresholds_judge_the_chip_and_each_end_of_its_range);
  tcase_add_test(tests, a_no_run_ramp_finds_the_edge_of_the_target);
  tcase_add_test(tests, a_timed_ramp_cannot_pass_by_missing_the_slow_jobs);
  tcase_add_test(tests, the_ranking_is_that_of_the_weighted_mix);
  tcase_add_test(tests, an_undecided_ranking_names_its_constant);
  tcase_add_test(tests, a_mix_too_long_to_compare_is_ranked_by_its_ranges);
  tcase_add_loop_test(tests, no_run_waits_as_the_md1_queue_does, 0, 2);
  tcase_add_loop_test(tests, each_use_has_its_status_and_message, 0, WP_COUNT(uses));
  tcase_add_test(tests, each_variant_names_its_revision);
}
