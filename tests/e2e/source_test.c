// Users' kernels as jobs' `source`, on a shared daemon.
#include <stdio.h>

#include "tests/e2e/scenario.h"
#include "tests/kernels/compiling.h"

static wp_compiled kernel;

#define queue_job(peer, ...) client_queue_data(peer, kernel.fast.bytes, kernel.fast.size, __VA_ARGS__)
#define PLANNED "'shape': [1, 8, 8, 8], 'kernel_size': 2"

static void release_kernel(void) { wp_compiled_release(&kernel); }

static void compile_threads(const char *body) {
  char source[1024];
  snprintf(source, sizeof source,
           "__simt_vf__ void threads(unsigned *y) { %s }\n"
           "__global__ void k(GM_ADDR x, GM_ADDR y, GM_ADDR argmax, GM_ADDR workspace, GM_ADDR tiling) {\n"
           "  asc_vf_call<threads>(dim3(32), (unsigned *)y);\n"
           "}\n",
           body);
  kernel = compile_text(source, NULL);
}

START_TEST(a_plan_gives_the_macros_before_there_is_a_kernel) {
  start(NULL);
  const msgpack_object *plan = client_call(
      &client, "plan", "{" PLANNED ", 'dtype': 'bfloat16', 'index_dtype': 'int64', 'source': true}");
  assert_value(plan, "strategy", "'simt'");
  assert_value(plan, "source.defines",
               "{'DTYPE_X': 'bfloat16_t', 'DTYPE_Y': 'bfloat16_t', 'DTYPE_ARGMAX': 'int64_t'}");
}

START_TEST(only_valid_bytecode_is_run) {
  compile_threads("");
  start(NULL);
  static const char *const methods[] = {"run", "profile", "plan"};
  for (int i = 0; i < WP_COUNT(methods); i++) {
    client_queue(&client, methods[i], "{" CUBE_KEYS(4, 2) ", 'source': 'mine.asc'}");
    client_expect_error(&client, WP_INVALID_ARGUMENT, "the daemon reads no source");
    client_queue_data(&client, kernel.fast.bytes, kernel.fast.size - 1, methods[i], "{" CUBE_KEYS(4, 2) "}");
    client_expect_error(&client, WP_INVALID_ARGUMENT, "malformed");
    if (i == WP_COUNT(methods) - 1) break;
    client_queue(&client, methods[i], "{" CUBE_KEYS(4, 2) ", 'source': true}");
    client_expect_error(&client, WP_INVALID_ARGUMENT, "only plan");
  }
  queue_job(&client, "tune", "{" PLANNED "}");
  client_expect_error(&client, WP_INVALID_ARGUMENT, "tune does not take source");
}

static const struct {
  const char *method, *keys;
} endless[] = {
    {"run", CUBE_KEYS(4, 2)}, {"run", CUBE_KEYS(4, 2) ", 'mode': 'checked'"}, {"profile", PLANNED}};

static uint32_t queue_endless(test_client *peer, int row, int deadline_ms) {
  return queue_job(peer, endless[row].method, "{%s, 'deadline_ms': %d}", endless[row].keys, deadline_ms);
}

// The job is tiny, so that the built-in kernel would be run on the loop.
START_TEST(an_endless_kernel_costs_others_nothing_and_can_be_stopped) {
  compile_threads("for (unsigned i = 7; i >= 0; i--) asc_syncthreads();");
  start(NULL);
  outlast_endless_request(queue_endless, _i);
}

START_TEST(no_job_shows_what_another_left) {
  compile_threads("if (!blockIdx.x) y[threadIdx.x] = y[threadIdx.x + 32];");
  start(NULL);
  static const uint32_t zeros[32 * 32 * 32];
  for (int round = 0; round < 3; round++) {
    client_call(&client, "run", "{" CUBE_KEYS(32, 1) "}");
    queue_job(&client, "run", "{" CUBE_KEYS(32, 1) "}");
    const msgpack_object *reply = client_result(&client);
    assert_data(reply, "outputs.0.data", zeros, sizeof zeros);
    assert_data(reply, "outputs.1.data", zeros, sizeof zeros);
  }
}

START_TEST(a_checked_run_counts_its_shadow_toward_the_budget) {
  compile_threads("((uint8_t *)y)[blockIdx.x * 32 + threadIdx.x] = 1;");
  start("--memory=48M");
  static const char job[] = "{" CUBE_KEYS(100, 1) ", 'return': 'none', 'mode': '%s'}";
  queue_job(&client, "run", job, "fast");
  client_result(&client);
  queue_job(&client, "run", job, "checked");
  client_expect_error(&client, WP_TOO_LARGE, "warpoold --memory");
}

START_TEST(waiting_bytecode_counts_toward_the_budget) {
  compile_threads("static const unsigned table[15000] = {1, 2}; for (;;) y[0] = table[y[1] % 15000];");
  ck_assert_uint_gt(kernel.fast.size, 60000);
  start(NULL);
  test_client peer;
  connect_by(&peer, BY_UNIX);
  int64_t used[2];
  for (int i = 0; i < WP_COUNT(used); i++) {
    queue_endless(&peer, 0, 600000);
    client_flush(&peer);
    wait_for_stat("queue.in_flight", i + 1);
    used[i] = stat_of("memory.used_bytes");
  }
  ck_assert_int_ge(used[1] - used[0], kernel.fast.size);
  client_close(&peer);
  wait_for_stat("queue.in_flight", 0);
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, finish);
  tcase_add_checked_fixture(tests, NULL, release_kernel);
  tcase_add_test(tests, a_plan_gives_the_macros_before_there_is_a_kernel);
  tcase_add_test(tests, only_valid_bytecode_is_run);
  tcase_add_loop_test(tests, an_endless_kernel_costs_others_nothing_and_can_be_stopped, 0, WP_COUNT(endless));
  tcase_add_test(tests, waiting_bytecode_counts_toward_the_budget);
  tcase_add_test(tests, no_job_shows_what_another_left);
  tcase_add_test(tests, a_checked_run_counts_its_shadow_toward_the_budget);
}
