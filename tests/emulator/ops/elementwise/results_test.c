// Element-wise results against a plain reference, fused, executed and checked, on every instruction set.
#include <math.h>
#include <string.h>

#include "emulator/base/half.h"
#include "tests/support/random_jobs.h"
#include "tests/support/reference.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"
#include "tests/support/tensors.h"

static float narrowed(wp_dtype dtype, float value) {
  if (dtype == WP_BFLOAT16) return wp_bfloat16_to_float(wp_float_to_bfloat16(value));
  return dtype == WP_FLOAT16 ? wp_float16_to_float(wp_float_to_float16(value)) : value;
}

static bool same_float(float got, float wanted) {
  return isnan(wanted) ? isnan(got) : got == wanted && signbit(got) == signbit(wanted);
}

static bool is(const char *op, const char *name) { return strcmp(op, name) == 0; }

static float real_result(const char *op, float a, float b) {
  if (is(op, "div")) return a / b;
  if (is(op, "add") || isnan(a) || isnan(b)) return a + b;
  return a > b || (a == b && !signbit(a)) ? a : b;
}

static void complex_quotient(wp_dtype part, const float top[2], const float bottom[2], float quotient[2]) {
#define R(value) narrowed(part, value)
  float a = top[0], b = top[1], c = bottom[0], d = bottom[1];
  bool real_leads = fabsf(c) >= fabsf(d);
  float t = R(real_leads ? d / c : c / d);
  float s = R(1 / R(real_leads ? c + R(d * t) : d + R(c * t)));
  quotient[0] = R(R(real_leads ? a + R(b * t) : R(a * t) + b) * s);
  quotient[1] = R(R(real_leads ? b - R(a * t) : R(b * t) - a) * s);
  if (c == 0 && d == 0) {
    quotient[0] = a / 0.0F;
    quotient[1] = b / 0.0F;
  }
#undef R
}

static int64_t integer_in(wp_dtype dtype, const void *at) {
  int64_t value = 0;
  if (dtype == WP_INT64) memcpy(&value, at, sizeof value);
  return dtype == WP_INT64 ? value : (int64_t)element_at(dtype, at, 0);
}

static uint64_t integer_result(const char *op, int64_t a, int64_t b) {
  if (is(op, "div")) {
    const bool was_rounded_up = a % b != 0 && (a < 0) != (b < 0);
    return (uint64_t)(was_rounded_up ? a / b - 1 : a / b);
  }
  return is(op, "add") ? (uint64_t)a + (uint64_t)b : (uint64_t)wp_max(a, b);
}

static bool is_right(const char *op, wp_dtype dtype, wp_dtype second_dtype, const char *const in[],
                     const char *out) {
  size_t bytes = wp_dtypes[dtype].bytes;
  if (is(op, "select")) return memcmp(out, *in[0] ? in[1] : in[2], bytes) == 0;
  if (!wp_dtypes[dtype].float_bytes) {
    uint64_t wanted = integer_result(op, integer_in(dtype, in[0]), integer_in(dtype, in[1]));
    return memcmp(out, &wanted, bytes) == 0;
  }
  if (dtype < WP_COMPLEX32) {
    return same_float((float)element_at(dtype, out, 0),
                      narrowed(dtype, real_result(op, (float)element_at(dtype, in[0], 0),
                                                  (float)element_at(second_dtype, in[1], 0))));
  }
  wp_dtype part = dtype == WP_COMPLEX32 ? WP_FLOAT16 : WP_FLOAT32;
  float parts[3][2];
  for (int i = 0; i < 4; i++) parts[i / 2][i % 2] = (float)element_at(part, in[i / 2], i % 2);
  complex_quotient(part, parts[0], parts[1], parts[2]);
  return same_float((float)element_at(part, out, 0), parts[2][0]) &&
         same_float((float)element_at(part, out, 1), parts[2][1]);
}

typedef struct {
  wp_job job;
  wp_plan *plan;
  const wp_plan_summary *summary;
  test_tensor in[WP_MAX_INPUTS], out;
} test_case;

