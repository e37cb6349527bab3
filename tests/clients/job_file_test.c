#include "clients/c/workload/job_file.h"

#include <stdlib.h>
#include <string.h>
#include <uchar.h>

#include "clients/c/warpool.h"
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
  ck_assert_msg(json_equal(value, expected), "%s is not %s", json_dumps(value, 0), text);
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

// As warpool_workload_json gives it, or NULL.
static json_t *read_bytes(const char *text, size_t bytes, warpool_error *error) {
  write_file("jobs", text, bytes);
  warpool_workload *workload = warpool_workload_read("jobs", error);
  if (!workload) return NULL;
  char *contents = warpool_workload_json(workload);
  json_t *parsed = json_loads(contents, 0, NULL);
  free(contents);
  warpool_workload_free(workload);
  return parsed;
}

// Takes the contents. `jobs` is JSON with ' for its quotes.
static void assert_jobs(json_t *contents, const char *jobs, const char *note) {
  char *text = strdup(jobs);
  for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
  assert_json(json_object_get(contents, "jobs"), text);
  const json_t *notes = json_object_get(contents, "notes");
  ck_assert_uint_eq(json_array_size(notes), note != NULL);
  if (note) assert_contains(json_string_value(json_array_get(notes, 0)), note);
  free(text);
  json_decref(contents);
}

#define LAYER "[{'shape': [8, 56], 'ceil_mode': true, 'weight': 1.5}]"

static const struct {
  const char *text, *jobs, *note;
} sheets[] = {
    {"shape,ceil_mode,weight\n\"8,56\",true,1.5", LAYER},
    {"\xef\xbb\xbfShape;Ceil mode;WEIGHT\r\n8,56;WAHR;1,5\r\n;;\r\n", LAYER},
    {"shape\tceil-mode\tweight\t\r[8, 56.0]\tTRUE\t1.500\t\r", LAYER},
    {"\n shape , ceil_mode,weight\n\n\" 8 x 56\xc2\xa0\", 1 ,+1.5\n# old,,\nshape,ceil_mode,weight\n", LAYER},
    {"shape.1,shape.0,ceil_mode,weight\n56,8,yes,15e-1", LAYER},
    {"Layers\nshape,ceil_mode,weight\n8\xc3\x97"
     "56,true,1.5",
     LAYER, "above the header, on line 2"},
    {",shape,ceil_mode,weight\n0,\"(8, 56,)\",True,1.5", LAYER, "the first column"},
    {"shape,ceil_mode,weight,Comment\n8x56,true,1.5,big", LAYER, "\"Comment\" is ignored"},
    {"shape,ceil_mode,weight,cores\n8x56,true,1.5", LAYER, "shorter than the header"},
    {"shape,ceil_mode,weight,cores\n8x56,true,1.5,NaN", LAYER, "count as empty"},
    {"name,shape,weight\n,8x56,1.5\nTotal,,1.5", "[{'shape': [8, 56], 'weight': 1.5}]", "totals"},
    {"name;cores\ncaf\xe9;8", "[{'name': 'caf\xc3\xa9', 'cores': 8}]", "Windows-1252"},
    {"name,cores\n007,56.0\nNA,", "[{'name': '007', 'cores': 56}, {'name': 'NA'}]"},
    {"ub_bytes,weight\n\"245,760\",\"1,200.5\"\n196\xc2\xa0"
     "608,\"1,200\"",
     "[{'ub_bytes': 245760, 'weight': 1200.5}, {'ub_bytes': 196608, 'weight': 1200}]"},
    {"ub_bytes;weight\n245.760;1.200\n16384,0;1,125",
     "[{'ub_bytes': 245760, 'weight': 1200}, {'ub_bytes': 16384, 'weight': 1.125}]"},
    {"shape;padding\n8,128;1,0", "[{'shape': [8, 128], 'padding': [1, 0]}]"},
    {"op;range\nadd;\"-0,5;0,125\"\nadd;[-1, 2.5]",
     "[{'op': 'add', 'range': [-0.5, 0.125]}, {'op': 'add', 'range': [-1, 2.5]}]"},
    {"shapes\n\"[[4, 5], []]\"\n\"((4, 5), (5,))\"\n4x5:5\n\"4x5, 5\"",
     "[{'shapes': [[4, 5], []]}, {'shapes': [[4, 5], [5]]}, {'shapes': [[4, 5], [5]]}, {'shapes': [[4, 5], "
     "[5]]}]"},
    {"override.tile,threads,override,constants.mhz\n1x2,64,\"{\"\"piece\"\": 8}\",1800",
     "[{'override': {'tile': [1, 2], 'threads': 64, 'piece': 8}, 'constants': {'mhz': 1800}}]"},
    {"name,grid.cores\na,\"[4, 8]\"",
     "[{'name': 'a cores=4', 'cores': 4, 'weight': 0.5}, {'name': 'a cores=8', 'cores': 8, 'weight': 0.5}]"},
};

