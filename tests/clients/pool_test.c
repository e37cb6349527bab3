// A sweep through HAProxy, as packaging/haproxy.cfg sets it up.
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/clients/network.h"

enum { DAEMONS = 3 };
static const char *const backends[DAEMONS] = {"WARPOOL_1", "WARPOOL_2", "WARPOOL_3"};

#define SWEEP "warpool sweep jobs.jsonl --compare auto,simt "

// HAProxy inherits the socket, so no other process can take its port meanwhile.
static pid_t start_haproxy(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t length = sizeof address;
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  ck_assert(bind(fd, (struct sockaddr *)&address, length) == 0 && listen(fd, 16) == 0 &&
            getsockname(fd, (struct sockaddr *)&address, &length) == 0);
  export_address("WARPOOL_SERVER", "tls:localhost", ntohs(address.sin_port));
  char line[512];
  snprintf(line, sizeof line,
           "env PATH=\"$PATH:/usr/sbin\" WARPOOL_BIND=fd@%d haproxy -db -f '%s/packaging/haproxy.cfg' 2> "
           "haproxy.log",
           fd, WP_SOURCE_DIR);
  pid_t pid = start_process(line);
  close(fd);
  return pid;
}

static long jobs_run_by(const tcp_daemon *daemon) {
  export_address("DAEMON", "tls:localhost", daemon->port);
  return strtol(shell(0, "warpool stats --server $DAEMON > stats && { grep -c '^simt' stats || true; }"),
                NULL, 10);
}

START_TEST(a_daemon_that_ends_during_a_sweep_costs_no_row) {
  setenv("WARPOOL_TOKEN_FILE", "token", 1);
  setenv("WARPOOL_CA_FILE", "cert.pem", 1);
  tcp_daemon daemons[DAEMONS];
  for (int i = 0; i < DAEMONS; i++) {
    daemons[i] = start_tcp_daemon("127.0.0.1", WITH_TLS " --threads 1");
    export_address(backends[i], "127.0.0.1", daemons[i].port);
  }
  pid_t haproxy = start_haproxy();
  shell(
      0,
      "seq 200 | sed 's/.*/{\"shape\": [1, 8, 16, 32, 32], \"kernel_size\": 3, \"seed\": &}/' > jobs.jsonl");
  pid_t sweep = start_process(SWEEP "--out pool.jsonl > sweep.log");
  wait_until("test $(wc -l < pool.jsonl) -ge 10");
  kill(sweep, SIGSTOP);
  shell(0, "test $(wc -l < pool.jsonl) -lt 390");
  int busy = 0;
  while (busy < DAEMONS && !jobs_run_by(&daemons[busy])) busy++;
  ck_assert_int_lt(busy, DAEMONS);
  kill(daemons[busy].pid, _i == 0 ? SIGKILL : SIGTERM);
  kill(sweep, SIGCONT);
  int status = -1;
  ck_assert(waitpid(sweep, &status, 0) == sweep && status == 0);
  ck_assert_int_eq(jobs_run_by(&daemons[(busy + 1) % DAEMONS]) + jobs_run_by(&daemons[(busy + 2) % DAEMONS]),
                   1);

  shell(0, "WARPOOL_SERVER= " SWEEP "--out alone.jsonl > sweep.log");
  ck_assert_str_eq(
      shell(0,
            "for f in pool alone; do sed -E 's/\"host_us\": ?[^,]*,//' $f.jsonl | sort > $f; done; "
            "cmp pool alone && grep -c digests pool"),
      "400\n");
  kill_process(haproxy);
  for (int i = 0; i < DAEMONS; i++) kill_process(daemons[i].pid);
}

START_TEST(a_job_stops_when_its_client_dies_behind_the_proxy) {
  setenv("WARPOOL_TOKEN_FILE", "token", 1);
  setenv("WARPOOL_CA_FILE", "cert.pem", 1);
  tcp_daemon daemon = start_tcp_daemon("127.0.0.1", WITH_TLS " --threads 1");
  for (int i = 0; i < DAEMONS; i++) export_address(backends[i], "127.0.0.1", daemon.port);
  pid_t haproxy = start_haproxy();
  pid_t client = start_process("warpool run --shape 1,1,196,196,196 --kernel-size 98 --stride 1 --checked");
  wait_until("warpool stats --json | grep -q '\"in_flight\": 1'");
  kill_process(client);
  wait_until("warpool stats --json | grep -q '\"in_flight\": 0'");
  kill_process(haproxy);
  kill_process(daemon.pid);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_checked_fixture(tests, make_credentials, NULL);
  tcase_add_loop_test(tests, a_daemon_that_ends_during_a_sweep_costs_no_row, 0, 2);
  tcase_add_test(tests, a_job_stops_when_its_client_dies_behind_the_proxy);
}
