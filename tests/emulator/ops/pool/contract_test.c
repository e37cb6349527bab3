#include "tests/support/planning.h"
#include "tests/support/suite.h"

#define VOLUME .shape = LIST(2, 3, 8, 9, 10)
#define VALID VOLUME, .kernel_size = LIST(2)

// A refusal names the field, the value and the rule.
static const struct {
  wp_job job;
  const char *phrases[MAX_PHRASES];
} refusals[] = {
    {{VALID, .op = "min_pool3d"}, {"op", "avg_pool3d", "max_pool3d"}},
    {{VALID, .dtype = "float64"}, {"dtype", "float64", "bfloat16"}},
    {{VALID, .dtype = "int32"}, {"dtype", "int32", "bfloat16"}},
    {{VALID, .index_dtype = "int8"}, {"index_dtype", "int8", "int64"}},
    {{VALID, .data_format = "NCHW"}, {"data_format", "NCHW", "NDHWC"}},
    {{VALID, .chip = "ascend1"}, {"chip", "ascend1", "ascend950"}},
    {{VALID, .revision = "1999-01"}, {"revision", "1999-01", "2026-02"}},
    {{VALID, .strategy = "fastest"}, {"strategy", "fastest", "big_kernel"}},
    {{VALID, .cores = NUMBER(0)}, {"cores", "is 0", "1024"}},
    {{VALID, .cores = NUMBER(1025)}, {"cores", "1025", "1024"}},
    {{VALID, .ub_bytes = NUMBER(16383)}, {"ub_bytes", "16383", "16384"}},
    {{VALID, .ub_bytes = NUMBER(262145)}, {"ub_bytes", "262145", "262144"}},
    {{.kernel_size = LIST(2)}, {"shape"}},
    {{.shape = LIST(8, 9, 10), .kernel_size = LIST(2)}, {"shape", "[8, 9, 10]", "5"}},
    {{.shape = LIST(1, 2, 3, 8, 9, 10), .kernel_size = LIST(2)}, {"shape", "[1, 2, 3, 8, 9, 10]", "5"}},
    {{VALID, .op = "max_pool2d"}, {"shape", "[2, 3, 8, 9, 10]", "4"}},
    {{.shape = LIST(1, -3, 8, 9, 10), .kernel_size = LIST(2)}, {"shape", "-3", "negative"}},
    {{.shape = LIST(1, 3, 0, 9, 10), .kernel_size = LIST(2), .padding = LIST(1)},
     {"shape", "[1, 3, 0, 9, 10]"}},
    {{.shape = LIST(1 << 16, 1 << 16, 1 << 16, 1 << 16, 1), .kernel_size = LIST(1)},
     {"shape", "65536", "2^56"}},
    {{.shape = LIST(1, 1, 1, 1, INT64_MAX), .kernel_size = LIST(1)},
     {"shape", "9223372036854775807", "2^56"}},
    {{.shape = LIST(INT64_C(1) << 53, 1, 1, 1, 1),
      .kernel_size = LIST(2),
      .stride = LIST(1),
      .padding = LIST(1)},
     {"indices", "2, 2, 2]", "2^56"}},
    {{VOLUME}, {"kernel_size"}},
    {{VOLUME, .kernel_size = LIST(2, 2)}, {"kernel_size", "[2, 2]", "3"}},
    {{VOLUME, .kernel_size = LIST(2, 0, 2)}, {"kernel_size", "[2, 0, 2]", "1"}},
    {{VOLUME, .kernel_size = LIST(INT64_C(1) << 31)}, {"kernel_size", "2147483648", "2147483647"}},
    {{VOLUME, .kernel_size = LIST(2, 2, 11)}, {"kernel_size", "11", "10"}},
    {{VALID, .stride = LIST(2, 2, 0)}, {"stride", "[2, 2, 0]", "1"}},
    {{VALID, .stride = LIST(INT64_MIN)}, {"stride", "-9223372036854775808", "1"}},
    {{VALID, .padding = LIST(-1)}, {"padding", "-1", "0"}},
    {{VALID, .padding = LIST(0, 2, 0)}, {"padding", "2 on axis H", "half"}},
    {{VALID, .dilation = LIST(2, 2, 0), .data_format = "NDHWC"}, {"dilation", "[2, 2, 0]", "1"}},
    {{VALID, .dilation = LIST(77)}, {"dilation", "77"}},
    {{.shape = LIST(1, 1, 2, 32768, 32768), .kernel_size = LIST(1)},
     {"index_dtype", "int32", "2147483648", "int64"}},
    {{.shape = LIST(1, 2, 32768, 32768, 1), .kernel_size = LIST(1), .data_format = "NDHWC"},
     {"index_dtype", "int32", "2147483648", "int64"}},
};

START_TEST(bad_jobs_are_refused_clearly) {
  wp_error error = refusal_of(&refusals[_i].job);
  ck_assert_int_eq(error.code, WP_INVALID_ARGUMENT);
  assert_mentions(error.message, refusals[_i].phrases);
}

