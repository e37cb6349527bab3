// Overrides, checked runs and profiles through the real daemon.
#include <inttypes.h>
#include <stdio.h>

#include "tests/e2e/scenario.h"

#define VOLUME "{'dtype': 'float16', 'shape': [2, 3, 6, 14, 18], 'fill': 'ties'}"
#define BARE_JOB "'kernel_size': 3, 'stride': 2, 'padding': 1, 'inputs': [" VOLUME "]"
#define JOB BARE_JOB ", 'return': 'digest'"
#define HUGE_PLANE                                                                                    \
  "'shape': [1, 1, 1300, 1300, 1300], 'dtype': 'float16', 'kernel_size': 2, 'index_dtype': 'int64', " \
  "'strategy': 'simt', 'override': {'index_bits': 32}"

static const char *const strategies[] = {"gather", "big_kernel", "simt"};

typedef struct {
  char text[160];
} digests;

static digests digests_of(const msgpack_object *result) {
  msgpack_object_str values = value_at(result, "outputs.0.digest")->via.str;
  msgpack_object_str indices = value_at(result, "outputs.1.digest")->via.str;
  digests both;
  snprintf(both.text, sizeof both.text, "%.*s %.*s", (int)values.size, values.ptr, (int)indices.size,
           indices.ptr);
  return both;
}

START_TEST(a_checked_run_agrees_with_the_fast_run_and_the_profile) {
  const msgpack_object *result = client_call(&client, "run", "{" JOB ", 'strategy': '%s'}", strategies[_i]);
  ck_assert_ptr_null(wp_map_find(result, "profile"));
  digests fast = digests_of(result);
  result = client_call(&client, "run", "{" JOB ", 'strategy': '%s', 'mode': 'checked'}", strategies[_i]);
  digests checked = digests_of(result);
  ck_assert_str_eq(checked.text, fast.text);
  int64_t read_bytes = integer_at(result, "profile.counters.gm_read_bytes");
  result = client_call(&client, "profile", "{" BARE_JOB ", 'strategy': '%s'}", strategies[_i]);
  assert_value(result, "exact", "true");
  ck_assert_int_eq(integer_at(result, "counters.gm_read_bytes"), read_bytes);
  ck_assert_int_eq(integer_at(result, "counters.gm_write_bytes"), (int64_t)2 * 3 * 3 * 7 * 9 * (2 + 4));
}

START_TEST(a_profile_has_the_parts_that_were_asked_for) {
  const msgpack_object *result = client_call(&client, "profile", "{" BARE_JOB ", 'name': 'stem'}");
  assert_value(result, "name", "'stem'");
  assert_value(result, "per_core.0.core", "0");
  ck_assert_ptr_null(wp_map_find(result, "timeline"));
  result = client_call(&client, "profile", "{" BARE_JOB ", 'per_core': false, 'timeline': true}");
  assert_value(result, "timeline.0.core", "0");
  ck_assert_ptr_null(wp_map_find(result, "per_core"));
}

START_TEST(narrow_indices_are_refused_when_fast_and_fault_in_a_profile) {
  client_queue(&client, "run",
               "{" HUGE_PLANE
               ", 'return': 'digest', 'inputs': [{'dtype': 'float16', 'shape': [1, 1, 1300, 1300, 1300], "
               "'fill': 'random'}]}");
  client_expect_error(&client, WP_ILLEGAL_TILING, "index_bits");
  client_queue(&client, "profile", "{" HUGE_PLANE "}");
  client_expect_error(&client, WP_DEVICE_FAULT, "index_wrap at max_pool3d.asc");
}

static const bad_request mistakes[] = {
    {"profile", "{" BARE_JOB ", 'override': 3}", "override is 3; it must be a map"},
    {"profile", "{" BARE_JOB ", 'override': {'tile': 'big'}}", "override.tile is \"big\""},
    {"profile", "{" BARE_JOB ", 'override': {'double_buffer': 2}}", "override.double_buffer is 2"},
    {"profile", "{" BARE_JOB ", 'override': {'thread': 64}}", "did you mean \"threads\"?"},
    {"profile", "{" BARE_JOB ", 'timeline': 'yes'}", "timeline is \"yes\""},
};

START_TEST(a_mistake_names_its_field) { assert_refused(mistakes, WP_COUNT(mistakes)); }

// Returns whether the override was legal.
static bool try_override(const char *strategy, const char *entry, const digests *expected) {
  static const struct {
    const char *method, *job;
  } calls[] = {{"run", JOB}, {"run", JOB ", 'mode': 'checked'"}, {"profile", BARE_JOB}};
  int accepted = 0;
  for (int i = 0; i < WP_COUNT(calls); i++) {
    client_queue(&client, calls[i].method, "{%s, 'strategy': '%s', 'override': {%s}}", calls[i].job, strategy,
                 entry);
    wp_reply reply = client_receive(&client);
    if (reply.error) {
      const msgpack_object *code = value_at(reply.error, "code");
      ck_assert_msg(wp_value_is(code, "illegal_tiling") || wp_value_is(code, "invalid_argument"), "%s: %s",
                    entry, wp_format_value(code).text);
      continue;
    }
    accepted++;
    if (!wp_map_find(reply.result, "outputs")) continue;
    digests got = digests_of(reply.result);
    ck_assert_str_eq(got.text, expected->text);
  }
  ck_assert_msg(accepted == 0 || accepted == WP_COUNT(calls), "the modes disagree about %s", entry);
  return accepted > 0;
}

START_TEST(no_override_harms_the_daemon_or_the_result) {
  static const int64_t values[] = {
      INT64_MIN, -1, 0, 1, 2, 7, 32, 64, 2048, 65535, 65536, INT32_MAX, INT64_C(1) << 32, INT64_MAX};
  static const char *const around[][2] = {
      {"'tile': ", ""},  {"'tile': [", ", 1, 1, 1]"}, {"'tile': [1, 2, 3, ", "]"}, {"'double_buffer': ", ""},
      {"'piece': ", ""}, {"'threads': ", ""},         {"'index_bits': ", ""},      {"'block_dim': ", ""}};
  digests expected = digests_of(client_call(&client, "run", "{" JOB "}"));
  int legal = 0;
  for (int key = 0; key < WP_COUNT(around); key++) {
    for (int i = 0; i < WP_COUNT(values); i++) {
      char entry[96];
      snprintf(entry, sizeof entry, "%s%" PRId64 "%s", around[key][0], values[i], around[key][1]);
      if (try_override(strategies[_i], entry, &expected)) legal++;
    }
  }
  ck_assert_int_ge(legal, 8);
  assert_value(client_call(&client, "info", "{}"), "tensor_bytes", "0");
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, start_plain, finish);
  tcase_add_loop_test(tests, a_checked_run_agrees_with_the_fast_run_and_the_profile, 0, WP_COUNT(strategies));
  tcase_add_test(tests, a_profile_has_the_parts_that_were_asked_for);
  tcase_add_test(tests, narrow_indices_are_refused_when_fast_and_fault_in_a_profile);
  tcase_add_test(tests, a_mistake_names_its_field);
  tcase_add_loop_test(tests, no_override_harms_the_daemon_or_the_result, 0, WP_COUNT(strategies));
}
