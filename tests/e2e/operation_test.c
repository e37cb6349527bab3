// Draining, statistics and the log.
#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/e2e/scenario.h"

static void begin_drain(void) {
  kill(server.pid, SIGTERM);
  while (access(daemon_file(&server, "socket"), F_OK) == 0) usleep(1000);
}

static void expect_exit(test_client *peer) {
  client_expect_close(peer);
  client_close(peer);
  siginfo_t info;
  ck_assert_int_eq(waitid(P_PID, (id_t)server.pid, &info, WEXITED | WNOWAIT), 0);
  daemon_stop(&server);
}

START_TEST(a_drain_finishes_accepted_jobs_and_refuses_new_ones) {
  start("--drain-ms=600000");
  test_client peer;
  connect_by(&peer, _i);
  uint32_t huge = client_queue(&peer, "run", HUGE_JOB);
  uint32_t accepted = client_queue(&peer, "run", QUEUED_JOB);
  client_call(&peer, "info", "{}");
  begin_drain();
  client_expect_close(&client);
  client_close(&client);
  client_queue(&peer, "run", TINY_JOB);
  client_expect_error(&peer, WP_SHUTTING_DOWN, "no new work");
  cancel_pending(&peer, huge, 1);
  wp_reply reply = client_receive(&peer);
  ck_assert_uint_eq(reply.msgid, accepted);
  assert_value(reply.result, "outputs.0.shape.1", "18");
  expect_exit(&peer);
}

START_TEST(a_drain_ends_at_its_limit_or_at_a_second_signal) {
  start(_i ? "--drain-ms=600000" : "--drain-ms=50");
  start_huge_job(&client);
  start_huge_job(&client);
  begin_drain();
  if (_i) kill(server.pid, SIGINT);
  for (int i = 0; i < 2; i++) client_expect_error(&client, WP_SHUTTING_DOWN, "before the request was done");
  expect_exit(&client);
}

START_TEST(stats_count_by_strategy_and_by_error) {
  start("--memory=1G");
  for (int i = 0; i < 3; i++) client_call(&client, "run", "{" CUBE_KEYS(20, 3) ", 'strategy': 'simt'}");
  client_call(&client, "run", "{" CUBE_KEYS(4, 2) ", 'strategy': 'gather'}");
  client_queue(&client, "get", "{'id': 1}");
  client_expect_error(&client, WP_NOT_FOUND, "");
  start_huge_job(&client);
  const msgpack_object *stats = client_call(&client, "stats", "{}");
  assert_value(stats, "strategies.simt.count", "3");
  assert_value(stats, "strategies.gather.count", "1");
  assert_value(stats, "errors.not_found.count", "1");
  assert_value(stats, "queue", "{'in_flight': 1, 'waiting_connections': 0}");
  assert_value(stats, "connections", "1");
  assert_value(stats, "memory.budget_bytes", "1073741824");
  ck_assert_int_gt(integer_at(stats, "memory.used_bytes"), 196L * 196 * 196 * 4);
  ck_assert_double_gt(real_at(stats, "strategies.simt.latency_us.p99"), 0);
  finish();
}

static void assert_lines_are_stamped(const char *log) {
  regex_t stamped;
  ck_assert_int_eq(
      regcomp(&stamped, "^([0-9T:-]{19}Z (error|warn|info|debug) [[:print:]]+\n)+$", REG_EXTENDED), 0);
  ck_assert_msg(regexec(&stamped, log, 0, NULL, 0) == 0, "%s", log);
  regfree(&stamped);
}

START_TEST(the_log_has_stamped_lines_and_no_secrets) {
  start(_i ? "--log-level=debug" : NULL);
  test_client peer;
  connect_by(&peer, BY_TCP);
  client_queue(&peer, "secret\nmethod", "{}");
  client_expect_error(&peer, WP_UNKNOWN_METHOD, "");
  client_queue(&peer, "plan", "{'name': 'secret', 'dtype': 'secret'}");
  client_expect_error(&peer, WP_INVALID_ARGUMENT, "");
  client_close(&peer);
  client_connect_tcp(&peer, &server, "127.0.0.1");
  client_queue(&peer, "auth", "{'token': 'another secret'}");
  client_expect_error(&peer, WP_UNAUTHENTICATED, "");
  client_close(&peer);
  wait_for_stat("connections", 1);
  const char *log = daemon_log(&server);
  assert_lines_are_stamped(log);
  ck_assert_ptr_nonnull(strstr(log, "failed to authenticate"));
  ck_assert_int_eq(strstr(log, " debug ") != NULL, _i);
  ck_assert_ptr_null(strstr(log, "secret"));
  finish();
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_drain_finishes_accepted_jobs_and_refuses_new_ones, 0, TRANSPORTS);
  tcase_add_loop_test(tests, a_drain_ends_at_its_limit_or_at_a_second_signal, 0, 2);
  tcase_add_test(tests, stats_count_by_strategy_and_by_error);
  tcase_add_loop_test(tests, the_log_has_stamped_lines_and_no_secrets, 0, 2);
}
