// Starts the real warpoold. Any surprise fails the test.
#pragma once

#include <sys/types.h>

#include "tests/support/client.h"

#define TEST_TOKEN "0123456789abcdef-secret"

typedef struct {
  pid_t pid;
  char folder[64];   // where it runs, with `socket`, `log`, `token`, and for TLS `crt` and `key`
  char address[96];  // unix:PATH
} test_daemon;

// `arguments` ends with NULL. Errors go to `error_fd`. The daemon dies with the test.
pid_t spawn_warpoold(const char *const *arguments, int error_fd);
int wait_for_exit(pid_t pid);

// For a daemon that must not start.
void assert_exit(const char *const *arguments, int status, const char *fragment);

// Returns once it listens: on `address`, on loopback TCP, and if `flags` has TLS_FLAGS, there with TLS.
// `flags` is NULL, or further arguments with spaces between them.
test_daemon daemon_start(const char *flags);
#define TLS_FLAGS "--tls-cert=crt --tls-key=key"

// Starts another at the same address.
void daemon_restart(test_daemon *daemon, const char *flags);

// Checks that it exits cleanly, which under ASan means without leaks, and removes its socket.
void daemon_stop(test_daemon *daemon);
void daemon_kill(test_daemon *daemon);

// These live until the next call.
const char *daemon_file(const test_daemon *daemon, const char *name);
const char *daemon_log(const test_daemon *daemon);

// A line of /proc/PID/status, such as "VmRSS".
int64_t daemon_memory_bytes(const test_daemon *daemon, const char *name);
int daemon_descriptors(const test_daemon *daemon);

void client_connect(test_client *client, const test_daemon *daemon);

// To the port that the log gives for a numeric host, such as "[::1]". These do not authenticate.
void client_connect_tcp(test_client *client, const test_daemon *daemon, const char *host);
void client_connect_tls(test_client *client, const test_daemon *daemon);
