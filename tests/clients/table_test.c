#include "clients/cli/view/table.h"

#include "clients/c/text.h"
#include "tests/clients/scratch.h"

// Takes the map.
static const char *printed(json_t *map) {
  static char text[1024];
  FILE *out = fmemopen(text, sizeof text, "w");
  wp_print_fields(out, map);
  fclose(out);
  json_decref(map);
  return text;
}

START_TEST(any_reply_becomes_aligned_tables) {
  json_t *reply = json_pack("{s{si} s[ii] s[ss] s[] s[{ss sb} {ss si}]}", "tiling", "n", 1, "shape", 2, 3,
                            "isa", "a", "b", "hazards", "rows", "k", "池化é", "ok", 1, "k", "x", "new", 7);
  ck_assert_str_eq(printed(reply),
                   "shape    [2, 3]\n"
                   "isa      a, b\n"
                   "hazards  none\n"
                   "\ntiling\n"
                   "  n  1\n"
                   "\nrows\n"
                   "  k      ok   new\n"
                   "  池化é  yes  -\n"
                   "  x      -    7\n");
}

START_TEST(control_characters_and_broken_text_are_escaped) {
  json_t *reply = json_pack("{ss so}", "a", "\x1b[2J\n\x7f\xc2\x9b", "b", wp_json_text("\xff"));
  ck_assert_str_eq(printed(reply), "a  \\x1b[2J\\x0a\\x7f\\xc2\\x9b\nb  \\xff\n");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, any_reply_becomes_aligned_tables);
  tcase_add_test(tests, control_characters_and_broken_text_are_escaped);
}
