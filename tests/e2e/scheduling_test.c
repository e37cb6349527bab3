// Turns, cancelling, deadlines, and clients that stall or vanish.
#include <sys/socket.h>
#include <unistd.h>

#include "tests/e2e/scenario.h"

static test_client peer;

static void start_with_peer(int transport) {
  start(transport == BY_TLS ? TLS_FLAGS : NULL);
  connect_by(&peer, transport);
}

static void assert_others_are_served(void) {
  assert_value(client_call(&client, "run", TINY_JOB), "outputs.0.shape.1", "3");
  assert_value(client_call(&client, "run", QUEUED_JOB), "outputs.0.shape.1", "18");
}

static const char *const endless_jobs[] = {
    HUGE_JOB,
    "{" CUBE_KEYS(128, 64) ", 'mode': 'checked'}",
    "{" CUBE_KEYS(196, 98) ", 'strategy': 'simt'}",
};

START_TEST(a_huge_job_is_passed_by_others_and_can_be_cancelled) {
  start_with_peer(BY_UNIX);
  uint32_t huge = client_queue(&peer, "run", "%s", endless_jobs[_i]);
  assert_value(client_call(&peer, "run", TINY_JOB), "outputs.0.shape.1", "3");
  for (int i = 0; i < 50; i++) assert_others_are_served();
  assert_value(client_call(&client, "cancel", "{'msgid': %u}", huge), "", "false");
  cancel_pending(&peer, huge, 1);
  assert_value(client_call(&peer, "cancel", "{'msgid': %u}", huge), "", "false");
  ck_assert_int_eq(stat_of("memory.tensor_bytes"), 0);
  client_close(&peer);
}

START_TEST(a_queued_job_ends_without_waiting_for_its_turn) {
  start(NULL);
  start_huge_job(&client);
  cancel_pending(&client, client_queue(&client, "run", QUEUED_JOB), 1);
  client_queue(&client, "run", "{" CUBE_KEYS(20, 3) ", 'deadline_ms': 10}");
  client_expect_error(&client, WP_DEADLINE_EXCEEDED, "deadline_ms is 10");
  ck_assert_int_eq(stat_of("queue.in_flight"), 1);
}

START_TEST(a_deadline_has_a_default_that_a_request_may_replace) {
  start("--deadline-ms=30");
  client_queue(&client, "run", HUGE_JOB);
  client_expect_error(&client, WP_DEADLINE_EXCEEDED, "deadline_ms is 30");
  client_queue(&client, "run", "{" CUBE_KEYS(196, 98) ", 'deadline_ms': 60}");
  client_expect_error(&client, WP_DEADLINE_EXCEEDED, "deadline_ms is 60");
}

START_TEST(a_client_may_leave_in_the_middle_of_a_job) {
  start_with_peer(_i);
  start_huge_job(&peer);
  start_huge_job(&peer);
  client_close(&peer);
  wait_for_stat("queue.in_flight", 0);
}

START_TEST(a_client_may_stall_and_leave_in_the_middle_of_a_request) {
  static const char data[MIB];
  start_with_peer(_i);
  client_queue_data(&peer, data, sizeof data, "put", "{'dtype': 'int8', 'shape': [%d]}", MIB);
  client_send_bytes(&peer, peer.requests.buffer, peer.requests.references[0].offset);
  for (int trickled = 0; trickled < 20; trickled++) {
    client_send_bytes(&peer, data, 1);
    assert_others_are_served();
  }
  ck_assert_int_ge(stat_of("memory.tensor_bytes"), MIB);
  client_close(&peer);
}

START_TEST(a_client_may_stall_and_leave_in_the_middle_of_a_reply) {
  start_with_peer(_i);
  int64_t id = integer_at(client_call(&peer, "put", BYTES, 30 * MIB), "id");
  for (int i = 0; i < 100; i++) client_queue(&peer, "get", "{'id': %ld}", id);
  client_flush(&peer);
  char byte = 0;
  ck_assert_int_eq(read(peer.channel.fd, &byte, 1), 1);
  assert_others_are_served();
  client_close(&peer);
}

START_TEST(a_client_that_never_reads_is_no_longer_read) {
  enum { MOST_BYTES = 64 * MIB, REFUSALS = 200 };
  start("--memory=64M");
  connect_by(&peer, _i);
  for (int i = 0; i < 1000; i++) client_queue(&peer, "info", "{}");
  size_t sent = 0;
  for (int refusals = 0; refusals < REFUSALS;) {
    size_t at = sent % peer.requests.used;
    ssize_t bytes = send(peer.channel.fd, peer.requests.buffer + at, peer.requests.used - at, MSG_DONTWAIT);
    refusals = bytes < 0 ? refusals + 1 : 0;
    sent += bytes < 0 ? 0 : (size_t)bytes;
    ck_assert_uint_lt(sent, MOST_BYTES);
    ck_assert_int_le(stat_of("memory.used_bytes"), 48L * MIB);
  }
  assert_others_are_served();
  client_close(&peer);
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, finish);
  tcase_add_loop_test(tests, a_huge_job_is_passed_by_others_and_can_be_cancelled, 0, WP_COUNT(endless_jobs));
  tcase_add_test(tests, a_queued_job_ends_without_waiting_for_its_turn);
  tcase_add_test(tests, a_deadline_has_a_default_that_a_request_may_replace);
  tcase_add_loop_test(tests, a_client_may_leave_in_the_middle_of_a_job, 0, BY_TLS + 1);
  tcase_add_loop_test(tests, a_client_may_stall_and_leave_in_the_middle_of_a_request, 0, BY_TLS + 1);
  tcase_add_loop_test(tests, a_client_may_stall_and_leave_in_the_middle_of_a_reply, 0, BY_TLS + 1);
  tcase_add_loop_test(tests, a_client_that_never_reads_is_no_longer_read, 0, TRANSPORTS);
}