static const struct {
  wp_job job;
  const char *out_shape;
} accepted[] = {
    {{VALID}, "[2, 3, 4, 4, 5]"},
    {{VALID, .stride = {.given = true}}, "[2, 3, 4, 4, 5]"},
    {{VALID, .ceil_mode = NUMBER(1)}, "[2, 3, 4, 5, 5]"},
    {{VALID, .ceil_mode = NUMBER(1), .padding = LIST(1)}, "[2, 3, 5, 5, 6]"},
    {{VALID, .stride = LIST(1, 2, 3), .dilation = LIST(3, 2, 1)}, "[2, 3, 5, 4, 3]"},
    {{VALID, .data_format = "ndhwc", .dtype = "BFloat16", .op = "MAX_POOL3D"}, "[2, 1, 4, 4, 10]"},
    {{VALID, .cores = NUMBER(1024), .ub_bytes = NUMBER(16384)}, "[2, 3, 4, 4, 5]"},
    {{.shape = LIST(3, 8, 9, 10), .kernel_size = LIST(2)}, "[3, 4, 4, 5]"},
    {{.shape = LIST(3, 8, 9, 10), .kernel_size = LIST(2), .data_format = "NDHWC"}, "[1, 4, 4, 10]"},
    {{.shape = LIST(3, 8, 9, 10), .kernel_size = LIST(3, 2), .op = "max_pool2d"}, "[3, 8, 3, 5]"},
    {{.shape = LIST(8, 9, 10), .kernel_size = LIST(2), .op = "max_pool2d", .data_format = "NHWC"},
     "[4, 4, 10]"},
    {{.shape = LIST(1, 1, 1, 1, INT32_MAX), .kernel_size = LIST(1)}, "[1, 1, 1, 1, 2147483647]"},
    {{.shape = LIST(1, 1, 2, 32768, 32768), .kernel_size = LIST(2), .index_dtype = "int64"},
     "[1, 1, 1, 16384, 16384]"},
};

START_TEST(good_jobs_get_their_output_shape) {
  wp_plan *plan = plan_job(&accepted[_i].job);
  const wp_plan_summary *summary = wp_plan_summarize(plan);
  ck_assert_int_eq(summary->output_count, 2);
  for (int i = 0; i < 2; i++) {
    wp_list_text shape = wp_format_shape(&summary->outputs[i].shape);
    ck_assert_str_eq(shape.text, accepted[_i].out_shape);
  }
  wp_plan_destroy(plan);
}

START_TEST(an_empty_batch_launches_nothing) {
  json_t *plan = plan_fields(&(wp_job){.shape = LIST(0, 3, 8, 9, 10), .kernel_size = LIST(2)});
  ck_assert_str_eq(text_at(plan, "strategy"), "none");
  ck_assert_int_eq(integer_at(plan, "block_dim"), 0);
  json_decref(plan);
}

static const wp_tensor_type halves[2] = {{WP_FLOAT16, {5, {2, 3, 8, 9, 10}}},
                                         {WP_FLOAT16, {5, {2, 3, 8, 9, 10}}}};

START_TEST(an_input_supplies_shape_and_dtype) {
  wp_error error;
  wp_plan *plan = wp_plan_create(&(wp_job){.kernel_size = LIST(2)}, halves, 1, &error);
  ck_assert_ptr_nonnull(plan);
  const wp_plan_summary *summary = wp_plan_summarize(plan);
  ck_assert(wp_shape_equal(&summary->inputs[0].shape, &halves[0].shape));
  ck_assert_int_eq(summary->outputs[0].dtype, WP_FLOAT16);
  ck_assert_int_eq(summary->outputs[1].dtype, WP_INT32);
  ck_assert_int_eq(summary->taps, 2 * 3 * 4 * 4 * 5 * 8);
  wp_plan_destroy(plan);
}

static const struct {
  wp_job job;
  int input_count;
  const char *phrases[MAX_PHRASES];
} mismatches[] = {
    {{VALID, .dtype = "float32"}, 1, {"dtype", "float32", "float16"}},
    {{.shape = LIST(2, 3, 8, 10, 9), .kernel_size = LIST(2)},
     1,
     {"shape", "[2, 3, 8, 10, 9]", "[2, 3, 8, 9, 10]"}},
    {{VALID}, 2, {"inputs", "2", "1"}},
};

START_TEST(inputs_must_agree_with_the_job) {
  wp_error error;
  ck_assert_ptr_null(wp_plan_create(&mismatches[_i].job, halves, mismatches[_i].input_count, &error));
  assert_mentions(error.message, mismatches[_i].phrases);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, bad_jobs_are_refused_clearly, 0, WP_COUNT(refusals));
  tcase_add_loop_test(tests, good_jobs_get_their_output_shape, 0, WP_COUNT(accepted));
  tcase_add_loop_test(tests, inputs_must_agree_with_the_job, 0, WP_COUNT(mismatches));
  tcase_add_test(tests, an_empty_batch_launches_nothing);
  tcase_add_test(tests, an_input_supplies_shape_and_dtype);
}
