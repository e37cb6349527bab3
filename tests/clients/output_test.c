#include "clients/cli/files/output.h"

#include <signal.h>
#include <sys/resource.h>

#include "tests/clients/scratch.h"

static wp_output outputs[2];
static wp_error error;

static bool prepare(const char *first, const char *second) {
  return wp_outputs_prepare(outputs, (const char *[]){first, second}, 2, &error);
}

START_TEST(saving_follows_links_and_keeps_modes) {
  shell(0, "echo old > real; chmod 640 real; ln -s real link");
  ck_assert(prepare("link", "new"));
  ck_assert_str_eq(shell(0, "ls -A; cat real"), "link\nreal\nold\n");
  outputs[0].parts[0] = (struct iovec){"ab", 2};
  outputs[0].parts[1] = (struct iovec){"c", 1};
  outputs[1].parts[1] = (struct iovec){"d", 1};
  ck_assert(wp_outputs_save(outputs, 2, &error));
  ck_assert_str_eq(shell(0, "test -L link && ls -A; stat -c %a real; cat real new"),
                   "link\nnew\nreal\n640\nabcd");
}

START_TEST(a_link_to_a_new_file_is_followed) {
  shell(0, "mkdir d; ln -s ../target d/link; ln -s d/link link");
  ck_assert(prepare("link", "/dev/null"));
  outputs[0].parts[0] = (struct iovec){"ab", 2};
  ck_assert(wp_outputs_save(outputs, 2, &error));
  ck_assert_str_eq(shell(0, "test -L link && cat target"), "ab");
}

START_TEST(a_failed_write_changes_no_file) {
  shell(0, "echo 1 > a; echo 2 > b");
  ck_assert(prepare("a", "b"));
  static char big[2 << 20];
  outputs[0].parts[0] = (struct iovec){big, 1};
  outputs[1].parts[0] = (struct iovec){big, sizeof big};
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof big / 2, sizeof big / 2});
  ck_assert(!wp_outputs_save(outputs, 2, &error));
  assert_contains(error.message, "b: cannot be written: File too large");
  ck_assert_str_eq(shell(0, "ls -A; cat a b"), "a\nb\n1\n2\n");
}

START_TEST(unusable_names_are_refused_beforehand) {
  ck_assert(!prepare("a", "missing/b"));
  assert_contains(error.message, "missing/b: cannot be written: No such file");
  ck_assert(!prepare("a", "."));
  assert_contains(error.message, "Is a directory");
  ck_assert_str_eq(shell(0, "ls -A"), "");
}

START_TEST(a_pipe_is_not_replaced) {
  shell(0, "mkfifo pipe");
  ck_assert(prepare("pipe", "pipe"));
  ck_assert(outputs[0].is_stream);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, saving_follows_links_and_keeps_modes);
  tcase_add_test(tests, a_link_to_a_new_file_is_followed);
  tcase_add_test(tests, a_failed_write_changes_no_file);
  tcase_add_test(tests, unusable_names_are_refused_beforehand);
  tcase_add_test(tests, a_pipe_is_not_replaced);
}
