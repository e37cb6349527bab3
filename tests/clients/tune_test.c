// `warpool tune`, and the file that --report writes.
#include <string.h>

#include "clients/c/json.h"
#include "tests/clients/scratch.h"

#define LAYER "--shape 1,64,8,28,28 --kernel-size 3 --stride 2 --padding 1 --ceil-mode --cores 56"

START_TEST(the_printed_flags_give_the_best_time) {
  json_t *tuning = result_of(0, "warpool tune " LAYER " --json");
  json_t *profile = result_of(0, "warpool profile $(warpool tune " LAYER " --name 'a b' | tail -n 1) --json");
  ck_assert_double_gt(wp_real_at(tuning, "speedup"), 1);
  ck_assert_double_eq(wp_real_at(json_object_get(profile, "estimate"), "time_us"),
                      wp_real_at(json_object_get(tuning, "best"), "time_us"));
  json_decref(tuning);
  json_decref(profile);
}

START_TEST(a_revision_and_its_rules_are_searched_and_printed) {
  const char *text = shell(0,
                           "warpool tune --shape 1,4,4,4,4 --kernel-size 1 --revision 2026-08 "
                           "--rules gather_tile_target=2");
  assert_contains(text, "ksize_one");
  assert_contains(text, "nc_transpose");
  assert_contains(text, " --rules gather_tile_target=2\n");
}

START_TEST(each_line_of_the_ranking_has_a_verdict_of_its_own) {
  shell(0, "warpool tune " LAYER " | grep undecided > lines && ! grep -v 'undecided by [a-z]' lines");
  assert_contains(shell(0, "warpool tune " LAYER " --override block_dim=1 | grep '^  best'"), "not advised");
}

START_TEST(a_job_without_elements_runs_as_tuned) {
  shell(0, "echo '{\"shape\": [0, 2, 4, 4, 4], \"kernel_size\": 2}' > job.json");
  assert_contains(shell(0, "warpool sweep job.json --compare auto,tuned"), "Outputs agree");
  assert_contains(shell(0, "warpool load job.json --requests 3 --compare tuned"), "3 requests completed");
  shell(0, "warpool run $(warpool tune job.json | tail -n 1)");
}

START_TEST(the_emitted_winner_passes_check_with_the_printed_flags) {
  const char *text = shell(0, "warpool tune " LAYER " --emit-tiling t.bin | tee advice");
  assert_contains(text, "verdict: better");
  assert_contains(text, "revision 2026-02");
  shell(0, "warpool check $(tail -n 1 advice) --tiling t.bin");
  assert_contains(shell(1, "warpool check " LAYER " --tiling t.bin"),
                  "it has no fault, and its outputs equal");
}

static const struct {
  const char *choice, *change;
} uncarried[] = {
    {"--override double_buffer=false", "one set of buffers"},
    {"--strategy simt --override threads=512", "start 512 threads"},
    {"--strategy simt --override index_bits=64", "64-bit"},
    {"--strategy simt --revision 2026-08 --override threads=1024", "start 1024 threads"},
};

START_TEST(a_choice_that_the_struct_cannot_carry_is_named_and_not_emitted) {
  static const char *const commands[] = {"plan", "tune"};
  for (int i = 0; i < 2; i++) {
    const char *text =
        shell_with(2, "warpool %s " LAYER " %s --emit-tiling t.bin", commands[i], uncarried[_i].choice);
    assert_contains(text, "cannot carry");
    assert_contains(text, uncarried[_i].change);
    if (i) assert_contains(text, "the kernel must change");
    shell(1, "test -e t.bin");
  }
}

START_TEST(a_tile_that_the_vendors_kernel_would_scatter_fails_check) {
  shell(0, "warpool plan " LAYER " --override tile=2,1,5,15 --emit-tiling t.bin");
  assert_contains(shell(1, "warpool check " LAYER " --override tile=2,1,5,15 --tiling t.bin"),
                  "scattered_tile");
}

START_TEST(a_file_of_jobs_gets_rules_whose_flags_give_the_total) {
  write_text("jobs.jsonl",
             "{\"name\": \"a\\u001b\", \"shape\": [1, 64, 8, 28, 28], \"kernel_size\": 3, \"stride\": 2, "
             "\"weight\": 3, \"strategy\": \"simt\"}\n"
             "{\"shape\": [1, 64, 8, 32, 28], \"kernel_size\": 3, \"stride\": 2}\n");
  const char *text = shell(0, "warpool tune jobs.jsonl --cores 56 --padding 1 | tee advice");
  assert_contains(text, "verdict: better");
  assert_contains(text, "a\\x1b");
  json_t *tuning = result_of(0, "warpool tune jobs.jsonl --cores 56 --padding 1 --json");
  double total_us = 0;
  for (int job = 1; job <= 2; job++) {
    json_t *profile =
        result_of(0,
                  "sed -n %dp jobs.jsonl | warpool profile - --strategy auto --cores 56 --padding 1 --json "
                  "$(sed -n 's/.*as flags://p' advice | head -1)",
                  job);
    total_us += (job == 1 ? 3 : 1) * wp_real_at(json_object_get(profile, "estimate"), "time_us");
    json_decref(profile);
  }
  ck_assert_double_eq_tol(wp_real_at(json_object_get(tuning, "best"), "time_us"), total_us, 1e-6);
  json_decref(tuning);
  assert_contains(shell(2, "warpool tune jobs.jsonl --emit-tiling t.bin"), "--emit-tiling is for one job");
  assert_contains(shell(2, "warpool tune jobs.jsonl jobs.jsonl"), "no other file");
  assert_contains(shell(1, "yes \"$(cat jobs.jsonl)\" | head -n 8000 | warpool tune -"),
                  "8000 jobs do not fit");
}

