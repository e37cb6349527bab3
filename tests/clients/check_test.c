// `check` and `plan --emit-tiling`, with the real command line and daemon.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/json.h"
#include "clients/cli/emit_tiling.h"
#include "clients/cli/view/verdict.h"
#include "tests/clients/scratch.h"
#include "tests/support/random.h"

#define PREFIX "[INFO] OP(41,python3):2026-08-03-10:11:12.123.456 [tiling.cpp:88][41] OpName:[MaxPool3D] "
#define SMALL "--shape 1,2,4,4,4 --kernel-size 2 "

static const struct {
  const char *revision, *strategy;
  bool is_2d;
} kinds[] = {
    {"2026-02", "gather"},           {"2026-02", "big_kernel"}, {"2026-02", "simt"},
    {"2026-08", "gather"},           {"2026-08", "simt"},       {"2026-08", "big_kernel"},
    {"2026-08", "nc_transpose"},     {"2026-08", "ksize_one"},  {"2026-02", "gather", true},
    {"2026-08", "big_kernel", true}, {"2026-02", "simt", true}, {"2026-02", "multi_core", true},
    {"2026-08", "nhwc", true},
};

// Saves job.json and its tiling, and returns the plan.
static json_t *emit_random_job(int kind, uint64_t *random) {
  static const char *const dtypes[] = {"float32", "float16", "bfloat16"};
  const bool shares_windows = strcmp(kinds[kind].strategy, "multi_core") == 0;
  json_t *shape = json_pack(
      "[iI]", 1, (json_int_t)random_between(random, shares_windows ? 1 : 3, shares_windows ? 2 : 70));
  for (int axis = kinds[kind].is_2d; axis < 3; axis++)
    json_array_append_new(shape, json_integer(random_between(random, 3, 7)));
  int kernel = strcmp(kinds[kind].strategy, "ksize_one") == 0 ? 1 : (int)random_between(random, 2, 3);
  json_t *job = json_pack("{so si ss ss}", "shape", shape, "kernel_size", kernel, "revision",
                          kinds[kind].revision, "strategy", kinds[kind].strategy);
  json_object_set_new(job, "dtype", json_string(RANDOM_ROW(random, dtypes)));
  json_object_set_new(job, "index_dtype", json_string(random_one_in(random, 2) ? "int64" : "int32"));
  json_object_set_new(job, "cores", json_integer(random_between(random, shares_windows ? 18 : 1, 64)));
  if (kinds[kind].is_2d) json_object_set_new(job, "op", json_string("max_pool2d"));
  if (strcmp(kinds[kind].strategy, "nhwc") == 0) json_object_set_new(job, "data_format", json_string("NHWC"));
  ck_assert_int_eq(json_dump_file(job, "job.json", 0), 0);
  json_decref(job);
  return result_of(0, "warpool plan job.json --emit-tiling t.bin --json");
}

START_TEST(an_emitted_tiling_is_as_clean_as_its_plan) {
  uint64_t random = (uint64_t)_i;
  for (int round = 0; round < 4; round++) {
    json_t *plan = emit_random_job(_i, &random);
    json_t *result = result_of(wp_is_spoiled(plan), "warpool check job.json --tiling t.bin --json");
    ck_assert(json_equal(json_object_get(result, "clean"), json_boolean(!wp_is_spoiled(plan))));
    ck_assert(json_is_true(json_object_get(result, "outputs_equal")));
    assert_same_at(result, plan, "hazards");
    assert_same_at(result, plan, "tiling");
    json_decref(result);
    json_decref(plan);
  }
}

