// What the daemon does when memory, connections or places in its queue run out.
#include "tests/e2e/scenario.h"

#define FOREVER "600000"

static char payload[30 * MIB];

static void queue_payload(test_client *peer, int bytes) {
  client_queue_data(peer, payload, (size_t)bytes, "put", "{'dtype': 'int8', 'shape': [%d]}", bytes);
}

START_TEST(what_could_never_fit_is_too_large_without_a_wait) {
  start("--memory=32M --queue-wait-ms=" FOREVER);
  client_queue(&client, "run", HUGE_JOB);
  client_queue(&client, "put", BYTES, 25 * MIB);
  client_queue(&client, "put", "{'dtype': 'int8', 'shape': [%d], 'chunked': true}", 25 * MIB);
  client_queue(&client, "segment", "{'bytes': %d}", 25 * MIB);
  queue_payload(&client, 25 * MIB);
  for (int i = 0; i < 5; i++) client_expect_error(&client, WP_TOO_LARGE, "warpoold --memory");
  // Its input fits, and so do its outputs, but not together.
  int64_t id = integer_at(client_call(&client, "put", CUBE(132)), "id");
  client_queue(&client, "run", "{'kernel_size': 1, 'inputs': [{'id': %ld}]}", id);
  client_expect_error(&client, WP_TOO_LARGE, "warpoold --memory");
}

START_TEST(one_connection_cannot_starve_another) {
  start("--memory=64M --queue-wait-ms=0");
  test_client greedy;
  connect_by(&greedy, BY_TCP);
  for (int bytes = 8 * MIB; bytes >= 1 << 16; bytes /= 2) {
    wp_code code = WP_OK;
    while (code == WP_OK) {
      client_queue(&greedy, "put", BYTES, bytes);
      code = error_in(client_receive(&greedy)).code;
    }
    ck_assert_int_eq(code, WP_OVERLOADED);
  }
  ck_assert_int_gt(stat_of("memory.tensor_bytes"), 40L * MIB);
  client_call(&client, "run", CUBE_JOB(64, 2));
  queue_payload(&greedy, 4 * MIB);
  client_expect_error(&greedy, WP_OVERLOADED, "this connection holds");
  client_call(&greedy, "info", "{}");
  client_close(&greedy);
}

START_TEST(a_request_waits_for_memory_that_another_connection_frees) {
  start("--memory=16M --queue-wait-ms=" FOREVER);
  int64_t id = integer_at(client_call(&client, "put", BYTES, 9 * MIB), "id");
  test_client waiter;
  connect_by(&waiter, _i);
  client_queue(&waiter, "put", BYTES, 9 * MIB);
  client_flush(&waiter);
  wait_for_stat("queue.waiting_connections", 1);
  client_call(&client, "free", "{'id': %ld}", id);
  ck_assert_int_gt(integer_at(client_result(&waiter), "id"), id);
  client_close(&waiter);
}

START_TEST(a_waiting_client_may_leave) {
  start("--memory=16M --queue-wait-ms=" FOREVER);
  client_call(&client, "put", BYTES, 9 * MIB);
  test_client waiter;
  connect_by(&waiter, BY_UNIX);
  client_queue(&waiter, "put", BYTES, 9 * MIB);
  client_flush(&waiter);
  wait_for_stat("queue.waiting_connections", 1);
  client_close(&waiter);
  wait_for_stat("connections", 1);
  ck_assert_int_eq(stat_of("queue.waiting_connections"), 0);
}

// Takes replies up to the next result, or until none is due.
static void await_result(test_client *peer, int *due, int *counts) {
  for (wp_code code = WP_OVERLOADED; code != WP_OK && *due > 0; --*due) {
    code = error_in(client_receive(peer)).code;
    counts[code]++;
  }
}

// Ten jobs are offered for each that is done, whatever this host's speed.
START_TEST(ten_times_the_load_is_refused_without_growth) {
  enum { PEERS = 4, ROUNDS = 20, FACTOR = 10, BUDGET = 64 * MIB };
  start("--memory=64M --queue-wait-ms=2");
  int64_t resident = daemon_memory_bytes(&server, "VmRSS");
  test_client peers[PEERS];
  int due[PEERS] = {0};
  int counts[WP_CODE_COUNT] = {0};
  for (int p = 0; p < PEERS; p++) connect_by(&peers[p], p % TRANSPORTS);
  for (int round = 0; round < ROUNDS; round++) {
    for (int p = 0; p < PEERS; p++) {
      for (int i = 0; i < FACTOR; i++, due[p]++) client_queue(&peers[p], "run", CUBE_JOB(80, 2));
      client_flush(&peers[p]);
    }
    for (int p = 0; p < PEERS; p++) await_result(&peers[p], &due[p], counts);
    ck_assert_int_le(stat_of("memory.used_bytes"), BUDGET);
  }
  for (int p = 0; p < PEERS; p++) {
    while (due[p] > 0) await_result(&peers[p], &due[p], counts);
    client_close(&peers[p]);
  }
  ck_assert(counts[WP_OK] > 0 && counts[WP_OVERLOADED] > 0);
  ck_assert_int_eq(counts[WP_OK] + counts[WP_OVERLOADED], (long)PEERS * ROUNDS * FACTOR);
  // A little of it is code and stacks.
  int64_t growth = daemon_memory_bytes(&server, "VmHWM") - resident;
  ck_assert_msg(growth <= BUDGET + 4 * MIB || SANITIZED, "the daemon grew by %ld bytes", growth);
  client_call(&client, "run", CUBE_JOB(80, 2));
}

