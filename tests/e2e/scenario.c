#include "tests/e2e/scenario.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_POLLS = 30000, POLL_US = 1000 };

test_daemon server;
test_client client;

static int64_t first_bytes;
static int first_descriptors;

// A new connection, because an old one's buffers have grown.
static int64_t reconnect_and_measure(void) {
  client_connect(&client, &server);
  return stat_of("memory.used_bytes");
}

void start(const char *flags) {
  server = daemon_start(flags);
  first_bytes = reconnect_and_measure();
  first_descriptors = daemon_descriptors(&server);
}

void start_plain(void) { start(NULL); }

void finish(void) {
  for (int polls = 0;; polls++, usleep(POLL_US)) {
    client_close(&client);
    int64_t bytes = reconnect_and_measure() - first_bytes;
    int descriptors = daemon_descriptors(&server) - first_descriptors;
    if (bytes == 0 && descriptors == 0) break;
    require(polls < MOST_POLLS, "%ld bytes and %d descriptors are left", bytes, descriptors);
  }
  client_close(&client);
  daemon_stop(&server);
}

pid_t start_private(test_client *owner, const char *flag) {
  int ends[2];
  ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  char serve[32];
  snprintf(serve, sizeof serve, "--serve-fd=%d", ends[1]);
  pid_t pid = spawn_warpoold((const char *[]){serve, flag, NULL}, STDERR_FILENO);
  close(ends[1]);
  client_attach(owner, ends[0]);
  return pid;
}

void connect_by(test_client *peer, int transport) {
  if (transport == BY_UNIX) client_connect(peer, &server);
  if (transport == BY_TCP) client_connect_tcp(peer, &server, "127.0.0.1");
  if (transport == BY_TLS) client_connect_tls(peer, &server);
  client_call(peer, "auth", AUTH);
}

void flush_with_descriptor(test_client *peer, int fd) {
  struct iovec requests = {peer->requests.buffer, peer->requests.used};
  ck_assert_int_eq(wp_channel_write(&peer->channel, &requests, 1, fd), requests.iov_len);
  wp_packer_clear(&peer->requests);
}

void assert_refused(const bad_request *requests, int count) {
  for (int i = 0; i < count; i++) {
    client_queue(&client, requests[i].method, "%s", requests[i].params);
    client_expect_error(&client, WP_INVALID_ARGUMENT, requests[i].phrase);
  }
}

int64_t stat_of(const char *path) { return integer_at(client_call(&client, "stats", "{}"), path); }

void wait_for_stat(const char *path, int64_t value) {
  for (int polls = 0; stat_of(path) != value; polls++, usleep(POLL_US)) {
    require(polls < MOST_POLLS, "%s is %ld, not %ld", path, stat_of(path), value);
  }
}

uint32_t start_huge_job(test_client *peer) {
  uint32_t msgid = client_queue(peer, "run", HUGE_JOB);
  require(integer_at(client_call(peer, "stats", "{}"), "queue.in_flight") > 0, "the job is not in flight");
  return msgid;
}

void cancel_pending(test_client *peer, uint32_t msgid, int count) {
  uint32_t cancel = client_queue(peer, "cancel", "{'msgid': %u}", msgid);
  int cancelled = 0;
  for (int i = 0; i <= count; i++) {
    wp_reply reply = client_receive(peer);
    if (reply.msgid == cancel) assert_value(reply.result, "", "true");
    if (reply.msgid == msgid && error_in(reply).code == WP_CANCELLED) cancelled++;
  }
  ck_assert_int_eq(cancelled, count);
}

wp_reply reply_behind(uint32_t huge, uint32_t waiting) {
  client_queue(&client, "cancel", "{'msgid': %u}", huge);
  wp_reply reply = client_receive(&client);
  while (reply.msgid != waiting) reply = client_receive(&client);
  return reply;
}

void outlast_endless_request(uint32_t (*queue)(test_client *peer, int row, int deadline_ms), int row) {
  test_client peer;
  connect_by(&peer, BY_TCP);
  queue(&peer, row, 30);
  client_expect_error(&peer, WP_DEADLINE_EXCEEDED, "");
  uint32_t msgid = queue(&peer, row, 600000);
  client_flush(&peer);
  wait_for_stat("queue.in_flight", 1);
  client_call(&client, "run", CUBE_JOB(64, 3));
  cancel_pending(&peer, msgid, 1);
  queue(&peer, row, 600000);
  client_flush(&peer);
  wait_for_stat("queue.in_flight", 1);
  client_close(&peer);
  wait_for_stat("queue.in_flight", 0);
}
