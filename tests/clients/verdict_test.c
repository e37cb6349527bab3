#include "clients/cli/view/verdict.h"

#include "emulator/base/numbers.h"
#include "tests/support/suite.h"

static const struct {
  wp_phrase (*format)(const json_t *);
  const char *json, *text;
} cases[] = {
    {wp_format_estimate, "{\"time_us\": 900, \"low_us\": 8.1, \"high_us\": 1200}",
     "900.00 us (8.10 us to 1.20 ms)"},
    {wp_format_estimate, "{\"time_us\": 2}", "2.00 us"},
    {wp_format_comparison, "{\"verdict\": \"same\", \"speedup\": 1.01}", "same, within 3%"},
    {wp_format_comparison, "{\"verdict\": \"better\", \"speedup\": 1.5}", "better, 1.50 times as fast"},
    {wp_format_comparison, "{\"verdict\": \"worse\", \"speedup\": 0.5}", "worse, 2.00 times as slow"},
    {wp_format_comparison,
     "{\"verdict\": \"undecided\", \"speedup\": 2,"
     " \"decided_by\": {\"constant\": \"c\", \"usual\": 20, \"reversing\": 0.5, \"alone\": false}}",
     "undecided, 2.00 times as fast, but reversed if c is 0.5 rather than 20 and other constants move too"},
};

START_TEST(an_answer_is_put_in_words) {
  json_t *answer = json_loads(cases[_i].json, 0, NULL);
  const wp_phrase phrase = cases[_i].format(answer);
  ck_assert_str_eq(phrase.text, cases[_i].text);
  json_decref(answer);
}

void add_tests(TCase *tests) { tcase_add_loop_test(tests, an_answer_is_put_in_words, 0, WP_COUNT(cases)); }
