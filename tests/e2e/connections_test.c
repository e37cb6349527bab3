// How the real daemon starts, stops and treats its sockets.
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/daemon.h"

#define CUBE_JOB(side, kernel)                                                                        \
  "{'kernel_size': " #kernel                                                                          \
  ", 'stride': 1, 'return': 'digest', 'inputs': [{'dtype': 'float32', 'shape': [1, " #side ", " #side \
  ", " #side "], 'fill': 'random'}]}"
#define TINY_JOB CUBE_JOB(4, 2)
#define QUEUED_JOB CUBE_JOB(20, 3)
#define HUGE_JOB CUBE_JOB(196, 98)

static test_daemon server;
static test_client client;

static void set_up(void) {
  server = daemon_start(NULL);
  client_connect(&client, &server);
}

static void tear_down(void) {
  client_close(&client);
  daemon_stop(&server);
}

static void assert_closed(const test_client *peer) {
  char byte = 0;
  ck_assert_int_eq(read(peer->fd, &byte, 1), 0);
}

static void wait_until_no_tensor_is_held(void) {
  while (integer_at(client_call(&client, "info", "{}"), "tensor_bytes") > 0) usleep(1000);
}

START_TEST(pipelined_requests_are_each_answered_once) {
  enum { CLIENTS = 4, REQUESTS = 600 };
  test_client clients[CLIENTS];
  for (int c = 0; c < CLIENTS; c++) {
    client_connect(&clients[c], &server);
    for (int i = 0; i < REQUESTS; i++) client_queue(&clients[c], "run", i % 2 ? TINY_JOB : QUEUED_JOB);
    client_flush(&clients[c]);
    shutdown(clients[c].fd, SHUT_WR);
  }
  for (int c = 0; c < CLIENTS; c++) {
    bool answered[REQUESTS + 1] = {false};
    for (int i = 0; i < REQUESTS; i++) {
      wp_reply reply = client_receive(&clients[c]);
      ck_assert(reply.msgid <= REQUESTS && !answered[reply.msgid]);
      answered[reply.msgid] = true;
      ck_assert_int_eq(integer_at(reply.result, "outputs.0.shape.1"), reply.msgid % 2 ? 18 : 3);
    }
    assert_closed(&clients[c]);
    client_close(&clients[c]);
  }
}
END_TEST

START_TEST(a_huge_job_is_passed_by_others_and_ends_with_its_client) {
  test_client other;
  client_connect(&other, &server);
  client_queue(&other, "run", HUGE_JOB);
  uint32_t tiny = client_queue(&other, "run", TINY_JOB);
  ck_assert_uint_eq(client_receive(&other).msgid, tiny);
  client_call(&client, "run", QUEUED_JOB);
  ck_assert_int_gt(integer_at(client_call(&client, "info", "{}"), "tensor_bytes"), 0);
  client_close(&other);
  wait_until_no_tensor_is_held();
}
END_TEST

START_TEST(a_client_may_leave_in_the_middle_of_a_reply) {
  test_client other;
  client_connect(&other, &server);
  int64_t id = integer_at(
      client_call(&other, "put", "{'dtype': 'int8', 'shape': [30000000], 'fill': 'random'}"), "id");
  client_queue(&other, "get", "{'id': %d}", (int)id);
  client_flush(&other);
  char byte = 0;
  ck_assert_int_eq(read(other.fd, &byte, 1), 1);
  client_call(&client, "run", TINY_JOB);
  client_close(&other);
  wait_until_no_tensor_is_held();
}
END_TEST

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
  shutdown(other.fd, SHUT_WR);
  wp_reply reply = client_receive(&other);
  ck_assert_uint_eq(reply.msgid, garbage[_i].msgid);
  assert_value(reply.error, "code", garbage[_i].code);
  assert_closed(&other);
  client_close(&other);
  wait_until_no_tensor_is_held();
}
END_TEST

START_TEST(a_notification_acts_without_a_reply) {
  assert_value(client_call(&client, "put", "{'dtype': 'int8', 'shape': [9], 'fill': 'random'}"), "id", "1");
  pack_json(&client.requests, NULL, "[2, 'free', [{'id': 1}]]");
  pack_json(&client.requests, NULL, "[2, 'nonsense', []]");
  pack_json(&client.requests, NULL, "[0, 7, 'info', []]");
  assert_value(client_result(&client), "tensor_bytes", "0");
}
END_TEST

static void assert_exit(const char *const *arguments, int status, const char *fragment) {
  int ends[2];
  ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
  pid_t pid = spawn_warpoold(arguments, ends[1]);
  close(ends[1]);
  ck_assert_int_eq(wait_for_exit(pid), status);
  char text[512] = "";
  ck_assert_int_gt(read(ends[0], text, sizeof text - 1), 0);
  ck_assert_msg(strstr(text, fragment), "%s", text);
  close(ends[0]);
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
END_TEST

START_TEST(bad_flags_are_named) {
  assert_exit((const char *[]){NULL}, 2, "give --listen");
  assert_exit((const char *[]){"--threads=0", NULL}, 2, "--threads is \"0\"");
  assert_exit((const char *[]){"--listen=here", NULL}, 2, "it must be unix:PATH");
  assert_exit((const char *[]){"--serve-fd=99", NULL}, 2, "connected socket");
  assert_exit((const char *[]){"--fast", NULL}, 2, "--fast: unknown option");
}
END_TEST

START_TEST(a_private_daemon_exits_with_its_client_even_when_busy) {
  int ends[2];
  ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  char flag[32];
  snprintf(flag, sizeof flag, "--serve-fd=%d", ends[1]);
  pid_t pid = spawn_warpoold((const char *[]){flag, NULL}, STDERR_FILENO);
  close(ends[1]);
  test_client owner;
  client_attach(&owner, ends[0]);
  client_queue(&owner, "run", HUGE_JOB);
  assert_value(client_call(&owner, "info", "{}"), "protocol", "1");
  client_close(&owner);
  ck_assert_int_eq(wait_for_exit(pid), 0);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_add_test(tests, pipelined_requests_are_each_answered_once);
  tcase_add_test(tests, a_huge_job_is_passed_by_others_and_ends_with_its_client);
  tcase_add_test(tests, a_client_may_leave_in_the_middle_of_a_reply);
  tcase_add_loop_test(tests, garbage_is_answered_and_the_daemon_carries_on, 0, WP_COUNT(garbage));
  tcase_add_test(tests, a_notification_acts_without_a_reply);
  tcase_add_test(tests, the_socket_is_private_and_replaced_only_when_stale);
  tcase_add_test(tests, bad_flags_are_named);
  tcase_add_test(tests, a_private_daemon_exits_with_its_client_even_when_busy);
}
