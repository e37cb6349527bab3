// How the real daemon starts, stops and treats its sockets.
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "tests/e2e/scenario.h"

START_TEST(pipelined_requests_are_each_answered_once) {
  enum { CLIENTS = 4, REQUESTS = 600 };
  test_client clients[CLIENTS];
  for (int c = 0; c < CLIENTS; c++) {
    client_connect(&clients[c], &server);
    for (int i = 0; i < REQUESTS; i++) client_queue(&clients[c], "run", i % 2 ? TINY_JOB : QUEUED_JOB);
    client_flush(&clients[c]);
    shutdown(clients[c].channel.fd, SHUT_WR);
  }
  for (int c = 0; c < CLIENTS; c++) {
    bool answered[REQUESTS + 1] = {false};
    for (int i = 0; i < REQUESTS; i++) {
      wp_reply reply = client_receive(&clients[c]);
      ck_assert(reply.msgid <= REQUESTS && !answered[reply.msgid]);
      answered[reply.msgid] = true;
      ck_assert_int_eq(integer_at(reply.result, "outputs.0.shape.1"), reply.msgid % 2 ? 18 : 3);
    }
    client_expect_close(&clients[c]);
    client_close(&clients[c]);
  }
}

START_TEST(a_request_may_be_split_at_every_byte) {
  test_client other;
  connect_by(&other, _i);
  int8_t data[] = {1, 2, 3};
  client_queue_data(&other, data, sizeof data, "put", "{'dtype': 'int8', 'shape': [3]}");
  client_queue(&other, "run", TINY_JOB);
  for (size_t i = 0; i < other.requests.used; i++) {
    client_send_bytes(&other, other.requests.buffer + i, 1);
    client_call(&client, "stats", "{}");  // the daemon has had a turn
  }
  wp_packer_clear(&other.requests);
  int64_t id = integer_at(client_result(&other), "id");
  assert_value(client_result(&other), "outputs.0.shape", "[1, 3, 3, 3]");
  assert_data(client_call(&other, "get", "{'id': %ld}", id), "data", data, sizeof data);
  client_close(&other);
}

static const struct {
  char bytes[16];
  size_t count;
  uint32_t msgid;
  const char *code;
} garbage[] = {
    {"GET / HTTP/1.1", 14, WP_NO_MSGID, "'invalid_argument'"},
    {"\x93\x01\x02\x03", 4, 2, "'invalid_argument'"},
    {"\x94\x00\xcd\x01\x02\xa1x\xdd\xff\xff\xff\xff", 12, 258, "'too_large'"},
    {"\x94\x00\x05\xa1x\xc6\x00\x10\x00\x00truncd", 16, 5, "'invalid_argument'"},
};

START_TEST(garbage_is_answered_and_the_daemon_carries_on) {
  test_client other;
  client_connect(&other, &server);
  client_send_bytes(&other, garbage[_i].bytes, garbage[_i].count);
  shutdown(other.channel.fd, SHUT_WR);
  wp_reply reply = client_receive(&other);
  ck_assert_uint_eq(reply.msgid, garbage[_i].msgid);
  assert_value(reply.error, "code", garbage[_i].code);
  client_expect_close(&other);
  client_close(&other);
  wait_for_stat("memory.tensor_bytes", 0);
}

START_TEST(a_notification_acts_without_a_reply) {
  assert_value(client_call(&client, "put", "{'dtype': 'int8', 'shape': [9], 'fill': 'random'}"), "id", "1");
  pack_json(&client.requests, NULL, "[2, 'free', [{'id': 1}]]");
  pack_json(&client.requests, NULL, "[2, 'nonsense', []]");
  pack_json(&client.requests, NULL, "[0, 7, 'info', []]");
  assert_value(client_result(&client), "tensor_bytes", "0");
}

START_TEST(the_socket_is_private_and_replaced_only_when_stale) {
  struct stat file;
  ck_assert_int_eq(stat(strchr(server.address, '/'), &file), 0);
  ck_assert_uint_eq(file.st_mode & 0777, 0600);
  assert_exit((const char *[]){"--listen", server.address, NULL}, 1, "address already in use");
  kill(server.pid, SIGKILL);
  ck_assert_int_eq(wait_for_exit(server.pid), -SIGKILL);
  daemon_restart(&server, NULL);
}

START_TEST(bad_flags_are_named) {
  assert_exit((const char *[]){NULL}, 2, "give --listen");
  assert_exit((const char *[]){"--threads=0", NULL}, 2, "--threads is \"0\"");
  assert_exit((const char *[]){"--listen=here", NULL}, 2, "it must be unix:PATH");
  assert_exit((const char *[]){"--serve-fd=99", NULL}, 2, "connected socket");
  assert_exit((const char *[]){"--fast", NULL}, 2, "--fast: unknown option");
}

START_TEST(a_private_daemon_exits_with_its_client_even_when_busy) {
  test_client owner;
  pid_t pid = start_private(&owner, NULL);
  client_queue(&owner, "run", HUGE_JOB);
  assert_value(client_call(&owner, "info", "{}"), "protocol", "1");
  client_close(&owner);
  ck_assert_int_eq(wait_for_exit(pid), 0);
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, start_plain, finish);
  tcase_add_test(tests, pipelined_requests_are_each_answered_once);
  tcase_add_loop_test(tests, a_request_may_be_split_at_every_byte, 0, TRANSPORTS);
  tcase_add_loop_test(tests, garbage_is_answered_and_the_daemon_carries_on, 0, WP_COUNT(garbage));
  tcase_add_test(tests, a_notification_acts_without_a_reply);
  tcase_add_test(tests, the_socket_is_private_and_replaced_only_when_stale);
  tcase_add_test(tests, bad_flags_are_named);
  tcase_add_test(tests, a_private_daemon_exits_with_its_client_even_when_busy);
}