static const struct {
  const char *keys, *message;
} bad_jobs[] = {
    {"\"kernel_size\": 0", "jobs.jsonl:3: kernel_size is [0]"},
    {"\"grid\": {\"kernel_size\": [2, 0]}", "jobs.jsonl:3 (line 3 kernel_size=0): kernel_size is [0]"},
    {"\"name\": \"b\", \"kernel_size\": 2, \"revision\": \"2026-08\"",
     "jobs.jsonl:3 (b): the job is planned by revision 2026-08"},
};

START_TEST(a_bad_job_among_several_is_named_by_its_line) {
  char jobs[256];
  snprintf(jobs, sizeof jobs, "{\"kernel_size\": 2}\n\n{%s}\n", bad_jobs[_i].keys);
  write_text("jobs.jsonl", jobs);
  const char *text = shell(2, "warpool tune jobs.jsonl --shape 1,1,4,4,4");
  assert_contains(text, bad_jobs[_i].message);
  assert_lacks(text, "jobs[");
}

START_TEST(a_report_does_not_change_the_result) {
  shell(0, "warpool tune " LAYER " --json > plain && warpool tune " LAYER
           " --json --report r.html | cmp - plain");
  shell(0, "grep -q '\"candidates\":' r.html");
}

START_TEST(candidates_are_listed_on_request) {
  json_t *tuning = result_of(
      0, "warpool tune --shape 1,1,4,4,4 --kernel-size 2 --cores 2 --strategy simt --candidates --json");
  ck_assert_int_gt(wp_integer_at(tuning, "evaluated"), 1);
  ck_assert_int_eq(json_array_size(json_object_get(tuning, "candidates")),
                   wp_integer_at(tuning, "evaluated"));
  json_decref(tuning);
}

START_TEST(a_name_reaches_neither_terminal_nor_page_as_code) {
  const char *output =
      shell(0, "warpool tune " LAYER " --report r.html --name \"$(printf '\\033[2J</script><img>')\"");
  ck_assert_ptr_null(strchr(output, '\033'));
  shell(0, "grep -qF 'u003cimg>' r.html && ! grep -qF '<img>' r.html");
}

// The socket does not exist, so a command that got as far as its work would end with status 3.
START_TEST(a_bad_report_path_is_refused_before_any_work) {
  assert_contains(shell(2, "warpool tune " LAYER " --server unix:absent --report no/r.html"), "no/r.html");
  assert_contains(shell(2, "warpool profile " LAYER " --server unix:absent --report ."), "cannot be written");
}

START_TEST(a_failure_keeps_the_old_report) {
  write_file("r.html", "old", 3);
  shell(2, "warpool tune --shape 1,1,2,2,2 --kernel-size 0 --report r.html");
  assert_contains(shell(1, "ulimit -f 8; warpool profile " LAYER " --report r.html"), "r.html");
  ck_assert_str_eq(shell(0, "ls -A; cat r.html"), "r.html\nold");
}

START_TEST(a_report_never_replaces_an_input) {
  write_file("x.bin", "data", 4);
  assert_contains(
      shell(2, "warpool tune x.bin --shape 1,1,1,1 --dtype float32 --kernel-size 1 --report ./x.bin"),
      "two uses");
  ck_assert_str_eq(shell(0, "cat x.bin"), "data");
}

START_TEST(a_spoiled_plan_is_not_advised_as_it_is) {
  const char *text =
      shell(0,
            "warpool tune --op max_pool2d --shape 16,20,20,256 --data-format NHWC --kernel-size 5 "
            "--stride 1 --padding 2");
  assert_contains(text, "only with a repaired kernel, keep the plan of the vendor's");
  assert_contains(text, "otherwise use the fastest sound plan, nhwc tile=");
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_spoiled_plan_is_not_advised_as_it_is);
  use_scratch_folder(tests);
  tcase_add_test(tests, the_printed_flags_give_the_best_time);
  tcase_add_test(tests, a_revision_and_its_rules_are_searched_and_printed);
  tcase_add_test(tests, each_line_of_the_ranking_has_a_verdict_of_its_own);
  tcase_add_test(tests, a_job_without_elements_runs_as_tuned);
  tcase_add_test(tests, the_emitted_winner_passes_check_with_the_printed_flags);
  tcase_add_loop_test(tests, a_choice_that_the_struct_cannot_carry_is_named_and_not_emitted, 0,
                      WP_COUNT(uncarried));
  tcase_add_test(tests, a_tile_that_the_vendors_kernel_would_scatter_fails_check);
  tcase_add_test(tests, a_file_of_jobs_gets_rules_whose_flags_give_the_total);
  tcase_add_loop_test(tests, a_bad_job_among_several_is_named_by_its_line, 0, WP_COUNT(bad_jobs));
  tcase_add_test(tests, a_report_does_not_change_the_result);
  tcase_add_test(tests, candidates_are_listed_on_request);
  tcase_add_test(tests, a_name_reaches_neither_terminal_nor_page_as_code);
  tcase_add_test(tests, a_bad_report_path_is_refused_before_any_work);
  tcase_add_test(tests, a_report_never_replaces_an_input);
  tcase_add_test(tests, a_failure_keeps_the_old_report);
}
