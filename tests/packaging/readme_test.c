// Follows the README as a newcomer would, in a copy of the source with nothing built.
#include "tests/packaging/installing.h"

START_TEST(the_readme_runs_and_prints_what_it_shows) {
  shell(0, COPY_SOURCE);
  follow_page("source/README.md", SHARE_OBJECTS "cd source");
  extract_blocks("source/README.md", "python", "example.py");
  assert_contains(shell(0, "source/.venv/bin/python example.py"), "(1, 64, 4, 14, 14)");
}

void add_tests(TCase *tests) {
  use_clean_folder(tests);
  tcase_add_test(tests, the_readme_runs_and_prints_what_it_shows);
}