START_TEST(a_saved_sheet_gives_its_jobs) {
  warpool_error error;
  json_t *contents = read_bytes(sheets[_i].text, strlen(sheets[_i].text), &error);
  ck_assert_msg(contents, "%s", error.message);
  assert_jobs(contents, sheets[_i].jobs, sheets[_i].note);
}

START_TEST(utf16_is_read_in_either_order) {
  static const char16_t text[] = u"\ufeffname\tcores\r\n\u6c60\t8\r\n";
  char bytes[sizeof text - sizeof text[0]];
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (char)(text[i / 2] >> ((int)i % 2 == _i ? 8 : 0));
  assert_jobs(read_bytes(bytes, sizeof bytes, NULL), "[{'name': '\\u6c60', 'cores': 8}]", NULL);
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

    {"1,2\n3,4", "jobs:1: expected a JSON object, {...}, or a CSV header"},
    {"op,shape\n", "jobs holds no job"},
    {"op,shape,kernel_sise\n",
     "jobs:1: column 3: \"kernel_sise\" is no key of a job; did you mean kernel_size?"},
    {"op,override.tlie\n", "did you mean tile?"},
    {"op,threads,override.threads\n", "column 3: \"override.threads\" repeats column 2"},
    {"op,cores.1\n", "cores is no list"},
    {"name,cores\n\"a\nb\",1\nc,4.5", "jobs:4: column 2 (cores): \"4.5\" must be a whole number"},
    {"op,seed\nadd,1.23457E+11", "in full"},
    {"op,cores\nadd,\"1,2,3\"", "must be a whole number"},
    {"op,ceil_mode\nadd,maybe", "column 2 (ceil_mode): \"maybe\" must be true or false"},
    {"op,shape\nadd,3,3", "jobs:2: column 3: \"3\" has no title"},
    {"shape,cores\n[3,3]", "needs quotes"},
    {"op,shape\nadd,3xx3", "must be whole numbers"},
    {"op;shape\nadd;1.024", "must be whole numbers"},
    {"op,shapes\nadd,[[3]", "must be shapes"},
    {"op;weight\nadd;1.200", "may be decimal or part thousands"},
    {"op;padding\nadd;1,0", "may be one number or two"},
    {"op,shape\nadd,\"3\n", "jobs:2: column 2: its quote is never closed"},
    {"op,name\nadd,3\" wide", "jobs:2: column 2: it has a stray quote"},
    {"shape.0,shape.2\n1,2", "jobs:2: shape[1]"},
    {"op,name\nadd,\x81", "jobs:2: the text cannot be read"},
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
  tcase_add_loop_test(tests, a_saved_sheet_gives_its_jobs, 0, WP_COUNT(sheets));
  tcase_add_loop_test(tests, utf16_is_read_in_either_order, 0, 2);
  tcase_add_loop_test(tests, a_mistake_is_named_with_its_place, 0, WP_COUNT(mistakes));
  tcase_add_test(tests, a_grid_expands_with_its_last_key_fastest);
}
