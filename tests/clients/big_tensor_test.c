// Every way for a tensor to travel gives the same replies.
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emulator/base/numbers.h"
#include "tests/clients/library_calls.h"
#include "tests/clients/network.h"

enum { WIDTH = 100002, MAX_SEGMENTS = 64, POLL_US = 10000 };

static const warpool_options ways[] = {
    {.shared_bytes = 1000},
    {.shared_bytes = -1},
    {.shared_bytes = -1, .inline_bytes = 20001},
    {.shared_bytes = -1, .inline_bytes = 999},
    {.inline_bytes = 50000, .token = TEST_TOKEN, .ca_file = "cert.pem"},
};

static float ramp[WIDTH];

static void start(warpool_options options) {
  if (options.token) {
    make_credentials();
    export_address("WARPOOL_SERVER", "tls:localhost", start_tcp_daemon("127.0.0.1", WITH_TLS).port);
  }
  connect_client(&options);
}

static warpool_reply *call_on(warpool_status status, const char *method, const char *params,
                              const float *data) {
  return call(status, method, params,
              &(warpool_tensor){"float32", 5, {1, 1, 1, 1, WIDTH}, data, sizeof ramp});
}

static warpool_reply *pool_from(float *data, int first) {
  for (int i = 0; i < WIDTH; i++) data[i] = (float)(first + i);
  return call_on(WARPOOL_OK, "run", "{\"kernel_size\": [1, 1, 2], \"index_dtype\": \"int32\"}", data);
}

// Frees the reply.
static void check_pooled(warpool_reply *reply, int first) {
  const warpool_tensor values = tensor_in(reply, "outputs.0");
  const warpool_tensor indices = tensor_in(reply, "outputs.1");
  ck_assert(values.bytes == sizeof ramp / 2 && indices.bytes == values.bytes);
  int wrong = 0;
  for (int i = 0; i < WIDTH / 2; i++) {
    wrong += ((const float *)values.data)[i] != (float)(first + 2 * i + 1) ||
             ((const int32_t *)indices.data)[i] != 2 * i + 1;
  }
  ck_assert_int_eq(wrong, 0);
  assert_contains(warpool_reply_json(reply), "{\"dtype\":\"float32\",\"shape\":[1,1,1,1,50001]}");
  warpool_reply_free(reply);
}

static int64_t statistic(const char *path) {
  warpool_reply *stats = call(WARPOOL_OK, "stats", NULL, NULL);
  int64_t value = warpool_reply_integer(stats, path, -1);
  warpool_reply_free(stats);
  return value;
}

static int mapped_segments(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  int count = 0;
  for (char line[512]; fgets(line, sizeof line, maps);)
    count += strstr(line, "rw-s") && strstr(line, "/memfd:");
  fclose(maps);
  return count;
}

START_TEST(outputs_last_as_long_as_their_reply) {
  start(ways[_i]);
  warpool_buffer *buffer = warpool_buffer_new(client, sizeof ramp, &error);
  warpool_reply *first = pool_from(warpool_buffer_data(buffer), 1);
  ck_assert_int_eq(mapped_segments(), _i == 0 ? 3 : 0);
  warpool_reply *second = pool_from(ramp, 2);
  warpool_close(client);
  check_pooled(first, 1);
  check_pooled(second, 2);
  warpool_buffer_free(buffer);
  ck_assert_int_eq(mapped_segments(), 0);
}

START_TEST(a_taken_output_outlasts_its_reply_alone) {
  start(ways[_i]);
  warpool_reply *reply = pool_from(ramp, 1);
  const warpool_tensor values = tensor_in(reply, "outputs.0");
  warpool_buffer *taken = warpool_reply_take(reply, &values);
  ck_assert_ptr_eq(warpool_buffer_data(taken), values.data);
  warpool_reply_free(reply);
  check_pooled(pool_from(ramp, 2), 2);
  warpool_close(client);
  ck_assert_int_eq(mapped_segments(), _i == 0);
  ck_assert_float_eq(((const float *)values.data)[WIDTH / 2 - 1], WIDTH);
  warpool_buffer_free(taken);
}

