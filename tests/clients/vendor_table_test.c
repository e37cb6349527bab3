// The vendor's test tables as job files. Every case here is made up.
#include <stdio.h>
#include <string.h>

#include "clients/c/json.h"
#include "clients/c/workload/job_file.h"
#include "clients/c/workload/tables/python_literal.h"
#include "emulator/base/numbers.h"
#include "tests/clients/scratch.h"

static wp_workload read_table(const char *text) {
  write_file("table", text, strlen(text));
  wp_workload workload = {0};
  wp_constants_files constants = {0};
  wp_error error;
  ck_assert_msg(wp_job_file_read(&(wp_job_file){&workload, "table", &constants}, &error), "%s",
                error.message);
  json_decref(constants.maps);
  return workload;
}

static const char *dump(const json_t *value) {
  static char text[2048];
  text[json_dumpb(value, text, sizeof text - 1, JSON_ENCODE_ANY)] = '\0';
  return text;
}

// A case gives a job, written as a Python dict without its name, or else is skipped for a reason that has
// these words.
typedef struct {
  const char *text, *outcome;
  const char *note;  // words of one of its notes
} example;

static void assert_outcome(const char *table, const char *id, const char *name, const example *expected) {
  wp_workload workload = read_table(table);
  if (expected->outcome[0] == '{') {
    ck_assert_msg(workload.count == 1, "%s", dump(workload.skipped));
    json_t *job = workload.jobs[0].job;
    json_t *wanted = wp_python_literal(expected->outcome);
    ck_assert_str_eq(wp_text_at(job, "name"), name);
    json_object_del(job, "name");
    json_object_update(job, workload.jobs[0].generator);
    ck_assert_msg(json_equal(job, wanted), "%s is not %s", dump(job), expected->outcome);
    json_decref(wanted);
  } else {
    ck_assert_uint_eq(workload.count, 0);
    ck_assert_str_eq(wp_text_at(json_array_get(workload.skipped, 0), "id"), id);
    assert_contains(wp_text_at(json_array_get(workload.skipped, 0), "reason"), expected->outcome);
  }
  if (expected->note) assert_contains(dump(workload.notes), expected->note);
  wp_workload_free(&workload);
}

#define API(name) "'aclnn_name': '" name "', 'inputs': ["
#define TENSOR(dtype, shape, values) \
  "{'type': 'tensor', 'dtype': '" dtype "', 'shape': " shape ", 'range_values': " values "},"
#define X(dtype, shape) TENSOR(dtype, shape, "None")
#define NUMBER(name, dtype, value) \
  "{'name': '" name "', 'type': 'scalar', 'dtype': '" dtype "', 'range_values': " value "},"
#define ATTRIBUTE(name, value) "{'name': '" name "', 'type': 'attr', 'range_values': " value "},"
#define AXES(name, first, second) "[" ATTRIBUTE(name, first) ATTRIBUTE(name, second) "],"
#define IMAGE X("fp32", "[2, 3, 8, 8]")
#define IMAGE_JOB(op) "{op: " op ", dtype: float32, shape: [2, 3, 8, 8], "
#define PAIR(dtype) X(dtype, "[4]") X(dtype, "[4]")
#define PAIR_JOB(op, dtype) "{op: " op ", dtype: " dtype ", shapes: [[4], [4]]"

