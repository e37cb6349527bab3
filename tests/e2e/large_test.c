// A tensor that is too big for one MessagePack bin.
#include "tests/e2e/scenario.h"

enum { CHUNK = WP_MAX_CHUNK_BYTES, CHUNKS = 513 };

START_TEST(more_than_4_gib_go_up_and_come_back_in_chunks) {
  static int64_t data[CHUNK / sizeof(int64_t)];
  start("--memory=8G");
  int64_t id = integer_at(
      client_call(&client, "put", "{'dtype': 'int8', 'shape': [%d, %d], 'chunked': true}", CHUNKS, CHUNK),
      "id");
  for (int64_t i = 0; i < CHUNKS; i++) {
    data[0] = data[WP_COUNT(data) - 1] = i;
    client_queue_data(&client, data, CHUNK, "put", "{'id': %ld, 'offset': %ld}", id, i * CHUNK);
    client_result(&client);
  }
  client_queue(&client, "get", "{'id': %ld}", id);
  client_expect_error(&client, WP_TOO_LARGE, "");
  for (int64_t i = 0; i < CHUNKS; i++) {
    data[0] = data[WP_COUNT(data) - 1] = i;
    assert_data(client_call(&client, "get", "{'id': %ld, 'offset': %ld, 'length': %d}", id, i * CHUNK, CHUNK),
                "data", data, CHUNK);
  }
  finish();
}

void add_tests(TCase *tests) { tcase_add_test(tests, more_than_4_gib_go_up_and_come_back_in_chunks); }
