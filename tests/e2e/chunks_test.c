// Tensors that travel in pieces.
#include "tests/e2e/scenario.h"

enum { CHUNK = WP_MAX_CHUNK_BYTES };

static int64_t begin_upload(int bytes) {
  return integer_at(
      client_call(&client, "put", "{'dtype': 'float32', 'shape': [1, 1, 1, %d], 'chunked': true}", bytes / 4),
      "id");
}

static void queue_chunk(int64_t id, const void *data, int offset, int bytes) {
  client_queue_data(&client, (const char *)data + offset, (size_t)bytes, "put", "{'id': %ld, 'offset': %d}",
                    id, offset);
}

START_TEST(chunks_of_any_size_make_one_tensor) {
  static const int cuts[] = {0, 1, 100, 100 + CHUNK, 10 * MIB};
  static char data[10 * MIB];
  for (size_t i = 0; i < sizeof data; i++) data[i] = (char)(i % 251);
  start(NULL);
  int64_t id = begin_upload(sizeof data);
  for (int i = 1; i < WP_COUNT(cuts); i++) queue_chunk(id, data, cuts[i - 1], cuts[i] - cuts[i - 1]);
  for (int i = 1; i < WP_COUNT(cuts); i++) ck_assert_int_eq(integer_at(client_result(&client), "id"), id);
  assert_data(client_call(&client, "get", "{'id': %ld}", id), "data", data, sizeof data);
  assert_data(client_call(&client, "get", "{'id': %ld, 'offset': 77, 'length': %d}", id, MIB), "data",
              data + 77, MIB);
  client_queue(&client, "get", "{'id': %ld, 'offset': %zu, 'length': 2}", id, sizeof data - 1);
  client_expect_error(&client, WP_INVALID_ARGUMENT, "length");
  client_queue(&client, "get", "{'id': %ld, 'offset': -1, 'length': 1}", id);
  client_expect_error(&client, WP_INVALID_ARGUMENT, "offset");
}

START_TEST(a_half_uploaded_tensor_cannot_be_used_but_can_be_finished) {
  static const float data[] = {1, 4, 3, 2, 0};
  start(NULL);
  int64_t id = begin_upload(16);
  queue_chunk(id, data, 0, 8);
  client_result(&client);
  client_queue(&client, "run", "{'kernel_size': 1, 'inputs': [{'id': %ld}]}", id);
  client_expect_error(&client, WP_INVALID_ARGUMENT, "lacks 8 bytes");
  queue_chunk(id, data, 12, 4);
  client_expect_error(&client, WP_INVALID_ARGUMENT, "must be 8");
  queue_chunk(id, data, 8, 9);
  client_expect_error(&client, WP_INVALID_ARGUMENT, "1 to 8 bytes");
  queue_chunk(id, data, 8, 8);
  client_result(&client);
  assert_data(client_call(&client, "run", "{'kernel_size': [1, 1, 2], 'inputs': [{'id': %ld}]}", id),
              "outputs.0.data", (float[]){4, 3}, 8);
}

START_TEST(a_recycled_buffer_shows_nothing_of_its_last_user) {
  start(NULL);
  test_client earlier;
  connect_by(&earlier, BY_TCP);
  client_call(&earlier, "put", BYTES, MIB);
  client_close(&earlier);
  wait_for_stat("memory.tensor_bytes", 0);
  ck_assert_int_ge(stat_of("memory.spare_bytes"), MIB);
  int64_t id = begin_upload(MIB);
  ck_assert_int_eq(stat_of("memory.spare_bytes"), 0);
  client_queue(&client, "get", "{'id': %ld}", id);
  client_queue(&client, "get", "{'id': %ld, 'offset': 0, 'length': 64}", id);
  for (int i = 0; i < 2; i++) client_expect_error(&client, WP_INVALID_ARGUMENT, "must be complete");
  static const char zeros[MIB];
  queue_chunk(id, zeros, 0, MIB);
  client_result(&client);
  client_queue(&client, "get", "{'id': %ld, 'offset': %d, 'length': 64}", id, MIB);
  client_expect_error(&client, WP_INVALID_ARGUMENT, "length");
  assert_data(client_call(&client, "get", "{'id': %ld}", id), "data", zeros, MIB);
}

// Or the client would learn only after its long upload that there is no room for the chunks themselves.
START_TEST(an_upload_that_was_accepted_can_be_finished) {
  static const char data[23 * MIB];
  start("--memory=34M --queue-wait-ms=0");
  client_queue(&client, "put", "{'dtype': 'int8', 'shape': [%zu], 'chunked': true}", sizeof data);
  client_expect_error(&client, WP_TOO_LARGE, "chunk");
  int64_t id = begin_upload(12 * MIB);
  queue_chunk(id, data, 0, CHUNK);
  queue_chunk(id, data, CHUNK, 12 * MIB - CHUNK);
  for (int i = 0; i < 2; i++) client_result(&client);
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, finish);
  tcase_add_test(tests, chunks_of_any_size_make_one_tensor);
  tcase_add_test(tests, a_half_uploaded_tensor_cannot_be_used_but_can_be_finished);
  tcase_add_test(tests, a_recycled_buffer_shows_nothing_of_its_last_user);
  tcase_add_test(tests, an_upload_that_was_accepted_can_be_finished);
}
