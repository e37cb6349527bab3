// `tune` through the real daemon.
#include "protocol/values.h"
#include "tests/e2e/scenario.h"

#define WINDOW "'kernel_size': 3, 'stride': 2, 'padding': 1"
#define LAYER "'shape': [4, 64, 16, 56, 56], " WINDOW

START_TEST(a_search_finishes_or_is_cancelled_or_runs_out_of_time) {
  start(NULL);
  const msgpack_object *result =
      client_call(&client, "tune", "{" WINDOW ", 'cores': 56, 'shape': [1, 64, 8, 28, 28]}");
  ck_assert_int_gt(integer_at(result, "evaluated"), 100);
  ck_assert_double_lt(value_at(result, "best.time_us")->via.f64, value_at(result, "vendor.time_us")->via.f64);
  ck_assert_int_eq(integer_at(result, "best.job.cores"), 56);

  uint32_t msgid = client_queue(&client, "tune", "{" LAYER "}");
  client_queue(&client, "cancel", "{'msgid': %u}", msgid);
  // Whichever is answered first depends on whether the search was in a slice.
  for (int i = 0; i < 2; i++) {
    wp_reply reply = client_receive(&client);
    if (reply.msgid == msgid) assert_value(reply.error, "code", "'cancelled'");
    if (reply.msgid != msgid) ck_assert(reply.result->via.boolean);
  }
  ck_assert(!client_call(&client, "cancel", "{'msgid': %u}", msgid)->via.boolean);

  client_queue(&client, "tune", "{" LAYER ", 'deadline_ms': 1}");
  client_expect_error(&client, WP_DEADLINE_EXCEEDED, "deadline_ms");
  finish();
}
END_TEST

#define LATER "'revision': '2026-08'"

START_TEST(a_search_for_rules_is_checked_and_can_be_stopped) {
  start(NULL);
  static const struct {
    const char *jobs, *phrase;
  } refusals[] = {
      {"[]", "at least one job"},
      {"[{" LAYER "}, {" LAYER ", " LATER "}]", "same revision"},
      {"[{'op': 'add', 'shapes': [[4], [4]]}]", "no job's planner has rules"},
      {"[{" LAYER "}], 'weights': [0]", "weights[0]"},
  };
  for (int i = 0; i < WP_COUNT(refusals); i++) {
    client_queue(&client, "tune_rules", "{'jobs': %s}", refusals[i].jobs);
    client_expect_error(&client, WP_INVALID_ARGUMENT, refusals[i].phrase);
  }
  const char *jobs = "[{" LAYER ", " LATER "}, {'op': 'add', 'shapes': [[4], [4]]}]";
  client_queue(&client, "tune_rules", "{'jobs': %s, 'deadline_ms': 1}", jobs);
  client_expect_error(&client, WP_DEADLINE_EXCEEDED, "deadline_ms");
  assert_value(client_call(&client, "tune_rules", "{'jobs': %s}", jobs), "revision", "'2026-08'");
  finish();
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_search_finishes_or_is_cancelled_or_runs_out_of_time);
  tcase_add_test(tests, a_search_for_rules_is_checked_and_can_be_stopped);
}
