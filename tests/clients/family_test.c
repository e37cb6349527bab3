// Every pooling operator through every command, with the real command line and daemon.
#include <stdio.h>
#include <string.h>

#include "tests/clients/scratch.h"

static const char *const forwards[] = {"max_pool2d",          "max_pool3d",          "avg_pool2d",
                                       "avg_pool3d",          "adaptive_max_pool2d", "adaptive_max_pool3d",
                                       "adaptive_avg_pool2d", "adaptive_avg_pool3d"};

static void add_job(const char *path, const char *op, const char *way, const char *more) {
  FILE *file = fopen(path, "a");
  ck_assert_ptr_nonnull(file);
  fprintf(file, "{\"op\": \"%s%s\", \"shape\": [2, 5, %s9, 10], %s%s}\n", op, way,
          strstr(op, "3d") ? "5, " : "",
          strstr(op, "adaptive") ? "\"output_size\": 4" : "\"kernel_size\": 3, \"stride\": 2, \"padding\": 1",
          more);
  fclose(file);
}

static void write_workload(void) {
  for (int i = 0; i < WP_COUNT(forwards); i++) {
    add_job("all.jsonl", forwards[i], "", "");
    add_job("all.jsonl", forwards[i], "_backward",
            i % 2 ? ", \"dtype\": \"bfloat16\"" : ", \"range\": [-0.3, 0.7]");
  }
}

START_TEST(a_forwards_files_feed_its_backward) {
  const bool is_max = strstr(forwards[_i], "max");
  add_job("there.json", forwards[_i], "", "");
  add_job("back.json", forwards[_i], "_backward", "");
  const char *types = is_max ? "--dtype float16 --index-dtype int64" : "--dtype float16";
  shell_with(0, "warpool run there.json %s --out y.npy %s", types, is_max ? "--out i.npy" : "");
  shell_with(0, "warpool run there.json %s --out y.bin %s", types, is_max ? "--out i.bin" : "");
  const char *files = is_max ? "y.npy i.npy" : "y.npy";
  shell_with(0, "warpool run back.json %s --out g.npy", files);
  assert_contains(shell_with(0, "warpool run back.json y.bin %s %s --checked --expect g.npy",
                             is_max ? "i.bin" : "", types),
                  "elements are identical");
  // The files' types reach the plan.
  static const char *const commands[] = {"plan", "profile", "tune"};
  for (int i = 0; i < WP_COUNT(commands); i++) {
    shell_with(0, "warpool %s back.json %s --json > one && warpool %s back.json %s --json | cmp - one",
               commands[i], files, commands[i], types);
    shell_with(0, "warpool %s there.json", commands[i]);
  }
  assert_contains(shell_with(2, "warpool run back.json %s --shape 2,6,9,10", files), "the forward's output");
  assert_contains(shell_with(2, "warpool run --op %s_backward %s", forwards[_i], files), "shape is missing");
}

START_TEST(a_backwards_tiling_is_checked_on_generated_inputs) {
  add_job("back.json", forwards[_i], "_backward", ", \"strategy\": \"scatter\"");
  shell(0, "warpool plan back.json --emit-tiling t.bin");
  assert_contains(shell(0, "warpool check back.json --tiling t.bin"), "its outputs equal the planned run's");
}

START_TEST(a_sum_is_compared_within_a_tolerance) {
  write_file("x.bin", (float[]){1, 2, 3, 4}, 4 * sizeof(float));
  write_file("y.bin", (float[]){2.5F + 0x1p-22F}, sizeof(float));
  static const char run[] = "warpool run x.bin --op avg_pool2d --shape 1,2,2 --dtype float32 --kernel-size 2";
  const char *text = shell_with(1, "%s --expect y.bin", run);
  assert_contains(text, "DIFFERENT: 1 of 1");
  assert_contains(text, "2.38e-07 absolute, 9.54e-08 relative, 1 ulp");
  assert_contains(shell_with(0, "%s --expect y.bin --rtol 1e-7", run), "1 within the tolerance");
  shell_with(1, "%s --expect y.bin --atol 1e-7", run);
  assert_contains(shell_with(2, "%s --expect y.bin --atol=-1", run), "must be 0 or more");
  assert_contains(shell_with(2, "%s --rtol 1", run), "name a file with --expect");
}

START_TEST(a_switch_that_is_on_by_default_can_be_turned_off) {
  write_file("x.bin", (float[]){8}, sizeof(float));
  write_file("quarter.bin", (float[]){2}, sizeof(float));
  static const char job[] = "x.bin --op avg_pool2d --shape 1,1,1 --dtype float32 --kernel-size 2 --padding 1";
  shell_with(0, "warpool run %s --count-include-pad --expect quarter.bin", job);
  shell_with(0, "warpool run %s --count-include-pad=false --expect x.bin", job);
  assert_contains(shell_with(0, "warpool tune %s --count-include-pad=false", job),
                  " --count-include-pad=false ");
}

START_TEST(a_mixed_workload_sweeps_under_variants_that_some_operators_lack) {
  write_workload();
  shell(0,
        "warpool sweep all.jsonl --compare "
        "auto,simt,scatter,gather,ksize_one,2026-02,gather_row_bytes=8,cores=3 --out "
        "rows.jsonl");
  ck_assert_str_eq(
      shell(0, "grep '\"variant\": *\"\\(auto\\|simt\\|cores=3\\)\"' rows.jsonl | grep -c digests"), "48\n");
  ck_assert_str_eq(shell(0, "grep '\"variant\": *\"scatter\"' rows.jsonl | grep -c digests"), "2\n");
  ck_assert_str_eq(shell(0, "grep '\"variant\": *\"scatter\"' rows.jsonl | grep -c illegal_tiling"), "14\n");
  // A name that no operator has is still a mistake.
  shell(0, "echo '{\"typo\": [{\"strategy\": \"scater\"}]}' > choices.json; head -1 all.jsonl > one.jsonl");
  shell(1, "warpool sweep one.jsonl --choices choices.json --no-run");
}

START_TEST(a_mixed_workload_takes_a_load) {
  write_workload();
  const char *text = shell(0,
                           "warpool load all.jsonl --compare auto,scatter,2026-02 --requests 200 --warmup 0 "
                           "--connections 2 --json");
  assert_contains(text, "for avg_pool2d in revision");
  assert_contains(text, "max_pool2d_backward on ascend950 has only 2026-08");
}

START_TEST(a_mixed_workload_tunes_the_rules_of_its_first_planner) {
  write_workload();
  assert_contains(shell(0, "warpool tune all.jsonl"), "of max_pool2d, for 16 jobs");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, a_forwards_files_feed_its_backward, 0, WP_COUNT(forwards));
  tcase_add_loop_test(tests, a_backwards_tiling_is_checked_on_generated_inputs, 0, 2);
  tcase_add_test(tests, a_sum_is_compared_within_a_tolerance);
  tcase_add_test(tests, a_mixed_workload_sweeps_under_variants_that_some_operators_lack);
  tcase_add_test(tests, a_switch_that_is_on_by_default_can_be_turned_off);
  tcase_add_test(tests, a_mixed_workload_takes_a_load);
  tcase_add_test(tests, a_mixed_workload_tunes_the_rules_of_its_first_planner);
}
