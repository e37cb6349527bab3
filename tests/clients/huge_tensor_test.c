// A tensor past MessagePack's 4 GiB goes and comes back, in chunks.
#include <stdlib.h>
#include <string.h>

#include "tests/clients/library_calls.h"
#include "tests/clients/network.h"

START_TEST(put_and_get_pass_4_gib) {
  const size_t bytes = ((size_t)1 << 32) + 12345;
  char *data = calloc(bytes, 1);
  ck_assert_ptr_nonnull(data);
  for (size_t at = 0; at < bytes; at += 1000003) memcpy(data + at, &at, sizeof at);
  data[bytes - 1] = 7;
  make_credentials();
  tcp_daemon daemon = start_tcp_daemon("127.0.0.1", "--memory 8G");
  export_address("WARPOOL_SERVER", "tcp:127.0.0.1", daemon.port);
  connect_client(&(warpool_options){.token = TEST_TOKEN});
  warpool_reply *put =
      call(WARPOOL_OK, "put", NULL, &(warpool_tensor){"uint8", 1, {(int64_t)bytes}, data, bytes});
  warpool_reply *got = call(WARPOOL_OK, "get", warpool_reply_json(put), NULL);
  const warpool_tensor tensor = tensor_in(got, "");
  ck_assert(tensor.bytes == bytes && memcmp(tensor.data, data, bytes) == 0);
  warpool_reply_free(got);
  warpool_reply_free(put);
  warpool_close(client);
  kill_process(daemon.pid);
  free(data);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, put_and_get_pass_4_gib);
}