// Had the daemon crashed, the status would be 3.
START_TEST(each_corrupted_field_is_shown) {
  static const int64_t changes[] = {-1, 1, 2, 32, -32, INT64_MIN, INT64_MAX / 2};
  uint64_t random = 100 + (uint64_t)_i;
  json_t *plan = emit_random_job(_i, &random);
  json_t *tiling = json_object_get(plan, "tiling");
  const char *name;
  json_t *value;
  json_object_foreach(tiling, name, value) {
    json_int_t planned = json_integer_value(value);
    json_integer_set(value, planned + RANDOM_ROW(&random, changes));
    wp_error error;
    ck_assert(wp_tiling_file_write("t.bin", tiling, &error));
    json_t *result = result_of(1, "warpool check job.json --tiling t.bin --json");
    json_t *expected = json_pack("[{ss sO sI}]", "field", name, "given", value, "planned", planned);
    ck_assert_msg(json_equal(json_object_get(result, "differences"), expected), "%s", name);
    json_integer_set(value, planned);
    json_decref(expected);
    json_decref(result);
  }
  json_decref(plan);
}

static void log_transpose(FILE *log, const json_t *tiling) {
  static const char *const parts[][2] = {{"NcTranspose tiling: ncInner=", "ncInner"},
                                         {", ncTail=", "ncTail"},
                                         {", ncOuter=", "ncOuter"},
                                         {", dOut[", "dOutputInner"},
                                         {"/", "dOutputTail"},
                                         {"/", "dOutputOuter"},
                                         {"], hOut[", "hOutputInner"},
                                         {"/", "hOutputTail"},
                                         {"/", "hOutputOuter"},
                                         {"], wOut[", "wOutputInner"},
                                         {"/", "wOutputTail"},
                                         {"/", "wOutputOuter"},
                                         {"], usedCore=", "usedCoreNum"},
                                         {", normalProc=", "normalCoreProcessNum"},
                                         {", tailProc=", "tailCoreProcessNum"},
                                         {", isPad=", "isPad"},
                                         {", buf[input=", "inputBufferSize"},
                                         {" trans=", "transBufferSize"},
                                         {" max=", "maxValueBufferSize"},
                                         {" argmax=", "argmaxBufferSize"},
                                         {" index=", "deltaIndexBufferSize"}};
  for (int i = 0; i < WP_COUNT(parts); i++)
    fprintf(log, "%s%lld", parts[i][0], wp_integer_at(tiling, parts[i][1]));
  fputs(" total=1] availableUb=253952", log);
}

static void log_fields(FILE *log, const char *strategy, json_t *tiling) {
  static const char *const dilations[] = {"dD", "dH", "dW"};
  static const char *const triples[] = {"inputShape", "outShape", "pad"};
  bool nhwc = strcmp(strategy, "nhwc") == 0;
  bool tiled = nhwc || strcmp(strategy, "gather") == 0;
  bool is_2d = !json_object_get(tiling, "dInput");
  bool ksize_one = strcmp(strategy, "ksize_one") == 0;
  bool logs_dilation = strcmp(strategy, "multi_core") == 0;
  if (tiled)
    fprintf(log, "%s%sBaseInfo {", is_2d ? "MaxPoolWithArgmaxV3" : "MaxPool3DWithArgmaxV2",
            nhwc ? "Nhwc" : "Gather");
  int position = 0;
  const char *name;
  json_t *value;
  json_object_foreach(tiling, name, value) {
    json_int_t number = json_integer_value(value);
    if (strcmp(name, "highAxisInner") == 0 || strcmp(name, "nOutputInner") == 0)
      fprintf(log, " }\r\n" PREFIX "%sSplitInfo { ",
              is_2d ? "MaxPoolWithArgmaxV3Nhwc" : "MaxPool3DWithArgmaxV2Gather");
    if (ksize_one && position < 9) {
      if (position % 3 == 0) fprintf(log, "%s: [", triples[position / 3]);
      fprintf(log, "%lld%s", number, position % 3 == 2 ? "]\r\n" : ", ");
    } else if (ksize_one) {
      fprintf(log, "%s: %lld\r\n", name, number);
    } else if (logs_dilation || wp_name_find(WP_NAMES(dilations), name) < 0) {
      fprintf(log, " %s:%lld%s", name, number, tiled ? "," : "");
    }
    position++;
  }
}

