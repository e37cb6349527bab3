// Users' kernels on a shared daemon.
#include "tests/e2e/scenario.h"
#include "tests/kernels/compiling.h"

static wp_compiled kernel;

#define queue_launch(peer, ...) \
  client_queue_data(peer, kernel.fast.bytes, kernel.fast.size, "launch", __VA_ARGS__)
#define OUT(dtype, count) "{'out': {'dtype': '" dtype "', 'shape': [" #count "]}}"

static void release_kernel(void) { wp_compiled_release(&kernel); }

static const char numbers[] =
    "__global__ void k(uint64_t *y, int8_t a, uint64_t b, float c, half d, bool e, const int *null) {\n"
    "  y[0] = a, y[1] = b, y[2] = __float_as_uint(c), y[3] = float(d) * 4, y[4] = e + 2 * !null;\n"
    "}\n";

START_TEST(numbers_are_converted_to_their_parameters) {
  kernel = compile_text(numbers, NULL);
  start(NULL);
  queue_launch(&client, "{'grid': 1, 'block': [1], 'arguments': [" OUT(
                            "uint64", 6) ", -128.0, '18446744073709551615', '-inf', 2.25, true, null]}");
  const msgpack_object *reply = client_result(&client);
  assert_data(reply, "outputs.0.data", (uint64_t[]){-UINT64_C(128), UINT64_MAX, 0xff800000, 9, 3, 0},
              6 * sizeof(uint64_t));
  assert_value(reply, "launch",
               "{'entry': 'k', 'form': 'pure', 'grid': [1, 1, 1], 'block': [1, 1, 1], 'chip': 'ascend950', "
               "'cores': 64}");
}

#define SHAPE "'grid': 1, 'block': 1, "
#define WITH(arguments) SHAPE "'arguments': [" OUT("int64", 5) ", " arguments "]"

static const char *const refusals[][2] = {
    {WITH("128, 0, 0, 0, 0, null"), "argument a is 128, which does not fit its type, int8_t"},
    {WITH("0.5, 0, 0, 0, 0, null"), "does not fit"},
    {WITH("0, -1, 0, 0, 0, null"), "uint64_t"},
    {WITH("0, 0, 1e39, 0, 0, null"), "argument c"},
    {WITH("0, 0, 0, 65520, 0, null"), "half"},
    {WITH("0, 0, 0, 0, 2, null"), "bool"},
    {WITH("0, 0, 0, 0, {'input': 0}, null"), "argument e is a tensor, but the kernel takes a number"},
    {WITH("0, 0, 0, 0, 0, 0"), "argument null is 0, but the kernel takes a pointer"},
    {WITH("0, 0, 0, 0, 0, {'input': 0}"), "one of the 0 inputs"},
    {WITH("0, 0, 0, 0, 0, " OUT("int64", 1)), "a tensor of int64, but the kernel takes a pointer to int32_t"},
    {WITH("0"), "has 2 arguments, but k takes 7: y, a, b, c, d, e, null"},
    {"'block': 1", "grid is missing"},
    {"'grid': 0, 'block': 1, 'arguments': [null, 0, 0, 0, 0, 0, null]", "grid is 0"},
    {"'grid': 1, 'block': [33, 32], 'arguments': [null, 0, 0, 0, 0, 0, null]", "launch bound is 1024"},
    {WITH("0, 0, 0, 0, 0, null") ", 'dynamic_ub_bytes': 221185", "221184"},
};

START_TEST(a_bad_launch_is_refused_with_its_cause) {
  kernel = compile_text(numbers, NULL);
  start(NULL);
  for (int i = 0; i < WP_COUNT(refusals); i++) {
    queue_launch(&client, "{%s}", refusals[i][0]);
    client_expect_error(&client, WP_INVALID_ARGUMENT, refusals[i][1]);
  }
  client_queue(&client, "launch", "{'kernel': 'pool.asc'}");
  client_expect_error(&client, WP_INVALID_ARGUMENT, "the daemon reads no source");
  client_queue_data(&client, kernel.fast.bytes, kernel.fast.size - 1, "launch", "{}");
  client_expect_error(&client, WP_INVALID_ARGUMENT, "malformed");
  queue_launch(&client,
               "{'grid': [2000000000, 2000000000], 'block': 1, 'arguments': [null, 0, 0, 0, 0, 0, null]}");
  client_expect_error(&client, WP_TOO_LARGE, "lanes in all");
}