static const example atk_cases[] = {
    // As release 0.1.0 read them.
    {"'name': 'torch.nn.MaxPool2d', " API("Other") TENSOR("fp32", "[2, 3, 8, 8]", "[-2, 3]") "[" ATTRIBUTE(
         "kernelSize", "2") "], []," ATTRIBUTE("padding", "[1, 0]") ATTRIBUTE("ceilMode", "1"),
     IMAGE_JOB("max_pool2d") "kernel_size: [2], padding: [1, 0], ceil_mode: 1, range: [-2, 3]}"},
    {"'name': 'torch.nn.MaxPool3D', 'api_type': 'method', 'inputs': [" TENSOR(
         "bf16", "[1, 2, 6, 6, 6]", "[-2, 3]") "[" ATTRIBUTE("kernelSize", "1") ATTRIBUTE("kernelSize", "2")
         ATTRIBUTE("kernelSize", "3") "], {'name': 'ceilMode', 'range_values': True}",
     "{op: max_pool3d, dtype: bfloat16, shape: [1, 2, 6, 6, 6], kernel_size: [1, 2, 3], ceil_mode: True, "
     "range: [-2, 3]}"},
    {"'name': 'torch.max_pool2d', " API("") TENSOR("fp32", "[2, 3, 8, 8]", "['-inf']")
         ATTRIBUTE("kernel_size", "2"),
     IMAGE_JOB("max_pool2d") "kernel_size: 2}", "fill random"},

    {API("MaxPool2dWithMask") TENSOR("fp32", "[2, 3, 8, 8]", "['-inf']") AXES("kernelSize", "2", "[3]"),
     IMAGE_JOB("max_pool2d") "kernel_size: [2, 3], fill: all_neg_inf}", "mask"},
    {API("MaxPool") IMAGE ATTRIBUTE("kernel_size", "3") ATTRIBUTE("auto_pad", "0")
         ATTRIBUTE("pads", "[1, 0, 1, 0]") ATTRIBUTE("strides", "[]"),
     IMAGE_JOB("max_pool2d") "kernel_size: 3, stride: [1], padding: [1, 0]}"},
    {API("MaxPool") IMAGE ATTRIBUTE("auto_pad", "1"), "auto_pad is 1"},
    {API("MaxPool") IMAGE AXES("stride", "1", "[1, 9]"), "an axis of stride is [1, 9]"},
    {API("MaxPool") IMAGE ATTRIBUTE("kernel_size", "2") ATTRIBUTE("ceilMode", "['inf']"),
     "ceil_mode is \"inf\""},
    {API("MaxPool") IMAGE ATTRIBUTE("tilt", "2"), "\"tilt\""},
    {API("MaxPool") IMAGE ATTRIBUTE("kernel_size", "2") ATTRIBUTE("alpha", "2"), "max_pool2d has no alpha"},
    {API("MaxPool") X("fp64", "[2, 3, 8, 8]"), "fp64"},
    {API("AvgPool2d") TENSOR("fp32", "[2, 3, 8, 8]", "{'name': 'nd'}") ATTRIBUTE("kernel_size", "2")
         ATTRIBUTE("countIncludePad", "False") ATTRIBUTE("divisorOverride", "[5]")
             ATTRIBUTE("cube_math_type", "0"),
     IMAGE_JOB("avg_pool2d") "kernel_size: 2, count_include_pad: False, divisor_override: 5}",
     "distribution"},
    {API("AvgPool2d") IMAGE ATTRIBUTE("divisor_override", "[1, 5]"), "chance"},
    {"'name': 'torch.nn.AvgPool1d', " API("") X("fp16", "[2, 3, 8]") ATTRIBUTE("kernel_size", "3")
         ATTRIBUTE("padding", "1"),
     "{op: avg_pool2d, dtype: float16, shape: [2, 3, 1, 8], kernel_size: [1, 3], padding: [0, 1]}", "1-D"},
    {API("AdaptiveAvgPool2d") IMAGE AXES("output_size", "None", "3"),
     IMAGE_JOB("adaptive_avg_pool2d") "output_size: [8, 3]}"},
    {API("GlobalMaxPool") IMAGE, IMAGE_JOB("adaptive_max_pool2d") "output_size: 1}", "GlobalMaxPool runs as"},
    {API("AdaptiveAvgPool2dBackward") TENSOR("fp32", "[2, 3, 5, 2]", "7") IMAGE,
     IMAGE_JOB("adaptive_avg_pool2d_backward") "output_size: [5, 2], range: [7, 7]}"},
    {API("MaxPool2dWithIndicesBackward") X("fp32", "[2, 3, 4, 4]") IMAGE TENSOR("int64", "[9]", "['nan']")
         ATTRIBUTE("kernelSize", "2"),
     IMAGE_JOB("max_pool2d_backward") "kernel_size: 2, index_dtype: int64}", "indices are generated"},
    {API("AvgPool2dBackward") X("fp32", "[2, 3, 4, 5]") IMAGE ATTRIBUTE("kernelSize", "2"),
     "windows give [2, 3, 4, 4]"},

    {"'name': 'torch.add', " API("AddRelu") PAIR("fp32"), "no operator for \"AddRelu\""},
    {API("Add") PAIR("int8") NUMBER("alpha", "int8", "[1]"), PAIR_JOB("add", "int8") "}"},
    {API("Add") PAIR("fp32") NUMBER("alpha", "fp32", "2"), "alpha is 2"},
    {API("Add") PAIR("fp32") NUMBER("", "fp32", "[-5, 5]"), "alpha is [-5, 5]"},
    {API("Add") X("fp32", "[4]") X("fp16", "[4]"), "mixes float32 and float16"},
    {API("Adds") X("int32", "[4]") NUMBER("", "fp32", "2"), "promote"},
    {API("Divs") TENSOR("bf16", "[4]", "[-1, 1]") NUMBER("", "fp32", "2"),
     "{op: div, dtype: bfloat16, shapes: [[4], []], range: [-1, 2]}", "a number"},
    {API("Div") PAIR("int32"), "true division"},
    {API("DivMod") PAIR("int32") ATTRIBUTE("mode", "1"), "toward zero"},
    {API("DivMod") PAIR("int32") ATTRIBUTE("mode", "2"), PAIR_JOB("div", "int32") "}"},
    {API("DivMod") PAIR("fp32") ATTRIBUTE("rounding_mode", "'floor'"), "rounds by floor"},
    {API("SWhere") X("bool", "[4]") X("fp32", "[4, 4]") X("fp32", "[]") ATTRIBUTE("format", "'NCL_ND_ND'"),
     "{op: select, dtype: float32, shapes: [[4], [4, 4], []]}"},
    {API("Maximum") X("fp32", "[4]"), "it has 1 inputs"},
};

