#include "tests/support/client.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>

void client_attach(test_client *client, int fd) {
  ck_assert_int_ge(fd, 0);
  *client = (test_client){.channel.fd = fd, .received_fd = -1};
  wp_packer_init(&client->requests);
  wp_reader_init(&client->reader, wp_reply_limits, NULL);
}

void client_close(test_client *client) {
  wp_channel_close(&client->channel);
  wp_packer_destroy(&client->requests);
  wp_reader_destroy(&client->reader);
}

__attribute__((format(printf, 3, 0))) static void begin_request(test_client *client, const char *method,
                                                                const char *format, va_list arguments) {
  char json[8192];
  vsnprintf(json, sizeof json, format, arguments);
  wp_request_begin(&client->requests, ++client->msgid, method);
  pack_json_entries(&client->requests, json);
}

uint32_t client_queue(test_client *client, const char *method, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  begin_request(client, method, format, arguments);
  va_end(arguments);
  wp_request_end(&client->requests);
  return client->msgid;
}

uint32_t client_queue_data(test_client *client, const void *data, size_t bytes, const char *method,
                           const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  begin_request(client, method, format, arguments);
  va_end(arguments);
  const char *kernel_key = strcmp(method, "launch") == 0 ? "kernel" : "source";
  wp_pack_bin(&client->requests, strcmp(method, "put") == 0 ? "data" : kernel_key, data, bytes, NULL);
  wp_request_end(&client->requests);
  return client->msgid;
}

// Returns whether the operation that gave `outcome` should be tried again.
static bool waited(test_client *client, ssize_t outcome, bool reading) {
  if (outcome >= 0 || errno != EAGAIN) return false;
  poll(&(struct pollfd){client->channel.fd, wp_channel_events(&client->channel, reading, !reading)}, 1, -1);
  return true;
}

void client_send_bytes(test_client *client, const void *bytes, size_t count) {
  for (size_t sent = 0; sent < count;) {
    struct iovec rest = {(char *)bytes + sent, count - sent};
    ssize_t written = wp_channel_write(&client->channel, &rest, 1, -1);
    if (waited(client, written, false)) continue;
    require(written > 0, "cannot send: %s", strerror(errno));
    sent += (size_t)written;
  }
}

void client_flush(test_client *client) {
  struct iovec piece;
  for (size_t sent = 0; wp_packer_pieces(&client->requests, sent, &piece, 1) > 0; sent += piece.iov_len) {
    client_send_bytes(client, piece.iov_base, piece.iov_len);
  }
  wp_packer_clear(&client->requests);
}

// False at the end of the stream.
static bool read_more(test_client *client) {
  ssize_t bytes = 0;
  int fd = -1;
  do {
    bytes = wp_channel_read(&client->channel, wp_reader_space(&client->reader), &fd);
  } while (waited(client, bytes, true));
  if (fd >= 0) client->received_fd = fd;
  if (bytes > 0) wp_reader_commit(&client->reader, (size_t)bytes);
  return bytes > 0;
}

wp_reply client_receive(test_client *client) {
  client_flush(client);
  wp_error error;
  wp_read_state state = WP_READ_MORE;
  while ((state = wp_reader_next(&client->reader, &client->message, &error)) == WP_READ_MORE) {
    require(read_more(client), "the daemon closed the connection");
  }
  wp_reply reply = {0};
  require(state == WP_READ_MESSAGE && wp_reply_decode(&client->message, &reply, &error), "%s", error.message);
  return reply;
}

wp_error error_in(wp_reply reply) {
  wp_error error = {.code = WP_OK};
  if (reply.error) wp_error_decode(reply.error, &error);
  return error;
}

const msgpack_object *client_result(test_client *client) {
  wp_reply reply = client_receive(client);
  wp_error error = error_in(reply);
  assert_error(&error, WP_OK, "");
  return reply.result;
}

void client_expect_error(test_client *client, wp_code code, const char *fragment) {
  wp_error error = error_in(client_receive(client));
  assert_error(&error, code, fragment);
}

void client_expect_close(test_client *client) {
  require(wp_reader_pending(&client->reader).iov_len == 0 && !read_more(client), "the daemon sent more");
}

void assert_data(const msgpack_object *root, const char *path, const void *data, size_t bytes) {
  const msgpack_object *found = value_at(root, path);
  require(found->type == MSGPACK_OBJECT_BIN && found->via.bin.size == bytes &&
              memcmp(found->via.bin.ptr, data, bytes) == 0,
          "%s holds other bytes", path);
}
