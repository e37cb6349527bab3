// Users' kernels, through the library as it is installed.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/base/numbers.h"
#include "tests/clients/library_calls.h"

enum { COUNT = 5000 };

static warpool_kernel *compile_sums(void) {
  static const char source[] =
      "__global__ void sums(const uint32_t* x, uint32_t* y, uint32_t* z, uint32_t* w, int count) {\n"
      "  for (int i = threadIdx.x; i < count; i += blockDim.x) y[i] = x[i] + z[i]++ + w[i]++;\n"
      "}\n";
  write_file("k.asc", source, strlen(source));
  warpool_kernel *kernel = warpool_compile("k.asc", NULL, NULL, &error);
  ck_assert_msg(kernel, "%s", error.message);
  return kernel;
}

static void assert_ramp(const warpool_reply *reply, const char *path, uint32_t step, uint32_t start) {
  const warpool_tensor tensor = tensor_in(reply, path);
  uint32_t wanted[COUNT];
  for (uint32_t i = 0; i < COUNT; i++) wanted[i] = start + step * i;
  ck_assert(tensor.bytes == sizeof wanted && memcmp(tensor.data, wanted, sizeof wanted) == 0);
}

// Within the message, in shared memory, and in chunks.
static const warpool_options routes[] = {
    {0}, {.shared_bytes = 1024}, {.inline_bytes = 1024, .shared_bytes = -1}};

START_TEST(a_launchs_tensors_travel_by_every_route) {
  uint32_t x[COUNT];
  for (uint32_t i = 0; i < COUNT; i++) x[i] = i;
  warpool_tensor ramp = {"uint32", 1, {COUNT}, x, sizeof x};
  warpool_kernel *kernel = compile_sums();
  connect_client(&routes[_i]);
  warpool_reply *put = call(WARPOOL_OK, "put", NULL, &ramp);
  char params[512];
  snprintf(params, sizeof params,
           "{\"grid\": 1, \"block\": 64, \"inputs\": [{\"id\": %ld}, null], \"arguments\": [{\"input\": 1}, "
           "{\"out\": {\"dtype\": \"uint32\", \"shape\": [%d]}}, {\"inout\": 0}, {\"inout\": 1}, %d]}",
           warpool_reply_integer(put, "id", -1), COUNT, COUNT);
  warpool_reply *reply =
      call_request(WARPOOL_OK, warpool_kernel_request(kernel, "launch", params, &ramp, 1, &error));
  warpool_kernel_free(kernel);
  assert_ramp(reply, "outputs.0", 3, 0);
  assert_ramp(reply, "outputs.1", 1, 1);
  assert_ramp(reply, "outputs.2", 1, 1);
  warpool_reply_free(put);
  warpool_reply_free(reply);
  warpool_close(client);
}

START_TEST(a_loaded_kernel_quotes_a_pipelined_fault) {
  warpool_kernel *compiled = compile_sums();
  warpool_bytes image = warpool_kernel_describe(compiled)->image;
  ck_assert_ptr_null(warpool_kernel_load(image.data, image.bytes - 1, &error));
  ck_assert_int_eq(error.status, WARPOOL_INVALID);
  warpool_kernel *kernel = warpool_kernel_load(image.data, image.bytes, &error);
  warpool_kernel_free(compiled);
  const warpool_kernel_info *info = warpool_kernel_describe(kernel);
  ck_assert_str_eq(info->entry, "sums");
  ck_assert_uint_eq(info->parameter_count, 5);
  ck_assert_str_eq(info->parameters[4].dtype, "int32");

  connect_client(NULL);
  warpool_request *request = warpool_kernel_request(
      kernel, "launch", "{\"grid\": 1, \"block\": 1, \"arguments\": [null, null, null, null, 1]}", NULL, 0,
      &error);
  warpool_reply *reply = NULL;
  ck_assert_int_eq(warpool_send(client, request, NULL, &error), WARPOOL_OK);
  ck_assert_int_eq(warpool_receive(client, WARPOOL_FOREVER, &reply, &error), WARPOOL_REFUSED);
  warpool_reply_add_source(reply, kernel);
  warpool_request_free(request);
  warpool_kernel_free(kernel);
  assert_contains(warpool_reply_json(reply), "\"source\":\"for (int i = threadIdx.x;");
  warpool_reply_free(reply);
  warpool_close(client);
}

