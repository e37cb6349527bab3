// Memory that the daemon shares with a client, who may do anything to it.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "protocol/lease.h"
#include "tests/e2e/scenario.h"
#include "tests/support/random.h"

enum { SIZE = MIB, OUTPUTS_AT = SIZE / 4 };

#define ROW "{'dtype': 'float32', 'shape': [1, 1, 1, 4], 'segment': %ld, 'offset': %d}"
#define ROW_JOB "{'kernel_size': [1, 1, 2], 'inputs': [" ROW "], 'into': {'segment': %ld, 'offset': %d}}"

static int64_t segment;
static char *memory;

static void set_up(void) {
  start(NULL);
  segment = integer_at(client_call(&client, "segment", "{'bytes': %d}", SIZE), "segment");
  memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, client.received_fd, 0);
  ck_assert_ptr_ne(memory, MAP_FAILED);
}

START_TEST(tensors_go_in_and_out_of_a_segment) {
  static const float row[] = {1, 4, 3, 2};
  memcpy(memory, row, sizeof row);
  assert_value(client_call(&client, "run", ROW_JOB, segment, 0, segment, 128), "outputs.1.offset", "256");
  ck_assert_mem_eq(memory + 128, ((float[]){4, 3}), 8);
  ck_assert_mem_eq(memory + 256, ((int32_t[]){1, 2}), 8);
  int64_t copy = integer_at(client_call(&client, "put", ROW, segment, 0), "id");
  memset(memory, 0, sizeof row);
  client_call(&client, "get", "{'id': %ld, 'into': {'segment': %ld, 'offset': 512}}", copy, segment);
  ck_assert_mem_eq(memory + 512, row, sizeof row);
}

#define LISTED_JOB(places) "{'kernel_size': [1, 1, 2], 'inputs': [" ROW "], 'into': [" places "]}"
#define AT_128 "{'segment': %ld, 'offset': 128}"

START_TEST(each_output_may_have_a_place_of_its_own) {
  memcpy(memory, (float[]){1, 4, 3, 2}, 16);
  const msgpack_object *result =
      client_call(&client, "run", LISTED_JOB("null, " AT_128), segment, 0, segment);
  assert_value(result, "outputs.1.offset", "128");
  ck_assert_mem_eq(value_at(result, "outputs.0.data")->via.bin.ptr, ((float[]){4, 3}), 8);
  ck_assert_mem_eq(memory + 128, ((int32_t[]){1, 2}), 8);
  client_queue(&client, "run", LISTED_JOB(AT_128 ", " AT_128), segment, 0, segment, segment);
  client_expect_error(&client, WP_INVALID_ARGUMENT, "outputs[1] over outputs[0]");
  client_queue(&client, "run", LISTED_JOB(AT_128), segment, 0, segment);
  client_expect_error(&client, WP_INVALID_ARGUMENT, "each of 2 outputs");
}

START_TEST(a_tensor_must_lie_in_a_segment_of_its_connection) {
  static const struct {
    int input, output;
    wp_code code;
    const char *fragment;
  } cases[] = {
      {4, 128, WP_INVALID_ARGUMENT, "multiple of 128"}, {-128, 128, WP_INVALID_ARGUMENT, "offset"},
      {0, 2 * SIZE, WP_INVALID_ARGUMENT, "offset"},     {SIZE, 0, WP_TOO_LARGE, "need 16"},
      {0, SIZE - 128, WP_TOO_LARGE, "need 136"},        {128, 0, WP_INVALID_ARGUMENT, "overlap"},
  };
  for (int i = 0; i < WP_COUNT(cases); i++) {
    client_queue(&client, "run", ROW_JOB, segment, cases[i].input, segment, cases[i].output);
    client_expect_error(&client, cases[i].code, cases[i].fragment);
  }
  test_client other;
  connect_by(&other, BY_TCP);
  client_queue(&other, "put", ROW, segment, 0);
  client_expect_error(&other, WP_NOT_FOUND, "this connection");
  client_queue(&other, "segment", "{'bytes': 1}");
  client_expect_error(&other, WP_INVALID_ARGUMENT, "Unix socket");
  client_close(&other);
}

START_TEST(the_seals_hold) {
  int fd = client.received_fd;
  ck_assert(ftruncate(fd, 0) < 0 && errno == EPERM);
  ck_assert(ftruncate(fd, 4L * SIZE) < 0 && errno == EPERM);
  ck_assert(fcntl(fd, F_ADD_SEALS, F_SEAL_FUTURE_WRITE) < 0 && errno == EPERM);
}

START_TEST(a_new_segment_is_blank) {
  static const char zeros[SIZE];
  memset(memory, 0xff, SIZE);
  client_call(&client, "free", "{'segment': %ld}", segment);
  client_call(&client, "segment", "{'bytes': %d}", SIZE);
  static char found[SIZE];
  ck_assert_int_eq(pread(client.received_fd, found, SIZE, 0), SIZE);
  ck_assert(memcmp(found, zeros, SIZE) == 0);
}

