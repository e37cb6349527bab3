// A bare client of the daemon, which can also misbehave. Any surprise fails the test.
#pragma once

#include "protocol/channel.h"
#include "tests/support/wire.h"

typedef struct {
  wp_channel channel;
  uint32_t msgid;   // of the last request
  int received_fd;  // the last that came, for the test to close
  wp_packer requests;
  wp_reader reader;
  msgpack_object message;
} test_client;

void client_attach(test_client *client, int fd);
void client_close(test_client *client);

// Adds a request to `requests`; its params are formatted JSON. Returns its msgid.
uint32_t client_queue(test_client *client, const char *method, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// The same with a bin: a put's `data`, a launch's `kernel` or a job's `source`. Its bytes must stay in place
// until they are flushed.
uint32_t client_queue_data(test_client *client, const void *data, size_t bytes, const char *method,
                           const char *format, ...) __attribute__((format(printf, 5, 6)));

void client_flush(test_client *client);
void client_send_bytes(test_client *client, const void *bytes, size_t count);

// These flush, then wait for one reply, which lives until the next.
wp_reply client_receive(test_client *client);
const msgpack_object *client_result(test_client *client);
void client_expect_error(test_client *client, wp_code code, const char *fragment);

// The stream must end, with no further reply.
void client_expect_close(test_client *client);

#define client_call(client, ...) (client_queue(client, __VA_ARGS__), client_result(client))

// Its code is WP_OK if the reply is a result.
wp_error error_in(wp_reply reply);

void assert_data(const msgpack_object *root, const char *path, const void *data, size_t bytes);
