// `check_operands` through the real daemon.
#include "tests/e2e/scenario.h"

#define SRC0 "'src0': {'offset': 1024, 'bytes': 512}"
#define DST "'dst': {'offset': 0, 'bytes': 512}"

static const struct {
  const char *keys, *rule, *operand;
  int reach, warnings;
} answers[] = {
    {"'op': 'add', 'count': 128, " DST, NULL, "dst", 512},
    {"'op': 'add', 'count': 0, " DST, NULL, "dst", 0, 1},
    {"'op': 'add', 'dtype': 'float16', 'mask': 128, 'repeats': 2, 'dst': {'offset': 0, 'bytes': 512, "
     "'repeat_stride': 9}",
     "reach", "dst", 544},
    {"'op': 'mul', 'dtype': 'float16', 'mask': [0, 1], " DST, NULL, "dst", 130},
    {"'op': 'div', 'mask': 65, 'counter_mode': true, " DST, NULL, "dst", 260},
    {"'op': 'compare', 'count': 128, " DST, NULL, "dst", 16},
    {"'op': 'compare', 'count': 128", NULL, "src0", 512},
    {"'op': 'select', 'count': 128, 'select_mask': {'offset': 512, 'bytes': 15}, " DST, "select_mask_length",
     "select_mask", 16},
    {"'op': 'or', 'count': 1, 'dst': {'offset': 0, 'bytes': 4, 'position': 'co1'}", "position", "dst", 4},
    {"'op': 'or', 'count': 1, 'ub_bytes': 16384, 'dst': {'offset': 16384, 'bytes': 4}", "size", "dst", 4},
};

static const char *const mistakes[][2] = {
    {"'count': 1, " DST, "op is"},
    {"'op': 'add', 'count': 1", "dst is missing"},
    {"'op': 'add', 'count': 1, 'dst': {'offset': 0}", "dst.bytes"},
    {"'op': 'add', 'count': 1, 'mask': 1, " DST, "either count"},
    {"'op': 'add', 'mask': [1], " DST, "[low, high]"},
    {"'op': 'add', 'count': 1, 'select_mode': 0, " DST, "only select"},
    {"'op': 'add', 'count': 1, 'chip': 'abacus', " DST, "abacus"},
};

START_TEST(an_instruction_gets_a_verdict_and_a_mistake_an_error) {
  for (int i = 0; i < WP_COUNT(answers); i++) {
    const msgpack_object *result = client_call(&client, "check_operands", "{%s, " SRC0 "}", answers[i].keys);
    ck_assert_msg(value_at(result, "legal")->via.boolean == !answers[i].rule, "%s", answers[i].keys);
    ck_assert_int_eq(integer_at(value_at(result, "reach"), answers[i].operand), answers[i].reach);
    ck_assert_int_eq(value_at(result, "warnings")->via.array.size, answers[i].warnings);
    if (!answers[i].rule) continue;
    ck_assert(wp_value_is(value_at(result, "rule"), answers[i].rule));
    ck_assert(wp_value_is(value_at(result, "operand"), answers[i].operand));
  }
  for (int i = 0; i < WP_COUNT(mistakes); i++) {
    client_queue(&client, "check_operands", "{%s, " SRC0 "}", mistakes[i][0]);
    client_expect_error(&client, WP_INVALID_ARGUMENT, mistakes[i][1]);
  }
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, start_plain, finish);
  tcase_add_test(tests, an_instruction_gets_a_verdict_and_a_mistake_an_error);
}
