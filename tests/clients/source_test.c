// A user's kernel as a job's strategy, as it is typed on the command line.
#include <stdlib.h>

#include "clients/c/json.h"
#include "tests/clients/scratch.h"

#define JOB " --shape 2,3,4,5,6 --kernel-size 1 "
#define SWEEP "warpool sweep jobs.jsonl --compare auto,source=mine.asc "
#define COUNTED "WARPOOL_CLANG=$PWD/counting-clang "

// The kernel's line 10 adds BIAS, from a header.
static void write_inputs(void) {
  shell(0, "sed -e '1a#include \"bias.h\"' -e 's/= x\\[i\\];/= x[i] + DTYPE_X(BIAS);/' '" WP_SOURCE_DIR
           "/tests/data/unit_window.asc' > mine.asc");
  write_text("bias.h", "#define BIAS 0\n");
  write_text(
      "jobs.jsonl",
      "{\"name\": \"a\", \"shape\": [2, 3, 4, 5, 6], \"kernel_size\": 1, \"grid\": {\"cores\": [4, 8]}}\n"
      "{\"name\": \"b\", \"op\": \"max_pool2d\", \"shape\": [2, 3, 40, 50], \"kernel_size\": 1,"
      " \"dtype\": \"float16\", \"index_dtype\": \"int64\", \"strategy\": \"gather\"}\n");
  // Each compilation preprocesses once.
  write_text("counting-clang",
             "#!/bin/sh\ncase \" $* \" in *' -E '*) echo >> compilations;; esac\nexec ${REAL_CLANG:-clang} "
             "\"$@\"\n");
  shell(0, "chmod +x counting-clang");
  const char *clang = getenv("WARPOOL_CLANG");
  if (clang) setenv("REAL_CLANG", clang, 1);
}

static int64_t integer_in(int status, const char *command, const char *key) {
  json_t *result = result_of(status, "%s", command);
  ck_assert_msg(json_is_integer(json_object_get(result, key)), "the result has no %s", key);
  int64_t value = wp_integer_at(result, key);
  json_decref(result);
  return value;
}

START_TEST(each_command_runs_the_kernel_and_says_whose_it_is) {
  write_inputs();
  shell(0, "warpool run" JOB "--out y.npy --out i.npy");
  assert_contains(shell(0, COUNTED "warpool run" JOB "--source mine.asc --expect y.npy --expect i.npy"),
                  "the user's kernel unit_window");
  ck_assert_str_eq(shell(0, "wc -l < compilations"), "1\n");
  assert_contains(shell(0, "warpool run" JOB "--source mine.asc --checked"), "= x[i] + DTYPE_X(BIAS);");
  assert_contains(shell(0, "warpool plan" JOB "--source mine.asc"), "the user's kernel");
  assert_contains(shell(0, "warpool profile" JOB "--source mine.asc --report p.html"),
                  "the user's kernel unit_window");
  shell(0, "grep -q unit_window p.html");
  write_text("bias.h", "#define BIAS 1\n");
  assert_contains(shell(1, "warpool run" JOB "--source mine.asc --expect y.npy"), "DIFFERENT");
}

static const struct {
  const char *command, *says;
} mistakes[] = {
    {"warpool run" JOB "--source gone.asc", "cannot read gone.asc"},
    {"warpool run" JOB "--source ''", "source is empty"},
    {"warpool run" JOB "--source mine.asc --strategy gather", "strategy is gather"},
    {"warpool run --op add --shapes 4:4 --source mine.asc", "has no SIMT kernel"},
    {"warpool tune" JOB "--source mine.asc", "tune does not take source"},
    {"warpool check" JOB "--source mine.asc --tiling bias.h", "check does not take source"},
    {"echo '__global__ void k(int* y) {}' > k.asc; warpool plan" JOB "--source k.asc", "mixed form"},
    {"sed 's/GM_ADDR workspace, //' mine.asc > k.asc; warpool run" JOB "--source k.asc",
     "x, y, argmax, workspace, tiling"},
    {"sed 's/% plane/% nothing/' mine.asc > k.asc; warpool profile" JOB "--source k.asc", "\nk.asc:11:"},
    {"sed 's/% plane/% nothing/' mine.asc > k.asc; warpool sweep jobs.jsonl --compare source=k.asc",
     "/k.asc:11:"},
    {"warpool load jobs.jsonl --compare source=gone.asc", "/gone.asc"},
    {"echo '{\"shape\": [1, 1, 1, 1], \"source\": 7}' | warpool sweep -", "source must be the name"},
    {"warpool run" JOB "--source mine.asc --out bias.h --out /dev/null", "two uses"},
    {"warpool profile" JOB "--source mine.asc --report mine.asc", "two uses"},
    {SWEEP "--out bias.h", "two uses"},
    {"warpool load jobs.jsonl --compare source=mine.asc --report bias.h", "two uses"},
};

START_TEST(a_mistake_is_named_and_changes_no_file) {
  write_inputs();
  shell(0, "cksum mine.asc bias.h > before");
  assert_contains(shell(2, mistakes[_i].command), mistakes[_i].says);
  shell(0, "cksum mine.asc bias.h | diff before -");
}

START_TEST(a_fault_quotes_its_line) {
  write_inputs();
  shell(0, "sed -i 's/argmax\\[i\\]/argmax[i + 1]/' mine.asc");
  static const char quoted[] = "mine.asc:11: error: global_bounds\n   11 | argmax[i + 1] = i % plane;\n";
  assert_contains(shell(1, "warpool run" JOB "--source mine.asc"), quoted);
  assert_contains(shell(1, "warpool profile" JOB "--source mine.asc"), quoted);
  assert_contains(shell(1, "warpool load jobs.jsonl --compare source=mine.asc"), quoted);
  assert_contains(shell(1, SWEEP), "the line is: argmax[i + 1] = i % plane;");
}

