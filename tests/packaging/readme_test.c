// Follows the README as a newcomer would, in a copy of the source with nothing built.
#include "tests/packaging/installing.h"

START_TEST(the_readme_runs_and_prints_what_it_shows) {
  shell(0, COPY_SOURCE);
  // .ci/run runs this one itself, and tests/python the example that needs PyTorch.
  shell(0, "grep '^./dev test ' source/README.md && sed -i '\\|^./dev test |d' source/README.md");
  follow_page("source/README.md", SHARE_OBJECTS "exec 2>&1; cd source");
  shell(0, "test -s source/tune.html");
  extract_blocks("source/README.md", "python", "example.py");
  assert_contains(shell(0, "source/.venv/bin/python example.py"), "(1, 64, 4, 14, 14)");
}

void add_tests(TCase *tests) {
  use_clean_folder(tests);
  tcase_add_test(tests, the_readme_runs_and_prints_what_it_shows);
}
