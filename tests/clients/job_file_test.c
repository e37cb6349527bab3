#include "clients/c/workload/job_file.h"

#include <string.h>

#include "emulator/base/numbers.h"
#include "tests/clients/scratch.h"

#define FIRST "{\"name\": \"a\", \"dtype\": \"float16\", \"cores\": 8}"
#define SECOND "{\"cores\": 4}"

static bool read_text(const char *text, wp_workload *workload, wp_error *error) {
  write_file("jobs", text, strlen(text));
  *workload = (wp_workload){0};
  wp_constants_files constants = {0};
  const bool ok = wp_job_file_read(&(wp_job_file){workload, "jobs", &constants}, error);
  json_decref(constants.maps);
  return ok;
}

static void assert_json(const json_t *value, const char *text) {
  json_t *expected = json_loads(text, 0, NULL);
  ck_assert_msg(json_equal(value, expected), "not %s", text);
  json_decref(expected);
}

static const struct {
  const char *text;
  int second_line;
} savings[] = {
    {FIRST "\n" SECOND, 2},
    {"\xef\xbb\xbf" FIRST "\r\n\r\n  \r\n" SECOND "\r\n", 4},
    {FIRST "\n{\"cores\": 4.0}", 2},
    {FIRST "\r" SECOND "\r", 2},
    {FIRST "\n\xef\xbb\xbf" SECOND "\n", 2},
    {"[\n\t" FIRST ",\n\t" SECOND ",\n]\n", 3},
    {"{\n\"cores\": 8, \"stride\": null,\n\"dtype\": \"Float16\", \"name\": \"a\"\n}\n" SECOND, 5},
};

START_TEST(every_way_of_saving_gives_the_same_jobs) {
  wp_workload workload;
  wp_error error;
  ck_assert_msg(read_text(savings[_i].text, &workload, &error), "%s", error.message);
  ck_assert_uint_eq(workload.count, 2);
  assert_json(workload.jobs[0].job, FIRST);
  assert_json(workload.jobs[1].job, SECOND);
  ck_assert_int_eq(workload.jobs[1].line, savings[_i].second_line);
  wp_workload_free(&workload);
}

#define TEN "[1,2,3,4,5,6,7,8,9,10]"

static const struct {
  const char *text, *message;
} mistakes[] = {
    {"", "jobs holds no job"},
    {FIRST "\n\n{\"cores\": \"many\"}", "jobs:3: cores is \"many\""},
    {FIRST "\n{\"kernel_sise\": 2}", "kernel_size"},
    {FIRST "\n{\"cores\": 1, \"cores\": 2}", "jobs:2: not valid JSON: duplicate"},
    {FIRST "\n{\"cores\": ", "jobs:2: not valid JSON"},
    {"[" FIRST ",", "closing ]"},
    {"{\"cores\": 4.5}", "jobs:1: cores is"},
    {"[1]", "jobs:1: expected a JSON object"},
    {"\xff\xfe{", "UTF-16"},
    {"// layers\n" FIRST, "jobs:1: expected a JSON object"},
    {"{\"format\": 1, \"job_id\": \"j1\", \"variant\": \"given\"}", "jobs:1: this is a sweep's result file"},
    {"name,variant,format,job_id\na,given,1,j1", "jobs:1: this is a sweep's result file"},
    {"{\"weight\": -1}", "jobs:1: weight"},
    {"{\"grid\": {\"cores\": []}}", "grid.cores"},
    {"{\"shape\": [1], \"grid\": {\"shape.1\": [2]}}", "shape.1 names no axis"},
    {"{\"grid\": {\"cores\": " TEN ", \"stride\": " TEN ", \"padding\": " TEN ", \"piece\": " TEN
     ", \"threads\": " TEN ", \"seed\": " TEN "}}",
     "over 100000 jobs"},
};

START_TEST(a_mistake_is_named_with_its_place) {
  wp_workload workload;
  wp_error error;
  ck_assert(!read_text(mistakes[_i].text, &workload, &error));
  assert_contains(error.message, mistakes[_i].message);
  wp_workload_free(&workload);
}

START_TEST(a_grid_expands_with_its_last_key_fastest) {
  wp_workload workload;
  wp_error error;
  ck_assert(
      read_text("{\"shape\": [1, 2], \"weight\": 3, \"seed\": 7, \"grid\": {\"shape.1\": [5, 6], "
                "\"threads\": [32, 64, 96]}}",
                &workload, &error));
  ck_assert_uint_eq(workload.count, 6);
  assert_json(workload.jobs[3].job, "{\"shape\": [1, 6], \"override\": {\"threads\": 32}}");
  assert_json(workload.jobs[3].generator, "{\"seed\": 7}");
  ck_assert_str_eq(json_string_value(workload.jobs[2].label), "line 1 shape.1=5 threads=96");
  ck_assert_double_eq(workload.jobs[0].weight, 0.5);
  wp_workload_free(&workload);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, every_way_of_saving_gives_the_same_jobs, 0, WP_COUNT(savings));
  tcase_add_loop_test(tests, a_mistake_is_named_with_its_place, 0, WP_COUNT(mistakes));
  tcase_add_test(tests, a_grid_expands_with_its_last_key_fastest);
}
