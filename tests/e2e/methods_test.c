// What each method of the real daemon answers.
#include <stdlib.h>

#include "protocol/tensor_codec.h"
#include "tests/e2e/scenario.h"

#define VOLUME "{'dtype': 'float16', 'shape': [2, 5, 12, 30, 30], 'fill': 'nan_mix', 'seed': 4}"

static void set_up(void) { start("--max-taps=2e9"); }

START_TEST(info_describes_the_daemon) {
  const msgpack_object *info = client_call(&client, "info", "{}");
  assert_value(info, "version", "'" WP_VERSION "'");
  assert_value(info, "threads", "2");
  assert_value(info, "limits.taps", "2000000000");
  assert_value(info, "methods",
               "['auth', 'info', 'describe', 'stats', 'plan', 'run', 'launch', 'profile', 'tune', "
               "'tune_rules', 'check', 'compare', 'calibrate', 'suggest', 'check_operands', 'cancel', "
               "'put', 'get', 'free', 'segment']");
}

START_TEST(operators_describe_themselves) {
  const msgpack_object *info = client_call(&client, "info", "{}");
  assert_value(info, "chips.0.units", "['vector_registers', 'simt']");
  assert_value(info, "operators.0.outputs", "['values', 'indices']");
  const msgpack_object *select = client_call(&client, "describe", "{'op': 'select'}");
  assert_value(select, "inputs", "['cond', 'x1', 'x2']");
  assert_value(select, "keys", "['shapes']");
  const msgpack_object *pool = client_call(&client, "describe", "{}");
  assert_value(pool, "name", "'max_pool3d'");
  assert_value(pool, "planners.1.revision", "'2026-08'");
  assert_value(pool, "planners.1.rules.big_kernel_split", "true");
  assert_value(pool, "planners.1.strategies.3.tiling.fields.21", "'multiCoreNum'");
}

static void queue_ramp_job(const float *ramp, int64_t width) {
  wp_writer *out = &client.requests.writer;
  wp_request_begin(&client.requests, ++client.msgid, "run");
  pack_json_entries(&client.requests, "{'name': 'ramp', 'kernel_size': [1, 1, 2]}");
  out->begin_list(out, "inputs");
  wp_wire_tensor input = {WP_TENSOR_INLINE, .type = {WP_FLOAT32, {5, {1, 1, 1, 1, width}}}, .data = ramp};
  wp_tensor_pack(&client.requests, NULL, &input);
  out->end(out);
  wp_request_end(&client.requests);
}

// A small bin, a payload run on the loop, and one that outgrows the socket's buffer.
START_TEST(inline_tensors_are_pooled) {
  int32_t pairs = (int32_t[]){3, 5000, 1 << 21}[_i];
  size_t bytes = (size_t)pairs * sizeof(float);
  float *ramp = malloc(2 * bytes), *values = malloc(bytes);
  int32_t *indices = malloc(bytes);
  for (int32_t i = 0; i < 2 * pairs; i++) {
    ramp[i] = values[i / 2] = (float)i;
    indices[i / 2] = i;
  }
  queue_ramp_job(ramp, 2 * pairs);
  const msgpack_object *result = client_result(&client);
  assert_value(result, "name", "'ramp'");
  ck_assert_int_eq(integer_at(result, "outputs.1.shape.4"), pairs);
  ck_assert_int_gt(integer_at(result, "timing.run_ns"), 0);
  ck_assert(memcmp(value_at(result, "outputs.0.data")->via.bin.ptr, values, bytes) == 0);
  ck_assert(memcmp(value_at(result, "outputs.1.data")->via.bin.ptr, indices, bytes) == 0);
  free(ramp);
  free(values);
  free(indices);
}

START_TEST(resident_tensors_belong_to_their_connection) {
  int64_t input = integer_at(client_call(&client, "put", VOLUME), "id");
  // The run keeps its input alive, though the `free` behind it is served first.
  uint32_t run =
      client_queue(&client, "run", "{'kernel_size': 3, 'return': 'IDS', 'inputs': [{'id': %ld}]}", input);
  client_queue(&client, "free", "{'id': %ld}", input);
  int64_t output = 0;
  for (int i = 0; i < 2; i++) {
    wp_reply reply = client_receive(&client);
    ck_assert_ptr_null(reply.error);
    if (reply.msgid == run) output = integer_at(reply.result, "outputs.1.id");
  }
  const msgpack_object *indices = client_call(&client, "get", "{'id': %ld}", output);
  assert_value(indices, "shape", "[2, 5, 4, 10, 10]");
  ck_assert_uint_eq(value_at(indices, "data")->via.bin.size, 4000 * sizeof(int32_t));
  client_queue(&client, "get", "{'id': %ld}", input);
  client_expect_error(&client, WP_NOT_FOUND, "has not freed");

  test_client other;
  client_connect(&other, &server);
  client_call(&other, "put", VOLUME);
  client_queue(&other, "get", "{'id': %ld}", output);
  client_expect_error(&other, WP_NOT_FOUND, "this connection");
  client_close(&other);
}

static wp_value_text digest_of(test_client *from, const char *strategy, int output) {
  const msgpack_object *result = client_call(
      from, "run", "{'kernel_size': 3, 'strategy': '%s', 'return': 'digest', 'inputs': [" VOLUME "]}",
      strategy);
  return wp_format_value(value_at(result, output ? "outputs.1.digest" : "outputs.0.digest"));
}

