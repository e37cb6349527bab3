// Runs the tutorial's `sh` blocks, and looks for each line of its `text` blocks in what they print.
#include "tests/clients/scratch.h"

#define BLOCKS(language) "sed -n '/^```" language "$/,/^```$/{/^```/!p}' '" WP_SOURCE_DIR "/docs/tutorial.md'"

START_TEST(the_tutorial_runs_and_prints_what_it_shows) {
  shell(0, BLOCKS("sh") " > commands && " BLOCKS("text") " > shown && test -s commands && test -s shown");
  shell(0, "sh -e commands > printed");
  ck_assert_str_eq(shell(1, "grep -vxFf printed shown"), "");
  shell(0, "test -s tune.html && test -s sweep.html && test -s load.html");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, the_tutorial_runs_and_prints_what_it_shows);
}
