// Chains of jobs, through the daemon.
#include <stdio.h>

#include "tests/e2e/scenario.h"

#define VOLUME "{'dtype': 'float32', 'shape': [1, 3, 12, 20, 20], 'fill': 'random', 'seed': 1}"
#define SCALES "{'dtype': 'float32', 'shape': [3, 1, 1, 1], 'fill': 'random', 'seed': 2}"
#define MASK "{'dtype': 'bool', 'shape': [10, 10], 'fill': 'random', 'seed': 3}"
#define POOL "{'name': 'pool', 'kernel_size': 2, 'inputs': [" VOLUME "]}"
#define AFTER_POOL(input) "{'chain': [" POOL ", {'op': 'div', 'inputs': [" SCALES ", " input "]}]}"

static void set_up(void) { start("--memory=128M"); }

#define run_alone(keys, ...) \
  integer_at(client_call(&client, "run", "{'return': 'ids', " keys "}", __VA_ARGS__), "outputs.0.id")

static void assert_same(int64_t id, int64_t expected) {
  static char copy[1 << 16];
  msgpack_object_bin data = value_at(client_call(&client, "get", "{'id': %ld}", expected), "data")->via.bin;
  ck_assert(data.size > 0 && data.size <= sizeof copy);
  memcpy(copy, data.ptr, data.size);
  assert_data(client_call(&client, "get", "{'id': %ld}", id), "data", copy, data.size);
}

START_TEST(a_chain_equals_its_jobs_run_singly) {
  int64_t scales = integer_at(client_call(&client, "put", SCALES), "id");
  int64_t pooled = run_alone("'kernel_size': 2, 'inputs': [%s]", VOLUME);
  int64_t once = run_alone("'op': 'div', 'inputs': [{'id': %ld}, {'id': %ld}]", pooled, scales);
  int64_t twice = run_alone("'op': 'div', 'inputs': [{'id': %ld}, {'id': %ld}]", once, scales);
  int64_t chosen = run_alone("'op': 'select', 'inputs': [" MASK ", {'id': %ld}, {'id': %ld}]", twice, pooled);
  const msgpack_object *reply =
      client_call(&client, "run",
                  "{'chain': [" POOL
                  ", {'op': 'div', 'inputs': [{'job': 'pool'}, {'id': %ld}]},"
                  "{'op': 'div', 'inputs': [{'job': 1}, {'id': %ld}]},"
                  "{'op': 'select', 'inputs': [{'input': 0}, {'job': 2}, {'job': 0, 'output': 0}]}],"
                  "'inputs': [" MASK "], 'outputs': [{'job': 3}, {'job': 2}], 'return': 'ids', 'mode': '%s'}",
                  scales, scales, _i ? "checked" : "fast");
  ck_assert_int_eq(wp_map_find(value_at(reply, "plans.3"), "profile") != NULL, _i);
  assert_value(reply, "memory.tensors.4.region", "'variable'");
  assert_value(reply, "memory.tensors.4.lifetime", "[1, 2]");
  // The first quotient takes the place of the indices, which nothing reads.
  ck_assert_int_eq(integer_at(reply, "memory.arguments.1.operands.2"),
                   integer_at(reply, "memory.arguments.0.operands.2"));
  int64_t ids[] = {integer_at(reply, "outputs.0.id"), integer_at(reply, "outputs.1.id")};
  assert_same(ids[0], chosen);
  assert_same(ids[1], twice);
}

#define BACKWARD "'op': 'adaptive_max_pool2d_backward', 'shape': [2, 3, 9, 20], 'output_size': [4, 7]"
#define GRAD "{'dtype': 'float32', 'shape': [2, 3, 4, 7], 'fill': 'random'}"
#define INDICES "{'dtype': 'int32', 'shape': [2, 3, 4, 7], 'fill': 'random', 'seed': 1}"
#define PUT_INPUT(tensor, number) "{'tensor': " tensor ", 'job': {" BACKWARD "}, 'input': " #number "}"

START_TEST(a_backwards_inputs_are_generated_alike_for_a_job_a_chain_and_a_put) {
  int64_t grad = integer_at(client_call(&client, "put", PUT_INPUT(GRAD, 0)), "id");
  int64_t indices = integer_at(client_call(&client, "put", PUT_INPUT(INDICES, 1)), "id");
  int64_t expected = run_alone(BACKWARD ", 'inputs': [%s, %s]", GRAD, INDICES);
  assert_same(run_alone(BACKWARD ", 'inputs': [{'id': %ld}, {'id': %ld}]", grad, indices), expected);
  assert_same(
      run_alone("'chain': [{" BACKWARD ", 'inputs': [%s, {'input': 0}]}], 'inputs': [%s]", GRAD, INDICES),
      expected);
  // Stored sweeps rely on this being the same on every host.
  assert_value(
      client_call(&client, "run", "{" BACKWARD ", 'inputs': [" GRAD ", " INDICES "], 'return': 'digest'}"),
      "outputs.0.digest", "'eab403605c554521a2e17e5175a10456'");
  static const bad_request refused[] = {
      {"put", PUT_INPUT(GRAD, 1), "that input of the job is int32"},
      {"put", PUT_INPUT(GRAD, 2), "input is 2"},
      {"put", PUT_INPUT("{'dtype': 'int32', 'shape': [2, 3, 4, 7]}", 1), "only a generated tensor"},
      {"put", "{'job': {" BACKWARD "}, 'input': 0}", "tensor"},
      {"put", "{'tensor': " GRAD ", 'job': {" BACKWARD "}}", "input"},
      {"put", "{'tensor': " GRAD ", 'job': null, 'input': 0}", "job"},
  };
  assert_refused(refused, WP_COUNT(refused));
}

