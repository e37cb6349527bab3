#include "tests/clients/network.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void make_credentials(void) {
  unsetenv("WARPOOL_TOKEN");
  unsetenv("WARPOOL_TOKEN_FILE");
  unsetenv("WARPOOL_CA_FILE");
  shell(0, "umask 077; echo " TEST_TOKEN
           " > token; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 "
           "-nodes -subj /CN=test -addext subjectAltName=DNS:localhost,IP:::1 -keyout key.pem -out cert.pem");
}

pid_t start_process(const char *command) {
  char line[512];
  snprintf(line, sizeof line, "exec %s", command);
  pid_t pid = fork();
  ck_assert_int_ge(pid, 0);
  if (pid > 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  execl("/bin/sh", "sh", "-c", line, NULL);
  _exit(127);
}

void kill_process(pid_t pid) { ck_assert(kill(pid, SIGKILL) == 0 && waitpid(pid, NULL, 0) == pid); }

void wait_until(const char *condition) {
  shell_with(0, "for try in $(seq 3000); do { %s; } > last 2>&1 && exit; sleep 0.01; done; cat last; exit 1",
             condition);
}

tcp_daemon start_tcp_daemon(const char *host, const char *flags) {
  char line[256];
  unlink("daemon.log");
  snprintf(line, sizeof line, "warpoold --listen 'tcp:%s:0' --token-file token %s 2> daemon.log", host,
           flags);
  pid_t pid = start_process(line);
  wait_until("grep 'listening on' daemon.log");
  return (tcp_daemon){pid, (int)strtol(shell(0, "sed -n 's/.*listening on.*://p' daemon.log"), NULL, 10)};
}

void export_address(const char *variable, const char *before_port, int port) {
  char address[64];
  snprintf(address, sizeof address, "%s:%d", before_port, port);
  setenv(variable, address, 1);
}