static void write_log(const json_t *plan) {
  FILE *log = fopen("t.log", "w");
  ck_assert_ptr_nonnull(log);
  fputs("\xef\xbb\xbfstarting, pid:7\r\n" PREFIX, log);
  if (strcmp(wp_text_at(plan, "strategy"), "nc_transpose") == 0) {
    log_transpose(log, json_object_get(plan, "tiling"));
  } else {
    log_fields(log, wp_text_at(plan, "strategy"), json_object_get(plan, "tiling"));
  }
  fputs("\r\n[WARNING] done, pid:8", log);
  ck_assert_int_eq(fclose(log), 0);
}

START_TEST(a_log_gives_the_same_tiling_as_the_struct) {
  uint64_t random = 200 + (uint64_t)_i;
  json_t *plan = emit_random_job(_i, &random);
  write_log(plan);
  json_t *result =
      result_of(wp_is_spoiled(plan), "cat t.log t.log | warpool check job.json --tiling /dev/stdin --json");
  assert_same_at(result, plan, "tiling");
  json_decref(result);
  json_decref(plan);
}

START_TEST(a_log_is_run_as_given_or_refused) {
  json_t *plan = result_of(0, "warpool plan " SMALL "--json");
  write_log(plan);
  json_decref(plan);
  const char *text = shell(1,
                           "sed 's/usedCoreNum:[0-9]*/usedCoreNum:1, totalCoreNum:56/' t.log > few.log;"
                           "warpool check " SMALL "--tiling few.log");
  assert_contains(text, "usedCoreNum  1");
  assert_contains(text, "totalCoreNum is 56, but the job's cores is 64");
  assert_contains(text, "device_fault");
  assert_contains(shell(1, "warpool check " SMALL "--stride 1 --tiling t.log"), "for another job");
  assert_contains(shell(2, "cat t.log few.log > two.log; warpool check " SMALL "--tiling two.log"),
                  "2 different tilings fit the job: line 2 (gather of MaxPool3D, as planned), line 5 (");
  assert_contains(shell(0, "warpool check " SMALL "--tiling two.log --tiling-line 2"), "2 launches");
  assert_contains(shell(1, "warpool check " SMALL "--tiling two.log --tiling-line 5"), "usedCoreNum  1");
  assert_contains(shell(2, "warpool check " SMALL "--tiling two.log --tiling-line 1"), "with --tiling-line");
  assert_contains(shell(2, "head -2 t.log > cut.log; warpool check " SMALL "--tiling cut.log"),
                  "highAxisInner");
  assert_contains(shell(2, "warpool check " SMALL "--tiling /dev/null"), "no line logs a tiling");
  assert_contains(shell(2, "head -c 99 /dev/zero > z; warpool check " SMALL "--tiling z"), "has 99 bytes");
  assert_contains(shell(2, "warpool check " SMALL), "--tiling is missing");
}

START_TEST(a_struct_or_a_plan_may_be_text) {
  shell(0, "warpool plan " SMALL
           "--emit-tiling t.bin --json > plan.json; od -An -v -td8 t.bin > words;"
           "echo \"tiling data in int64: [$(xargs < words | sed 's/ /, /g')]\" > info.txt");
  shell(0, "for file in plan.json words info.txt; do warpool check " SMALL "--tiling $file || exit; done");
  assert_contains(shell(2, "warpool check " SMALL "--tiling words --tiling-line 1"),
                  "words: line 1 is picked");
}

START_TEST(the_file_says_its_strategy_and_revision) {
  shell(0, "warpool plan " SMALL
           "--revision 2026-08 --strategy big_kernel --cores-per-window 2 --emit-tiling t");
  const char *text = shell(1, "warpool check " SMALL "--tiling t");
  assert_contains(text, "of big_kernel; revision 2026-08 plans ANOTHER strategy");
  assert_contains(text, "outputs equal the planned run's");
  assert_contains(shell(0, "od -An -td8 -j168 t"), " 2\n");
  assert_contains(shell(2, "warpool check " SMALL "--revision 2026-02 --tiling t"), "of revision 2026-08");
  assert_contains(shell(2, "warpool plan --op add --shapes 4:4 --emit-tiling t"), "none is modelled for add");
}