START_TEST(an_atk_case_gives_its_job_or_a_reason) {
  char text[2048];
  snprintf(text, sizeof text, "[{'id': 4711, %s]}]", atk_cases[_i].text);
  json_t *table = wp_python_literal(text);
  ck_assert(table);
  assert_outcome(dump(table), "4711", "case 4711", &atk_cases[_i]);
  json_decref(table);
}

#define KERNEL_HEADER                                                                                  \
  "testcase_name,op_name,input_shapes,input_dtypes,attributes,input_data_ranges,output_shapes,output_" \
  "dtypes,input_formats,is_enabled,owner\n"
#define KERNEL(op, shapes, dtypes, attributes) op ",\"" shapes "\",\"" dtypes "\",\"{" attributes "}\""
#define CELL(text) ",\"" text "\""
#define POOL(op, attributes) KERNEL(op, "((2, 3, 8, 8),)", "('float32',)", attributes)
#define SAME_3_BY_2 "'ksize': [1, 1, 3, 3], 'strides': [1, 1, 2, 2], 'padding': 'SAME', 'data_format': 'NCHW'"

static const example kernel_cases[] = {
    {POOL("max_pool_with_argmax_v3", "'ksize': [2, 2], 'dtype': 9, 'dynamic_shape': [[-2]]")
         CELL("((None, None),)"),
     IMAGE_JOB("max_pool2d") "kernel_size: [2, 2], index_dtype: int64}"},
    {POOL("max_pool_with_argmax_v3", "'ksize': [2], 'dtype': 4"), "4 is no type of indices"},
    {POOL("max_pool", "'ksize': [1, 2, 3, 1], 'padding': 'VALID'"),
     IMAGE_JOB("max_pool2d") "data_format: nhwc, kernel_size: [2, 3]}"},
    {POOL("max_pool", "'ksize': [1, 1, 3, 3], 'padding': 'VALID'"), "only 1 for the batch and the channels"},
    {POOL("max_pool_v3", "'ksize': [3], 'pads': [1, 1, 0, 0]"),
     IMAGE_JOB("max_pool2d") "kernel_size: [3], padding: [1, 0]}"},
    {POOL("max_pool_v3", "'ksize': [3], 'pads': [1], 'global_pooling': True"),
     IMAGE_JOB("max_pool2d") "kernel_size: [8, 8]}"},
    {POOL("avg_pool", SAME_3_BY_2),
     IMAGE_JOB("avg_pool2d") "kernel_size: [3, 3], stride: [2, 2], padding: [0, 0], count_include_pad: "
                             "False, ceil_mode: True}",
     "uneven"},
    {POOL("avg_pool_v2", SAME_3_BY_2 ", 'exclusive': False"), "pads [0, 0] before and [1, 1] after"},
    {POOL("max_pool_v3", "'ksize': [2], 'strides': [1], 'padding_mode': 'SAME'"), "no even padding"},
    {POOL("max_pool_with_argmax", SAME_3_BY_2) CELL("((-1, 1, nan),)"), "nan_prop"},
    {POOL("max_pool_v3", "'ksize': [2]") ",,,,\"('NC1HWC0',)\"", "NC1HWC0"},
    {POOL("max_pool_v3", "'ksize': [2], 'data_format': 'NCHW'") ",,,,\"('NHWC',)\"",
     "tensor's format is NHWC"},
    {POOL("max_pool_v3", "'ksize': [2]") ",,,\"('float16',)\"", "its output is float16"},
    {POOL("max_pool_v3", "'ksize': [2]") ",,,,,False", "disables"},
    {POOL("max_pool_v3", "'ksize': [2"), "attributes is no Python literal"},
    {POOL("avg_pool3_d",
          "'ksize': [2], 'padding': 'valid', 'pads': [0, 1, 0], 'data_format': 'NCDHW'") ",,,,,1,me",
     IMAGE_JOB("avg_pool3d") "kernel_size: [2], padding: [0, 1, 0]}", "\\\"owner\\\" is unknown"},
    {KERNEL("avg_pool_v2_grad", "((4,), (2, 3, 4, 4))", "('int32', 'float32')",
            "'orig_input_shape': [2, 3, 8, 8], 'ksize': [2, 2]"),
     IMAGE_JOB("avg_pool2d_backward") "kernel_size: [2, 2], count_include_pad: False}"},
    {KERNEL("div", "((4,), (4,))", "('int8',)", "") CELL("[[2, 9], [1.5, 300]]"),
     PAIR_JOB("div", "int8") ", range: [1, 127]}", "cut"},
    {KERNEL("div", "((4,), (4,))", "('int8',)", "") CELL("((-9, 9),)"), PAIR_JOB("div", "int8") "}",
     "holds 0"},
    {KERNEL("real_div", "((4,), (4,))", "('int32',)", ""), "true division"},
    {KERNEL("add", "((4,), (4,))", "('float16',)", "") CELL("((-9, 0), (1, 2))"),
     PAIR_JOB("add", "float16") ", range: [-9, 2]}", "spans both"},
    {KERNEL("maximum", "((), ())", "('float16',)", "") CELL("((0, 1), (-inf, inf))") CELL("((),)"),
     "{op: maximum, dtype: float16, shapes: [[], []], fill: nan_mix}", "nan_mix"},
    {KERNEL("select_v2", "((4,), (4, 4), (4, 4))", "('bool', 'int8')", ""),
     "{op: select, dtype: int8, shapes: [[4], [4, 4], [4, 4]]}"},
    {KERNEL("select", "((4,), (4, 4), (4, 4))", "('bool', 'int8')", ""),
     "{op: select, dtype: int8, shapes: [[4, 1], [4, 4], [4, 4]]}", "leading axes"},
};

