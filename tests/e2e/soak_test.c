// A thousand connections at once. Each round is 10,000 requests; WARPOOL_SOAK_ROUNDS sets their number.
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/tensor_codec.h"
#include "tests/e2e/scenario.h"
#include "tests/support/random.h"

enum { PEERS = 1000, BATCH = 10, WINDOW = 3, LONGEST = 6000 };
enum { PLAN, PROFILE, MISTAKE, CHECKED, LONG, KINDS = 16 };  // the other kinds are short, fast runs

// Pools one row. The seed decides everything, so a reply can be checked without keeping its request.
typedef struct {
  int kind, width, windows;
  const char *strategy;
  float row[LONGEST];
} row_job;

static const row_job *job_for(int peer, uint32_t msgid) {
  static const char *const strategies[] = {"auto", "gather", "big_kernel", "simt"};
  static row_job job;
  uint64_t state = (uint64_t)peer << 32 | msgid;
  job.kind = (int)random_between(&state, 0, KINDS - 1);
  job.strategy = RANDOM_ROW(&state, strategies);
  job.width = (int)random_between(&state, WINDOW, job.kind == LONG ? LONGEST : 64);
  job.windows = job.width / WINDOW;
  for (int i = 0; i < job.width; i++) job.row[i] = (float)random_between(&state, 0, 99);
  return &job;
}

static void send_job(test_client *peer, const row_job *job) {
  wp_packer *packer = &peer->requests;
  wp_writer *out = &packer->writer;
  static const char *const others[KINDS] = {[PLAN] = "plan", [PROFILE] = "profile"};
  wp_request_begin(packer, ++peer->msgid, others[job->kind] ? others[job->kind] : "run");
  out->text(out, "strategy", job->strategy);
  pack_json(packer, "kernel_size", job->kind == MISTAKE ? "0" : "[1, 1, 3]");
  if (job->kind == CHECKED) out->text(out, "mode", "checked");
  out->begin_list(out, "inputs");
  wp_tensor_pack(packer, NULL,
                 &(wp_wire_tensor){WP_TENSOR_INLINE, .type = {WP_FLOAT32, {4, {1, 1, 1, job->width}}},
                                   .data = job->row});
  out->end(out);
  wp_request_end(packer);
  client_flush(peer);
}

static void check_outputs(const row_job *job, const msgpack_object *result) {
  static float values[LONGEST];
  static int32_t indices[LONGEST];
  for (int i = 0; i < job->windows * WINDOW; i++) {
    if (i % WINDOW > 0 && job->row[i] <= values[i / WINDOW]) continue;
    values[i / WINDOW] = job->row[i];
    indices[i / WINDOW] = i;
  }
  assert_data(result, "outputs.0.data", values, (size_t)job->windows * sizeof *values);
  assert_data(result, "outputs.1.data", indices, (size_t)job->windows * sizeof *indices);
}

static void check_reply(const row_job *job, wp_reply reply) {
  wp_error error = error_in(reply);
  assert_error(&error, job->kind == MISTAKE ? WP_INVALID_ARGUMENT : WP_OK, "");
  if (job->kind == PLAN || job->kind == PROFILE) {
    const char *path = job->kind == PLAN ? "out_shape.3" : "plan.out_shape.3";
    require(integer_at(reply.result, path) == job->windows, "the plan is another job's");
  } else if (job->kind != MISTAKE) {
    check_outputs(job, reply.result);
  }
}

static void receive_batch(test_client *peer, int number) {
  bool answered[BATCH] = {false};
  for (int i = 0; i < BATCH; i++) {
    wp_reply reply = client_receive(peer);
    uint32_t age = peer->msgid - reply.msgid;
    require(age < BATCH && !answered[age], "request %u is answered again", reply.msgid);
    answered[age] = true;
    check_reply(job_for(number, reply.msgid), reply);
  }
}

static void allow_descriptors(void) {
  struct rlimit files;
  ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &files), 0);
  files.rlim_cur = files.rlim_max;
  ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &files), 0);
}

START_TEST(every_request_is_answered_once_and_rightly_and_nothing_is_left) {
  static test_client peers[PEERS];
  const char *setting = getenv("WARPOOL_SOAK_ROUNDS");
  long rounds = setting ? strtol(setting, NULL, 10) : 1;
  allow_descriptors();
  start("--memory=4G");
  int64_t resident = daemon_memory_bytes(&server, "VmRSS");
  for (int p = 0; p < PEERS; p++) connect_by(&peers[p], p % TRANSPORTS);
  ck_assert_int_eq(stat_of("connections"), PEERS + 1);
  for (long round = 0; round < rounds; round++) {
    for (int p = 0; p < PEERS; p++) {
      for (int i = 0; i < BATCH; i++) send_job(&peers[p], job_for(p, peers[p].msgid + 1));
    }
    for (int p = 0; p < PEERS; p++) receive_batch(&peers[p], p);
  }
  for (int p = 0; p < PEERS; p++) {
    shutdown(peers[p].channel.fd, SHUT_WR);
    client_expect_close(&peers[p]);
    client_close(&peers[p]);
  }
  ck_assert_int_gt(stat_of("requests"), rounds * PEERS * BATCH);
  // The daemon gives memory back after a quiet spell. What stays is code, stacks and statistics.
  for (int waits = 0; setting && daemon_memory_bytes(&server, "VmRSS") > resident + 8L * MIB; waits++) {
    require(waits < 30, "the daemon grew by %ld bytes", daemon_memory_bytes(&server, "VmRSS") - resident);
    sleep(1);
  }
  printf("%ld requests; resident KiB: %ld at first, %ld at most, %ld at last\n", rounds * PEERS * BATCH,
         resident >> 10, daemon_memory_bytes(&server, "VmHWM") >> 10,
         daemon_memory_bytes(&server, "VmRSS") >> 10);
  finish();
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, every_request_is_answered_once_and_rightly_and_nothing_is_left);
}
