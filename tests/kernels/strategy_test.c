// Kernels in the place of the built-in one: copies of it with bugs planted, and loops that profiles must
// sample.
#include <stdlib.h>

#include "tests/kernels/compiling.h"
#include "tests/support/pooling.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

#define TYPES "#define DTYPE_X float\n#define DTYPE_Y float\n#define DTYPE_ARGMAX int64_t\n"

// As a client does, it gives a profile the checked program.
static wp_plan *plan_with(const wp_job *job, const char *source, bool checked) {
  wp_compiled kernel = compile_text(source, NULL);
  wp_job own = *job;
  own.source = checked ? (wp_job_source){true, kernel.checked.bytes, kernel.checked.size}
                       : (wp_job_source){true, kernel.fast.bytes, kernel.fast.size};
  wp_error error;
  wp_plan *plan = wp_plan_create(&own, NULL, 0, &error);
  ck_assert_msg(plan, "%s", error.message);
  wp_compiled_release(&kernel);
  return plan;
}

// The built-in kernel, with one stretch of its text replaced.
static wp_plan *plan_with_edit(const wp_job *job, const char *old, const char *new, bool checked) {
  static char text[1 << 16];
  FILE *file = fopen(WP_SOURCE_DIR "/emulator/ops/pool/simt/max_pool3d.asc", "r");
  ck_assert(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
  const char *at = strstr(text, old);
  ck_assert_msg(at, "the kernel has no \"%s\"", old);
  char *source = NULL;
  ck_assert_int_gt(asprintf(&source, TYPES "%.*s%s%s", (int)(at - text), text, new, at + strlen(old)), 0);
  wp_plan *plan = plan_with(job, source, checked);
  free(source);
  return plan;
}

static json_t *run(const wp_plan *plan, const pool_case *test, bool checked, wp_error *error) {
  const wp_run_request request = {.threads = 2,
                                  .inputs = {test->input.data},
                                  .outputs = {test->values.data, test->indices.data},
                                  .checked = checked};
  return report_of(wp_run_start(plan, &request), (wp_slice){.threads = 2}, error);
}

static json_t *profile(const wp_plan *plan, wp_error *error) {
  return report_of(wp_profile_start(plan, (wp_profile_options){0}), (wp_slice){.threads = 1}, error);
}

// Destroys the plan, and fails the test if it cannot be profiled.
static json_t *profile_once(wp_plan *plan) {
  wp_error error;
  json_t *report = profile(plan, &error);
  ck_assert_msg(report, "%s", error.message);
  wp_plan_destroy(plan);
  return report;
}

static const wp_job layer = {.shape = LIST(2, 5, 8, 20, 20),
                             .kernel_size = LIST(3),
                             .stride = LIST(2),
                             .padding = LIST(1),
                             .index_dtype = "int64",
                             .strategy = "simt"};
enum { LAYER_OUTPUTS = 2 * 5 * 4 * 10 * 10 };

START_TEST(a_copy_has_the_built_in_kernels_counters_and_estimate) {
  wp_job job = layer;
  job.shape.values[0] = _i ? 50000 : 2;
  json_t *copy = profile_once(plan_with_edit(&job, "", "", true));
  json_t *built_in = profile_of(&job);
  ck_assert(json_is_false(json_object_get(copy, "exact")));
  ck_assert(json_equal(json_object_get(copy, "counters"), json_object_get(built_in, "counters")));
  ck_assert_double_eq(estimate_at(copy, "time_us"), estimate_at(built_in, "time_us"));
  json_decref(copy);
  json_decref(built_in);
}

START_TEST(skipping_the_last_32_outputs_is_a_fault_and_a_hole) {
  pool_case test = pool_case_create(&layer, 0);
  tensor_fill(&test.input, fill_named("random", 1), one_long_slice);
  wp_plan *plan = plan_with_edit(&layer, "output < outputs;", "output < outputs - 32;", true);
  wp_error error;
  ck_assert_ptr_null(run(plan, &test, true, &error));
  ck_assert_str_eq(detail_at(&error, "check").text, "output_unwritten");
  ck_assert_int_eq(detail_at(&error, "element").number, LAYER_OUTPUTS - 32);
  wp_plan_destroy(plan);
  plan = plan_with_edit(&layer, "output < outputs;", "output < outputs - 32;", false);
  memset(test.indices.data, 0xa5, LAYER_OUTPUTS * sizeof(int64_t));
  json_decref(run(plan, &test, false, &error));
  pool_case_verify(&test, 0, LAYER_OUTPUTS - 32);
  ck_assert_mem_eq((int64_t *)test.indices.data + LAYER_OUTPUTS - 32, (int64_t[32]){0}, 32 * sizeof(int64_t));
  wp_plan_destroy(plan);
  pool_case_destroy(&test);
}

enum { FAST, CHECKED, PROFILED, MODES };

// Only the first tap lies in the input, so the rest of that need not exist.
START_TEST(a_tap_step_that_wraps_in_32_bits_is_a_fault_in_every_mode) {
  const wp_job job = {.shape = LIST(1, 1, 1, 3, 1 << 30),
                      .kernel_size = LIST(1, 2, 1),
                      .stride = LIST(1, 1, 1 << 30),
                      .dilation = LIST(1, 2, 1),
                      .index_dtype = "int64",
                      .override.index_bits = NUMBER(64)};
  wp_plan *plan = plan_with_edit(&job, "const Index row = (d * shape.h.input + h) * shape.w.input;",
                                 "const int32_t step = shape.h.dilation * shape.w.input;"
                                 "const Index row = (d * shape.h.input + rows.first) * shape.w.input +"
                                 "                  (h - rows.first) / shape.h.dilation * step;",
                                 _i != FAST);
  float first_tap[WP_TENSOR_PADDING] = {0};
  int64_t outputs[2];
  const pool_case test = {.input.data = first_tap, .values.data = &outputs[0], .indices.data = &outputs[1]};
  wp_error error;
  ck_assert_ptr_null(_i == PROFILED ? profile(plan, &error) : run(plan, &test, _i == CHECKED, &error));
  ck_assert_str_eq(detail_at(&error, "check").text, "global_bounds");
  assert_mentions(error.message, (const char *[MAX_PHRASES]){"reads element -2147483648 of x"});
  wp_plan_destroy(plan);
}

// A kernel of one warp, with `t` its thread, for a job with a row of N values.
#define KERNEL(body)                                                                                   \
  "#include \"kernel_operator.h\"\n"                                                                   \
  "constexpr int N = 100000000;\n"                                                                     \
  "__simt_vf__ __aicore__ void work(const float *x, float *y) {\n"                                     \
  "  const int t = threadIdx.x; float sum = 0;\n" body                                                 \
  "\n  if (t == 0) y[0] = sum;\n}\n"                                                                   \
  "extern \"C\" __global__ __aicore__ void entry(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR, GM_ADDR) {\n" \
  "  asc_vf_call<work>(dim3(32), (float *)x, (float *)y);\n}\n"

enum { N = 100 * 1000 * 1000 };
static const wp_job long_row = {.shape = LIST(1, 1, 1, 1, N), .kernel_size = LIST(1, 1, N)};

static const struct {
  const char *source;
  double loads, tolerance;
} loops[] = {
    {KERNEL("for (int i = t; i < N; i += 32) sum += x[i];"), N},
    {KERNEL("for (int i = N - 1 - t; i >= 0; i -= 32) sum += x[i];"), N},
    {KERNEL("for (uint64_t i = 0; i != N / 32; i++) sum += x[32 * i + t];"), N},
    {KERNEL("for (const float *p = x + t; p < x + N; p += 32) sum += *p;"), N},
    {KERNEL("for (int i = 0; i < 1000000; i++) { sum += x[i + t]; asc_syncthreads(); }"), 32e6},
    // Lanes leave one after another, and an inner loop grows.
    {KERNEL("for (int i = 0; i < (t + 1) * (N / 32); i++) sum += x[i];"), 16.5 * N, 0.02},
    {KERNEL("for (int i = 1; i <= 10000; i++) for (int j = 0; j < i; j++) sum += x[j + t];"), 32 * 50005000.0,
     0.1},
    // No step is steady, so nothing is skipped.
    {KERNEL("for (int i = 1; i < N; i *= 2) sum += x[i + t];"), 32 * 27},
    // The column moves steadily at first, so that skipping takes it out of bounds.
    {KERNEL("for (int i = 0, column = 0; i < 60000; i++) { sum += x[N - 100 + column + t]; if (++column == "
            "60) column = 0; }"),
     32 * 60000},
};

START_TEST(a_profile_counts_the_loads_of_any_form_of_loop) {
  json_t *report = profile_once(plan_with(&long_row, loops[_i].source, true));
  ck_assert_double_eq_tol((double)counter_at(report, "gm_read_bytes") / (4 * loops[_i].loads), 1,
                          loops[_i].tolerance + 1e-6);
  json_decref(report);
}

static const struct {
  const char *source;
  wp_code code;
  const char *phrases[MAX_PHRASES];
} failures[] = {
    {KERNEL("while (x[t] == 0) sum += 1;"), WP_TOO_LARGE, {"too long to profile", ".asc:5", "checked run"}},
    {KERNEL("sum = x[int(x[t]) - 1];"), WP_DEVICE_FAULT, {"global_bounds", "reads as zeros"}},
    {KERNEL("for (int i = 0; i <= 100000; i++) sum += x[N - 100000 + i];"),
     WP_DEVICE_FAULT,
     {"element 100000000 of x"}},
    {KERNEL("for (int i = 0; i <= N; i++) sum += x[i];"),
     WP_TOO_LARGE,
     {"too long to profile", "global_bounds", "checked run"}},
};

START_TEST(a_profile_that_cannot_be_had_says_why) {
  wp_plan *plan = plan_with(&long_row, failures[_i].source, true);
  wp_error error;
  ck_assert_ptr_null(profile(plan, &error));
  ck_assert_msg(error.code == failures[_i].code, "%s", error.message);
  assert_mentions(error.message, failures[_i].phrases);
  wp_plan_destroy(plan);
}

START_TEST(a_profile_finds_that_a_few_blocks_do_all_the_work) {
  const wp_job job = {.shape = LIST(1, 1, 1, 1, N), .kernel_size = LIST(1)};
  json_t *report = profile_once(
      plan_with(&job, KERNEL("if (blockIdx.x < 3) for (int i = t; i < N; i += 32) sum += x[i];"), true));
  ck_assert_double_eq_tol((double)counter_at(report, "gm_read_bytes") / (3.0 * 4 * N), 1, 1e-6);
  ck_assert_double_gt(json_real_value(json_object_get(json_object_get(report, "counters"), "load_imbalance")),
                      21);
  json_decref(report);
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_profile_finds_that_a_few_blocks_do_all_the_work);
  tcase_add_loop_test(tests, a_copy_has_the_built_in_kernels_counters_and_estimate, 0, 2);
  tcase_add_test(tests, skipping_the_last_32_outputs_is_a_fault_and_a_hole);
  tcase_add_loop_test(tests, a_tap_step_that_wraps_in_32_bits_is_a_fault_in_every_mode, 0, MODES);
  tcase_add_loop_test(tests, a_profile_counts_the_loads_of_any_form_of_loop, 0, WP_COUNT(loops));
  tcase_add_loop_test(tests, a_profile_that_cannot_be_had_says_why, 0, WP_COUNT(failures));
}
