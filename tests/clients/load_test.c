// `warpool load` against the real daemon. Times are only ever bounded from below.
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/clients/scratch.h"
#include "tests/support/daemon.h"

static json_t *result;

static void forget_result(void) { json_decref(result); }

static void write_jobs(void) {
  static const char jobs[] =
      "{\"name\": \"tiny\", \"shape\": [1, 1, 4, 4, 4], \"kernel_size\": 2, \"weight\": 3}\n"
      "{\"name\": \"wide\", \"shape\": [1, 4, 8, 16, 16], \"kernel_size\": 3, \"fill\": \"ties\"}\n";
  write_file("jobs.jsonl", jobs, strlen(jobs));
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
  char command[160];
  snprintf(command, sizeof command, "until grep -q '^SigCgt:.*4...$' /proc/%d/status; do sleep 0.01; done",
           (int)pid);
  shell(0, command);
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

static const struct {
  int status;
  const char *flags, *says;
} uses[] = {
    {0, "--requests 20 --max-p99 100s --min-rate 0.01", "one chip (estimate)"},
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
    {2, "missing.jsonl", "missing.jsonl"},
    {3, "--server unix:nobody", "cannot connect"},
};

START_TEST(each_use_has_its_status_and_message) {
  char command[160];
  snprintf(command, sizeof command, "warpool load jobs.jsonl --warmup 10ms %s", uses[_i].flags);
  assert_contains(shell(uses[_i].status, command), uses[_i].says);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_checked_fixture(tests, write_jobs, forget_result);
  tcase_add_test(tests, an_open_loop_sends_its_plan_and_leaves_no_socket);
  tcase_add_test(tests, the_chip_figures_follow_the_variant_and_repeat);
  tcase_add_test(tests, a_job_that_a_variant_cannot_run_stays_in_the_mix);
  tcase_add_test(tests, a_stall_shows_in_the_open_loop_percentiles);
  tcase_add_loop_test(tests, an_early_end_keeps_what_was_measured, 0, 3);
  tcase_add_test(tests, errors_are_counted_by_code_and_held_to_a_threshold);
  tcase_add_test(tests, a_test_in_which_nothing_completes_fails);
  tcase_add_test(tests, overload_is_not_hidden);
  tcase_add_test(tests, a_ramp_lists_its_steps_by_rate);
  tcase_add_loop_test(tests, each_use_has_its_status_and_message, 0, WP_COUNT(uses));
}
