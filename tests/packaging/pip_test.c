// pip installs into a new venv outside the checkout.
#include "tests/packaging/installing.h"

#define PIP_INSTALL "python3 -m venv venv && venv/bin/pip install --quiet --no-compile "

static void check_the_client_and_both_programs(void) {
  const char script[] =
      "import numpy, warpool\n"
      "row = numpy.float32([[[[[1, 5, 7, 3]]]]])\n"
      "with warpool.connect() as device:\n"
      "    print(device.max_pool3d(row, (1, 1, 2), return_indices=False).ravel())\n";
  write_file("job.py", script, strlen(script));
  ck_assert_str_eq(shell(0, "venv/bin/python job.py"), "[5. 7.]\n");
  assert_it_pools("venv/bin");
  assert_it_launches_a_kernel("venv/bin");
  shell(0, "ls venv/lib/*/site-packages/warpool/include/warpool/language.h");
  shell(0, "ls venv/lib/*/site-packages/warpool/kernels/max_pool3d.asc");
  ck_assert_str_eq(shell(0, "venv/bin/warpoold --version"), "warpoold " WP_VERSION "\n");
}

START_TEST(the_wheel_works_with_only_the_c_library) {
  shell(0, PIP_INSTALL DIST "/warpool-*-py3-none-manylinux*.whl");
  check_the_client_and_both_programs();
  shell(0, "ldd venv/lib/*/site-packages/warpool/bin/* venv/lib/*/site-packages/warpool/lib/* > loaded");
  ck_assert_str_eq(shell(1, "grep '=>' loaded | grep -vE 'warpool\\.libs/|lib[cm]\\.so'"), "");
}

START_TEST(the_wheel_has_the_licence_of_each_library_that_it_bundles) {
  shell(0, "python3 -m zipfile --extract " DIST "/warpool-*.whl . && ln -s warpool-*.dist-info/licenses .");
  shell(0,
        "for library in $(ls warpool.libs); do grep -qi copyright licenses/${library%-*}/copyright || exit; "
        "done");
  shell(0, "ls licenses/libssl/Apache-2.0 licenses/libcsv/LGPL-2.1 licenses/libgomp/GPL-3");
}

START_TEST(a_git_url_works_once_the_repository_is_gone) {
  shell(0, COPY_SOURCE
        " && cd source && git init -q && git add . && "
        "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Source");
  shell(0, SHARE_OBJECTS PIP_INSTALL "git+file://$PWD/source && rm -rf source");
  check_the_client_and_both_programs();
}

void add_tests(TCase *tests) {
  use_clean_folder(tests);
  tcase_add_test(tests, the_wheel_works_with_only_the_c_library);
  tcase_add_test(tests, the_wheel_has_the_licence_of_each_library_that_it_bundles);
  tcase_add_test(tests, a_git_url_works_once_the_repository_is_gone);
}