#define API_HEADER                                                                                        \
  "\xef\xbb\xbftestcase_name,api_name,tensor_view_shapes,tensor_dtypes,attributes,output_tensor_indexes," \
  "tensor_formats,scalar_dtypes,tensor_view_strides\r\n"
#define THREE "((4,), (4,), (4,))"

static const example api_cases[] = {
    {KERNEL("aclnnMaxPool3dWithArgmax", "((4, 4, 4, 3), (2, 2, 2, 3), (2, 2, 2, 3))",
            "('fp16', 'fp16', 'int64')", "'kernelSize': [2], 'stride': []") CELL("(1, 2,)")
         CELL("('NDHWC',)"),
     "{op: max_pool3d, dtype: float16, shape: [4, 4, 4, 3], data_format: ndhwc, kernel_size: [2], "
     "index_dtype: int64}"},
    {KERNEL("aclnnAdd", THREE, "('fp32',)", "'alpha': 1.0") CELL("(-1,)") "," CELL("('fp32',)"),
     PAIR_JOB("add", "float32") "}"},
    {KERNEL("aclnnAdd", THREE, "('fp32',)", "") CELL("(2,)") "," CELL("('fp32',)"), "alpha"},
    {KERNEL("aclnnDivs", "((4,), (4,))", "('fp32',)", "'other': 2"),
     "{op: div, dtype: float32, shapes: [[4], []], range: [-1, 2]}", "a number"},
    {KERNEL("aclnnInplaceDiv", "((4,), (4,))", "('fp32',)", "") CELL("(0,)"), PAIR_JOB("div", "float32") "}",
     "in place"},
    {KERNEL("aclnnMaximum", THREE, "('fp32',)", "") ",,," CELL("((1,), (1,), (1,))"),
     PAIR_JOB("maximum", "float32") "}"},
    {KERNEL("aclnnMaximum", THREE, "('fp32',)", "") ",,," CELL("((1,), (2,), (1,))"), "strided"},
};