START_TEST(put_and_get_keep_every_byte) {
  start(ways[_i]);
  warpool_buffer *buffer = warpool_buffer_new(client, sizeof ramp, &error);
  float *data = warpool_buffer_data(buffer);
  for (int i = 0; i < WIDTH; i++) data[i] = (float)i;
  int64_t before = statistic("requests");
  warpool_reply *put = call_on(WARPOOL_OK, "put", NULL, data);
  if (ways[_i].inline_bytes)
    ck_assert_int_gt(statistic("requests") - before, sizeof ramp / ways[_i].inline_bytes);
  for (int round = 0; round < 2; round++) {
    warpool_reply *got = call(WARPOOL_OK, "get", warpool_reply_json(put), NULL);
    const warpool_tensor tensor = tensor_in(got, "");
    ck_assert(tensor.bytes == sizeof ramp && memcmp(tensor.data, (const void *)data, sizeof ramp) == 0);
    warpool_reply_free(got);
  }
  warpool_reply_free(put);
  warpool_buffer_free(buffer);
  warpool_close(client);
}

// The requests that a job on the ramp's first `width` values takes.
static int64_t requests_to_pool(int width, int kernel) {
  char params[40];
  snprintf(params, sizeof params, "{\"kernel_size\": [1, 1, %d]}", kernel);
  warpool_tensor tensor = {"float32", 5, {1, 1, 1, 1, width}, ramp, (size_t)width * sizeof(float)};
  const int64_t before = statistic("requests");
  warpool_reply *reply = call(WARPOOL_OK, "run", params, &tensor);
  ck_assert_int_eq(tensor_in(reply, "outputs.0").shape[4], width / kernel);
  warpool_reply_free(reply);
  return statistic("requests") - before - 1;
}

START_TEST(only_a_repeated_job_is_not_planned_first) {
  start(ways[0]);
  requests_to_pool(WIDTH, 2);  // makes the segments
  ck_assert_int_eq(requests_to_pool(WIDTH - 2, 2), 2);
  ck_assert_int_eq(requests_to_pool(WIDTH - 2, 2), 1);
  ck_assert_int_eq(requests_to_pool(WIDTH - 2, 3), 2);
  warpool_close(client);
}

START_TEST(repeated_and_refused_calls_leave_nothing_behind) {
  start(ways[_i]);
  check_pooled(pool_from(ramp, 0), 0);
  int64_t before = statistic("memory.used_bytes");
  for (int round = 1; round <= 10; round++) {
    check_pooled(pool_from(ramp, round), round);
    warpool_reply_free(call_on(WARPOOL_REFUSED, "run", "{\"kernel_size\": 0}", ramp));
    assert_contains(error.message, "kernel_size");
  }
  ck_assert_int_eq(mapped_segments(), _i == 0 ? 3 : 0);
  ck_assert_int_lt(statistic("memory.used_bytes") - before, sizeof ramp);
  warpool_close(client);
}

START_TEST(a_chain_takes_the_tensors_beside_it) {
  start(ways[_i]);
  for (int i = 0; i < WIDTH; i++) ramp[i] = (float)i;
  check_pooled(call_on(WARPOOL_OK, "run",
                       "{\"chain\": [{\"op\": \"maximum\", \"inputs\": [{\"input\": 0}, {\"input\": 0}]},"
                       "{\"kernel_size\": [1, 1, 2], \"inputs\": [{\"job\": 0}]}]}",
                       ramp),
               0);
  ck_assert_int_eq(mapped_segments(), _i == 0 ? 3 : 0);
  warpool_close(client);
}

START_TEST(a_refused_segment_is_no_failure) {
  start(ways[0]);
  warpool_buffer *buffers[MAX_SEGMENTS + 2];
  for (int i = 0; i < WP_COUNT(buffers); i++) buffers[i] = warpool_buffer_new(client, sizeof ramp, &error);
  warpool_reply *reply = pool_from(warpool_buffer_data(buffers[MAX_SEGMENTS + 1]), 0);
  ck_assert_int_eq(mapped_segments(), MAX_SEGMENTS);
  check_pooled(reply, 0);
  for (int i = 0; i < WP_COUNT(buffers); i++) warpool_buffer_free(buffers[i]);
  warpool_close(client);
}

