// A tensor past MessagePack's 4 GiB goes and comes back, in chunks.
#include <stdlib.h>
#include <string.h>

#include "clients/c/warpool.h"
#include "tests/clients/network.h"

static warpool_reply *call(warpool_client *client, const char *method, const char *params,
                           const warpool_tensor *tensor) {
  warpool_error error;
  warpool_reply *reply = NULL;
  warpool_request *request = warpool_request_new(method, params, tensor, tensor != NULL, &error);
  ck_assert_msg(request && warpool_call(client, request, &reply, &error) == WARPOOL_OK, "%s", error.message);
  warpool_request_free(request);
  return reply;
}

START_TEST(put_and_get_pass_4_gib) {
  const size_t bytes = ((size_t)1 << 32) + 12345;
  char *data = calloc(bytes, 1);
  ck_assert_ptr_nonnull(data);
  for (size_t at = 0; at < bytes; at += 1000003) memcpy(data + at, &at, sizeof at);
  data[bytes - 1] = 7;
  make_credentials();
  tcp_daemon daemon = start_tcp_daemon("127.0.0.1", "--memory 8G");
  export_address("WARPOOL_SERVER", "tcp:127.0.0.1", daemon.port);
  warpool_client *client = warpool_connect(&(warpool_options){.token = TEST_TOKEN}, NULL);
  ck_assert_ptr_nonnull(client);
  warpool_reply *put =
      call(client, "put", NULL, &(warpool_tensor){"uint8", 1, {(int64_t)bytes}, data, bytes});
  warpool_reply *got = call(client, "get", warpool_reply_json(put), NULL);
  warpool_tensor tensor;
  ck_assert(warpool_reply_tensor(got, "", &tensor, NULL) == WARPOOL_OK && tensor.bytes == bytes);
  ck_assert(memcmp(tensor.data, data, bytes) == 0);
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
