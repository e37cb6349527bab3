// No command calls a plan of warpool's own the vendor's.
#include "tests/clients/scratch.h"

static const struct {
  const char *command;
  bool has_note;
} commands[] = {
    {"plan job.json", true},
    {"run job.json", true},
    {"profile job.json", true},
    {"tune job.json", true},
    {"tune job.json --override threads=32", true},
    {"plan job.json --emit-tiling t.bin > planned && warpool check job.json --tiling t.bin", true},
    {"sweep job.json --compare auto,tuned", false},
    {"load job.json --requests 5", false},
};

START_TEST(only_the_note_speaks_of_the_vendor) {
  write_text("job.json", "{\"op\": \"avg_pool2d\", \"shape\": [8, 64, 28, 28], \"kernel_size\": 2}");
  const char *text = shell_with(0, "warpool %s > printed && cat printed", commands[_i].command);
  if (commands[_i].has_note) assert_contains(text, "warpool's own plan");
  ck_assert_str_eq(
      shell(0, "sed '/not modelled/d; /^vendor_modelled  *no/d' printed | sed -n '/[Vv]endor/p'"), "");
}

static const char *const summaries[] = {
    "sweep jobs.json --no-run --compare auto,simt",
    "sweep jobs.json --no-run --out rows.csv > first && warpool sweep jobs.json --no-run --out rows.csv",
    "load jobs.json --no-run --requests 5 --compare auto,simt",
    "tune jobs.json",
};

START_TEST(a_summary_counts_them) {
  write_text("jobs.json",
             "{\"op\": \"max_pool2d\", \"shape\": [1, 4, 8, 8], \"kernel_size\": 2}\n"
             "{\"op\": \"avg_pool2d\", \"shape\": [1, 4, 8, 8], \"grid\": {\"kernel_size\": [2, 3]}}\n");
  const char *text = shell_with(0, "warpool %s", summaries[_i]);
  assert_contains(text, "Jobs with warpool's own plan, since the vendor's is not modelled: 2.");
  assert_lacks(text, "the vendor's rules");
  assert_contains(shell_with(0, "warpool %s --json | tr -d ' '", summaries[_i]), "\"own_plan_jobs\":2");
  assert_lacks(shell_with(0, "rm -f rows.csv; sed -i s/avg/max/ jobs.json && warpool %s", summaries[_i]),
               "own plan");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, only_the_note_speaks_of_the_vendor, 0, WP_COUNT(commands));
  tcase_add_loop_test(tests, a_summary_counts_them, 0, WP_COUNT(summaries));
}