static const char *const endless[] = {
    "__global__ void k(unsigned *y) { for (unsigned i = 0; !y[0]; i++) if (!blockIdx.x) y[1 + i % 7] = i; }",
    "__global__ void k(unsigned *y) { while (asc_atomic_add(y, 0U) == 0) {} }",
    "__global__ void k(unsigned *y) { while (!y[0]) {} assert(false); }",
    "__global__ void k(unsigned *y) { for (unsigned i = 7; i >= 0; i--) y[0] = i; }",
    "__global__ void k(unsigned *y) { if (y[0]) y[1] = 1; }",  // of 2^31 blocks
};

static uint32_t queue_endless(test_client *peer, int row, int deadline_ms) {
  (void)row;
  return queue_launch(
      peer, "{'grid': 2147483647, 'block': 32, 'arguments': [" OUT("uint32", 8) "], 'deadline_ms': %d}",
      deadline_ms);
}

START_TEST(an_endless_launch_costs_others_nothing_and_can_be_stopped) {
  kernel = compile_text(endless[_i], NULL);
  start(NULL);
  outlast_endless_request(queue_endless, _i);
}

START_TEST(no_launch_sees_what_another_left) {
  kernel = compile_text(
      "__global__ void k(unsigned *y, unsigned mark) {\n"
      "  __ubuf__ unsigned shared[1024];\n"
      "  unsigned own[16], i = blockIdx.x * blockDim.x + threadIdx.x;\n"
      "  for (unsigned j = 0; mark && j < 16; j++) own[j] = shared[threadIdx.x] = y[i] = mark;\n"
      "  y[i] |= shared[threadIdx.x] | own[y[i] % 16] | asc_shfl(y[i], 5);\n"
      "}\n",
      NULL);
  start(NULL);
  static uint32_t zeros[64 * 1024];
  for (int round = 0; round < 3; round++) {
    queue_launch(&client, "{'grid': 64, 'block': 1024, 'arguments': [" OUT("uint32", 65536) ", 12345]}");
    ck_assert_uint_eq(*(const uint32_t *)value_at(client_result(&client), "outputs.0.data")->via.bin.ptr,
                      12345);
    queue_launch(&client, "{'grid': 64, 'block': 1024, 'arguments': [" OUT("uint32", 65536) ", 0]}");
    assert_data(client_result(&client), "outputs.0.data", zeros, sizeof zeros);
  }
}

START_TEST(a_checked_launch_counts_its_shadow_toward_the_budget) {
  kernel =
      compile_text("__global__ void k(uint8_t *y) { y[blockIdx.x * blockDim.x + threadIdx.x] = 1; }", NULL);
  start("--memory=32M");
  static const char launch[] = "{'grid': 4096, 'block': 1024, 'arguments': [" OUT(
      "uint8", 4194304) "], 'return': 'none', 'mode': '%s'}";
  queue_launch(&client, launch, "fast");
  client_result(&client);
  queue_launch(&client, launch, "checked");
  client_expect_error(&client, WP_TOO_LARGE, "warpoold --memory");
}

START_TEST(an_inout_is_a_copy_and_a_list_leads_to_its_tensors) {
  kernel = compile_text(
      "__global__ void k(int **list) { list[1][threadIdx.x] = list[2][threadIdx.x] * 0 + (size_t)list[0]; }",
      NULL);
  start(NULL);
  static const int32_t start_values[] = {7, 8, 9};
  client_queue_data(&client, start_values, sizeof start_values, "put", "{'dtype': 'int32', 'shape': [3]}");
  int64_t id = integer_at(client_result(&client), "id");
  queue_launch(
      &client,
      "{'grid': 1, 'block': 2, 'inputs': [{'id': %ld}], 'arguments': [[{'inout': 0}, {'input': 0}]]}", id);
  assert_data(client_result(&client), "outputs.0.data", (int32_t[]){2, 2, 9}, sizeof start_values);
  assert_data(client_call(&client, "get", "{'id': %ld}", id), "data", start_values, sizeof start_values);
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, finish);
  tcase_add_checked_fixture(tests, NULL, release_kernel);
  tcase_add_test(tests, numbers_are_converted_to_their_parameters);
  tcase_add_test(tests, a_bad_launch_is_refused_with_its_cause);
  tcase_add_loop_test(tests, an_endless_launch_costs_others_nothing_and_can_be_stopped, 0, WP_COUNT(endless));
  tcase_add_test(tests, no_launch_sees_what_another_left);
  tcase_add_test(tests, a_checked_launch_counts_its_shadow_toward_the_budget);
  tcase_add_test(tests, an_inout_is_a_copy_and_a_list_leads_to_its_tensors);
}
