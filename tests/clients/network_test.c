// The command line over TCP and TLS.
#include "tests/clients/network.h"

#include <signal.h>

#define INFO "warpool info --token-file token "
#define V4 "127.0.0.1"

static const struct {
  const char *host, *daemon_flags, *server;
  int status;
  const char *command, *words;
} uses[] = {
    {V4, "", "tcp:" V4, 0, "WARPOOL_TOKEN=" TEST_TOKEN " warpool info", "ascend950"},
    {V4, "", "tcp:localhost", 0, "WARPOOL_TOKEN_FILE=token warpool info", "ascend950"},
    {"[::1]", "", "tcp:[::1]", 0, "WARPOOL_TOKEN=wrong " INFO, "ascend950"},
    {V4, "", "tcp:" V4, 2, "warpool info", "needs its token"},
    {V4, "", "tcp:" V4, 2, "warpool info --token-file absent", "absent"},
    {V4, "", "tcp:" V4, 3, "WARPOOL_TOKEN=" TEST_TOKEN "x warpool info", "refused the token"},
    {V4, "", "tcp:" V4, 2, "WARPOOL_TOKEN=$(printf %05000d 0) warpool info", "token has 5000 characters"},
    {V4, "", "tcp:" V4, 2, INFO "--reply-timeout-ms 0", "--reply-timeout-ms is 0"},
    {V4, "", "tls:localhost", 3, INFO "--ca-file cert.pem", "--tls-cert"},
    {V4, WITH_TLS, "tls:localhost", 0, INFO "--ca-file cert.pem", "ascend950"},
    {V4, WITH_TLS, "tls:localhost", 0, "cat cert.pem | " INFO "--ca-file -", "ascend950"},
    {V4, "", "tcp:" V4, 0,
     "echo '{\"shape\": [1, 1, 1, 1], \"kernel_size\": 1}' > job.json; "
     "cat token | warpool load job.json --token-file - --connections 3 --requests 6 --warmup 0",
     "6 requests completed"},
    {"[::1]", WITH_TLS, "tls:[::1]", 0, "WARPOOL_CA_FILE=cert.pem " INFO, "ascend950"},
    {V4, WITH_TLS, "tls:localhost", 0, "SSL_CERT_FILE=cert.pem " INFO, "ascend950"},
    {V4, WITH_TLS, "tls:localhost", 3, INFO, "self-signed"},
    {V4, WITH_TLS, "tls:" V4, 3, INFO "--ca-file cert.pem", "mismatch"},
    {V4, WITH_TLS, "tls:localhost", 2, INFO "--ca-file absent", "absent"},
    {V4, WITH_TLS, "tcp:" V4, 3, INFO, "write tls:"},
    {V4, WITH_TLS, "tls:localhost", 0,
     "export WARPOOL_CA_FILE=cert.pem WARPOOL_TOKEN_FILE=token; job='--shape 1,8,16,64,64 --kernel-size 2'; "
     "WARPOOL_SERVER= warpool run $job --out x.npy --out i.npy && "
     "WARPOOL_SERVER= warpool run x.npy --kernel-size 1 --out y.npy --out j.npy && "
     "warpool run x.npy --kernel-size 1 --expect y.npy --expect j.npy > log && warpool stats",
     "p99"},
};

START_TEST(a_connection_works_or_says_why_not) {
  tcp_daemon daemon = start_tcp_daemon(uses[_i].host, uses[_i].daemon_flags);
  export_address("WARPOOL_SERVER", uses[_i].server, daemon.port);
  const char *output = shell(uses[_i].status, uses[_i].command);
  assert_contains(output, uses[_i].words);
  assert_lacks(output, TEST_TOKEN);
  kill_process(daemon.pid);
}

START_TEST(a_silent_or_absent_daemon_is_given_up) {
  tcp_daemon daemon = start_tcp_daemon(V4, "--listen unix:socket");
  export_address("WARPOOL_SERVER", "tcp:" V4, daemon.port);
  wait_until("warpool info --server unix:socket");
  kill(daemon.pid, SIGSTOP);
  assert_contains(shell(3, INFO "--connect-timeout-ms 50"), "silent for 50 ms");
  assert_contains(shell(3, INFO "--server unix:socket --reply-timeout-ms 60"), "silent for 60 ms");
  kill_process(daemon.pid);
  assert_contains(shell(3, INFO), "is warpoold listening there?");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_checked_fixture(tests, make_credentials, NULL);
  tcase_add_loop_test(tests, a_connection_works_or_says_why_not, 0, WP_COUNT(uses));
  tcase_add_test(tests, a_silent_or_absent_daemon_is_given_up);
}