START_TEST(a_compile_error_has_its_own_status) {
  shell(0, "echo '__global__ void f() { missing(); }' > k.asc");
  char *diagnostics = NULL;
  ck_assert_ptr_null(warpool_compile("k.asc", NULL, &diagnostics, &error));
  ck_assert_int_eq(error.status, WARPOOL_COMPILE_ERROR);
  assert_contains(diagnostics, "undeclared identifier 'missing'");
  free(diagnostics);
}

#define UNIT_WINDOW WP_SOURCE_DIR "/tests/data/unit_window.asc"

static warpool_request *request_unit_windows(void) {
  static uint32_t ramp[COUNT];
  for (uint32_t i = 0; i < COUNT; i++) ramp[i] = i;
  warpool_tensor x = {"float32", 4, {1, 1, 1, COUNT}, ramp, sizeof ramp};
  return warpool_request_new("run", "{\"kernel_size\": 1, \"source\": \"mine.asc\"}", &x, 1, &error);
}

START_TEST(a_call_compiles_the_source_as_the_file_now_is) {
  connect_client(&routes[_i]);
  warpool_request *request = request_unit_windows();
  static const char *const edits[] = {"sed 's/i % plane/i/' '" UNIT_WINDOW "' > mine.asc",
                                      "sed 's/i % plane/i + 1/' '" UNIT_WINDOW "' > mine.asc"};
  warpool_reply *reply = NULL;
  for (uint32_t i = 0; i < WP_COUNT(edits); i++) {
    shell(0, edits[i]);
    ck_assert_msg(warpool_call(client, request, &reply, &error) == WARPOOL_OK, "%s", error.message);
    assert_ramp(reply, "outputs.0", 1, 0);
    assert_ramp(reply, "outputs.1", 1, i);
    warpool_reply_free(reply);
  }
  shell(0, "sed -i 's/i + 1/missing/' mine.asc");
  ck_assert_int_eq(warpool_call(client, request, &reply, &error), WARPOOL_COMPILE_ERROR);
  assert_contains(warpool_reply_json(reply), "undeclared identifier 'missing'");
  warpool_reply_free(reply);
  warpool_request_free(request);
  warpool_close(client);
}

START_TEST(a_pipelined_job_is_compiled_first) {
  shell(0, "sed 's/argmax\\[i\\]/argmax[i + SHIFT]/' '" UNIT_WINDOW "' > mine.asc");
  connect_client(NULL);
  warpool_request *request = request_unit_windows();
  ck_assert_int_eq(warpool_send(client, request, NULL, &error), WARPOOL_INVALID);
  assert_contains(error.message, "warpool_request_compile");
  warpool_reply *reply = NULL;
  const warpool_compile_options options = {.defines = (const char *[]){"SHIFT=1", NULL}};
  ck_assert_int_eq(warpool_request_compile(client, request, &options, &reply, &error), WARPOOL_OK);
  warpool_close(client);  // the request keeps its kernel
  connect_client(NULL);
  ck_assert_int_eq(warpool_send(client, request, NULL, &error), WARPOOL_OK);
  ck_assert_int_eq(warpool_receive(client, WARPOOL_FOREVER, &reply, &error), WARPOOL_REFUSED);
  warpool_reply_add_source(reply, warpool_request_kernel(request, 0));
  assert_contains(warpool_reply_json(reply), "\"source\":\"argmax[i + SHIFT] = i % plane;\"");
  warpool_reply_free(reply);
  warpool_request_free(request);
  warpool_close(client);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, a_launchs_tensors_travel_by_every_route, 0, WP_COUNT(routes));
  tcase_add_test(tests, a_loaded_kernel_quotes_a_pipelined_fault);
  tcase_add_test(tests, a_compile_error_has_its_own_status);
  tcase_add_loop_test(tests, a_call_compiles_the_source_as_the_file_now_is, 0, WP_COUNT(routes));
  tcase_add_test(tests, a_pipelined_job_is_compiled_first);
}
