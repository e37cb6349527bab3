#include "clients/cli/options/flag.h"

#include "tests/clients/scratch.h"

static const struct {
  wp_flag_kind kind;
  const char *text, *json;  // no JSON: it is refused
} cases[] = {
    {WP_FLAG_INTEGERS, "3", "3"},
    {WP_FLAG_INTEGERS, "3,-3,010", "[3,-3,10]"},
    {WP_FLAG_INTEGERS, "(3, 3, 1)", "[3,3,1]"},
    {WP_FLAG_INTEGERS, "[3, 1,]", "[3,1]"},
    {WP_FLAG_INTEGERS, ""},
    {WP_FLAG_INTEGERS, "3,"},
    {WP_FLAG_INTEGERS, "3,,1"},
    {WP_FLAG_INTEGERS, "3 1"},
    {WP_FLAG_INTEGERS, "(3"},
    {WP_FLAG_INTEGERS, "2.5"},
    {WP_FLAG_INTEGER, "9223372036854775808"},
    {WP_FLAG_INTEGER, "1,2"},
    {WP_FLAG_REALS, "-1,0.5", "[-1.0,0.5]"},
    {WP_FLAG_REALS, "0,nan"},
    {WP_FLAG_TEXT, "\xff"},
    {WP_FLAG_OUTPUTS, "a", "[\"a\"]"},
};

START_TEST(a_value_is_parsed_or_refused) {
  json_t *values = json_object();
  wp_error error;
  bool stored = wp_flag_store(&(wp_flag){"some_key", cases[_i].kind}, cases[_i].text, values, &error);
  if (cases[_i].json) {
    json_t *expected = json_loads(cases[_i].json, JSON_DECODE_ANY, NULL);
    ck_assert(stored && json_equal(json_object_get(values, "some_key"), expected));
    json_decref(expected);
  } else {
    ck_assert(!stored);
    assert_contains(error.message, "--some-key is \"");
  }
  json_decref(values);
}

void add_tests(TCase *tests) { tcase_add_loop_test(tests, a_value_is_parsed_or_refused, 0, WP_COUNT(cases)); }
