// Admission reserves a reply's room before the work runs, so no report may outgrow its estimate.
#include "emulator/emulator.h"
#include "protocol/job_codec.h"
#include "tests/support/wire.h"

static const char *const jobs[] = {
    "{'shape': [1, 1, 2, 2, 2], 'kernel_size': 2, 'cores': 1}",
    "{'shape': [1, 64, 16, 56, 56], 'kernel_size': 3}",
    "{'shape': [4096, 1024, 64, 512, 512], 'kernel_size': 3, 'cores': 1024}",
    "{'shape': [4096, 1024, 64, 512, 512], 'kernel_size': 3, 'cores': 128, 'strategy': 'simt'}",
    "{'op': 'div', 'shapes': [[1000000, 1000000], [1000000]], 'cores': 1024}",
};

static int64_t report_bytes(wp_task *task) {
  wp_error error;
  ck_assert_int_eq(task->advance(task, (wp_slice){1, INT64_MAX}, &error), WP_TASK_DONE);
  wp_packer packer;
  wp_packer_init(&packer);
  packer.writer.begin_map(&packer.writer, NULL);
  task->report(task, &packer.writer);
  int64_t bytes = (int64_t)packer.used;
  wp_packer_destroy(&packer);
  task->destroy(task);
  return bytes;
}

START_TEST(no_report_outgrows_its_estimate) {
  wp_job job;
  wp_error error = {.code = WP_OK};
  ck_assert(wp_job_decode(value_of(jobs[_i]), NULL, &job, &error));
  wp_plan *plan = wp_plan_create(&job, NULL, 0, &error);
  assert_error(&error, WP_OK, "");
  static const wp_profile_options choices[] = {{0}, {.per_core = true}, {.timeline = true}};
  for (int i = 0; i < WP_COUNT(choices); i++)
    ck_assert_int_le(report_bytes(wp_profile_start(plan, choices[i])),
                     wp_profile_report_bytes(plan, choices[i]));
  for (int listed = 0; listed < 2 && _i < 2; listed++)
    ck_assert_int_le(report_bytes(wp_tune_start(plan, (wp_tune_options){listed, true})),
                     wp_tune_report_bytes((wp_tune_options){listed, true}));
  wp_plan_destroy(plan);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, no_report_outgrows_its_estimate, 0, WP_COUNT(jobs));
}
