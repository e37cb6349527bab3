// `tune` through the real daemon.
#include "tests/e2e/scenario.h"

#define WINDOW "'kernel_size': 3, 'stride': 2, 'padding': 1"
#define LAYER "'shape': [4, 64, 16, 56, 56], " WINDOW

START_TEST(a_search_finishes_or_is_cancelled_or_runs_out_of_time) {
  const msgpack_object *result =
      client_call(&client, "tune", "{" WINDOW ", 'cores': 56, 'shape': [1, 64, 8, 28, 28]}");
  ck_assert_int_gt(integer_at(result, "evaluated"), 100);
  ck_assert_double_lt(real_at(result, "best.time_us"), real_at(result, "vendor.time_us"));
  ck_assert_int_eq(integer_at(result, "best.job.cores"), 56);

  uint32_t msgid = client_queue(&client, "tune", "{" LAYER "}");
  cancel_pending(&client, msgid, 1);
  ck_assert(!client_call(&client, "cancel", "{'msgid': %u}", msgid)->via.boolean);

  client_queue(&client, "tune", "{" LAYER ", 'deadline_ms': 1}");
  client_expect_error(&client, WP_DEADLINE_EXCEEDED, "deadline_ms");
}

#define LATER "'revision': '2026-08'"

START_TEST(a_search_for_rules_is_checked_and_can_be_stopped) {
  static const bad_request refusals[] = {
      {"tune_rules", "{'jobs': []}", "at least one job"},
      {"tune_rules", "{'jobs': [{" LAYER "}, {" LAYER ", " LATER "}]}", "same revision"},
      {"tune_rules", "{'jobs': [{'op': 'add', 'shapes': [[4], [4]]}]}", "no job's planner has rules"},
      {"tune_rules", "{'jobs': [{" LAYER "}], 'weights': [0]}", "weights[0]"},
  };
  assert_refused(refusals, WP_COUNT(refusals));
  const char *jobs = "[{" LAYER ", " LATER "}, {'op': 'add', 'shapes': [[4], [4]]}]";
  client_queue(&client, "tune_rules", "{'jobs': %s, 'deadline_ms': 1}", jobs);
  client_expect_error(&client, WP_DEADLINE_EXCEEDED, "deadline_ms");
  assert_value(client_call(&client, "tune_rules", "{'jobs': %s}", jobs), "revision", "'2026-08'");
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, start_plain, finish);
  tcase_add_test(tests, a_search_finishes_or_is_cancelled_or_runs_out_of_time);
  tcase_add_test(tests, a_search_for_rules_is_checked_and_can_be_stopped);
}