static const struct {
  const char *code, *job;
} spoilers[] = {
    {"slice_overrun", "--revision 2026-08 --ub-bytes 245760 --shape 1,33,1217,1,17 --kernel-size 1217,1,17"},
    {"ub_overrun", "--revision 2026-08 --shape 1,33,1,1,129 --kernel-size 1,1,129 --index-dtype int64"},
    {"dma_rows", "--revision 2026-08 --shape 1,1,1,4096,16 --kernel-size 1,4096,16"},
    {"empty_part", "--revision 2026-08 --shape 1,1,1,1,31 --kernel-size 1,1,32 --padding 0,0,1"},
    {"missing_wait",
     "--revision 2026-08 --strategy nc_transpose --shape 1,65,4,32,32 --kernel-size 2 --index-dtype int64 "
     "--cores 2"},
    // No daemon has the memory to run these.
    {"index_wrap",
     "--shape 1,4096,1,3,1073741824 --kernel-size 1,2,1 --stride 1,1,1073741824 --dilation 1,2,1 "
     "--index-dtype int64"},
    {"dma_gap_wrap",
     "--shape 1,4096,1,2,1073741825 --kernel-size 1,2,1 --stride 1,1,1073741825 --index-dtype int64"},
    {"extent_wrap", "--shape 4096,1,1,2147483648,1 --kernel-size 1 --data-format NDHWC --index-dtype int64"},
};

START_TEST(the_vendors_own_tiling_fails_on_a_spoiling_hazard) {
  json_t *plan = result_of(0, "warpool plan %s --emit-tiling t.bin --json", spoilers[_i].job);
  json_t *result = result_of(1, "warpool check %s --tiling t.bin --json", spoilers[_i].job);
  ck_assert(json_is_false(json_object_get(result, "clean")));
  ck_assert_uint_eq(json_array_size(json_object_get(result, "differences")), 0);
  ck_assert_ptr_null(json_object_get(result, "fault"));
  assert_same_at(result, plan, "hazards");
  const char *text = shell_with(1, "warpool check %s --tiling t.bin", spoilers[_i].job);
  assert_contains(text, "SPOILS memory or results");
  assert_contains(text, spoilers[_i].code);
  json_decref(result);
  json_decref(plan);
}

START_TEST(a_tiling_that_avoids_the_hazard_is_clean) {
  const char *job = spoilers[0].job;
  json_decref(result_of(0, "warpool plan %s --override piece=16384 --emit-tiling t.bin --json", job));
  json_decref(result_of(0, "warpool check %s --override piece=16384 --tiling t.bin --json", job));
  // Beside the vendor's plan it differs, but that plan's hazard is not the file's.
  json_t *result = result_of(1, "warpool check %s --tiling t.bin --json", job);
  ck_assert_uint_eq(json_array_size(json_object_get(result, "differences")), 1);
  ck_assert(!wp_is_spoiled(result));
  json_decref(result);
}

// Their tilings have arrays, a float, and in the first a number past 2^63.
static const struct {
  const char *strategy, *job;
} a2_jobs[] = {
    {"no_expand_indices", "--shape 1,3,1,4,3 --kernel-size 1 --stride 1,1,5 --ceil-mode"},
    {"big_kernel", "--shape 1,2,12,12,12 --kernel-size 12"},
    {"no_split", "--shape 1,9,4,6,6 --kernel-size 2 --dilation 2"},
    {"split_d", "--shape 1,1,10,20,20 --kernel-size 2 --stride 1,2,2 --dilation 2,1,1"},
    {"split_w", "--shape 1,2,1,2,9000 --kernel-size 1,1,2 --dilation 1,1,2"},
    {"huge_kernel", "--shape 1,2,1,1,700 --kernel-size 1,1,600 --dilation 1,2,1 --ub-bytes 32768"},
};

static void save_910b_tiling(const char *job) {
  shell_with(0,
             "warpool plan --chip ascend910b %s --emit-tiling t.bin --json > plan.json &&"
             "sed 's/.*\"tiling\": *{//; s/}.*//; s/\"//g' plan.json > t.log && od -v -An -tu8 t.bin > t.txt",
             job);
}

