// Daemons on loopback, in a scratch folder.
#pragma once

#include <sys/types.h>

#include "tests/clients/scratch.h"

#define TEST_TOKEN "a-token-for-the-tests"
#define WITH_TLS "--tls-cert cert.pem --tls-key key.pem"

// Writes `token`, and cert.pem and key.pem for localhost and ::1. Clears the variables that name such files.
void make_credentials(void);

// Runs a shell command that ends with the test at the latest.
pid_t start_process(const char *command);
void kill_process(pid_t pid);

// Repeats a shell command until it succeeds.
void wait_until(const char *condition);

typedef struct {
  pid_t pid;
  int port;
} tcp_daemon;

// With the token, on a free port of `host`.
tcp_daemon start_tcp_daemon(const char *host, const char *flags);

void export_address(const char *variable, const char *before_port, int port);