START_TEST(held_replies_do_not_use_up_the_segments) {
  start(ways[0]);
  warpool_reply *replies[MAX_SEGMENTS + 2];
  for (int i = 0; i < WP_COUNT(replies); i++) replies[i] = pool_from(ramp, i);
  ck_assert_int_eq(mapped_segments(), 2 * WP_COUNT(replies) + 1);  // and one for the input
  for (int i = 0; i < WP_COUNT(replies); i++) check_pooled(replies[i], i);
  warpool_close(client);
}

START_TEST(a_fork_gives_each_side_its_own_buffers_and_replies) {
  start(ways[0]);
  warpool_buffer *buffer = warpool_buffer_new(client, sizeof ramp, &error);
  float *data = warpool_buffer_data(buffer);
  warpool_reply *reply = pool_from(data, 1);
  int go[2];
  ck_assert_int_eq(pipe(go), 0);
  pid_t child = fork();
  if (child == 0) {
    ck_assert_int_eq(read(go[0], &(char){0}, 1), 1);
    check_pooled(reply, 1);
    ck_assert_float_eq(data[0], 1);
    data[0] = -1;
    warpool_close(client);
    _exit(0);
  }
  check_pooled(reply, 1);
  check_pooled(pool_from(data, 2), 2);
  ck_assert_int_eq(write(go[1], "!", 1), 1);
  int status = -1;
  ck_assert(waitpid(child, &status, 0) == child && status == 0);
  ck_assert_float_eq(data[0], 2);
  check_pooled(pool_from(data, 3), 3);
  warpool_buffer_free(buffer);
  warpool_close(client);
}

START_TEST(closing_reaches_the_daemon_while_a_child_lives) {
  const warpool_options options = {.token = TEST_TOKEN, .ca_file = "cert.pem"};
  start(options);
  warpool_reply_free(call_on(WARPOOL_OK, "put", NULL, ramp));
  int copy = dup(warpool_descriptor(client));  // as a child would have
  warpool_close(client);
  connect_client(&options);
  while (statistic("memory.tensor_bytes") > 0) usleep(POLL_US);
  close(copy);
  warpool_close(client);
}

START_TEST(a_quiet_client_keeps_only_its_buffers_in_the_daemon) {
  start(ways[0]);
  warpool_buffer *buffer = warpool_buffer_new(client, sizeof ramp, &error);
  int64_t buffer_bytes = statistic("memory.tensor_bytes");
  warpool_reply *held = pool_from(ramp, 1);
  ck_assert_int_gt(statistic("memory.tensor_bytes"), buffer_bytes);
  while (statistic("memory.tensor_bytes") > buffer_bytes) usleep(POLL_US);
  ck_assert_int_eq(statistic("memory.tensor_bytes"), buffer_bytes);
  check_pooled(held, 1);
  check_pooled(pool_from(warpool_buffer_data(buffer), 2), 2);
  ck_assert_int_eq(mapped_segments(), 3);
  warpool_buffer_free(buffer);
  warpool_close(client);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, outputs_last_as_long_as_their_reply, 0, WP_COUNT(ways));
  tcase_add_loop_test(tests, a_taken_output_outlasts_its_reply_alone, 0, WP_COUNT(ways));
  tcase_add_loop_test(tests, put_and_get_keep_every_byte, 0, WP_COUNT(ways));
  tcase_add_loop_test(tests, repeated_and_refused_calls_leave_nothing_behind, 0, WP_COUNT(ways));
  tcase_add_loop_test(tests, a_chain_takes_the_tensors_beside_it, 0, WP_COUNT(ways));
  tcase_add_test(tests, only_a_repeated_job_is_not_planned_first);
  tcase_add_test(tests, a_refused_segment_is_no_failure);
  tcase_add_test(tests, held_replies_do_not_use_up_the_segments);
  tcase_add_test(tests, a_fork_gives_each_side_its_own_buffers_and_replies);
  tcase_add_test(tests, closing_reaches_the_daemon_while_a_child_lives);
  tcase_add_test(tests, a_quiet_client_keeps_only_its_buffers_in_the_daemon);
}
