// The library's symbols, the manual pages and the completion agree with the header and with --help.
#include "tests/clients/scratch.h"

#define BUILD "'" WP_BIN_DIR "/..'"
#define FLAGS "grep -oE -- '--[a-z][a-z0-9-]+' | sort -u"

// What bash offers for the last word.
#define COMPLETE(words)                                                                               \
  shell(0,                                                                                            \
        "bash -c '. \"$0\"; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); _warpool \"$1\" \"${!#}\"; " \
        "echo \"${COMPREPLY[*]}\"' '" WP_SOURCE_DIR "/packaging/completion.bash' " words)

START_TEST(the_library_exports_the_headers_functions_and_nothing_else) {
  shell(0, "sed 's|//.*||' '" WP_SOURCE_DIR
           "/clients/c/warpool.h' | grep -oP 'warpool_\\w+(?=\\()' | sort > declared");
  shell(0, "nm -D --defined-only -j " BUILD "/lib/libwarpool.so | sort > exported");
  shell(0, "grep -x warpool_connect exported && diff declared exported");
}

START_TEST(the_manual_pages_have_every_flag) {
  shell(0,
        "for command in run plan profile tune check launch sweep load calibrate stats info; do warpool "
        "$command "
        "--help; done "
        "| " FLAGS " > warpool");
  shell(0, "warpoold --help | " FLAGS " > warpoold");
  shell(0, "for program in warpool warpoold; do test -s $program && sed 's/\\\\-/-/g' " BUILD
           "/packaging/$program.1 | " FLAGS " | diff $program - || exit; done");
}

START_TEST(bash_completes_commands_and_flags) {
  ck_assert_str_eq(COMPLETE("warpool p"), "plan profile\n");
  ck_assert_str_eq(COMPLETE("warpool calibrate --su"), "--suggest\n");
  ck_assert_str_eq(COMPLETE("warpool run x.npy --ker"), "--kernel-size\n");
  ck_assert_str_eq(COMPLETE("warpoold --tls"), "--tls-cert --tls-key\n");
  ck_assert_str_eq(COMPLETE("warpool run x"), "\n");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, the_library_exports_the_headers_functions_and_nothing_else);
  tcase_add_test(tests, the_manual_pages_have_every_flag);
  tcase_add_test(tests, bash_completes_commands_and_flags);
}
