// `tune` through the real daemon.
#include "protocol/values.h"
#include "tests/e2e/scenario.h"

#define LAYER "'shape': [4, 64, 16, 56, 56], 'kernel_size': 3, 'stride': 2, 'padding': 1"

START_TEST(a_search_finishes_or_is_cancelled_or_runs_out_of_time) {
  start(NULL);
  const msgpack_object *result = client_call(&client, "tune", "{" LAYER ", 'cores': 56}");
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

void add_tests(TCase *tests) { tcase_add_test(tests, a_search_finishes_or_is_cancelled_or_runs_out_of_time); }
