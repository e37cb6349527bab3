// `calibrate` and `suggest`, as requests.
#include "tests/e2e/scenario.h"

#define ADD "{'op': 'add', 'shapes': [[8], [8]]}"
#define JOBS(last) "'jobs': [" ADD ", " ADD ", " ADD ", " ADD ", " last "]"
#define TIMES "'measured_us': [2, 2, 2, 2, 2]"

START_TEST(both_finish_or_run_out_of_time) {
  assert_value(client_call(&client, "calibrate", "{" JOBS(ADD) ", " TIMES "}"), "held_out_error.folds", "5");
  client_queue(&client, "calibrate", "{" JOBS(ADD) ", " TIMES ", 'deadline_ms': 1}");
  client_expect_error(&client, WP_DEADLINE_EXCEEDED, "deadline_ms");
  client_queue(&client, "suggest", "{'deadline_ms': 20}");
  client_expect_error(&client, WP_DEADLINE_EXCEEDED, "deadline_ms");
}

static const bad_request refusals[] = {
    {"calibrate", "{}", "jobs is missing"},
    {"calibrate", "{" JOBS(ADD) "}", "measured_us is missing"},
    {"calibrate", "{" JOBS(ADD) ", 'measured_us': [2]}", "a number for each job"},
    {"calibrate", "{" JOBS(ADD) ", 'measured_us': [2, 2, 2, 2, 0]}", "measured_us[4] is 0"},
    {"calibrate", "{" JOBS(ADD) ", " TIMES ", 'constants': {'mhz': 0}}", "constants.mhz is 0"},
    {"calibrate", "{" JOBS(ADD) ", " TIMES ", 'constants': 'chip.json'}", "constants is"},
    {"calibrate", "{" JOBS("{'op': 'add', 'shapes': [[0], [0]]}") ", " TIMES "}", "the job is empty"},
    {"calibrate", "{" JOBS("{'op': 'add', 'shapes': [[1], [1]], 'constants': {'mhz': 9}}") ", " TIMES "}",
     "constants of its own"},
    {"suggest", "{'chip': 'other'}", "chip is"},
    {"suggest", "{'count': 1000}", "count is 1000"},
};

START_TEST(a_bad_request_names_its_cause) { assert_refused(refusals, WP_COUNT(refusals)); }

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, start_plain, finish);
  tcase_add_test(tests, both_finish_or_run_out_of_time);
  tcase_add_test(tests, a_bad_request_names_its_cause);
}
