// The shared library against a real private daemon.
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/clients/library_calls.h"

enum { WIDTH = 1 << 16 };

static float ramp[WIDTH];
static const warpool_tensor input = {"float32", 5, {1, 1, 1, 1, WIDTH}, ramp, sizeof ramp};

static void start(void) {
  for (int i = 0; i < WIDTH; i++) ramp[i] = (float)i;
  connect_client(NULL);
}

static void stop(void) {
  warpool_close(client);
  ck_assert_msg(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD, "the daemon outlived its client");
}

START_TEST(a_workload_gives_weighted_requests) {
  warpool_workload *workload = warpool_workload_of(
      "{\"shape\": [1, 1, 4, 4, 4], \"weight\": 3, \"grid\": {\"kernel_size\": [2, 4]}}", &error);
  ck_assert_uint_eq(warpool_workload_count(workload), 2);
  ck_assert_double_eq(warpool_workload_weight(workload, 1), 1.5);
  ck_assert(!warpool_workload_request(workload, 2, "plan", NULL));
  ck_assert(!warpool_workload_request(workload, 1, "run", &error));
  assert_contains(error.message, "warpool_workload_check");
  ck_assert_int_eq(warpool_workload_check(client, workload, NULL), WARPOOL_OK);
  warpool_request *request = warpool_workload_request(workload, 1, "run", &error);
  warpool_workload_free(workload);
  warpool_reply *reply = call_request(WARPOOL_OK, request);
  ck_assert_int_eq(warpool_reply_integer(reply, "outputs.0.shape.4", 0), 1);
  warpool_reply_free(reply);

  workload = warpool_workload_of("{\"shape\": [1, 1, 4, 4, 4]}", &error);
  ck_assert_int_eq(warpool_workload_check(client, workload, &error), WARPOOL_REFUSED);
  assert_contains(error.message, "kernel_size");
  warpool_workload_free(workload);
  ck_assert(!warpool_workload_of("[]", NULL) && !warpool_workload_read("absent.csv", NULL));
}

START_TEST(sending_far_ahead_of_reading_does_not_deadlock) {
  enum { REQUESTS = 400 };  // 100 MiB each way
  warpool_request *request = warpool_request_new("run", "{\"kernel_size\": [1, 1, 2]}", &input, 1, &error);
  for (int i = 0; i < REQUESTS; i++)
    ck_assert_int_eq(warpool_send(client, request, NULL, &error), WARPOOL_OK);
  static float maxima[WIDTH / 2];
  for (int i = 0; i < WIDTH / 2; i++) maxima[i] = (float)(2 * i + 1);
  int answers[REQUESTS] = {0};
  for (int i = 0; i < REQUESTS; i++) {
    warpool_reply *reply;
    ck_assert_msg(warpool_receive(client, WARPOOL_FOREVER, &reply, &error) == WARPOOL_OK, "%s",
                  error.message);
    ck_assert_int_eq(answers[warpool_reply_id(reply) % REQUESTS]++, 0);
    const warpool_tensor values = tensor_in(reply, "outputs.0");
    ck_assert_uint_eq(values.bytes, sizeof maxima);
    ck_assert_int_eq(memcmp(values.data, (const void *)maxima, sizeof maxima), 0);
    ck_assert_int_gt(warpool_reply_integer(reply, "timing.run_ns", -1), 0);
    warpool_reply_free(reply);
  }
  warpool_request_free(request);
}

START_TEST(a_resident_tensor_comes_back_in_a_reply_that_outlives_later_calls) {
  warpool_reply *put = call(WARPOOL_OK, "put", NULL, &input);
  char id[64];
  snprintf(id, sizeof id, "{\"id\": %lld}", (long long)warpool_reply_integer(put, "id", -1));
  warpool_reply *got = call(WARPOOL_OK, "get", id, NULL);
  warpool_reply_free(call(WARPOOL_OK, "free", id, NULL));
  warpool_reply_free(call(WARPOOL_REFUSED, "get", id, NULL));
  ck_assert_str_eq(error.code, "not_found");
  warpool_tensor tensor = tensor_in(got, "");
  ck_assert_int_eq(warpool_reply_tensor(put, "", &(warpool_tensor){0}, &error), WARPOOL_INVALID);
  ck_assert_str_eq(tensor.dtype, "float32");
  ck_assert_mem_eq(tensor.shape, input.shape, sizeof input.shape);
  ck_assert_int_eq(memcmp(tensor.data, input.data, input.bytes), 0);
  warpool_reply_free(put);
  warpool_reply_free(got);
}

