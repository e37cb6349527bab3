// `warpool calibrate`, as a user types it.
#include <stdio.h>

#include "clients/c/json.h"
#include "tests/clients/scratch.h"

#define FIT "warpool calibrate jobs.jsonl "

// Six tiny additions, of which the first has `keys` in place of its time.
static void write_jobs(const char *keys, double measured_us) {
  FILE *file = fopen("jobs.jsonl", "w");
  fprintf(file, "{\"op\": \"add\", \"shapes\": [[8], [8]], %s}\n", keys);
  for (int i = 1; i < 6; i++)
    fprintf(file, "{\"op\": \"add\", \"shapes\": [[%d], [1]], \"measured_us\": %g}\n", i, measured_us);
  fclose(file);
}

START_TEST(the_saved_file_gives_the_fitted_estimates_and_keeps_open_ranges) {
  write_jobs("\"measured_us\": 3.1", 3);
  json_t *fit = result_of(0, FIT "--out chip.json --json");
  json_t *profile = result_of(0, "head -n 1 jobs.jsonl | warpool profile - --constants chip.json --json");
  const double fitted_us = wp_real_at(item(fit, "jobs", 0), "fitted_us");
  ck_assert_double_eq_tol(fitted_us, 3, 0.15);
  ck_assert_double_eq_tol(wp_real_at(json_object_get(profile, "estimate"), "time_us"), fitted_us, 1e-9);
  json_decref(fit);
  json_decref(profile);
  json_t *open = result_of(0,
                           "warpool profile --shape 1,4,16,56,56 --cores 4 --kernel-size 2 --strategy simt "
                           "--constants chip.json --json");
  const json_t *estimate = json_object_get(open, "estimate");
  ck_assert_double_gt(wp_real_at(estimate, "high_us"), 1.3 * wp_real_at(estimate, "low_us"));
  json_decref(open);
  shell(0, "grep -qx '    \"[a-z_]*\": \\[[0-9.]*, [0-9.]*\\],' chip.json");  // a range stays on one line
}

START_TEST(the_text_names_what_needs_a_look) {
  write_jobs("\"measured_us\": 3000, \"name\": \"a\\u001bb\"", 3);
  const char *text = shell(0, FIT);
  assert_contains(text, "6 jobs, each left out of the fit");
  assert_contains(text, "warning: a\\x1bb: measured 3000 us");
  assert_contains(text, "outside its plausible range");
  assert_contains(text, "nothing was saved");
  write_jobs("\"measured_us\": null", 3);
  assert_contains(shell(0, FIT), "1 of 6 jobs, starting with line 1");
}

START_TEST(suggested_jobs_open_before_and_after_they_are_timed) {
  shell(0, "warpool calibrate --suggest --count 6 --cores 56 --revision 2026-08 --out jobs.jsonl");
  shell(0,
        "test $(grep -c '\"cores\": 56, \"revision\": \"2026-08\", \"measured_us\": null}' jobs.jsonl) = 6");
  assert_contains(shell(2, FIT), "no job has measured_us");
  shell(0,
        "warpool sweep jobs.jsonl --no-run && sed -i s/null/100/ jobs.jsonl && warpool sweep jobs.jsonl "
        "--no-run");
}

START_TEST(measured_times_are_never_written_over) {
  const char suggest[] = "warpool calibrate --suggest --count 6 --out jobs.jsonl";
  shell(0, suggest);
  shell(0, suggest);
  shell(0, "sed -i 3s/null/100/ jobs.jsonl && cp jobs.jsonl timed.jsonl");
  assert_contains(shell(2, suggest), "jobs.jsonl holds measured times");
  assert_contains(shell(2, "warpool calibrate timed.jsonl --out jobs.jsonl"), "holds measured times");
  shell(0, "cmp jobs.jsonl timed.jsonl && echo '{\"shape' >> jobs.jsonl");
  assert_contains(shell(2, suggest), "holds measured times");
}

static const struct {
  const char *keys;
  double measured_us;
  const char *command, *phrase;
} refusals[] = {
    {"\"measured_us\": 0", 3, FIT, "jobs.jsonl:1: measured_us must be"},
    {"\"measured_us\": -2", 3, FIT, "jobs.jsonl:1: measured_us must be"},
    {"\"measured_us\": \"3 us\"", 3, FIT, "jobs.jsonl:1: measured_us must be"},
    {"\"measured_us\": 3", 3,
     "echo '{\"op\": \"avg_pool2d\", \"shape\": [1, 4, 4], \"kernel_size\": 2, \"measured_us\": 3}' >> "
     "jobs.jsonl; " FIT,
     "avg_pool2d is not modelled"},
    {"\"measured_us\": 3000", 3000, FIT, "in microseconds"},
    {"\"measured_us\": 3, \"grid\": {\"cores\": [1, 2]}", 3, FIT, "a grid makes this several"},
    {"\"measured_us\": 3, \"constants\": {\"mhz\": 900}", 3, FIT, "jobs.jsonl:2: constants differ"},
    {"\"measured_us\": 3", 3, "head -n 4 jobs.jsonl | warpool calibrate -", "only 4 jobs"},
    {"\"measured_us\": 3", 3, FIT "--out jobs.jsonl", "two uses"},
    {"\"measured_us\": 3", 3, FIT "--suggest", "--suggest reads no file"},
    {"\"measured_us\": 3", 3, FIT "--cores 8", "--cores is for --suggest"},
    {"\"measured_us\": 3", 3, "warpool calibrate --suggest --count 0", "count is 0"},
    {"\"measured_us\": 3", 3, "warpool calibrate --suggest --revision 1999", "revision is"},
};

START_TEST(bad_input_is_refused_with_its_cause) {
  write_jobs(refusals[_i].keys, refusals[_i].measured_us);
  assert_contains(shell(2, refusals[_i].command), refusals[_i].phrase);
}

START_TEST(a_job_that_the_fit_refuses_is_named_by_its_line) {
  write_jobs("\"measured_us\": null", 3);
  shell(
      0,
      "echo '{\"shape\": [1, 4, 80, 80, 80], \"kernel_size\": 2, \"override\": {\"tile\": [4, 40, 40, 40]}, "
      "\"measured_us\": 3}' >> jobs.jsonl");
  assert_contains(shell(1, FIT), "jobs.jsonl:7: override.tile is");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, the_saved_file_gives_the_fitted_estimates_and_keeps_open_ranges);
  tcase_add_test(tests, the_text_names_what_needs_a_look);
  tcase_add_test(tests, suggested_jobs_open_before_and_after_they_are_timed);
  tcase_add_test(tests, measured_times_are_never_written_over);
  tcase_add_test(tests, a_job_that_the_fit_refuses_is_named_by_its_line);
  tcase_add_loop_test(tests, bad_input_is_refused_with_its_cause, 0, WP_COUNT(refusals));
}