START_TEST(a_sweep_compiles_once_for_each_type_and_fails_on_other_outputs) {
  write_inputs();
  const char *report = shell(0, COUNTED SWEEP "--report s.html");
  assert_contains(report, "user's kernel");
  assert_contains(report, "Outputs agree");
  assert_lacks(report, "move to another strategy");
  ck_assert_str_eq(shell(0, "wc -l < compilations"), "2\n");
  write_text("bias.h", "#define BIAS 1\n");
  assert_contains(shell(1, SWEEP), "Outputs that DIFFER");
}

static const char *const result_files[] = {"r.jsonl", "r.csv"};

START_TEST(a_resume_runs_an_edited_kernel_again) {
  write_inputs();
  setenv("OUT", result_files[_i], 1);
  static const char resume[] = SWEEP "--json --out $OUT";
  ck_assert_int_eq(integer_in(0, resume, "resumed"), 0);
  shell(0, "cp $OUT first.$OUT; touch mine.asc; mkdir moved; cp jobs.jsonl mine.asc bias.h $OUT moved");
  ck_assert_int_eq(integer_in(0, resume, "resumed"), 6);
  ck_assert_int_eq(integer_in(0, "cd moved; " SWEEP "--json --out $OUT", "resumed"), 6);
  write_text("bias.h", "#define BIAS 1\n");
  ck_assert_int_eq(integer_in(1, resume, "resumed"), 3);
  ck_assert_int_eq(integer_in(1, resume, "resumed"), 6);
  shell(0, "test $(wc -l < $OUT) = $(wc -l < first.$OUT)");

  // A baseline compares across edits, even if it still has the rows of an older one.
  write_text("bias.h", "#define BIAS 0\n");
  shell(0, "cat $OUT first.$OUT > both.$OUT");
  ck_assert_int_eq(integer_in(0, SWEEP "--json --baseline both.$OUT", "compared"), 6);
}

// Its header has no column for the source, so the rows' ids alone tell of an edit.
START_TEST(a_table_of_the_first_release_takes_a_kernels_rows) {
  shell(0, "cp '" WP_SOURCE_DIR "'/tests/data/sweep-0.1.0/* '" WP_SOURCE_DIR
           "/emulator/ops/pool/simt/max_pool3d.asc' .");
  static const char resume[] =
      "warpool sweep jobs.jsonl --compare gather,tuned,source=max_pool3d.asc --json --out results.csv";
  ck_assert_int_eq(integer_in(0, resume, "rows_of_other_releases"), 6);
  ck_assert_int_eq(integer_in(0, resume, "resumed"), 9);
  shell(0, "echo >> max_pool3d.asc");
  ck_assert_int_eq(integer_in(0, resume, "resumed"), 6);
}

START_TEST(a_row_replays_from_any_folder) {
  write_inputs();
  write_text("bias.h", "#define BIAS 1\n");
  shell(1, SWEEP "--out r.jsonl");
  json_t *row = result_of(0, "grep -m1 source= r.jsonl");
  shell(0, "mkdir other");
  json_dump_file(json_object_get(row, "job"), "other/job.json", 0);
  assert_contains(shell(0, "cd other; warpool run job.json"), json_string_value(item(row, "digests", 0)));
  json_decref(row);
}

START_TEST(a_name_in_a_file_starts_from_that_files_folder) {
  write_inputs();
  shell(0, "mkdir in; mv mine.asc bias.h in");
  write_text("in/job.json", "{\"shape\": [2, 3, 4, 5, 6], \"kernel_size\": 1, \"source\": \"mine.asc\"}");
  write_text("in/variants.json", "{\"mine\": {\"source\": \"mine.asc\"}}");
  shell(0, "warpool run in/job.json");
  shell(0, "warpool run in/job.json --source in/mine.asc");
  shell(0, "warpool sweep jobs.jsonl --variants in/variants.json --no-run");
  shell(0, "warpool sweep in/job.json --grid source=in/mine.asc --no-run");
  assert_contains(shell(2, "warpool run - < in/job.json"), "cannot read");
  // The vendor's plan stands beside the job's own kernel.
  shell(0, "warpool sweep in/job.json --compare auto,given --out - | grep -c '\"source\"' | grep -x 1");
}

START_TEST(a_load_test_compiles_before_it_measures) {
  write_inputs();
  assert_contains(
      shell(0, COUNTED "warpool load jobs.jsonl --compare source=mine.asc --requests 40 --connections 3"),
      "has the user's kernel: /");
  ck_assert_str_eq(shell(0, "wc -l < compilations"), "2\n");
  assert_contains(shell(0, "warpool load jobs.jsonl --no-run --compare auto,source=mine.asc"),
                  "by their ranges alone");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, each_command_runs_the_kernel_and_says_whose_it_is);
  tcase_add_loop_test(tests, a_mistake_is_named_and_changes_no_file, 0, WP_COUNT(mistakes));
  tcase_add_test(tests, a_fault_quotes_its_line);
  tcase_add_test(tests, a_sweep_compiles_once_for_each_type_and_fails_on_other_outputs);
  tcase_add_loop_test(tests, a_resume_runs_an_edited_kernel_again, 0, WP_COUNT(result_files));
  tcase_add_test(tests, a_table_of_the_first_release_takes_a_kernels_rows);
  tcase_add_test(tests, a_row_replays_from_any_folder);
  tcase_add_test(tests, a_name_in_a_file_starts_from_that_files_folder);
  tcase_add_test(tests, a_load_test_compiles_before_it_measures);
}
