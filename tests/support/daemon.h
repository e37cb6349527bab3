// Starts the real warpoold and talks to it. Any surprise fails the test.
#pragma once

#include <sys/types.h>

#include "tests/support/wire.h"

typedef struct {
  pid_t pid;
  char folder[64];
  char address[96];  // unix:PATH
} test_daemon;

typedef struct {
  int fd;
  uint32_t msgid;  // of the last request
  wp_packer requests;
  wp_reader reader;
  msgpack_object message;
} test_client;

// `arguments` ends with NULL. Errors go to `error_fd`. The daemon dies with the test.
pid_t spawn_warpoold(const char *const *arguments, int error_fd);
int wait_for_exit(pid_t pid);

// Returns once it listens. `flag` is NULL or one more argument, such as "--threads=1".
test_daemon daemon_start(const char *flag);

// Starts another at the same address.
void daemon_restart(test_daemon *daemon, const char *flag);

// Checks that it exits cleanly, which under ASan means without leaks, and removes its socket.
void daemon_stop(test_daemon *daemon);

void client_attach(test_client *client, int fd);
void client_connect(test_client *client, const test_daemon *daemon);
void client_close(test_client *client);

// Adds a request to `requests`; its params are formatted JSON. Returns its msgid.
uint32_t client_queue(test_client *client, const char *method, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void client_flush(test_client *client);
void client_send_bytes(test_client *client, const void *bytes, size_t count);

// These flush, then wait for one reply, which lives until the next.
wp_reply client_receive(test_client *client);
const msgpack_object *client_result(test_client *client);
void client_expect_error(test_client *client, wp_code code, const char *fragment);

#define client_call(client, ...) (client_queue(client, __VA_ARGS__), client_result(client))