static void assert_row(const char *header, const example *row) {
  char text[2048];
  snprintf(text, sizeof text, "%sown_case,%s\n,,\n", header, row->text);
  assert_outcome(text, "own_case", "own_case", row);
}

START_TEST(a_kernel_row_gives_its_job_or_a_reason) { assert_row(KERNEL_HEADER, &kernel_cases[_i]); }
START_TEST(an_api_row_gives_its_job_or_a_reason) { assert_row(API_HEADER, &api_cases[_i]); }

START_TEST(a_sweep_runs_the_sound_cases_and_lists_the_rest) {
  static const char table[] = KERNEL_HEADER
      "sound," POOL("max_pool_v3", SAME_3_BY_2) "," CELL("((2, 3, 4, 4),)") "\n"
      "misshapen," POOL("max_pool_v3", SAME_3_BY_2) "," CELL("((2, 3, 3, 3),)") "\n"
      "refused," POOL("max_pool_v3", "'ksize': [2], 'pads': [2]") "\n"
      "foreign," POOL("relu", "") "\n";
  write_file("table.csv", table, strlen(table));
  shell(0, "warpool sweep table.csv --json >sweep.json");
  json_t *sweep = json_load_file("sweep.json", 0, NULL);
  ck_assert_uint_eq(json_array_size(json_object_get(sweep, "rows")), 1);
  ck_assert_str_eq(wp_text_at(json_array_get(json_object_get(sweep, "rows"), 0), "name"), "sound");
  ck_assert_uint_eq(json_array_size(json_object_get(sweep, "skipped")), 3);
  assert_contains(dump(json_object_get(sweep, "skipped")), "[2, 3, 3, 3]");
  json_decref(sweep);
}

static const struct {
  const char *text, *json;
} literals[] = {
    {" ((1, -2.5e1,), [], (None, True)) ", "[[1, -25.0], [], [null, true]]"},
    {"{'a': \"b'\", 'c': [1., -inf, nan, float('inf')]}",
     "{\"a\": \"b'\", \"c\": [1.0, \"-inf\", \"nan\", \"inf\"]}"},
    {"(1 2)"},
    {"(1,,)"},
    {"(1]"},
    {"'open"},
    {"{1: 2}"},
    {"{'a'}"},
    {"1)"},
    {""},
    {"((((((((((((1))))))))))))"},
};

START_TEST(a_literal_is_read_whole_or_not_at_all) {
  json_t *value = wp_python_literal(literals[_i].text);
  ck_assert_pstr_eq(value ? dump(value) : NULL, literals[_i].json);
  json_decref(value);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, an_atk_case_gives_its_job_or_a_reason, 0, WP_COUNT(atk_cases));
  tcase_add_loop_test(tests, a_kernel_row_gives_its_job_or_a_reason, 0, WP_COUNT(kernel_cases));
  tcase_add_loop_test(tests, an_api_row_gives_its_job_or_a_reason, 0, WP_COUNT(api_cases));
  tcase_add_test(tests, a_sweep_runs_the_sound_cases_and_lists_the_rest);
  tcase_add_loop_test(tests, a_literal_is_read_whole_or_not_at_all, 0, WP_COUNT(literals));
}
