#include "tests/support/daemon.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/address.h"

pid_t spawn_warpoold(const char *const *arguments, int error_fd) {
  const char *argv[16] = {WP_DAEMON};
  for (int i = 0; arguments[i]; i++) argv[i + 1] = arguments[i];
  pid_t pid = fork();
  ck_assert_int_ge(pid, 0);
  if (pid > 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  dup2(error_fd, STDERR_FILENO);
  execv(WP_DAEMON, (char *const *)argv);
  _exit(127);
}

int wait_for_exit(pid_t pid) {
  int status = 0;
  ck_assert_int_eq(waitpid(pid, &status, 0), pid);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static int try_connect(const test_daemon *daemon) {
  wp_address address;
  wp_error error;
  ck_assert(wp_address_parse(daemon->address, "address", &address, &error));
  int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(fd, &address.any, address.length) == 0) return fd;
  close(fd);
  return -1;
}

void daemon_restart(test_daemon *daemon, const char *flag) {
  daemon->pid =
      spawn_warpoold((const char *[]){"--listen", daemon->address, "--threads=2", flag, NULL}, STDERR_FILENO);
  int fd = -1;
  while ((fd = try_connect(daemon)) < 0) {
    ck_assert_msg(waitpid(daemon->pid, NULL, WNOHANG) == 0, "the daemon exited at start-up");
    usleep(1000);
  }
  close(fd);
}

test_daemon daemon_start(const char *flag) {
  test_daemon daemon = {.folder = "/tmp/warpool-test-XXXXXX"};
  ck_assert_ptr_nonnull(mkdtemp(daemon.folder));
  snprintf(daemon.address, sizeof daemon.address, "unix:%s/socket", daemon.folder);
  daemon_restart(&daemon, flag);
  return daemon;
}

void daemon_stop(test_daemon *daemon) {
  kill(daemon->pid, SIGTERM);
  ck_assert_int_eq(wait_for_exit(daemon->pid), 0);
  ck_assert_msg(rmdir(daemon->folder) == 0, "the daemon left its socket behind");
}

void client_attach(test_client *client, int fd) {
  ck_assert_int_ge(fd, 0);
  *client = (test_client){.fd = fd};
  wp_packer_init(&client->requests);
  wp_reader_init(&client->reader, wp_reply_limits, NULL);
}

void client_connect(test_client *client, const test_daemon *daemon) {
  client_attach(client, try_connect(daemon));
}

void client_close(test_client *client) {
  close(client->fd);
  wp_packer_destroy(&client->requests);
  wp_reader_destroy(&client->reader);
}

uint32_t client_queue(test_client *client, const char *method, const char *format, ...) {
  char json[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(json, sizeof json, format, arguments);
  va_end(arguments);
  wp_request_begin(&client->requests, ++client->msgid, method);
  pack_json_entries(&client->requests, json);
  wp_request_end(&client->requests);
  return client->msgid;
}

void client_send_bytes(test_client *client, const void *bytes, size_t count) {
  ck_assert_int_eq(send(client->fd, bytes, count, MSG_NOSIGNAL), count);
}

void client_flush(test_client *client) {
  struct iovec piece;
  for (size_t sent = 0; wp_packer_pieces(&client->requests, sent, &piece, 1) > 0; sent += piece.iov_len) {
    client_send_bytes(client, piece.iov_base, piece.iov_len);
  }
  wp_packer_clear(&client->requests);
}

wp_reply client_receive(test_client *client) {
  client_flush(client);
  wp_error error;
  wp_read_state state = WP_READ_MORE;
  while ((state = wp_reader_next(&client->reader, &client->message, &error)) == WP_READ_MORE) {
    struct iovec space = wp_reader_space(&client->reader);
    ssize_t bytes = read(client->fd, space.iov_base, space.iov_len);
    ck_assert_msg(bytes > 0, "the daemon closed the connection");
    wp_reader_commit(&client->reader, (size_t)bytes);
  }
  wp_reply reply = {0};
  ck_assert_msg(state == WP_READ_MESSAGE && wp_reply_decode(&client->message, &reply, &error), "%s",
                error.message);
  return reply;
}

static wp_error error_in(wp_reply reply) {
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
