// Who may talk to the daemon, and what each connection can reach.
#include <netinet/in.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/e2e/scenario.h"

START_TEST(requests_may_follow_the_token_at_once) {
  start(_i ? TLS_FLAGS : NULL);
  test_client peer;
  if (_i) {
    client_connect_tls(&peer, &server);
  } else {
    client_connect_tcp(&peer, &server, "127.0.0.1");
  }
  static char data[3 * MIB];
  for (size_t i = 0; i < sizeof data; i++) data[i] = (char)(i % 251);
  client_queue(&peer, "auth", AUTH);
  client_queue_data(&peer, data, sizeof data, "put", "{'dtype': 'int8', 'shape': [%zu]}", sizeof data);
  client_result(&peer);
  int64_t id = integer_at(client_result(&peer), "id");
  assert_data(client_call(&peer, "get", "{'id': %ld}", id), "data", data, sizeof data);
  client_close(&peer);
}

static bool has_ipv6(void) {
  struct sockaddr_in6 loopback = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
  int fd = socket(AF_INET6, SOCK_STREAM, 0);
  bool bound = fd >= 0 && bind(fd, (struct sockaddr *)&loopback, sizeof loopback) == 0;
  if (fd >= 0) close(fd);
  return bound;
}

START_TEST(ipv6_is_served) {
  start("--listen=tcp:[::1]:0");
  test_client peer;
  client_connect_tcp(&peer, &server, "[::1]");
  client_call(&peer, "auth", AUTH);
  assert_value(client_call(&peer, "run", TINY_JOB), "outputs.0.shape", "[1, 3, 3, 3]");
  client_close(&peer);
}

static const char *const strangers[][3] = {
    {"info", "{}", "the first request must be auth"},
    {"no_such_method", "{}", "the first request must be auth"},
    {"auth", "{}", "token, as a str"},
    {"auth", "{'token': ''}", "the token is wrong"},
    {"auth", "{'token': 7}", "token, as a str"},
    {"auth", "{'token': '0123456789abcdef'}", "the token is wrong"},
    {"auth", "{'token': '" TEST_TOKEN "\\u0000'}", "the token is wrong"},
};

START_TEST(a_stranger_gets_one_try) {
  start(NULL);
  test_client peer;
  client_connect_tcp(&peer, &server, "127.0.0.1");
  client_queue(&peer, strangers[_i][0], "%s", strangers[_i][1]);
  client_queue(&peer, "auth", AUTH);
  client_expect_error(&peer, WP_UNAUTHENTICATED, strangers[_i][2]);
  client_expect_close(&peer);
  client_close(&peer);
}

START_TEST(a_stranger_cannot_reserve_memory) {
  static const char *const starts[] = {"\x94\x00\x01\xdb\x00\x00\x20\x00", "\x94\x00\x01\xc6\x01\x00\x00\x00",
                                       "\x94\x00\x01\xdd\x00\x00\x10\x00"};
  start("--auth-ms=600000");
  test_client peer;
  client_connect_tcp(&peer, &server, "127.0.0.1");
  client_send_bytes(&peer, starts[_i], 8);
  client_expect_error(&peer, WP_UNAUTHENTICATED, "");
  ck_assert_int_eq(stat_of("memory.tensor_bytes"), 0);
  client_expect_close(&peer);
  client_close(&peer);
}

START_TEST(a_silent_stranger_is_dropped) {
  start(_i ? "--auth-ms=50 " TLS_FLAGS : "--auth-ms=50");
  test_client peer;
  client_connect_tcp(&peer, &server, "127.0.0.1");
  client_expect_close(&peer);
  ck_assert_ptr_nonnull(strstr(daemon_log(&server), "did not authenticate in time"));
  client_close(&peer);
}

START_TEST(a_tls_listener_takes_no_plain_text) {
  start(TLS_FLAGS);
  test_client peer;
  client_connect_tcp(&peer, &server, "127.0.0.1");
  client_queue(&peer, "auth", AUTH);
  client_flush(&peer);
  unsigned char first = 0;
  ck_assert(read(peer.channel.fd, &first, 1) <= 0 || first == 21);  // at most a TLS alert
  wait_for_stat("connections", 1);
  ck_assert_ptr_nonnull(strstr(daemon_log(&server), "failed at TLS"));
  client_close(&peer);
}