START_TEST(a_readable_descriptor_cancels_calls) {
  int ends[2];
  char byte = '!';
  ck_assert(pipe(ends) == 0 && write(ends[1], &byte, 1) == 1);
  warpool_cancel_on(client, ends[0]);
  const char *endless =
      "{\"kernel_size\": 63, \"stride\": 1, \"padding\": 31, \"mode\": \"checked\", \"inputs\": "
      "[{\"dtype\": \"float32\", \"shape\": [1, 1, 128, 128, 128], \"fill\": \"random\"}]}";
  warpool_reply_free(call(WARPOOL_REFUSED, "run", endless, NULL));
  ck_assert_str_eq(error.code, "cancelled");
  ck_assert_int_eq(read(ends[0], &byte, 1), 1);
  warpool_reply_free(call(WARPOOL_OK, "run", "{\"kernel_size\": 1}", &input));
}

START_TEST(tensors_take_the_places_of_nulls) {
  const char *params =
      "{\"op\": \"maximum\", \"inputs\": [{\"dtype\": \"float32\", \"shape\": [1], \"fill\": "
      "\"all_neg_inf\"}, null]}";
  warpool_reply *reply = call(WARPOOL_OK, "run", params, &input);
  ck_assert_int_eq(memcmp(tensor_in(reply, "outputs.0").data, input.data, input.bytes), 0);
  warpool_reply_free(reply);
  ck_assert_ptr_null(warpool_request_new("run", "{\"inputs\": [null, null]}", &input, 1, &error));
  assert_contains(error.message, "2 nulls");
}

START_TEST(the_memory_of_a_big_reply_is_reused_only_once_it_is_freed) {
  enum { BYTES = 3 << 20, HELD = 6 };  // more than the client keeps
  static char bytes[BYTES];
  warpool_close(client);
  connect_client(&(warpool_options){.shared_bytes = -1});
  warpool_reply *held[HELD];
  for (int i = 0; i < HELD; i++) {
    memset(bytes, i, sizeof bytes);
    warpool_reply *put = call(WARPOOL_OK, "put", NULL, &(warpool_tensor){"int8", 1, {BYTES}, bytes, BYTES});
    warpool_reply *first = call(WARPOOL_OK, "get", warpool_reply_json(put), NULL);
    uintptr_t freed = (uintptr_t)tensor_in(first, "").data;
    warpool_reply_free(first);
    held[i] = call(WARPOOL_OK, "get", warpool_reply_json(put), NULL);
    ck_assert_uint_eq((uintptr_t)tensor_in(held[i], "").data, freed);
    warpool_reply_free(put);
  }
  warpool_close(client);
  client = NULL;
  for (int i = 0; i < HELD; i++) {
    memset(bytes, i, sizeof bytes);
    ck_assert_int_eq(memcmp(tensor_in(held[i], "").data, bytes, BYTES), 0);
    warpool_reply_free(held[i]);
  }
}

START_TEST(a_reply_as_json_escapes_the_users_text) {
  const char *name = "\"name\":\"a\\\"b\\\\c\\n\xc3\xa9\"";
  char params[128];
  snprintf(params, sizeof params, "{%s, \"shape\": [1, 1, 2, 2, 2], \"kernel_size\": 2}", name);
  warpool_reply *reply = call(WARPOOL_OK, "plan", params, NULL);
  assert_contains(warpool_reply_json(reply), name);
  warpool_reply_free(reply);
}

START_TEST(a_missing_daemon_is_named) {
  ck_assert_ptr_null(warpool_connect(&(warpool_options){.daemon_path = "./absent"}, &error));
  ck_assert_int_eq(error.status, WARPOOL_DISCONNECTED);
  assert_contains(error.message, "cannot start ./absent");
}

START_TEST(only_public_symbols_are_exported) {
  const char *command = "nm -D --defined-only '" WP_BIN_DIR
                        "/../lib/libwarpool.so' > symbols && grep -q warpool_call symbols && ! grep -v ' "
                        "warpool_\\| _' symbols";
  ck_assert_str_eq(shell(0, command), "");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_checked_fixture(tests, start, stop);
  tcase_add_test(tests, a_workload_gives_weighted_requests);
  tcase_add_test(tests, sending_far_ahead_of_reading_does_not_deadlock);
  tcase_add_test(tests, a_resident_tensor_comes_back_in_a_reply_that_outlives_later_calls);
  tcase_add_test(tests, a_readable_descriptor_cancels_calls);
  tcase_add_test(tests, tensors_take_the_places_of_nulls);
  tcase_add_test(tests, the_memory_of_a_big_reply_is_reused_only_once_it_is_freed);
  tcase_add_test(tests, a_reply_as_json_escapes_the_users_text);
  tcase_add_test(tests, a_missing_daemon_is_named);
  tcase_add_test(tests, only_public_symbols_are_exported);
}
