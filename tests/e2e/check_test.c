// `check` through the real daemon.
#include "tests/e2e/scenario.h"

#define LAYER "'shape': [1, 8, 5, 9, 9], 'kernel_size': 3, 'stride': 2, 'padding': 1, 'cores': 4"

START_TEST(a_fault_or_a_refusal_of_the_tiling_is_a_finding) {
  start(NULL);
  const msgpack_object *result = client_call(&client, "check", "{" LAYER ", 'tiling': {'usedCoreNum': 4}}");
  assert_value(result, "clean", "true");
  assert_value(result, "outputs_equal", "true");
  result = client_call(&client, "check",
                       "{" LAYER ", 'tiling': {'usedCoreNum': 1}, 'logged': {'totalCoreNum': 1}}");
  assert_value(result, "clean", "false");
  assert_value(result, "differences", "[{'field': 'usedCoreNum', 'given': 1, 'planned': 4}]");
  assert_value(result, "fault.code", "'device_fault'");
  ck_assert_uint_eq(value_at(result, "hints")->via.array.size, 1);
  result = client_call(&client, "check", "{" LAYER ", 'tiling': {'wInput': 10}}");
  assert_value(result, "fault.rule", "'other_job'");
}

START_TEST(the_names_tell_the_strategy_and_the_revision) {
  start(NULL);
  const msgpack_object *result = client_call(&client, "check", "{" LAYER ", 'tiling': {'multiCoreNum': 1}}");
  assert_value(result, "strategy", "'big_kernel'");
  assert_value(result, "revision", "'2026-08'");
  assert_value(result, "clean", "false");
  client_queue(&client, "check", "{" LAYER ", 'revision': '2026-02', 'tiling': {'multiCoreNum': 1}}");
  client_expect_error(&client, WP_INVALID_ARGUMENT, "is of revision 2026-08");
  client_queue(&client, "check", "{" LAYER "}");
  client_expect_error(&client, WP_INVALID_ARGUMENT, "tiling is missing");
  client_queue(&client, "check", "{'op': 'add', 'shapes': [[4], [4]], 'tiling': {'a': 1}}");
  client_expect_error(&client, WP_INVALID_ARGUMENT, "none is modelled for add");
}

START_TEST(the_daemons_limits_hold) {
  start("--max-taps 100");
  client_queue(&client, "check", "{" LAYER ", 'tiling': {'usedCoreNum': 4}}");
  client_expect_error(&client, WP_TOO_LARGE, "--max-taps");
}

static uint32_t queue_endless_check(test_client *peer, int row, int deadline_ms) {
  (void)row;
  return client_queue(peer, "check", "{" CUBE_KEYS(196, 98) ", 'tiling': {'isSigOut': 0}, 'deadline_ms': %d}",
                      deadline_ms);
}

START_TEST(a_long_check_can_be_stopped) {
  start(NULL);
  outlast_endless_request(queue_endless_check, 0);
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, finish);
  tcase_add_test(tests, a_fault_or_a_refusal_of_the_tiling_is_a_finding);
  tcase_add_test(tests, the_names_tell_the_strategy_and_the_revision);
  tcase_add_test(tests, the_daemons_limits_hold);
  tcase_add_test(tests, a_long_check_can_be_stopped);
}