START_TEST(the_daemon_keeps_no_descriptor_that_it_is_sent) {
  int before = daemon_descriptors(&server);
  client_queue(&client, "info", "{}");
  flush_with_descriptor(&client, client.received_fd);
  client_result(&client);
  ck_assert_int_le(daemon_descriptors(&server), before);
}

static void scribble_until_the_reply(uint64_t *state) {
  client_flush(&client);
  while (poll(&(struct pollfd){client.channel.fd, POLLIN}, 1, 0) == 0) {
    for (int i = 0; i < 4096; i++) {
      uint32_t bits = i % 4 ? (uint32_t)random_between(state, 0, UINT32_MAX) : UINT32_MAX;  // a NaN
      ((uint32_t *)memory)[random_between(state, 0, SIZE / 4 - 1)] = bits;
    }
    if (random_one_in(state, 8))
      fallocate(client.received_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, SIZE);
  }
}

START_TEST(scribbling_during_a_run_cannot_hurt_the_daemon) {
  static const char *const strategies[] = {"gather", "big_kernel", "simt"};
  uint64_t state = 1;
  for (int i = 0; i < 12; i++) {
    client_queue(
        &client, "run",
        "{'kernel_size': %d, 'stride': 3, 'strategy': '%s', 'mode': '%s', 'inputs': [{'dtype': '%s', "
        "'shape': [4, 24, 24, 24], 'segment': %ld, 'offset': 0}], 'into': {'segment': %ld, 'offset': %d}}",
        i % 3 ? 3 : 12, strategies[_i], i % 2 ? "checked" : "fast", i % 4 < 2 ? "float32" : "float16",
        segment, segment, OUTPUTS_AT);
    scribble_until_the_reply(&state);
    wp_error error = error_in(client_receive(&client));
    ck_assert_msg(error.code == WP_OK || (i % 2 && error.code == WP_DEVICE_FAULT), "%s", error.message);
  }
}

START_TEST(a_run_keeps_its_segment_through_a_free) {
  memset(memory + OUTPUTS_AT, 0xff, 4);
  uint32_t huge = start_huge_job(&client);
  uint32_t run = client_queue(
      &client, "run", "{" CUBE_KEYS(20, 3) ", 'into': {'segment': %ld, 'offset': %d}}", segment, OUTPUTS_AT);
  client_call(&client, "free", "{'segment': %ld}", segment);
  ck_assert_ptr_null(reply_behind(huge, run).error);
  ck_assert_mem_ne(memory + OUTPUTS_AT, "\xff\xff\xff\xff", 4);
  ck_assert_int_eq(stat_of("memory.tensor_bytes"), 0);
}

START_TEST(only_leases_that_are_not_pinned_end) {
  static const uint32_t states[] = {WP_LEASE_PINNED, WP_LEASE_HELD, 0};
  const int64_t each = stat_of("memory.tensor_bytes");
  wp_lease *words[WP_COUNT(states)];
  const int last = SIZE / sizeof(wp_lease) - 1;
  for (int i = 0; i < WP_COUNT(states); i++) {
    client_call(&client, "segment", "{'bytes': %d, 'leased': true}", SIZE);
    words[i] = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, client.received_fd, 0);
    ck_assert_uint_eq(words[i][last], WP_LEASE_LIVE | WP_LEASE_IN_USE);
    words[i][0] = 7;
    words[i][last] = WP_LEASE_LIVE | states[i];
  }
  while (stat_of("memory.tensor_bytes") > 2 * each) usleep(10000);
  for (int i = 0; i < WP_COUNT(states); i++) {
    ck_assert_uint_eq(words[i][last], i == 0 ? WP_LEASE_LIVE | WP_LEASE_PINNED : 0);
    ck_assert_uint_eq(words[i][0], states[i] ? 7 : 0);
  }
  client_call(&client, "put", ROW, segment, 0);
  client_queue(&client, "segment", "{'bytes': 3, 'leased': true}");
  client_expect_error(&client, WP_INVALID_ARGUMENT, "multiple of 4");
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, set_up, finish);
  tcase_add_test(tests, tensors_go_in_and_out_of_a_segment);
  tcase_add_test(tests, each_output_may_have_a_place_of_its_own);
  tcase_add_test(tests, a_tensor_must_lie_in_a_segment_of_its_connection);
  tcase_add_test(tests, the_seals_hold);
  tcase_add_test(tests, a_new_segment_is_blank);
  tcase_add_test(tests, the_daemon_keeps_no_descriptor_that_it_is_sent);
  tcase_add_loop_test(tests, scribbling_during_a_run_cannot_hurt_the_daemon, 0, 3);
  tcase_add_test(tests, only_leases_that_are_not_pinned_end);
  tcase_add_test(tests, a_run_keeps_its_segment_through_a_free);
}
