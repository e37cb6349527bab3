// The Debian package, unpacked outside the checkout.
#include "tests/packaging/installing.h"

#define EXAMPLES "usr/share/doc/warpool/examples"
#define INSTALLED "export PATH=$PWD/usr/bin:$PATH PKG_CONFIG_PATH=$PWD/usr/lib/pkgconfig; "

static void unpack(void) { shell(0, "dpkg-deb -x " DIST "/warpool_*.deb ."); }

START_TEST(its_programs_run_a_job) { assert_it_pools("usr/bin"); }

START_TEST(the_example_builds_by_pkg_config) {
  shell(0, INSTALLED "cc " EXAMPLES "/pool.c $(pkg-config --cflags --libs warpool) -o pool");
  ck_assert_str_eq(shell(0, INSTALLED "LD_LIBRARY_PATH=usr/lib ./pool"), "5 7\n");
  assert_contains(shell(0, "readelf -d pool"), "[libwarpool.so.0]");
}

START_TEST(the_example_builds_by_find_package) {
  shell(0, "cmake -S " EXAMPLES " -B example -GNinja -DCMAKE_PREFIX_PATH=$PWD/usr && cmake --build example");
  ck_assert_str_eq(shell(0, INSTALLED "example/pool"), "5 7\n");
}

START_TEST(it_holds_the_manuals_completion_and_service_files) {
  shell(0, "cd usr && ls lib/systemd/system/warpoold.service share/doc/warpool/packaging/haproxy.cfg");
  shell(0, "cd usr/share && ls bash-completion/completions/warpool bash-completion/completions/warpoold");
  ck_assert_str_eq(shell(0,
                         "for page in usr/share/man/man1/warpool.1 usr/share/man/man1/warpoold.1; do "
                         "gunzip $page.gz && groff -man -ww -z $page || exit; done"),
                   "");
}

START_TEST(it_depends_on_the_libraries_that_it_loads) {
  static const char *const libraries[] = {"libc6",      "libcsv", "libgomp", "libjansson",
                                          "libmsgpack", "libssl", "libuv",   "libxxhash"};
  const char *depends = shell(0, "dpkg-deb --field " DIST "/warpool_*.deb Depends");
  for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) assert_contains(depends, libraries[i]);
}

START_TEST(it_compiles_a_kernel_and_recommends_clang) {
  shell(0, "ls usr/share/warpool/include/warpool/language.h usr/share/warpool/kernels/max_pool3d.asc");
  assert_contains(shell(0, "dpkg-deb --field " DIST "/warpool_*.deb Recommends"), "clang");
  assert_it_launches_a_kernel("usr/bin");
}

// Those two wait for the owner to choose a licence and an address.
START_TEST(lintian_finds_no_error) {
  shell(0,
        "lintian --fail-on error --suppress-tags no-copyright-file,malformed-contact " DIST "/warpool_*.deb");
}

void add_tests(TCase *tests) {
  use_clean_folder(tests);
  tcase_add_checked_fixture(tests, unpack, NULL);
  tcase_add_test(tests, its_programs_run_a_job);
  tcase_add_test(tests, the_example_builds_by_pkg_config);
  tcase_add_test(tests, the_example_builds_by_find_package);
  tcase_add_test(tests, it_holds_the_manuals_completion_and_service_files);
  tcase_add_test(tests, it_compiles_a_kernel_and_recommends_clang);
  tcase_add_test(tests, lintian_finds_no_error);
  tcase_add_test(tests, it_depends_on_the_libraries_that_it_loads);
}
