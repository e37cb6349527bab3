// `compare`, and the `constants` key.
#include "tests/e2e/scenario.h"

#define LAYER(keys) \
  "{'shape': [1, 64, 16, 112, 112], 'kernel_size': [1, 2, 2], 'revision': '2026-08', " keys "}"
#define GLOBAL(keys) "{'shape': [1, 256, 16, 14, 14], 'kernel_size': [16, 14, 14], " keys "}"
#define GATHER "'strategy': 'gather'"
#define SIMT "'strategy': 'simt'"

START_TEST(each_job_and_the_weighted_total_get_a_verdict) {
  const msgpack_object *result =
      client_call(&client, "compare",
                  "{'variants': [[" LAYER(GATHER) ", " GLOBAL(SIMT) "], [" LAYER(SIMT) ", " GLOBAL("'strategy': 'big_kernel'") "]],"
                  " 'weights': [3, 0.5]}");
  assert_value(result, "jobs.0.variants.0.verdict", "'same'");
  assert_value(result, "jobs.0.variants.1.verdict", "'undecided'");
  ck_assert_double_ne(real_at(result, "jobs.0.variants.1.decided_by.usual"),
                      real_at(result, "jobs.0.variants.1.decided_by.reversing"));
  assert_value(result, "jobs.1.variants.1.verdict", "'better'");
  assert_value(result, "jobs.1.winner.variant", "1");
  assert_value(result, "jobs.1.winner.verdict", "'better'");
  const double layer_us = real_at(result, "jobs.0.variants.1.time_us");
  ck_assert_double_eq_tol(real_at(result, "total.variants.1.time_us"),
                          3 * layer_us + 0.5 * real_at(result, "jobs.1.variants.1.time_us"), 1e-6);
  ck_assert_double_eq(real_at(client_call(&client, "profile", LAYER(SIMT)), "estimate.time_us"), layer_us);
}

START_TEST(the_total_alone_gets_the_same_verdict) {
  const double speedup =
      real_at(client_call(&client, "compare", "{'variants': [[" LAYER(GATHER) "], [" LAYER(SIMT) "]]}"),
              "total.variants.1.speedup");
  const msgpack_object *result = client_call(
      &client, "compare", "{'variants': [[" LAYER(GATHER) "], [" LAYER(SIMT) "]], 'total_only': true}");
  ck_assert_double_eq(real_at(result, "total.variants.1.speedup"), speedup);
  assert_value(result, "total.variants.1.verdict", "'undecided'");
  assert_value(result, "jobs", "[]");
  assert_value(client_call(&client, "compare", "{'variants': [[" LAYER(SIMT) "]], 'total_only': true}"),
               "total.variants.0.verdict", "'same'");
}

START_TEST(constants_change_the_estimate_of_their_job_alone) {
  const double usual_us = real_at(client_call(&client, "profile", LAYER(GATHER)), "estimate.time_us");
  const double launch_us = real_at(client_call(&client, "describe", "{}"), "constants.launch_us.value");
  const msgpack_object *result =
      client_call(&client, "profile", LAYER(GATHER ", 'constants': {'launch_us': 100}"));
  ck_assert_double_eq_tol(real_at(result, "estimate.time_us"), usual_us - launch_us + 100, 1e-6);
  ck_assert_double_eq(real_at(client_call(&client, "profile", LAYER(GATHER)), "estimate.time_us"), usual_us);
}

static const bad_request refusals[] = {
    {"profile", LAYER("'constants': {'mhz': 0}"), "constants.mhz is 0"},
    {"profile", LAYER("'constants': {'step_cycles': -1}"), "constants.step_cycles is -1"},
    {"profile", LAYER("'constants': {'step_cycle': 1}"), "did you mean"},
    {"compare", "{}", "variants is missing"},
    {"compare", "{'variants': [[" LAYER(SIMT) "]], 'total_only': 'yes'}", "total_only"},
    {"compare", "{'variants': [[]]}", "at least one job"},
    {"compare", "{'variants': [[" LAYER(SIMT) "], [" LAYER(SIMT) ", " LAYER(SIMT) "]]}",
     "variants[1] has 2 jobs"},
    {"compare", "{'variants': [[" LAYER(SIMT) ", {'shape': [1, 1, 1, 1]}]]}", "in variants[0][1]"},
    {"compare", "{'variants': [[" LAYER(SIMT) "]], 'weights': [0]}", "weights[0] is 0"},
    {"compare", "{'variants': [[" LAYER(SIMT) "]], 'weights': [1, 1]}", "a number for each job"},
};

START_TEST(a_bad_request_names_its_cause) { assert_refused(refusals, WP_COUNT(refusals)); }

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, start_plain, finish);
  tcase_add_test(tests, each_job_and_the_weighted_total_get_a_verdict);
  tcase_add_test(tests, the_total_alone_gets_the_same_verdict);
  tcase_add_test(tests, constants_change_the_estimate_of_their_job_alone);
  tcase_add_test(tests, a_bad_request_names_its_cause);
}