START_TEST(a_910b_tiling_is_read_as_a_struct_a_plan_or_a_log) {
  static const char *const files[] = {"t.bin", "plan.json", "t.log", "t.txt"};
  save_910b_tiling(a2_jobs[_i].job);
  for (int i = 0; i < WP_COUNT(files); i++) {
    json_t *result =
        result_of(0, "warpool check --chip ascend910b %s --tiling %s --json", a2_jobs[_i].job, files[i]);
    ck_assert_str_eq(json_string_value(json_object_get(result, "strategy")), a2_jobs[_i].strategy);
    ck_assert(json_is_true(json_object_get(result, "clean")));
    json_decref(result);
  }
}

START_TEST(a_910b_tiling_without_its_chip_suggests_the_flag) {
  const char *job = a2_jobs[2].job;
  save_910b_tiling(job);
  static const char *const files[] = {"t.bin", "t.log", "t.txt"};
  for (int i = 0; i < WP_COUNT(files); i++) {
    assert_contains(shell_with(2, "warpool check %s --tiling %s", job, files[i]), "--chip ascend910b");
    assert_lacks(shell_with(2, "warpool check %s --tiling %s --chip ascend950", job, files[i]), "--chip");
  }
}

START_TEST(a_logged_number_past_int64_is_as_planned) {
  const char *text =
      shell(2,
            "job='--chip ascend910b --shape 1,3,1,4,3 --kernel-size 1 --stride 1,1,5 --ceil-mode';"
            "for planes in 3 2; do warpool plan $job --override tile=$planes,1,4,1 --json; done |"
            "sed 's/.*\"tiling\": *{//; s/}.*//; s/\"//g' > t.log; warpool check $job --tiling t.log");
  assert_contains(text, "line 1 (no_expand_indices, as planned)");
}

START_TEST(a_910b_array_that_differs_is_shown) {
  const char *text =
      shell(1,
            "job='--chip ascend910b --shape 1,9,4,6,6 --kernel-size 2 --dilation 2';"
            "echo '{\"inputShapes\": [4, 6, 7], \"sizeUb1\": 8}' > t; warpool check $job --tiling t");
  assert_contains(text, "[4, 6, 7]");
  assert_contains(text, "inputShapes[2] is 7");
}

START_TEST(harmless_hazards_and_unread_fields_are_shown) {
  const char *text =
      shell(0,
            "job='--shape 1,1,1,120,16 --kernel-size 1,120,16';"
            "warpool plan $job --emit-tiling t.bin > /dev/null; warpool check $job --tiling t.bin");
  assert_contains(text, "none spoils");
  assert_contains(text, "serial_window");
  assert_contains(text, "never reads\n  field       reason\n  threadNums");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, an_emitted_tiling_is_as_clean_as_its_plan, 0, WP_COUNT(kinds));
  tcase_add_loop_test(tests, each_corrupted_field_is_shown, 0, WP_COUNT(kinds));
  tcase_add_loop_test(tests, a_log_gives_the_same_tiling_as_the_struct, 0, WP_COUNT(kinds));
  tcase_add_loop_test(tests, the_vendors_own_tiling_fails_on_a_spoiling_hazard, 0, WP_COUNT(spoilers));
  tcase_add_test(tests, a_tiling_that_avoids_the_hazard_is_clean);
  tcase_add_loop_test(tests, a_910b_tiling_is_read_as_a_struct_a_plan_or_a_log, 0, WP_COUNT(a2_jobs));
  tcase_add_test(tests, a_910b_tiling_without_its_chip_suggests_the_flag);
  tcase_add_test(tests, a_logged_number_past_int64_is_as_planned);
  tcase_add_test(tests, a_910b_array_that_differs_is_shown);
  tcase_add_test(tests, harmless_hazards_and_unread_fields_are_shown);
  tcase_add_test(tests, a_log_is_run_as_given_or_refused);
  tcase_add_test(tests, a_struct_or_a_plan_may_be_text);
  tcase_add_test(tests, the_file_says_its_strategy_and_revision);
}
