// The outcomes that docs/protocol.md promises when requests cross.
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/e2e/scenario.h"

#define JOB_ON_ID "{'kernel_size': 3, 'stride': 1, 'return': 'digest', 'inputs': [{'id': %ld}]}"

// A run that is queued behind a huge job is certain to be unfinished.
START_TEST(a_run_keeps_its_input_through_a_chunk_and_a_free) {
  start(NULL);
  int64_t id = integer_at(client_call(&client, "put", CUBE(32)), "id");
  msgpack_object_str text = value_at(client_call(&client, "run", JOB_ON_ID, id), "outputs.0.digest")->via.str;
  char digest[80];
  snprintf(digest, sizeof digest, "'%.*s'", (int)text.size, text.ptr);

  uint32_t huge = start_huge_job(&client);
  uint32_t run = client_queue(&client, "run", JOB_ON_ID, id);
  client_queue_data(&client, "\x7f\x7f\x7f\x7f", 4, "put", "{'id': %ld, 'offset': 0}", id);
  client_expect_error(&client, WP_INVALID_ARGUMENT, "never changes");
  client_call(&client, "free", "{'id': %ld}", id);
  client_queue(&client, "get", "{'id': %ld}", id);
  client_expect_error(&client, WP_NOT_FOUND, "");
  static const char zeros[32 * 32 * 32 * 4];  // would land in the input's buffer, had that been recycled
  client_queue_data(&client, zeros, sizeof zeros, "put", "{'dtype': 'int8', 'shape': [%zu]}", sizeof zeros);
  client_result(&client);

  assert_value(reply_behind(huge, run).result, "outputs.0.digest", digest);
}

START_TEST(a_repeated_msgid_is_answered_once_for_each_request) {
  start(NULL);
  uint32_t msgid = client_queue(&client, "run", HUGE_JOB);
  client.msgid--;
  client_queue(&client, "run", QUEUED_JOB);
  client.msgid--;
  client_queue(&client, "run", TINY_JOB);
  wp_reply reply = client_receive(&client);
  ck_assert_uint_eq(reply.msgid, msgid);
  assert_value(reply.result, "outputs.0.shape.1", "3");
  cancel_pending(&client, msgid, 2);
  shutdown(client.channel.fd, SHUT_WR);
  client_expect_close(&client);
}

// Returns whether the cancel won.
static bool race_a_cancel(int delay_us) {
  uint32_t run = client_queue(&client, "run", "{" CUBE_KEYS(20, 3) ", 'return': 'ids'}");
  if (delay_us > 0) client_flush(&client);
  usleep((useconds_t)delay_us);
  client_queue(&client, "cancel", "{'msgid': %u}", run);
  bool acknowledged = false;
  wp_code code = WP_OK;
  int64_t ids[2] = {0};
  for (int i = 0; i < 2; i++) {
    wp_reply reply = client_receive(&client);
    if (reply.msgid != run) {
      acknowledged = reply.result->via.boolean;
      continue;
    }
    code = error_in(reply).code;
    if (code != WP_OK) continue;
    ids[0] = integer_at(reply.result, "outputs.0.id");
    ids[1] = integer_at(reply.result, "outputs.1.id");
  }
  ck_assert_int_eq(code, acknowledged ? WP_CANCELLED : WP_OK);
  for (int i = 0; i < 2 && !acknowledged; i++) client_call(&client, "free", "{'id': %ld}", ids[i]);
  ck_assert_int_eq(stat_of("memory.tensor_bytes"), 0);
  return acknowledged;
}

// The delay homes in on the moment when the job ends.
START_TEST(a_cancel_that_races_completion_leaves_no_tensor) {
  start(NULL);
  int delay_us = 0;
  for (int i = 0; i < 300; i++) delay_us = race_a_cancel(delay_us) ? delay_us * 5 / 4 + 10 : delay_us * 3 / 4;
}

START_TEST(a_half_closed_connection_gets_its_replies) {
  start(_i == BY_TLS ? TLS_FLAGS : NULL);
  test_client peer;
  connect_by(&peer, _i);
  client_queue(&peer, "run", "{" CUBE_KEYS(196, 98) ", 'deadline_ms': 100}");
  client_queue(&peer, "run", "{" CUBE_KEYS(64, 1) "}");
  client_flush(&peer);
  shutdown(peer.channel.fd, SHUT_WR);
  client_expect_error(&peer, WP_DEADLINE_EXCEEDED, "");
  ck_assert_uint_eq(value_at(client_result(&peer), "outputs.1.data")->via.bin.size, MIB);
  client_expect_close(&peer);
  client_close(&peer);
}

START_TEST(an_inline_output_of_4_gib_is_refused_before_the_job_runs) {
  start("--memory=1T");
  client_queue(&client, "run", "{" CUBE_KEYS(1024, 1) "}");
  client_expect_error(&client, WP_TOO_LARGE, "get it in chunks");
  if (!SANITIZED) ck_assert_int_lt(daemon_memory_bytes(&server, "VmHWM"), 256L * MIB);
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, finish);
  tcase_add_test(tests, a_run_keeps_its_input_through_a_chunk_and_a_free);
  tcase_add_test(tests, a_repeated_msgid_is_answered_once_for_each_request);
  tcase_add_test(tests, a_cancel_that_races_completion_leaves_no_tensor);
  tcase_add_loop_test(tests, a_half_closed_connection_gets_its_replies, 0, BY_TLS + 1);
  tcase_add_test(tests, an_inline_output_of_4_gib_is_refused_before_the_job_runs);
}