static test_case case_for(const wp_job *job, wp_plan *plan) {
  test_case test = {*job, plan};
  test.summary = wp_plan_summarize(test.plan);
  for (int i = 0; i < test.summary->input_count; i++) test.in[i] = tensor_create(&test.summary->inputs[i], i);
  test.out = tensor_create(&test.summary->outputs[0], 1);
  return test;
}

static test_case case_create(const wp_job *job) { return case_for(job, plan_job(job)); }

static void case_destroy(test_case *test) {
  for (int i = 0; i < test->summary->input_count; i++) tensor_destroy(&test->in[i]);
  tensor_destroy(&test->out);
  wp_plan_destroy(test->plan);
}

static json_t *run(test_case *test, wp_isa isa, run_mode mode, wp_error *error) {
  wp_run_request request = {isa,
                            1 + (int)isa % 2,
                            {test->in[0].data, test->in[1].data, test->in[2].data},
                            {test->out.data},
                            .checked = mode == RUN_CHECKED,
                            .no_fused = mode == RUN_EXECUTED};
  memset(test->out.data, 0xa5, wp_tensor_bytes(&test->out.type));
  return report_of(wp_run_start(test->plan, &request), (wp_slice){request.threads}, error);
}

static const char *source_of(const test_tensor *input, const wp_shape *out, int64_t element) {
  int64_t offset = 0;
  int64_t stride = wp_dtypes[input->type.dtype].bytes;
  for (int back = 1; back <= input->type.shape.rank; back++) {
    int64_t extent = input->type.shape.dims[input->type.shape.rank - back];
    offset += element % out->dims[out->rank - back] % extent * stride;
    element /= out->dims[out->rank - back];
    stride *= extent;
  }
  return (const char *)input->data + offset;
}

static void assert_right(test_case *test) {
  const wp_tensor_type *type = &test->out.type;
  for (int pass = 0; pass < RUN_MODES * WP_ISA_COUNT; pass++) {
    const run_mode mode = pass / WP_ISA_COUNT;
    if (!wp_isa_available(pass % WP_ISA_COUNT)) continue;
    wp_error error = {0};
    json_t *report = run(test, pass % WP_ISA_COUNT, mode, &error);
    ck_assert_msg(report, "%s, for%s", error.message, describe_job(&test->job).text);
    for (int64_t element = 0; element < wp_shape_elements(&type->shape); element++) {
      const char *in[WP_MAX_INPUTS] = {"", "", ""};
      for (int i = 0; i < test->summary->input_count; i++)
        in[i] = source_of(&test->in[i], &type->shape, element);
      if (is_right(test->job.op, type->dtype, test->in[1].type.dtype, in,
                   (char *)test->out.data + element * wp_dtypes[type->dtype].bytes))
        continue;
      ck_abort_msg("element %ld is wrong in pass %d, for%s", element, pass, describe_job(&test->job).text);
    }
    if (mode == RUN_CHECKED && test->job.shapes.given) {
      json_t *profile = profile_of(&test->job);
      ck_assert(json_equal(json_object_get(profile, "per_core"),
                           json_object_get(json_object_get(report, "profile"), "per_core")));
      json_decref(profile);
    }
    json_decref(report);
  }
}

START_TEST(random_broadcasts_equal_the_reference) {
  uint64_t random = _i;
  for (int round = 0; round < 25; round++) {
    const wp_job job = random_elementwise_job(_i, &random);
    test_case test = case_create(&job);
    for (int i = 0; i < job.shapes.count; i++) tensor_scramble(&test.in[i], &random);
    assert_right(&test);
    case_destroy(&test);
  }
}

START_TEST(every_pair_of_bytes_divides_right) {
  wp_job job = {.op = "div", .shapes = {true, 2, {LIST(256), LIST(255, 1)}}};
  set_word(job.dtype, _i ? "uint8" : "int8");
  test_case test = case_create(&job);
  for (int value = 0; value < 256; value++) ((uint8_t *)test.in[0].data)[value] = (uint8_t)value;
  for (int value = 1; value < 256; value++) ((uint8_t *)test.in[1].data)[value - 1] = (uint8_t)value;
  assert_right(&test);
  case_destroy(&test);
}

