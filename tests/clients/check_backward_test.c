// `check` and `tune` on each strategy of a max pool's backward, with the real command line and daemon.
#include <stdio.h>
#include <string.h>

#include "clients/c/json.h"
#include "clients/cli/emit_tiling.h"
#include "tests/clients/scratch.h"
#include "tests/support/random.h"

#define STEM " --kernel-size 3 --stride 2 --padding 1 --cores 4"

static const struct {
  const char *strategy, *job;
  const char *first_logged;  // of its fields
  const char *head, *field;  // how its log starts, and what precedes a field's name
} kinds[] = {
    {"scatter", "--op max_pool3d_backward --shape 1,8,5,9,9" STEM, "highAxisInner", "", "\nsplitData."},
    {"scatter", "--op max_pool2d_backward --shape 1,3,40,40" STEM, "highAxisInner", "inputData.hX: 40",
     "\nsplitData."},
    {"nhwc", "--op max_pool2d_backward --shape 1,20,20,40 --data-format NHWC" STEM, "nOutputInner",
     "splitData.hOutputInner: 20\nsplitData.nOutputInner: 1", "\nsplitData."},
    {"scalar", "--op max_pool2d_backward --shape 1,7,16,16 --kernel-size 16 --cores 4", "highAxisInner",
     "MaxPoolGradWithArgmaxV3ScalarTilingInfo {", ", "},
    {"ksize_one", "--op max_pool2d_backward --shape 1,7,30,30 --kernel-size 1 --cores 4", "usedCoreNum", "",
     "\n"},
};

static json_t *reply_of(int status, const char *verb, int kind, const char *options) {
  return result_of(status, "warpool %s %s %s --json 2> errors", verb, kinds[kind].job, options);
}

static void write_log(int kind, json_t *tiling) {
  FILE *log = fopen("t.log", "w");
  ck_assert_ptr_nonnull(log);
  fputs(kinds[kind].head, log);
  bool is_logged = false;
  const char *name;
  json_t *value;
  json_object_foreach(tiling, name, value) {
    is_logged = strcmp(name, "tilingKey") != 0 && (is_logged || strcmp(name, kinds[kind].first_logged) == 0);
    if (is_logged) fprintf(log, "%s%s: %lld", kinds[kind].field, name, json_integer_value(value));
  }
  ck_assert_int_eq(fclose(log), 0);
}

START_TEST(its_struct_and_its_log_are_clean) {
  json_t *plan = reply_of(0, "plan", _i, "--emit-tiling t.bin");
  ck_assert_str_eq(wp_text_at(plan, "strategy"), kinds[_i].strategy);
  write_log(_i, json_object_get(plan, "tiling"));
  for (int is_log = 0; is_log < 2; is_log++) {
    json_t *result = reply_of(0, "check", _i, is_log ? "--tiling t.log" : "--tiling t.bin");
    ck_assert(json_is_true(json_object_get(result, "outputs_equal")));
    assert_same_at(result, plan, "tiling");
    json_decref(result);
  }
  json_decref(plan);
}

// Had the daemon crashed, the status would be 3.
START_TEST(each_corrupted_field_fails) {
  static const int64_t changes[] = {-1, 1, 2, 32, -32, 1 << 20, INT64_C(1) << 55};
  uint64_t random = (uint64_t)_i;
  json_t *plan = reply_of(0, "plan", _i, "");
  json_t *tiling = json_object_get(plan, "tiling");
  const char *name;
  json_t *value;
  json_object_foreach(tiling, name, value) {
    const json_int_t planned = json_integer_value(value);
    json_integer_set(value, planned + RANDOM_ROW(&random, changes));
    ck_assert(wp_tiling_file_write("t.bin", tiling, &(wp_error){0}));
    json_integer_set(value, planned);
    json_t *result = reply_of(1, "check", _i, "--tiling t.bin");
    ck_assert_str_eq(wp_text_at(item(result, "differences", 0), "field"), name);
    json_decref(result);
  }
  json_decref(plan);
}

START_TEST(tune_tries_its_tiles) {
  json_t *result = reply_of(0, "tune", _i, "--candidates");
  int tiles = 0;
  size_t at;
  json_t *candidate;
  json_array_foreach(json_object_get(result, "candidates"), at, candidate) {
    const json_t *override = json_object_get(candidate, "override");
    tiles += strcmp(wp_text_at(candidate, "strategy"), kinds[_i].strategy) == 0 &&
             (json_object_get(override, "tile") || json_object_get(override, "tile_elements"));
  }
  ck_assert_int_gt(tiles, 5);
  json_decref(result);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, its_struct_and_its_log_are_clean, 0, WP_COUNT(kinds));
  tcase_add_loop_test(tests, each_corrupted_field_fails, 0, WP_COUNT(kinds));
  tcase_add_loop_test(tests, tune_tries_its_tiles, 0, WP_COUNT(kinds));
}