START_TEST(digests_ignore_strategy_threads_and_isa) {
  test_daemon second = daemon_start((const char *[]){"--threads=1", "--threads=3", "--isa=portable"}[_i]);
  const char *strategy = (const char *[]){"gather", "big_kernel", "simt"}[_i];
  test_client other;
  client_connect(&other, &second);
  wp_value_text wanted[] = {digest_of(&client, "auto", 0), digest_of(&client, "auto", 1)};
  ck_assert_str_ne(wanted[0].text, wanted[1].text);
  for (int output = 0; output < 2; output++) {
    wp_value_text got = digest_of(&other, strategy, output);
    ck_assert_str_eq(got.text, wanted[output].text);
  }
  client_close(&other);
  daemon_stop(&second);
}

START_TEST(no_fused_is_reported_and_changes_no_digest) {
  test_daemon second = daemon_start("--no-fused");
  test_client other;
  client_connect(&other, &second);
  assert_value(client_call(&client, "info", "{}"), "fused", "true");
  assert_value(client_call(&other, "info", "{}"), "fused", "false");
  for (int output = 0; output < 2; output++) {
    wp_value_text fused = digest_of(&client, "auto", output);
    wp_value_text executed = digest_of(&other, "auto", output);
    ck_assert_str_eq(executed.text, fused.text);
  }
  client_close(&other);
  daemon_stop(&second);
}

START_TEST(plan_locates_elements) {
  const msgpack_object *plan =
      client_call(&client, "plan",
                  "{'inputs': [{'dtype': 'float32', 'shape': [1, 1, 1, 1, 1024]}],"
                  " 'kernel_size': 1, 'strategy': 'simt', 'locate': [0, 256, 1023]}");
  assert_value(plan, "out_shape", "[1, 1, 1, 1, 1024]");
  assert_value(plan, "owners", "[0, 1, 3]");
}

static const struct {
  const char *method, *params;
  wp_code code;
  const char *fragment;
} refusals[] = {
    {"pool", "{}", WP_UNKNOWN_METHOD, "method is \"pool\"; it must be one of auth, info"},
    {"info", "{'a': 1}", WP_INVALID_ARGUMENT, "it takes none"},
    {"plan", "{'shape': [1, 4, 4, 4], 'kernel_size': 2, 'stride': 0}", WP_INVALID_ARGUMENT, "stride"},
    {"plan", "{'shape': [1, 4, 4, 4], 'kernel_size': 2, 'locate': [8]}", WP_INVALID_ARGUMENT,
     "locate[0] is 8"},
    {"run", "{'shape': [1, 4, 4, 4], 'kernel_size': 2}", WP_INVALID_ARGUMENT, "inputs is missing"},
    {"run", "{'kernel_size': 2, 'inputs': [{'id': 9}]}", WP_NOT_FOUND, "inputs[0].id is 9"},
    {"run", "{'kernel_size': 2, 'return': 'x', 'inputs': [" VOLUME "]}", WP_INVALID_ARGUMENT,
     "return is \"x\""},
    {"run", "{'kernel_size': 2, 'inputs': [{'dtype': 'float32', 'shape': [1, 4, 4, 4]}]}",
     WP_INVALID_ARGUMENT, "no contents"},
    {"run",
     "{'kernel_size': 50, 'stride': 1, 'inputs': [{'dtype': 'float32', 'shape': [1, 99, 99, 99], 'fill': "
     "'random'}]}",
     WP_TOO_LARGE, "the limit is 2000000000"},
    {"run",
     "{'kernel_size': 1, 'inputs': [{'dtype': 'float32', 'shape': [1, 1024, 1024, 1024], 'fill': 'random'}]}",
     WP_TOO_LARGE, "return ids and get it in chunks"},
    {"put", "{'dtype': 'int8', 'shape': [1000000000, 1000000], 'fill': 'random'}", WP_TOO_LARGE,
     "the request needs"},
    {"put", "{'dtype': 'int8', 'shape': [1], 'fill': 'zeros'}", WP_INVALID_ARGUMENT,
     "tensor.fill is \"zeros\""},
    {"free", "{}", WP_INVALID_ARGUMENT, "id is missing"},
};

START_TEST(a_refusal_leaves_nothing_behind) {
  client_queue(&client, refusals[_i].method, "%s", refusals[_i].params);
  client_expect_error(&client, refusals[_i].code, refusals[_i].fragment);
  assert_value(client_call(&client, "info", "{}"), "tensor_bytes", "0");
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, set_up, finish);
  tcase_add_test(tests, info_describes_the_daemon);
  tcase_add_test(tests, operators_describe_themselves);
  tcase_add_loop_test(tests, inline_tensors_are_pooled, 0, 3);
  tcase_add_test(tests, resident_tensors_belong_to_their_connection);
  tcase_add_loop_test(tests, digests_ignore_strategy_threads_and_isa, 0, 3);
  tcase_add_test(tests, no_fused_is_reported_and_changes_no_digest);
  tcase_add_test(tests, plan_locates_elements);
  tcase_add_loop_test(tests, a_refusal_leaves_nothing_behind, 0, WP_COUNT(refusals));
}
