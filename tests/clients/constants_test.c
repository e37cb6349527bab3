// Files of timing constants, wherever one can be named.
#include "tests/clients/scratch.h"

#define PROFILE "warpool profile --shape 1,1,4,4,4 --kernel-size 2 "
#define JOB "\"shape\": [1, 1, 4, 4, 4], \"kernel_size\": 2"

// Beside a launch this long, the rest of a tiny job is nothing.
static void write_files(void) {
  shell(0, "mkdir in");
  write_text("slow.json", "{\"launch_us\": 5000}");
  write_text("in/near.json", "{\"launch_us\": 7000, \"ranges\": {\"launch_us\": [6000, 9000]}}");
  write_text("in/job.json", "{" JOB ", \"constants\": \"near.json\", \"measured_us\": 3}");
  write_text("in/variants.json", "{\"near\": {\"constants\": \"near.json\"}}");
  write_text("plain.json", "{" JOB "}");
  write_text("k.asc", "__global__ void k() {}\n");
}

static const struct {
  const char *command, *shown;
} uses[] = {
    {PROFILE "--constants slow.json", "time: 5.00 ms (5.00 ms to 5.00 ms)"},
    {PROFILE "--constants - < in/near.json", "time: 7.00 ms (6.00 ms to 9.00 ms)"},
    {PROFILE "--constants in/near.json --constants launch_us=2000", "time: 2.00 ms (2.00 ms to 2.00 ms)"},
    {"warpool profile in/job.json", "time: 7.00 ms (6.00 ms to 9.00 ms)"},
    {"warpool profile in/job.json --constants slow.json", "time: 5.00 ms (5.00 ms to 5.00 ms)"},
    {"warpool run plain.json --checked --constants in/near.json", "time: 7.00 ms (6.00 ms to 9.00 ms)"},
    {"warpool launch k.asc --block 1 --checked --constants in/near.json",
     "time: 7.00 ms (6.00 ms to 9.00 ms)"},
    {"warpool tune plain.json --constants slow.json", "5.00 ms"},
    {"warpool sweep in/job.json --no-run --json", "\"estimate_us\": 700"},
    {"warpool sweep in/job.json --no-run --json --constants slow.json", "\"estimate_us\": 500"},
    {"warpool sweep plain.json --no-run --json --variants in/variants.json", "\"estimate_us\": 700"},
    {"warpool sweep in/job.json --no-run --json --compare constants=slow.json", "\"estimate_us\": 500"},
    {"warpool sweep in/job.json --no-run --json --grid constants=slow.json", "\"estimate_us\": 500"},
    {"warpool sweep plain.json --no-run --json --constants slow.json --grid launch_us=3000,4000",
     "\"estimate_us\": 300"},
};

START_TEST(a_file_sets_the_estimate_and_its_range) {
  write_files();
  assert_contains(shell(0, uses[_i].command), uses[_i].shown);
}

static const struct {
  const char *command, *shown;
} advice[] = {
    {"warpool tune plain.json --constants in/near.json", "/in/near.json\""},
    {"warpool tune in/job.json", "/in/near.json\""},
    {"cp in/near.json \"it's near\" && warpool tune plain.json --constants \"it's near\"", "/it's near\"}"},
    {"cat in/near.json | warpool tune plain.json --constants /dev/stdin", "\"launch_us\": 7000"},
    {"warpool tune in/job.json --constants barrier_us=2.598", "\"barrier_us\": 2.598}"},
};

START_TEST(tunes_job_and_flags_carry_the_constants) {
  write_files();
  assert_contains(shell_with(0, "%s --strategy gather | tee advice", advice[_i].command), advice[_i].shown);
  static const char time[] = "time: 7.00 ms (6.00 ms to 9.00 ms)";
  assert_contains(shell(0, "eval warpool profile \"$(tail -n 1 advice)\""), time);
  assert_contains(shell(0, "grep '^  {' advice > in/best.json && warpool profile in/best.json"), time);
}

START_TEST(a_summary_and_a_page_name_the_file_but_data_holds_the_map) {
  write_files();
  assert_contains(shell(0, "warpool sweep plain.json --no-run --constants slow.json"), "/slow.json\"}");
  assert_contains(shell(0, "warpool sweep plain.json --no-run --constants slow.json --report r.html --json"),
                  "\"constants\": {\"launch_us\": 5000}");
  shell(0, "grep -qF '/slow.json\"' r.html");
}

static const char *const sweeps[] = {
    "warpool sweep plain.json --no-run --json --compare constants=slow.json --out r.jsonl",
    "warpool sweep plain.json --no-run --json --constants slow.json --out r.csv",
};

START_TEST(a_sweep_runs_again_after_an_edit) {
  write_files();
  const char *sweep = sweeps[_i];
  assert_contains(shell(0, sweep), "\"estimate_us\": 500");
  write_text("slow.json", "{\"launch_us\": 8000}");
  assert_contains(shell(0, sweep), "\"estimate_us\": 800");
  assert_contains(shell(0, sweep), "\"resumed\": 1");
}

static const struct {
  const char *contents, *command, *phrase;
} refusals[] = {
    {"{}", PROFILE "--constants absent.json", "absent.json: cannot be read"},
    {"", PROFILE "--constants c", "c holds no constants"},
    {"{\"mhz\": ", PROFILE "--constants c", "c:1: not valid JSON"},
    {"{} {}", PROFILE "--constants c", "a second JSON object"},
    {"{\"mhx\": 1}", PROFILE "--constants c", "did you mean"},
    {"{\"mhz\": \"fast\"}", PROFILE "--constants c", "c:1: constants.mhz is"},
    {"{\"mhz\": 0}", PROFILE "--constants c", "constants.mhz is 0"},
    {"{\"ranges\": {\"mhz\": [2, 1]}}", PROFILE "--constants c", "constants.ranges.mhz is"},
    {"{\"ranges\": {\"mhz\": [0, 1]}}", PROFILE "--constants c", "constants.ranges.mhz is 0"},
    {"{}", PROFILE "--constants c --report c", "two uses"},
    {"{}", "warpool profile in/job.json --trace in/near.json", "two uses"},
    {"{}", "warpool sweep in/job.json --report in/near.json", "two uses"},
    {"{}", "warpool sweep plain.json --compare constants=c --report c", "two uses"},
    {"{}", "warpool launch k.asc --block 1 --constants c --report c", "two uses"},
};

START_TEST(a_bad_file_is_refused_with_its_cause) {
  write_files();
  write_text("c", refusals[_i].contents);
  assert_contains(shell(2, refusals[_i].command), refusals[_i].phrase);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, a_file_sets_the_estimate_and_its_range, 0, WP_COUNT(uses));
  tcase_add_loop_test(tests, tunes_job_and_flags_carry_the_constants, 0, WP_COUNT(advice));
  tcase_add_test(tests, a_summary_and_a_page_name_the_file_but_data_holds_the_map);
  tcase_add_loop_test(tests, a_sweep_runs_again_after_an_edit, 0, WP_COUNT(sweeps));
  tcase_add_loop_test(tests, a_bad_file_is_refused_with_its_cause, 0, WP_COUNT(refusals));
}