static const char *sums(int count, int elements) {
  static char text[4096];
  int used = snprintf(text, sizeof text,
                      "'inputs': [{'dtype': 'int32', 'shape': [%d], 'fill': 'random', "
                      "'range': [1, 1]}], 'chain': [{'op': 'add', 'inputs': [{'input': 0}, {'input': 0}]}",
                      elements);
  for (int job = 1; job < count; job++) {
    used += snprintf(text + used, sizeof text - (size_t)used,
                     ",{'op': 'add', 'inputs': [{'job': %d}, {'input': 0}]}", job - 1);
  }
  snprintf(text + used, sizeof text - (size_t)used, "]");
  return text;
}

START_TEST(a_chain_is_charged_its_peak_and_not_its_sum) {
  const msgpack_object *reply = client_call(&client, "run", "{%s}", sums(64, MIB));
  ck_assert_int_eq(integer_at(reply, "memory.arena.bytes"), 8L * MIB);
  const int32_t *values = (const void *)value_at(reply, "outputs.0.data")->via.bin.ptr;
  for (int i = 0; i < MIB; i++) require(memcmp(values + i, &(int32_t){65}, 4) == 0, "element %d is wrong", i);
  client_queue(&client, "run", "{%s}", sums(64, 10 * MIB));
  client_expect_error(&client, WP_TOO_LARGE, "--memory");
  client_queue(&client, "run", "{%s}", sums(65, 1));
  client_expect_error(&client, WP_INVALID_ARGUMENT, "at most 64 jobs");
}

START_TEST(plan_shows_the_map_from_types_alone) {
  const msgpack_object *reply =
      client_call(&client, "plan",
                  "{'chain': [{'kernel_size': 2, 'inputs': [{'dtype': 'float16', "
                  "'shape': [1, 8, 8, 8]}]}], 'outputs': [{'job': 0, 'output': 1}]}");
  assert_value(reply, "outputs.0.dtype", "'int32'");
  assert_value(reply, "memory.tensors.1.role", "'intermediate'");
  ck_assert_int_eq(integer_at(reply, "memory.peak_bytes"), 1024 + 128 + 256 +
                                                               integer_at(reply, "plans.0.workspace_bytes") +
                                                               integer_at(reply, "memory.arguments.0.bytes"));
}

START_TEST(bad_references_are_refused_before_anything_runs) {
  static const bad_request cases[] = {
      {"run", AFTER_POOL("{'job': 1}"), "chain[1]: inputs[1].job is 1"},
      {"run", AFTER_POOL("{'job': 2}"), "inputs[1].job is 2"},
      {"run", AFTER_POOL("{'job': -1}"), "inputs[1].job is -1"},
      {"run", AFTER_POOL("{'job': 'poll'}"), "0 have it"},
      {"run", AFTER_POOL("{'job': 0, 'output': 2}"), "inputs[1].output is 2"},
      {"run", AFTER_POOL("{'output': 0}"), "either"},
      {"run", AFTER_POOL("{'job': 0, 'input': 0}"), "either"},
      {"run", AFTER_POOL("{'input': 0}"), "inputs[1].input is 0"},
      {"run", AFTER_POOL("{'job': 0, 'output': 1}"), "chain[1]: "},
      {"run", AFTER_POOL("{'dtype': 'float32', 'shape': [1]}"), "chain[1].inputs[1] has no contents"},
      {"run", "{'chain': [" POOL ", " POOL "], 'outputs': [{'job': 'pool'}]}", "2 have it"},
      {"run", "{'chain': [" POOL "], 'outputs': [{'job': 1}]}", "outputs[0].job is 1"},
      {"run", "{'chain': [" POOL "], 'outputs': [{'job': 0}, {'job': 0}]}", "listed once"},
      {"run", "{'chain': [" POOL "], 'inputs': [" MASK "]}", "inputs[0] is unused"},
      {"run", "{'chain': [" POOL "], 'kernel_size': 2}", "kernel_size"},
      {"run", "{'chain': [" POOL ", {'name': 'last'}]}", "last"},
      {"run", "{'chain': [3]}", "chain[0]: "},
      {"run", "{'chain': []}", "empty"},
  };
  assert_refused(cases, WP_COUNT(cases));
  assert_value(client_call(&client, "stats", "{}"), "strategies", "{}");
}

START_TEST(a_job_that_cannot_run_is_named) {
  client_queue(&client, "run",
               "{'chain': [" POOL
               ", {'name': 'wide', 'kernel_size': 2, 'index_dtype': 'int64', 'strategy': 'simt',"
               "'override': {'index_bits': 32},"
               "'inputs': [{'dtype': 'float16', 'shape': [1, 1, 1300, 1300, 1300], 'fill': 'random'}]}]}");
  wp_reply reply = client_receive(&client);
  wp_error error = error_in(reply);
  assert_error(&error, WP_ILLEGAL_TILING, "chain[1] (\"wide\"): ");
  assert_value(reply.error, "job", "1");
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, set_up, finish);
  tcase_add_loop_test(tests, a_chain_equals_its_jobs_run_singly, 0, 2);
  tcase_add_test(tests, a_backwards_inputs_are_generated_alike_for_a_job_a_chain_and_a_put);
  tcase_add_test(tests, a_chain_is_charged_its_peak_and_not_its_sum);
  tcase_add_test(tests, a_job_that_cannot_run_is_named);
  tcase_add_test(tests, plan_shows_the_map_from_types_alone);
  tcase_add_test(tests, bad_references_are_refused_before_anything_runs);
}