#define WIDE_JOB                                                                                        \
  "'kernel_size': [1, 1, 2], 'cores': 1024, 'strategy': 'big_kernel', 'inputs': [{'dtype': 'float32', " \
  "'shape': [1, 1024, 1, 1, 4], 'fill': 'random'}]"

START_TEST(unread_replies_stay_within_the_budget) {
  enum { REQUESTS = 100, BUDGET = 32 * MIB };
  start("--memory=32M --queue-wait-ms=0");
  int64_t resident = daemon_memory_bytes(&server, "VmRSS");
  test_client deaf;
  connect_by(&deaf, BY_UNIX);
  // The huge job holds the rest back, so that all are admitted or refused before any has a reply.
  uint32_t huge = client_queue(&deaf, "run", CUBE_JOB(100, 50));
  for (int i = 0; i < REQUESTS; i++)
    client_queue(&deaf, "run", "{" WIDE_JOB ", 'mode': 'checked', 'return': 'none'}");
  client_queue(&deaf, "cancel", "{'msgid': %u}", huge);
  client_flush(&deaf);
  client_receive(&deaf);
  wait_for_stat("queue.in_flight", 0);
  ck_assert_int_le(stat_of("memory.used_bytes"), BUDGET);
  int64_t growth = daemon_memory_bytes(&server, "VmHWM") - resident;
  ck_assert_msg(growth <= BUDGET + 4 * MIB || SANITIZED, "the daemon grew by %ld bytes", growth);
  test_client newcomer;
  connect_by(&newcomer, BY_TCP);
  client_close(&newcomer);
  client_close(&deaf);
}

START_TEST(a_surplus_connection_is_told_so) {
  start("--max-connections=2 --queue-wait-ms=20");
  test_client second;
  test_client third;
  connect_by(&second, BY_UNIX);
  client_connect_tcp(&third, &server, "127.0.0.1");
  client_queue(&third, "auth", AUTH);
  client_expect_error(&third, WP_OVERLOADED, "no room for another connection");
  client_expect_close(&third);
  client_close(&third);
  client_close(&second);
  wait_for_stat("connections", 1);
  connect_by(&third, BY_TCP);
  client_close(&third);
  wait_for_stat("connections", 1);
}

START_TEST(requests_in_flight_are_limited_by_connection) {
  start("--max-in-flight=1 --queue-wait-ms=20");
  test_client peer;
  connect_by(&peer, BY_TCP);
  uint32_t huge = start_huge_job(&peer);
  client_queue(&peer, "run", QUEUED_JOB);
  client_expect_error(&peer, WP_OVERLOADED, "in flight");
  client_call(&client, "run", QUEUED_JOB);
  cancel_pending(&peer, huge, 1);
  client_call(&peer, "run", QUEUED_JOB);
  client_close(&peer);
}

START_TEST(an_unfinished_message_expires) {
  start("--stall-ms=100");
  test_client peer;
  connect_by(&peer, _i);
  queue_payload(&peer, MIB);
  client_send_bytes(&peer, peer.requests.buffer, peer.requests.references[0].offset);
  wp_packer_clear(&peer.requests);
  client_expect_error(&peer, WP_DEADLINE_EXCEEDED, "100 ms");
  ck_assert_int_eq(stat_of("memory.tensor_bytes"), 0);
  client_expect_close(&peer);
  client_close(&peer);
}

START_TEST(an_unfinished_upload_expires) {
  start("--stall-ms=100");
  int64_t id =
      integer_at(client_call(&client, "put", "{'dtype': 'int8', 'shape': [9], 'chunked': true}"), "id");
  wait_for_stat("memory.tensor_bytes", 0);
  client_queue_data(&client, "x", 1, "put", "{'id': %ld, 'offset': 0}", id);
  client_expect_error(&client, WP_NOT_FOUND, "expire");
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, finish);
  tcase_add_test(tests, what_could_never_fit_is_too_large_without_a_wait);
  tcase_add_test(tests, one_connection_cannot_starve_another);
  tcase_add_loop_test(tests, a_request_waits_for_memory_that_another_connection_frees, 0, TRANSPORTS);
  tcase_add_test(tests, a_waiting_client_may_leave);
  tcase_add_test(tests, ten_times_the_load_is_refused_without_growth);
  tcase_add_test(tests, unread_replies_stay_within_the_budget);
  tcase_add_test(tests, a_surplus_connection_is_told_so);
  tcase_add_test(tests, requests_in_flight_are_limited_by_connection);
  tcase_add_loop_test(tests, an_unfinished_message_expires, 0, TRANSPORTS);
  tcase_add_test(tests, an_unfinished_upload_expires);
}