START_TEST(a_stricter_tls_minimum_of_the_system_stands) {
  static const char policy[] =
      "openssl_conf=a\n[a]\nssl_conf=b\n[b]\nsystem_default=c\n[c]\nMinProtocol=TLSv1.3\n";
  int file = memfd_create("openssl.cnf", 0);
  ck_assert_int_eq(write(file, policy, strlen(policy)), (long)strlen(policy));
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  OPENSSL_init_ssl(OPENSSL_INIT_LOAD_CONFIG, NULL);  // so that only the daemon follows the policy
  if (_i) setenv("OPENSSL_CONF", path, 1);
  start(TLS_FLAGS);
  test_client peer;
  client_connect_tls(&peer, &server);
  SSL_set_max_proto_version(peer.channel.tls, TLS1_2_VERSION);
  int outcome = 0;
  do {
    usleep(1000);
    outcome = SSL_get_error(peer.channel.tls, SSL_do_handshake(peer.channel.tls));
  } while (outcome == SSL_ERROR_WANT_READ);
  ck_assert_int_eq(outcome, _i ? SSL_ERROR_SSL : SSL_ERROR_NONE);
  client_close(&peer);
}

START_TEST(the_daemon_ends_tls_with_close_notify) {
  start(TLS_FLAGS);
  test_client peer;
  client_connect_tls(&peer, &server);
  SSL_clear_options(peer.channel.tls, SSL_OP_IGNORE_UNEXPECTED_EOF);
  if (_i) {
    client_call(&peer, "auth", AUTH);
    wp_channel_end_output(&peer.channel);
  } else {
    client_queue(&peer, "info", "{}");
    client_expect_error(&peer, WP_UNAUTHENTICATED, "");
  }
  client_expect_close(&peer);
  ck_assert(SSL_get_shutdown(peer.channel.tls) & SSL_RECEIVED_SHUTDOWN);
  client_close(&peer);
}

START_TEST(an_unsafe_listener_is_refused_with_the_commands_that_mend_it) {
  start(TLS_FLAGS);
  ck_assert_int_eq(chdir(server.folder), 0);
  assert_exit((const char *[]){"--listen=tcp:127.0.0.1:0", NULL}, 1, "openssl rand");
  assert_exit((const char *[]){"--listen=tcp:0.0.0.0:0", "--token-file=token", NULL}, 1, "openssl req");
  assert_exit((const char *[]){"--listen=tcp:[::]:0", "--token-file=token", NULL}, 1, "needs TLS");
  assert_exit((const char *[]){"--listen=tls:127.0.0.1:0", "--token-file=token", NULL}, 1, "needs TLS");
  const char *loopback = "--listen=tcp:127.0.0.1:0";
  assert_exit((const char *[]){loopback, "--tls-cert=crt", "--tls-key=key", NULL}, 1, "needs a token");
  assert_exit((const char *[]){loopback, "--tls-cert=crt", NULL}, 1, "need each other");
  assert_exit((const char *[]){loopback, "--tls-cert=crt", "--tls-key=crt", NULL}, 1, "cannot use --tls-key");
  assert_exit((const char *[]){loopback, "--token-file=absent", NULL}, 1, "absent");
  ck_assert_int_eq(truncate("token", 15), 0);
  assert_exit((const char *[]){loopback, "--token-file=token", NULL}, 1, "at least 16");
}

START_TEST(an_id_works_only_for_its_connection_and_dies_with_it) {
  start(NULL);
  test_client owner;
  connect_by(&owner, _i);
  int64_t id = integer_at(client_call(&owner, "put", CUBE(4)), "id");
  client_queue(&client, "get", "{'id': %ld}", id);
  client_queue(&client, "free", "{'id': %ld}", id);
  client_queue(&client, "run", "{'kernel_size': 2, 'inputs': [{'id': %ld}]}", id);
  client_queue_data(&client, "x", 1, "put", "{'id': %ld, 'offset': 0}", id);
  for (int i = 0; i < 4; i++) client_expect_error(&client, WP_NOT_FOUND, "this connection");
  client_call(&owner, "get", "{'id': %ld}", id);
  client_close(&owner);
  wait_for_stat("memory.tensor_bytes", 0);
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, finish);
  tcase_add_loop_test(tests, requests_may_follow_the_token_at_once, 0, 2);
  if (has_ipv6()) {
    tcase_add_test(tests, ipv6_is_served);
  } else {
    puts("Skipping IPv6: this host has no ::1");
  }
  tcase_add_loop_test(tests, a_stranger_gets_one_try, 0, WP_COUNT(strangers));
  tcase_add_loop_test(tests, a_stranger_cannot_reserve_memory, 0, 3);
  tcase_add_loop_test(tests, a_silent_stranger_is_dropped, 0, 2);
  tcase_add_test(tests, a_tls_listener_takes_no_plain_text);
  tcase_add_loop_test(tests, a_stricter_tls_minimum_of_the_system_stands, 0, 2);
  tcase_add_loop_test(tests, the_daemon_ends_tls_with_close_notify, 0, 2);
  tcase_add_test(tests, an_unsafe_listener_is_refused_with_the_commands_that_mend_it);
  tcase_add_loop_test(tests, an_id_works_only_for_its_connection_and_dies_with_it, 0, TRANSPORTS);
}
