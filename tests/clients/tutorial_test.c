// Runs the tutorial's `sh` blocks, and looks for each line of its `text` blocks in what they print.
#include "tests/clients/scratch.h"

START_TEST(the_tutorial_runs_and_prints_what_it_shows) {
  follow_page(WP_SOURCE_DIR "/docs/tutorial.md", "");
  shell(0, "test -s tune.html && test -s rules.html && test -s sweep.html && test -s load.html");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, the_tutorial_runs_and_prints_what_it_shows);
}