START_TEST(a_float32_scalar_divides_half_floats_unrounded) {
  static const int64_t lengths[] = {1, 37, 1 << 16};
  const float divisors[] = {0.1F,   65536, -70001.3F, 1e-9F,
                            1e-42F, -0.0F, INFINITY,  wp_float_from_bits(INT32_MAX)};
  const wp_job job = {.op = "div"};
  wp_tensor_type types[] = {{_i % 2 ? WP_BFLOAT16 : WP_FLOAT16, {1, {lengths[_i / 2]}}}, {WP_FLOAT32}};
  wp_error error = {0};
  wp_plan *plan = wp_plan_create(&job, types, 2, &error);
  ck_assert_msg(plan, "%s", error.message);
  test_case test = case_for(&job, plan);
  ck_assert_int_eq(test.out.type.dtype, types[0].dtype);
  for (int64_t i = 0; i < lengths[_i / 2]; i++) ((uint16_t *)test.in[0].data)[i] = (uint16_t)(0x4321 + i);
  for (int i = 0; i < WP_COUNT(divisors); i++) {
    *(float *)test.in[1].data = divisors[i];
    assert_right(&test);
  }
  case_destroy(&test);
  types[1].shape = types[0].shape;
  ck_assert_ptr_null(wp_plan_create(&job, types, 2, &error));
  assert_mentions(error.message, (const char *[MAX_PHRASES]){"one dtype"});
}

START_TEST(an_output_too_big_for_the_caches_is_right) {
  test_case test =
      case_create(&(wp_job){.op = "add", .dtype = "int64", .shapes = {true, 2, {LIST(3501, 1), LIST(1401)}}});
  uint64_t random = 1;
  tensor_scramble(&test.in[0], &random);
  tensor_scramble(&test.in[1], &random);
  assert_right(&test);
  case_destroy(&test);
}

START_TEST(division_by_zero_names_the_first_element) {
  static const char *const dtypes[] = {"int8", "uint8", "int32"};
  wp_job job = {.op = "div",
                .shapes = {true, 2, {LIST(50, 3, 1), LIST(3, 1000)}},
                .override.tile_elements = NUMBER(256)};
  set_word(job.dtype, dtypes[_i]);
  test_case test = case_create(&job);
  int bytes = wp_dtypes[test.out.type.dtype].bytes;
  ck_assert_ptr_nonnull(test.in[1].data);
  memset(test.in[1].data, 1, wp_tensor_bytes(&test.in[1].type));
  memset((char *)test.in[1].data + 1999 * bytes, 0, 3 * (size_t)bytes);
  for (int pass = 0; pass < RUN_MODES * WP_ISA_COUNT; pass++) {
    if (!wp_isa_available(pass % WP_ISA_COUNT)) continue;
    wp_error error = {0};
    ck_assert_ptr_null(run(&test, pass % WP_ISA_COUNT, pass / WP_ISA_COUNT, &error));
    ck_assert_int_eq(error.code, WP_INVALID_ARGUMENT);
    ck_assert_int_eq(detail_at(&error, "element").number, 1999);
    assert_mentions(error.message, (const char *[MAX_PHRASES]){"division by zero", "[0, 1, 999]"});
  }
  case_destroy(&test);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, random_broadcasts_equal_the_reference, 0, elementwise_kind_count);
  tcase_add_loop_test(tests, every_pair_of_bytes_divides_right, 0, 2);
  tcase_add_loop_test(tests, a_float32_scalar_divides_half_floats_unrounded, 0, 6);
  tcase_add_test(tests, an_output_too_big_for_the_caches_is_right);
  tcase_add_loop_test(tests, division_by_zero_names_the_first_element, 0, 3);
}
